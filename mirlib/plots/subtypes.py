"""Patients by features, grouped by subtype."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mirlib.plots.generic import heatmap
from mirlib.plots.style import RED, axes


def subtype_heatmap(levels: pd.DataFrame, truth: pd.Series, calls: np.ndarray, ax: Axes | None = None) -> Axes:
    """Levels in [0, 1], a column a patient. An arrow over a misclassified patient names the class called."""
    order = np.argsort(truth.to_numpy(str), kind="stable")
    labels, called = truth.to_numpy(str)[order], np.asarray(calls)[order]
    ax = axes(ax, 9, 6)
    heatmap(levels.iloc[order].T, "level, scaled to the training range", vmin=0, vmax=1, yticklabels=False, ax=ax)
    classes, starts, sizes = np.unique(labels, return_index=True, return_counts=True)
    ax.vlines(starts[1:], 0, levels.shape[1], color="white", linewidth=2)
    ax.set_xticks(starts + sizes / 2, classes, rotation=0 if len(classes) < 6 else 90)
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
