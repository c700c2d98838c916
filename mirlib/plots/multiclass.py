"""The wheel of confusions among many classes."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, Wedge
from matplotlib.path import Path

from mirlib.plots.style import BLUE, GREEN, GREY, ORANGE, RED, axes


def confusion_wheel(
    confusion: pd.DataFrame, errors: pd.DataFrame, least: float = 0.015, ax: Axes | None = None
) -> Axes:
    """Classes as arcs whose length follows their size, and errors as arrows from the truth to the call.

    Parameters
    ----------
    confusion
        The `confusion` of a `HeldOut`.
    errors
        One row for each wrong pair, with `truth`, `call`, `samples` and `kind`. The kind picks the colour.
    least
        An error below this share of its class is not drawn.
    ax
        Where to draw; by default a new figure.
    """
    ax = axes(ax, 9, 9)
    tested = confusion.sum(axis=1)
    # A share of the circle is dealt evenly, to leave room for the small classes' names.
    widths = 360 * (0.75 * tested / tested.sum() + 0.25 / len(tested))
    starts, points = widths.cumsum() - widths, {}
    for label, start in starts.items():
        hits, width = confusion.loc[label, label], widths[label] - 1
        for radius, total, colour in ((1.06, confusion[label].sum(), GREY), (1.13, tested[label], "black")):
            ax.add_patch(Wedge((0, 0), radius, start, start + width, width=0.05, color=colour, linewidth=0))
            right = width * hits / total if total else 0
            ax.add_patch(Wedge((0, 0), radius, start, start + right, width=0.05, color="#BBDDEE", linewidth=0))
        angle = start + width / 2
        x, y = points[label] = np.cos(np.radians(angle)), np.sin(np.radians(angle))
        turned = {"rotation": angle + 180 * (x < 0), "ha": "right" if x < 0 else "left"}
        ax.text(1.16 * x, 1.16 * y, str(label), va="center", rotation_mode="anchor", size=10, **turned)
    colours = dict(zip(sorted(errors["kind"].unique(), reverse=True), (ORANGE, GREEN, BLUE, RED), strict=False))
    for truth, call, samples, kind in errors[["truth", "call", "samples", "kind"]].itertuples(index=False):
        if (share := samples / tested[truth]) >= least:
            curve = _path_through_centre(points[truth], points[call])
            style = {"arrowstyle": "-|>", "mutation_scale": 14, "linewidth": 0.6 + 12 * share, "alpha": 0.75}
            ax.add_patch(FancyArrowPatch(path=curve, color=colours[kind], **style))
    keys = colours | {"inner ring: false positives": GREY, "outer ring: false negatives": "black"}
    handles = [Line2D([], [], color=colour, linewidth=4, label=name) for name, colour in keys.items()]
    ax.legend(handles=handles, loc="upper center", bbox_to_anchor=(0.5, 0.02), ncols=2)
    ax.set(xlim=(-1.55, 1.55), ylim=(-1.55, 1.55), aspect="equal")
    ax.set_axis_off()
    return ax


def _path_through_centre(start: tuple[float, float], end: tuple[float, float]) -> Path:
    return Path(np.array([start, 0.2 * np.add(start, end), end]), [Path.MOVETO, Path.CURVE3, Path.CURVE3])
