"""Expression values from a grid, whether the table is wide or long."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
import pandas as pd

from mirlib.cohort import LAST_CYCLE
from mirlib.errors import InputError, listed
from mirlib.io import vocabulary as words
from mirlib.io.grid import Grid
from mirlib.io.numbers import UNDETERMINED, matches, to_numbers
from mirlib.io.samples import from_header, text_table
from mirlib.io.vocabulary import loose, means
from mirlib.io.wide import Matrix, NoValuesError, WideTable


def read_matrix(grid: Grid, ids: Collection[str] = (), annotations: Collection[str] = ()) -> Matrix:
    """Read a wide table in either orientation, or a long one with a line for each sample and feature.

    `ids` are sample ids known from a sample sheet. Rows or columns named in `annotations` are never features.
    """
    grid = _read_counts_only(from_header(grid))
    header = grid.text(grid.codes[0])
    long = [
        next((column for pattern in patterns for column, name in enumerate(header) if means(name, pattern)), None)
        for patterns in ([words.SAMPLE_HEADER], [words.FEATURE_HEADER], [words.CT_HEADER, words.VALUE_HEADER])
    ]
    if None in long or grid.like(words.MIRNA)[grid.codes[0]].any():
        matrix = WideTable(grid, {*map(loose, ids)}, {*map(loose, annotations)}).read()
    else:
        matrix = _long(grid, *(column for column in long if column is not None))
    matrix.is_qpcr |= bool(grid.like(UNDETERMINED).any())
    return matrix


def _read_counts_only(grid: Grid) -> Grid:
    """The GDC and Firehose give each sample several columns, of which the read counts are wanted."""
    for row, cells in enumerate(grid.text(grid.codes[:2])):
        if "isoform_coords" in cells:
            raise InputError(f"{grid.name} lists isoforms. Pass the *.mirnas.quantification.txt files instead.")
        keep = np.isin(cells, ["read_count", "raw_count", "raw_counts"])
        if keep.any() and (row == 1 or "cross-mapped" in cells):
            keep[0] = True
            return grid.take(np.arange(len(grid.codes)) != (row or -1), keep)
    return grid


def _long(grid: Grid, *columns: int) -> Matrix:
    sample, feature, value = columns
    header, body = grid.text(grid.codes[0]), grid.take(slice(1, None))
    body = body.take((body.codes[:, [sample, feature]] > 0).all(axis=1) & (body.codes != grid.codes[0]).any(axis=1))
    ids, names = body.text(body.codes[:, sample]), body.text(body.codes[:, feature])
    numbers = to_numbers(
        grid.words, body.codes[:, value], grid.delimiter, lambda row: f"{grid.name}, line {body.lines[row]}"
    )
    samples, features = pd.Index(pd.unique(ids), name="sample", dtype="str"), pd.Index(pd.unique(names), dtype="str")
    if len(samples) * len(features) > 100 * len(ids) or not len(ids):
        raise NoValuesError(f"{grid.name} does not list the same features for its samples.")
    is_ct = means(header[value], words.CT_HEADER)
    if is_ct:
        numbers[numbers >= LAST_CYCLE] = np.nan
    wells = pd.Series(numbers).groupby([ids, names])
    notes = [f"A long table, with the values in '{header[value]}'."]
    if wells.ngroups < len(ids):
        notes.append("Replicates of a sample and feature are averaged over those that have a value.")
    if len(blanks := samples[matches(samples.to_series(), r"(?i)(ntc|no ?rt|water|h2o|blank)\b.*")]):
        notes.append(f"Left out as blanks: {listed(blanks)}.")
        samples = samples.drop(blanks)
    by_sample = pd.DataFrame(np.maximum(body.codes, 0)).groupby(ids)
    about = [i for i, n in by_sample.nunique().max().items() if n == 1 and i not in columns]
    described = text_table(grid.text(by_sample.first().loc[samples, about].to_numpy(int)), header[about], samples)
    values = wells.mean().unstack().reindex(index=samples, columns=features)
    return Matrix(values, described, notes, "ct" if is_ct else None)
