"""Heat maps in which the samples stand in one block for each class."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from mirlib.plots.generic import heatmap
from mirlib.plots.style import RED, axes

__all__ = ["class_heatmap"]


def class_heatmap(
    levels: pd.DataFrame, labels: pd.Series, label: str, calls: ArrayLike | None = None, **style: Any
) -> Axes:
    """A heat map with a row for each feature, in which the samples stand in one block for each class.

    Parameters
    ----------
    levels
        Samples by features.
    labels
        Each sample's class. The blocks are in order of first appearance.
    label
        The text beside the colour bar.
    calls
        Each sample's predicted class. An arrow over a misclassified sample names the class called.
    **style
        Passed to `heatmap`, such as `diverging=True` or `ax`.
    """
    codes, classes = pd.factorize(labels)
    order, sizes = np.argsort(codes, kind="stable"), np.bincount(codes)
    ax = heatmap(levels.iloc[order].T.rename_axis(columns="samples, by class"), label, xticklabels=False, **style)
    ax.set_xticks(sizes.cumsum() - sizes / 2, classes, rotation=0 if len(classes) < 6 else 90, size=9)
    ax.vlines(sizes.cumsum()[:-1], *ax.get_ylim(), color="black", linewidth=1.5)
    called = np.asarray(labels if calls is None else calls)[order]
    arrow: dict[str, Any] = {"textcoords": "offset points", "rotation": 90, "ha": "center", "size": 8}
    arrow["arrowprops"] = {"arrowstyle": "-|>", "color": RED, "relpos": (0.5, 0)}
    for column in np.flatnonzero(called != labels.to_numpy()[order]):
        ax.annotate(called[column], (column + 0.5, 0), (0, 14), **arrow)
    return ax


def subtype_heatmap(levels: pd.DataFrame, truth: pd.Series, calls: np.ndarray, ax: Axes | None = None) -> Axes:
    """Levels in [0, 1], a column a patient. An arrow over a misclassified patient names the class called."""
    order = np.argsort(truth.to_numpy(str), kind="stable")
    labels, called = truth.to_numpy(str)[order], np.asarray(calls)[order]
    ax = axes(ax, 9, 6)
    heatmap(levels.iloc[order].T, "level, scaled to the training range", vmin=0, vmax=1, yticklabels=False, ax=ax)
    _mark_blocks(ax, labels, "white", 2, rotation=0 if truth.nunique() < 6 else 90)
    for column in np.flatnonzero(labels != called):
        ax.annotate(
            called[column],
            (column + 0.5, 0),
            xytext=(0, 14),
            textcoords="offset points",
            arrowprops={"arrowstyle": "-|>", "color": RED, "relpos": (0.5, 0)},
            rotation=90,
            ha="center",
            size=8,
        )
    ax.set(xlabel="patients, by true class", ylabel=f"{levels.shape[1]} selected features")
    return ax


def class_blocks(levels: pd.DataFrame, labels: pd.Series, label: str, ax: Axes | None = None) -> Axes:
    """A heat map of miRNAs (rows) by samples, which stand in one block for each class, in order of appearance."""
    codes, classes = pd.factorize(labels)
    ordered = levels.iloc[:, np.argsort(codes, kind="stable")].rename_axis(columns="samples, by class")
    ax = axes(ax, 9, min(10, 2.2 + 0.24 * len(levels) + 0.05 * classes.astype(str).str.len().max()))
    heatmap(ordered, label, diverging=True, ax=ax, xticklabels=False)
    _mark_blocks(ax, classes[np.sort(codes)].to_numpy(), "black", 1.2, rotation=90, size=9)
    return ax


def _mark_blocks(ax: Axes, labels: np.ndarray, colour: str, width: float, **text: Any) -> None:
    """Name each class under its columns, and draw a line between classes."""
    sizes = pd.Series(labels).value_counts(sort=False)
    ax.set_xticks(sizes.cumsum() - sizes / 2, sizes.index, **text)
    ax.vlines(sizes.cumsum().iloc[:-1], *ax.get_ylim(), color=colour, linewidth=width)
