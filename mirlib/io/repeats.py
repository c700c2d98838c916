"""Lines that share a name: replicates to average, isomiRs to sum, or different samples to refuse."""

from typing import Any

import numpy as np
import pandas as pd

from mirlib.errors import InputError
from mirlib.io import vocabulary as words
from mirlib.io.grid import Grid
from mirlib.io.matrix import Matrix
from mirlib.io.numbers import matches

# miRBase's FASTA headers, as exceRpt and nf-core/smrnaseq leave them: `hsa-miR-21-5p:MIMAT0000076:Homo:sapiens:...`
_FASTA_TAIL = r"[:_ .]MI(MAT)?\d{7}[:_ .][A-Z][a-z]+[:_ .][a-z]+[:_ .][^|]*"
# What may differ between the replicates of one sample.
_OF_A_WELL = (
    rf"{words.MEASURE}|{words.BATCH}|{words.ISOMIR_HEADER}|iso( .*)?|mism|add|t[35]"
    r"|(t|tech\w*)? ?rep(licate)?s?( .*)?|experiment.*|"
)


def splitting_columns(grid: Grid, headings: np.ndarray, names: Any, ids: Any = 0) -> np.ndarray:
    """The headings of the columns that divide a sample's lines into sets with the same features, as visits do."""
    plain = [*map(words.worded, headings)]
    is_open = ~matches(plain, _OF_A_WELL) | matches(plain, f"day|week|month|time|site|lib|id|{words.PATIENT_HEADER}")
    lines = pd.DataFrame({"id": ids, "name": pd.factorize(names)[0]})
    is_open[is_open] = [_is_design(lines.assign(entry=entries)) for entries in grid.codes.T[is_open]]
    return headings[is_open]


def _is_design(lines: pd.DataFrame) -> bool:
    """A design gives nearly every name of a sample each entry equally often, which flags and measures do not."""
    distinct = lines.groupby("id").nunique()
    is_split = (distinct > 1).all(axis=1)
    needed = 0.75 * distinct[is_split].prod(axis=1).sum()
    if not 0 < needed <= len(lines):
        return False
    return bool(lines[lines["id"].map(is_split)].value_counts().value_counts().max() >= needed)


def refuse_long(margins: Grid, headings: np.ndarray, matrix: Matrix) -> None:
    """Refuse a table that was read as a wide one, if one of its columns names the samples."""
    ids, names = matrix.values.axes
    if (n_names := names.nunique()) > 0.8 * len(names):
        return
    is_other = ~pd.Index(headings).isin(ids) | (1 < len(ids) < 5)
    is_headed = is_other & matches(headings, f"{words.SAMPLE_HEADER}|{words.PATIENT_HEADER}")
    # A few miRNAs' isomiRs may form such sets by chance.
    is_other &= not matrix.has_isomirs or n_names >= 10
    entries = margins.codes[:, is_headed]
    found = headings[is_headed][(entries != entries[0]).any(axis=0)].tolist()
    if found := found or splitting_columns(margins.take(columns=is_other), headings[is_other], names).tolist():
        raise InputError(
            f"By its column '{found[0]}', {margins.name} seems to have a line for each sample and feature. "
            "Keep three columns, and head them 'sample', 'target' and 'value' (or 'Ct')."
        )


def mean_of_wells(wells: Any, level: int | list[int]) -> Any:
    """The mean of the replicates that have a value. It is undetected (infinite) only if all that were run are."""
    detected = wells.mask(np.isinf(wells))
    return detected.groupby(level=level, sort=False).mean().fillna(wells.groupby(level=level, sort=False).max())


def merge_repeats(matrix: Matrix, are_reads: bool) -> None:
    """One column for each name. The reads of isomiRs add up, and any other repeats are averaged."""
    values = matrix.values = matrix.values.set_axis(
        matrix.values.columns.str.replace(_FASTA_TAIL, "", regex=True), axis=1
    )
    if values.columns.has_duplicates:
        # No miRNA comes from more than 11 precursors.
        are_isomirs = matrix.has_isomirs or (values.columns.value_counts() > 11).mean() > 0.1
        groups, is_sum = values.T.groupby(level=0, sort=False), are_reads and are_isomirs
        matrix.values = (groups.sum(min_count=1) if is_sum else groups.mean()).T
        how = "The isomiRs of each miRNA are summed" if is_sum else "Repeated features are averaged"
        matrix.note(how, values.columns[values.columns.duplicated()])
