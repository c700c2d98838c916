"""Sheets that were pasted together from several tables, and whose values would land under the wrong name."""

import numpy as np

from mirlib.errors import InputError
from mirlib.io import vocabulary as words
from mirlib.io.grid import Grid
from mirlib.io.numbers import matches


def refuse_blocks(grid: Grid, name_column: int, is_feature: np.ndarray, columns: np.ndarray, title: str) -> None:
    """`is_feature` marks the grid's rows of features, and `columns` its columns of numbers."""
    names = grid.text(columns=name_column)
    has_numbers, is_below = grid.numeric[grid.codes[:, columns]].any(axis=1), is_feature.cumsum() > 0
    is_nameless = (names == "") & has_numbers & is_below
    # The other columns of text, each with how many columns of numbers stand before it.
    places = np.flatnonzero(~columns & (np.arange(len(columns)) != name_column))
    margins, before = grid.take(is_feature, places), columns.cumsum()[places]
    own = grid.codes[is_feature][:, [name_column]]
    is_reordered = (np.isin(margins.codes, own) & (margins.codes != own)).mean(axis=0) > 0.2
    if (is_reordered & (before > columns[:name_column].sum()) & (before < columns.sum())).any():
        _refuse(grid, "lists its features a second time, in another order")

    if grid.turned:
        has_headings = title.strip() or (margins.codes > 0).any()
    else:
        is_inside = is_below & (is_feature.cumsum() < is_feature.sum()) & ~is_feature
        has_headings = (is_inside & (~has_numbers | matches(names, words.FEATURE_HEADER))).any()
    if has_headings and len({*names[is_feature]}) <= 0.8 * (is_feature | is_nameless).sum():
        _refuse(grid, "gives each feature several times, under further headings such as Ct and dCt, or two tissues")
    if is_nameless.any() and is_nameless[1:][is_feature[:-1]].all() and is_feature.sum() > 1:
        _refuse(grid, "has values with no name after each feature. If they are replicates, repeat the name")


def _refuse(grid: Grid, problem: str) -> None:
    raise InputError(f"{grid.name} {problem}. Keep one table of one kind of value, under one line of headings.")
