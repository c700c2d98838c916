"""Plain charts of a tidy table. Column names become axis labels, so name them for the reader."""

from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from mirlib.plots.style import DASHED, DIVERGING, SEQUENTIAL, axes, legend_outside


def heatmap(table: pd.DataFrame, label: str, *, diverging: bool = False, ax: Axes | None = None, **style: Any) -> Axes:
    """A matrix in colour.

    Parameters
    ----------
    table
        The values. The names of its index and columns label the axes.
    label
        The title of the colour bar.
    diverging
        Whether to centre the colours on 0.
    ax
        Where to draw; by default a new figure.
    **style
        Passed on to `seaborn.heatmap`.
    """
    n_rows, n_columns = table.shape
    ax = axes(ax, 9, min(9, 2.8 + 0.24 * n_rows))
    limit = table.abs().max(axis=None)
    colours = {"cmap": DIVERGING, "vmin": -limit, "vmax": limit} if diverging else {"cmap": SEQUENTIAL}
    ticks = {"xticklabels": n_columns <= 45, "yticklabels": n_rows <= 45}
    sns.heatmap(table, cbar_kws={"label": label}, ax=ax, **colours | ticks | style)
    return ax


def bars(
    table: pd.DataFrame, x: str, y: str, hue: str | None = None, *, line: float | None = None, ax: Axes | None = None
) -> Axes:
    """Horizontal bars of length `x` for each category of `y`.

    Parameters
    ----------
    table
        One row for each value to draw.
    x, y
        The columns for the two axes.
    hue
        A column whose values get a colour each.
    line
        Where to draw a dashed reference line.
    ax
        Where to draw; by default a new figure.
    """
    ax = _category_axes(table, y, hue, ax)
    sns.barplot(table, x=x, y=y, hue=hue, orient="h", errorbar=None, saturation=1, ax=ax)
    return _finish(ax, vertical=line)


def boxes(
    table: pd.DataFrame, x: str, y: str, hue: str | None = None, *, line: float | None = None, ax: Axes | None = None
) -> Axes:
    """Horizontal box plots of `x` for each category of `y`.

    Parameters
    ----------
    table
        One row for each value to draw.
    x, y
        The columns for the two axes.
    hue
        A column whose values get a colour each.
    line
        Where to draw a dashed reference line.
    ax
        Where to draw; by default a new figure.
    """
    ax = _category_axes(table, y, hue, ax)
    sns.boxplot(table, x=x, y=y, hue=hue, orient="h", fliersize=2, gap=0.1, ax=ax)
    return _finish(ax, vertical=line)


def intervals(
    table: pd.DataFrame,
    x: str,
    y: str,
    hue: str | None = None,
    *,
    low: str = "low",
    high: str = "high",
    line: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A point at `x` with its interval, for each category of `y`.

    Parameters
    ----------
    table
        One row for each value to draw.
    x, y
        The columns for the two axes.
    hue
        A column whose values get a colour each.
    low, high
        The columns with the interval's ends. A row without them gets a point alone.
    line
        Where to draw a dashed reference line.
    ax
        Where to draw; by default a new figure.
    """
    ax = _category_axes(table, y, hue, ax)
    rows = {category: row for row, category in enumerate(table[y].unique())}
    series = list(table.groupby(hue, sort=False, observed=True)) if hue else [(None, table)]
    for number, (name, part) in enumerate(series):
        position = part[y].astype(object).map(rows) + 0.7 * (number - (len(series) - 1) / 2) / len(series)
        ax.hlines(position, part[low], part[high], color=f"C{number}")
        ax.plot(part[x], position, "osD^vP"[number % 6], color=f"C{number}", label=name)
    ax.set_yticks(list(rows.values()), list(rows))
    ax.set(xlabel=x, ylabel=y, ylim=(len(rows) - 0.5, -0.5))
    if hue:
        ax.legend(title=hue)
    return _finish(ax, vertical=line)


def lines(
    table: pd.DataFrame,
    x: str,
    y: str,
    hue: str | None = None,
    *,
    log_x: bool = False,
    line: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """`y` against `x`. Repeated values of `x` give their mean, with a band of one standard deviation.

    Parameters
    ----------
    table
        One row for each value to draw.
    x, y
        The columns for the two axes.
    hue
        A column whose values get a colour each.
    log_x
        Whether the horizontal axis is logarithmic.
    line
        Where to draw a dashed reference line.
    ax
        Where to draw; by default a new figure.
    """
    ax = axes(ax)
    markers: dict[str, Any] = {"style": hue, "markers": True, "dashes": False} if hue else {"marker": "o"}
    sns.lineplot(table, x=x, y=y, hue=hue, errorbar="sd", ax=ax, **markers)
    ax.set_xscale("log" if log_x else "linear")
    return _finish(ax, horizontal=line)


def scatter(
    table: pd.DataFrame,
    x: str,
    y: str,
    hue: str | None = None,
    *,
    text: str | None = None,
    diagonal: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """A point for each row.

    Parameters
    ----------
    table
        One row for each value to draw.
    x, y
        The columns for the two axes.
    hue
        A column whose values get a colour each.
    text
        A column that names the points, where it is not missing.
    diagonal
        Whether to draw the line on which `y` equals `x`.
    ax
        Where to draw; by default a new figure.
    """
    ax = axes(ax, 8, 5)
    # Past eight classes the safe colours repeat, and the markers tell them apart.
    palette = sns.color_palette(n_colors=table[hue].nunique()) if hue else None
    size = 55 if len(table) < 150 else 16
    sns.scatterplot(table, x=x, y=y, hue=hue, style=hue, palette=palette, s=size, linewidth=0, ax=ax)
    if text:
        for name, *point in table[[text, x, y]].dropna().itertuples(index=False):
            ax.annotate(name, tuple(point), xytext=(4, 4), textcoords="offset points", size=9)
    if diagonal:
        ax.axline((table[x].min(), table[x].min()), slope=1, **DASHED)
    return _finish(ax)


def histogram(
    table: pd.DataFrame, x: str, hue: str | None = None, *, line: float | None = None, ax: Axes | None = None
) -> Axes:
    """The distribution of one column.

    Parameters
    ----------
    table
        One row for each value to draw.
    x
        The column to count.
    hue
        A column whose values get a colour each.
    line
        Where to draw a dashed reference line.
    ax
        Where to draw; by default a new figure.
    """
    ax = axes(ax, 8, 3.6)
    sns.histplot(table, x=x, hue=hue, bins=30, element="step", ax=ax)
    return _finish(ax, vertical=line)


def _category_axes(table: pd.DataFrame, y: str, hue: str | None, ax: Axes | None) -> Axes:
    row_height = 0.16 + 0.11 * (table[hue].nunique() if hue else 1)
    return axes(ax, 8.5, min(11, 1.4 + row_height * table[y].nunique()))


def _finish(ax: Axes, vertical: float | None = None, horizontal: float | None = None) -> Axes:
    for draw, position in ((ax.axvline, vertical), (ax.axhline, horizontal)):
        if position is not None:
            draw(position, **DASHED)
    legend_outside(ax)
    return ax
