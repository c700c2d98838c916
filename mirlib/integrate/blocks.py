"""Several assays of the same samples, side by side."""

from collections.abc import Mapping
from functools import reduce

import pandas as pd

from mirlib.cohort import Cohort, Provenance, label_key
from mirlib.errors import InputError, listed
from mirlib.preprocess.gaps import complete_log

COMBINED = "combined"


def shared_samples(blocks: Mapping[str, Cohort], fewest: int = 8) -> pd.Index:
    """The ids that all blocks have, in the first block's order. Their labels must agree."""
    ids = reduce(pd.Index.intersection, (block.values.index for block in blocks.values()))
    if len(ids) < fewest:
        examples = "; ".join(f"{name} has {listed(block.values.index, 3)}" for name, block in blocks.items())
        raise InputError(f"The assays share {len(ids)} sample ids, and at least {fewest} are needed: {examples}.")
    labels = pd.DataFrame({name: block.labels[ids] for name, block in blocks.items() if "label" in block.samples})
    disagree = labels.map(label_key, na_action="ignore").nunique(axis=1) > 1
    if disagree.any():
        raise InputError(f"These samples have another label in each assay: {listed(labels.index[disagree])}.")
    return ids


def join_blocks(blocks: Mapping[str, Cohort]) -> Cohort:
    """One cohort on a log scale, joined by sample id, whose columns are (block, feature).

    The first block that has labels gives the sample table. What is left out is named in the provenance's notes.
    """
    ids = shared_samples(blocks)
    parts = {name: complete_log(block.take(ids)).values for name, block in blocks.items()}
    notes = []
    for name, block in blocks.items():
        if len(alone := block.values.index.difference(ids)):
            notes.append(f"Left out, because another assay lacks them: {name} samples {listed(alone)}.")
        if len(gaps := block.values.columns.difference(parts[name].columns)):
            notes.append(f"Left out, because some sample lacks a value: {name} features {listed(gaps)}.")
    first = max(blocks.values(), key=lambda block: "label" in block.samples)
    provenance = Provenance(" and ".join(blocks), first.provenance.kind, notes=tuple(notes))
    values = pd.concat(parts, axis=1, names=["block", "feature"])
    return Cohort(values, first.samples.loc[ids], "log", provenance)


def block_views(values: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each block of a joined table alone, and then all of them as `combined`."""
    return {name: values[[name]] for name in values.columns.unique("block")} | {COMBINED: values}
