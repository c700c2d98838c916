"""The look that all figures share, and their way into a small PNG."""

import io
from typing import Any, cast

import matplotlib.pyplot as plt
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY, YELLOW, GREY = PALETTE = [
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#F0E442", "#666666",
]  # fmt: skip
SEQUENTIAL, DIVERGING = "viridis", "RdBu_r"
DASHED: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 1}


def use_theme() -> None:
    sns.set_theme(
        style="ticks",
        palette=PALETTE,
        rc={
            "figure.constrained_layout.use": True,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "font.sans-serif": ["DejaVu Sans"],
            "legend.frameon": False,
            "axes.labelsize": 11,
            "xtick.labelsize": 10,
            "ytick.labelsize": 10,
            "legend.fontsize": 10,
            "legend.title_fontsize": 10,
        },
    )


def axes(ax: Axes | None = None, width: float = 8, height: float = 4.2) -> Axes:
    """`ax`, or new axes of this size in inches."""
    return ax if ax is not None else plt.subplots(figsize=(width, height))[1]


def legend_outside(ax: Axes) -> None:
    if ax.get_legend() is not None:
        sns.move_legend(ax, "upper left", bbox_to_anchor=(1, 1))


def to_png(drawing: Axes | Figure, simulated: bool = False) -> bytes:
    """Render a figure, stamped if its data are simulated, and close it."""
    figure = drawing if isinstance(drawing, Figure) else cast(Figure, drawing.figure)
    if simulated:
        figure.text(0, 1.005, "SIMULATED DATA", color=RED, weight="bold", size=10, va="bottom")
    raw, small = io.BytesIO(), io.BytesIO()
    figure.savefig(raw, format="png", dpi=100, bbox_inches="tight", pil_kwargs={"compress_level": 0})
    plt.close(figure)
    # A palette makes the file a third of the size, and a report holds dozens.
    Image.open(raw).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(small, format="png")
    return small.getvalue()
