"""Published figures against ours."""

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

from mirlib.plots.style import GREY, PALETTE, legend_outside


def published_against_ours(claims: pd.DataFrame) -> Figure:
    """Proportions on the left and counts on the right. A point on the diagonal is an exact replication."""
    claims = claims.assign(paper=claims["id"].str[:2]).astype({"published": float, "ours": float})
    is_count = (
        (claims["published"] % 1 == 0) & (claims["ours"] % 1 == 0) & (claims[["published", "ours"]] != 1).any(axis=1)
    )
    is_count |= claims[["published", "ours"]].max(axis=1) > 1
    papers = sorted(claims["paper"].unique())
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4.3))
    for ax, part, title in (
        (left, claims[~is_count], "Accuracies and other proportions"),
        (right, claims[is_count], "Counts"),
    ):
        ax.plot([0, 1], [0, 1], transform=ax.transAxes, color=GREY, linestyle="--", linewidth=1, zorder=0)
        if not part.empty:
            sns.scatterplot(
                part,
                x="published",
                y="ours",
                hue="paper",
                hue_order=papers,
                palette=PALETTE[: len(papers)],
                style="verdict",
                style_order=["reproduced", "differs"],
                s=55,
                legend=ax is right,
                ax=ax,
            )
        ax.set(title=title, xlabel="Published", ylabel="Replicated")
    left.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    limits = (-0.3, 2 * claims[["published", "ours"]].max(axis=None))
    right.set(xscale="symlog", yscale="symlog", xlim=limits, ylim=limits)
    for axis in (right.xaxis, right.yaxis):
        axis.set_major_formatter(ScalarFormatter())
    legend_outside(right)
    return figure
