"""Heat maps in which the samples stand in one block for each class."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from mirlib.plots.generic import heatmap
from mirlib.plots.style import RED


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
