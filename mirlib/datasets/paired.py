"""A study's miRNA and mRNA cohorts, from a notebook's parameters."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from mirlib.cohort import Cohort, label_key
from mirlib.datasets.annotation import with_symbols
from mirlib.datasets.mirbase import load_mirbase
from mirlib.datasets.user import load_cohort
from mirlib.errors import InputError, listed, unknown_name
from mirlib.integrate.blocks import Blocks
from mirlib.integrate.screen import NORMAL, TUMOUR
from mirlib.io.samples import find_column
from mirlib.preprocess.gaps import expressed_log
from mirlib.stats.classes import choose_classes
from mirlib.stats.replicates import seen_before

_ROLES = ("subtypes", "discovery", "correlation", "validation", "other cancer")
_FOR_EACH_ASSAY = ("matrix", "samples", "label", "scale", "pair_by")
_KEYS = ("name", "case", "control", "group", *_FOR_EACH_ASSAY, *(f"mrna_{key}" for key in _FOR_EACH_ASSAY))
_DEFAULT_LABELS = {"case": ["tumour", "tumor", "cancer"], "control": ["normal", "healthy", "control"]}


def load_blocks(entry: Mapping[str, Any], role: str = "subtypes", discovery: Blocks | None = None) -> Blocks:
    """Read a study's miRNAs and genes, and prepare them for their role in an analysis.

    Parameters
    ----------
    entry
        A mapping with `matrix` (miRNAs), `mrna_matrix` or both, and a `name` if you like. `samples`, `label`,
        `group` and `scale` are as for `load_cohort`. `case` and `control` each name a label or list several.
        `pair_by` names a column to use as the sample id, where the two assays' ids differ. With the prefix `mrna_`
        a key holds for the genes alone; they inherit all but `matrix` and `scale`. Or `Blocks` that are at hand.
    role
        `subtypes` leaves the values and labels as they are. The other roles put the detected features on a log
        scale. `discovery`, `validation` and `other cancer` keep the cases and controls, as `tumour` and `normal`.
        `subtypes` and `correlation` need both assays on the same samples, and `discovery` needs both assays.
    discovery
        The discovery cohort. Only its features are kept, under its names. A `validation` cohort that repeats its
        samples is refused.
    """
    if role not in _ROLES:
        raise unknown_name("role", role, _ROLES)
    needs_pairs = role in ("subtypes", "correlation")
    blocks = entry if isinstance(entry, Blocks) else _read(entry, two_classes=not needs_pairs)
    if len(blocks) < 2 and (needs_pairs or role == "discovery"):
        raise InputError(f"{blocks.name} needs both assays: pass `matrix` for miRNAs and `mrna_matrix` for genes.")
    if needs_pairs and not blocks.is_paired:
        examples = "; ".join(f"{block} has {listed(cohort.values.index, 3)}" for block, cohort in blocks.items())
        raise InputError(f"The assays share {len(blocks.shared)} sample ids, and at least 8 are needed: {examples}.")
    labels = pd.DataFrame({block: cohort.labels for block, cohort in blocks.items() if "label" in cohort.samples})
    if (disagree := labels.map(label_key, na_action="ignore").nunique(axis=1) > 1).any():
        raise InputError(f"These samples have another label in each assay: {listed(labels.index[disagree])}.")
    if role == "subtypes":
        return blocks
    ready = {block: expressed_log(cohort, by_ratios=block == "mRNA") for block, cohort in blocks.items()}
    if discovery is not None:
        ready = {block: _like(discovery[block], cohort, block, role) for block, cohort in ready.items()}
    return Blocks(blocks.name, ready)


def _read(entry: Mapping[str, Any], two_classes: bool) -> Blocks:
    if not isinstance(entry, Mapping):
        raise InputError(f"A cohort is a block of `key: value` lines in a parameter file (-f), not '{entry}'.")
    if unknown := [key for key in entry if key not in _KEYS]:
        raise unknown_name("cohort key", unknown[0], _KEYS)
    given = {key: value for key, value in entry.items() if value is not None}
    for_genes = {key: value for key, value in given.items() if key not in ("matrix", "scale")}
    for_genes |= {key.removeprefix("mrna_"): value for key, value in given.items() if key.startswith("mrna_")}
    cohorts = {"miRNA": _load(given, two_classes)} if "matrix" in given else {}
    if "matrix" in for_genes:
        cohorts["mRNA"] = with_symbols(_load(for_genes, two_classes, cohorts.get("miRNA")))
    if not cohorts:
        raise InputError(f"A cohort needs `matrix`, `mrna_matrix` or both. This one has only: {listed(given)}.")
    return Blocks(str(given.get("name") or next(iter(cohorts.values())).provenance.name), cohorts)


def _load(keys: Mapping[str, Any], two_classes: bool, twin: Cohort | None = None) -> Cohort:
    """`twin` is the miRNA cohort, which lends its sample table to genes of the same samples that have none."""
    cohort = load_cohort(
        keys["matrix"], keys.get("samples"), label=keys.get("label"), group=keys.get("group"), scale=keys.get("scale")
    )
    if "pair_by" in keys:
        ids = pd.Index(cohort.samples[find_column(cohort.samples, keys["pair_by"])].astype(str), name="sample")
        cohort = replace(cohort, values=cohort.values.set_axis(ids), samples=cohort.samples.set_axis(ids))
    if not two_classes:
        return cohort
    if twin and "label" not in cohort.samples and len(shared := cohort.values.index.intersection(twin.values.index)):
        return replace(cohort.take(shared), samples=twin.samples.loc[shared])
    labels, sides = cohort.labels.map(label_key, na_action="ignore"), {}
    for name, (key, default) in zip((TUMOUR, NORMAL), _DEFAULT_LABELS.items(), strict=True):
        # `-p control None` arrives as text, and names a class only if there is one so called.
        is_unset = key not in keys or (keys[key] == "None" and not labels.eq("none").any())
        wanted = pd.Series(default if is_unset else keys[key], dtype=object)
        sides[name] = labels.isin(wanted.map(label_key))
        if not sides[name].any():
            raise unknown_name(f"`{key}` of {cohort.provenance.name}", wanted[0], cohort.labels.dropna().unique())
    if (both := sides[TUMOUR] & sides[NORMAL]).any():
        raise InputError(f"`case` and `control` both name {listed(cohort.labels[both].unique())}.")
    samples = cohort.samples.assign(label=sides[TUMOUR].map({True: TUMOUR, False: NORMAL}))
    return choose_classes(replace(cohort, samples=samples).take(sides[TUMOUR] | sides[NORMAL]), TUMOUR, NORMAL, 4)[0]


def _like(discovery: Cohort, cohort: Cohort, block: str, role: str) -> Cohort:
    """The features of `discovery`, under its names. A precursor serves for its mature miRNAs, and the reverse."""
    names, values = discovery.values.columns, cohort.values
    if block == "miRNA":
        mirbase = load_mirbase(demo=discovery.provenance.kind == "simulated", required=False)
        matches = mirbase.match(names, values.columns, across_kinds=True)
        values = pd.DataFrame({name: values[got].mean(axis=1) for name, got in matches.items() if got}, values.index)
    kept = cohort.with_values(values.loc[:, values.columns.isin(names)])
    if kept.values.empty and role != "other cancer":
        raise InputError(
            f"No feature of {cohort.provenance.name} ({listed(cohort.values.columns, 3)}) is among those of "
            f"{discovery.provenance.name} ({listed(names, 3)})."
        )
    if role == "validation" and len(same := values.index[seen_before(kept, discovery)]):
        raise InputError(f"{cohort.provenance.name} repeats discovery samples: {listed(same)}. Remove them.")
    return kept
