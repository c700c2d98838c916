"""Figures of a biomarker search."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from mirlib.evaluate.search.performance import Performance
from mirlib.plots.style import DASHED, GREY, axes, legend_outside

_QUALITY = {
    "depth": "Reads",
    "detected": "miRNAs detected",
    "haemolysis": "log2(miR-451a / miR-23a-3p)",
    "distance": "Distance from the median sample",
}


def colour_order(classes: Sequence[str]) -> list[str]:
    """The control last, so that a case keeps its colour in figures that do not show the control."""
    return [*classes[1:], classes[0]]


def quality_by_class(quality: pd.DataFrame, labels: pd.Series) -> Figure:
    """The measures of `sample_quality` side by side."""
    measures = quality.filter(list(_QUALITY)).dropna(axis=1, how="all").rename(columns=_QUALITY)
    size = (10, 1.6 + 0.4 * labels.nunique())
    figure, panels = plt.subplots(1, measures.shape[1], figsize=size, sharey=True)
    for ax, (name, column) in zip(panels, measures.items(), strict=True):
        sns.boxplot(x=column, y=labels, hue=labels, orient="h", dodge=False, fliersize=2, legend=False, ax=ax)
        ax.set(xlabel=str(name).replace(" from ", "\nfrom ").replace(" / ", " /\n"), ylabel="Class")
        if name == "Reads":
            ax.xaxis.set_major_formatter(EngFormatter(sep=""))
    return figure


def volcano(table: pd.DataFrame, cases: Sequence[str], fdr: float = 0.05, ax: Axes | None = None) -> Axes:
    """A table of `differential_expression`, with its first miRNAs named."""
    ax = axes(ax, 8, 4.8)
    points = table.assign(height=-np.log10(table["p"].clip(lower=1e-300)))
    found = points["q"] < fdr
    ax.scatter(points.loc[~found, "log2 fold change"], points.loc[~found, "height"], s=10, color="0.75", linewidth=0)
    if found.any():
        sns.scatterplot(
            points[found], x="log2 fold change", y="height", hue="class", hue_order=cases, s=20, linewidth=0, ax=ax
        )
        ax.axhline(points.loc[found, "height"].min(), **DASHED)
        ax.legend(title=f"q < {fdr} in")
    named: list[float] = []
    for name, change, height in points.loc[found, ["miRNA", "log2 fold change", "height"]].head(8).to_numpy():
        # A name too close to one already written would be unreadable.
        if all(abs(height - other) > 0.04 * points["height"].max() for other in named):
            ax.annotate(name, (change, height), xytext=(4, 2), textcoords="offset points", size=9)
            named.append(height)
    ax.set(xlabel="log2 fold change against the control", ylabel="-log10 p")
    legend_outside(ax)
    return ax


def candidates(table: pd.DataFrame, baseline: float, chance: float) -> Figure:
    """A `candidate_table`: accuracy against panel size and against stability."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4.4), sharey=True)
    table = table.sort_values(["selector", "classifier"])
    style = {"y": "balanced accuracy", "hue": "selector", "style": "classifier"}
    sns.lineplot(table, x="size", markers=True, dashes=False, linewidth=0.8, legend=False, ax=left, **style)
    sns.scatterplot(table.fillna({"stability": 1}), x="stability", s=45, ax=right, **style)
    for ax in (left, right):
        ax.axhline(chance, color=GREY, linestyle=":", linewidth=1, label="chance")
        ax.axhline(baseline, label="ridge, all miRNAs", **DASHED)
    left.set(xlabel="miRNAs in the panel", ylabel="Balanced accuracy", xticks=table["size"].unique())
    right.set(xlabel="Stability (0: random, 1: always the same)")
    right.legend()
    legend_outside(right)
    return figure


def roc_and_calibration(performance: Performance) -> Figure:
    figure, (left, right) = plt.subplots(1, 2, figsize=(9.5, 4.2))
    roc, calibration = performance.roc(), performance.calibration()
    order = [name for name in colour_order(performance.classes) if name in set(roc["class"])]
    colours: dict[str, Any] = {"hue": "class", "hue_order": order}
    sns.lineplot(roc, x="1 - specificity", y="sensitivity", estimator=None, legend=False, ax=left, **colours)
    sns.lineplot(calibration, x="predicted", y="observed", linewidth=1, ax=right, **colours)
    sns.scatterplot(
        calibration, x="predicted", y="observed", size="samples", sizes=(15, 200), legend=False, ax=right, **colours
    )
    for ax in (left, right):
        ax.plot([0, 1], [0, 1], **DASHED)
        ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    left.set(xlabel="1 - specificity", ylabel="Sensitivity")
    right.set(xlabel="Predicted probability", ylabel="Observed share")
    legend_outside(right)
    return figure
