"""miRNA and mRNA cohorts from a notebook's parameters: the user's own, and public ones for the other roles."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from mirlib.cohort import Cohort
from mirlib.datasets import pancreas
from mirlib.datasets.annotation import with_symbols
from mirlib.datasets.user import load_cohort
from mirlib.errors import InputError, listed, unknown_name
from mirlib.integrate.assays import Assays, IntegrationStudy, tumours_and_normals
from mirlib.io.samples import find_column
from mirlib.names import MirBase
from mirlib.preprocess.gaps import expressed_log

Entry = Mapping[str, Any]
_FOR_EACH_ASSAY = ("matrix", "samples", "label", "scale", "pair_by")
_KEYS = ("name", "case", "control", "group", *_FOR_EACH_ASSAY, *(f"mrna_{key}" for key in _FOR_EACH_ASSAY))
_DEFAULT_LABELS = {"case": ["tumour", "tumor", "cancer"], "control": ["normal", "healthy", "control"]}


def load_study(
    discovery: Entry,
    correlation: Entry | None,
    validation: Sequence[Entry],
    other_cancers: Sequence[Entry | str],
    mirbase: MirBase,
    demo: bool = False,
    seed: int = 0,
) -> IntegrationStudy:
    """Every cohort on a log scale, with the labels `tumour` and `normal` and the discovery cohort's miRNA names.

    Entries are as for `load_assays`; another cancer may also be `breast`, `liver` or `lung`. Without a discovery
    matrix, public pancreatic cohorts (simulated ones with `demo`) fill each role that has no entry. With one, no
    role is filled unasked, and the discovery cohort also gives the correlations unless there is an entry for that.
    """
    checks = [_prepared(load_assays(entry)) for entry in validation]
    paired = None if correlation is None else _prepared(load_assays(correlation, labelled=False))
    if any(value is not None for value in discovery.values()):
        first = _prepared(load_assays({"name": "the discovery cohort", **discovery}))
        first.both()
        if paired is None and not first.is_paired:
            raise InputError(
                f"The miRNA samples ({listed(first.cohorts[0].values.index, 3)}) and the mRNA samples "
                f"({listed(first.cohorts[1].values.index, 3)}) share too few ids to correlate them. Give a sample one "
                "id in both, or name a paired cohort in `correlation`."
            )
        paired, estimation = paired or first, first if first.is_paired else None
    else:
        first = _prepared(pancreas.discovery_cohorts(demo, seed))
        paired = paired or _prepared(pancreas.correlation_cohort(demo, seed))
        checks = checks or [_prepared(assays) for assays in pancreas.validation_cohorts(demo, seed)]
        estimation = _prepared(pancreas.other_cancer("breast", demo, seed, with_mirnas=True))
    others = [
        _prepared(pancreas.other_cancer(entry, demo, seed) if isinstance(entry, str) else load_assays(entry))
        for entry in other_cancers
    ]
    names = pd.Index([assays.name for assays in (*checks, *others)])
    if names.has_duplicates:
        raise InputError(f"Give each cohort its own `name`. These repeat: {listed(names[names.duplicated()])}.")
    for assays in checks:
        _refuse_overlap(assays, first)
    return IntegrationStudy(paired, first, checks, others, estimation).with_common_names(mirbase)


def load_blocks(entry: Entry) -> dict[str, Cohort]:
    """The `miRNA` and `mRNA` cohorts of an entry, with their own labels. Empty if the entry gives nothing."""
    if all(value is None for value in entry.values()):
        return {}
    return dict(zip(("miRNA", "mRNA"), load_assays(entry, labelled=False).both(), strict=True))


def load_assays(entry: Entry, labelled: bool = True) -> Assays:
    """A user's cohort from a mapping with `matrix` (miRNAs), `mrna_matrix` or both.

    `samples`, `label`, `group` and `scale` are as for `load_cohort`, and `case` and `control` each name a label or
    list several. `pair_by` names a column to use as the sample id, where the two assays' ids differ. With the prefix
    `mrna_`, a key holds for the genes alone; they inherit all but `matrix` and `scale`. If `labelled`, only cases and
    controls are kept, as `tumour` and `normal`.
    """
    if not isinstance(entry, Mapping):
        raise InputError(f"A cohort is a block of `key: value` lines in a parameter file (-f), not '{entry}'.")
    for key in entry:
        if key not in _KEYS:
            raise unknown_name("cohort key", key, _KEYS)
    given = {key: value for key, value in entry.items() if value is not None}
    if not given.keys() & {"matrix", "mrna_matrix"}:
        raise InputError(f"A cohort needs `matrix`, `mrna_matrix` or both. This one has only: {listed(given)}.")
    for_genes = {key: value for key, value in given.items() if key not in ("matrix", "scale")}
    for_genes |= {key.removeprefix("mrna_"): value for key, value in given.items() if key.startswith("mrna_")}
    mirnas = _load(given, labelled) if "matrix" in given else None
    genes = with_symbols(_load(for_genes, labelled, mirnas)) if "matrix" in for_genes else None
    name = given.get("name") or Path(str(given.get("matrix") or given["mrna_matrix"])).name
    return Assays(str(name), mirnas, genes)


def _load(keys: Entry, labelled: bool, twin: Cohort | None = None) -> Cohort:
    """`twin` is the miRNA cohort, which lends its sample table to genes of the same samples that have none."""
    samples, label, group, scale = map(keys.get, ("samples", "label", "group", "scale"))
    cohort = load_cohort(keys["matrix"], samples, label=label, group=group, scale=scale)
    if "pair_by" in keys:
        ids = pd.Index(cohort.samples[find_column(cohort.samples, keys["pair_by"])].astype(str), name="sample")
        cohort = replace(cohort, values=cohort.values.set_axis(ids), samples=cohort.samples.set_axis(ids))
    if not labelled:
        return cohort
    if twin is not None and "label" not in cohort.samples:
        shared = cohort.values.index.intersection(twin.values.index)
        if len(shared):
            return replace(cohort.take(shared), samples=twin.samples.loc[shared])
    wanted = (keys.get(key, default) for key, default in _DEFAULT_LABELS.items())
    return tumours_and_normals(cohort, *(labels if isinstance(labels, list) else [labels] for labels in wanted))


def _prepared(assays: Assays) -> Assays:
    mirnas, genes = assays.mirnas, assays.genes
    return Assays(assays.name, mirnas and expressed_log(mirnas), genes and expressed_log(genes, by_ratios=True))


def _refuse_overlap(validation: Assays, discovery: Assays) -> None:
    """Ids such as 1, 2, 3 may recur by chance, so a sample counts as the same only if its values agree too."""
    for ours, theirs in ((validation.mirnas, discovery.mirnas), (validation.genes, discovery.genes)):
        if ours is not None and theirs is not None:
            left, right = ours.values.align(theirs.values, join="inner")
            if left.size and (same := left.corrwith(right, axis=1) > 0.9999).any():
                raise InputError(
                    f"{validation.name} repeats discovery samples: {listed(left.index[same])}. Remove them."
                )
