"""The look that all figures share, and their way into a small PNG."""

import io
import re
import warnings
from collections.abc import Collection
from pathlib import Path
from typing import Any, cast

import matplotlib.pyplot as plt
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.text import Text
from PIL import Image

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
PALETTE = ["#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#F0E442", "#666666"]
BLUE, RED, GREY = PALETTE[0], PALETTE[3], PALETTE[7]
SEQUENTIAL, DIVERGING = "viridis", "RdBu_r"
DASHED: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 1}
# Where they are installed, these supply the letters that DejaVu Sans lacks.
_SPARE_FONTS = ("Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic", "WenQuanYi Zen Hei")
# A label that starts with an underscore, and is not one of matplotlib's own.
_HIDDEN_LABEL = re.compile(r"_(?!child\d|container\d|nolegend|$)")


def use_theme() -> None:
    warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
    sns.set_theme(
        style="ticks",
        palette=PALETTE,
        rc={
            "figure.constrained_layout.use": True,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "font.family": ["DejaVu Sans", *(font for font in _SPARE_FONTS if font in get_font_names())],
            "pdf.fonttype": 42,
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
        _complete_legend(ax)


def _complete_legend(ax: Axes) -> None:
    """matplotlib leaves a class whose name starts with an underscore out of a legend. Put it back."""
    artists: list[Any] = [*ax.lines, *ax.collections, *ax.patches, *ax.containers]
    hidden = {artist.get_label(): artist for artist in artists if _HIDDEN_LABEL.match(artist.get_label() or "")}
    if hidden and (legend := ax.get_legend()):
        labels = [text.get_text() for text in legend.texts]
        entries: dict[str, Any] = hidden | dict(zip(labels, legend.legend_handles, strict=True))
        title = legend.get_title().get_text()
        ax.legend(entries.values(), entries.keys(), title=title, loc="upper left", bbox_to_anchor=(1, 1))


def to_png(
    drawing: Axes | Figure, simulated: bool = False, literal: Collection[str] = (), pdf: Path | None = None
) -> bytes:
    """Render a figure, stamped if its data are simulated, and close it. With `pdf`, write a vector copy there too.

    A text that holds one of the `literal` words is never read as a formula.
    """
    figure = drawing if isinstance(drawing, Figure) else cast(Figure, drawing.figure)
    for ax in figure.axes:
        _complete_legend(ax)
    for text in figure.findobj(Text) if literal else []:
        text.set_parse_math(not any(word in text.get_text() for word in literal))
    if simulated:
        figure.text(0, 1.005, "SIMULATED DATA", color=RED, weight="bold", size=10, va="bottom")
    raw, small = io.BytesIO(), io.BytesIO()
    figure.savefig(raw, format="png", dpi=100, bbox_inches="tight", pil_kwargs={"compress_level": 0})
    if pdf:
        # Without a date, the same figure gives the same bytes.
        figure.savefig(pdf, bbox_inches="tight", metadata={"CreationDate": None})
    plt.close(figure)
    # A palette makes the file a third of the size, and a report holds dozens.
    Image.open(raw).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(small, format="png")
    return small.getvalue()
