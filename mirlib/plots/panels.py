"""Figures of miRNA panels: their place in the PCA of miRNAs, and their standing among random ones."""

from collections.abc import Collection, Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mirlib.plots.generic import boxes
from mirlib.plots.style import BLUE, GREY, RED, legend_outside


def embeddings(points: Mapping[str, np.ndarray], selected: Mapping[str, Collection[int]]) -> Figure:
    """A scatter plot of the miRNAs' first two components for each cohort, with the `selected` rows marked."""
    n_columns = min(len(points), 4)
    n_rows = -(-len(points) // n_columns)
    size = (min(4.5 * n_columns, 10), 2.7 * n_rows + 0.6)
    figure, grid = plt.subplots(n_rows, n_columns, figsize=size, squeeze=False)
    for ax, (name, scores) in zip(grid.flat, points.items(), strict=False):
        chosen = np.isin(np.arange(len(scores)), list(selected[name]))
        ax.scatter(*scores[~chosen].T, s=8, color=GREY, linewidth=0, label="other miRNAs")
        ax.scatter(*scores[chosen].T, s=28, color=BLUE, marker="^", linewidth=0, label="selected")
        ax.set_title(name, size=10)
        ax.set(xlabel="PC1", ylabel="PC2")
    for ax in grid.flat[len(points) :]:
        ax.remove()
    figure.legend(*grid.flat[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    return figure


def against_random(null: pd.DataFrame, observed: pd.Series, ax: Axes | None = None) -> Axes:
    """Boxes of the random panels' `accuracy` by `cohort` and `drawn`, and the panel's own accuracy by cohort."""
    ax = boxes(null, "accuracy", "cohort", "drawn", ax=ax)
    cohorts = null["cohort"].unique()
    ax.plot(
        observed[cohorts],
        range(len(cohorts)),
        "D",
        color=RED,
        markeredgecolor="white",
        ms=9,
        label="the panel",
        zorder=5,
    )
    ax.set_xlabel("leave-one-out accuracy")
    ax.legend()
    legend_outside(ax)
    return ax
