"""Published figures against ours."""

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from mirlib.plots.style import BLUE, DASHED, RED

_COLOURS = {"reproduced": BLUE, "differs": RED, "not comparable": "#999999", "not run": "#DDDDDD"}


def published_against_ours(claims: pd.DataFrame) -> Figure:
    """A row for the papers' own data and one for stand-ins: each paper's verdicts, then its proportions and counts.

    A point on the diagonal is an exact replication. Statements, which are only true or false, are in the bars alone.
    """
    claims = claims.assign(paper=claims["id"].str[:2]).astype({"published": float, "ours": float})
    points = claims[claims["verdict"].isin(["reproduced", "differs"]) & ~claims["claim"].str.contains("1 is yes")]
    pair = points[["published", "ours"]]
    is_proportion = pair.abs().le(1).all(axis=1) & pair.mod(1).any(axis=1)
    figure, rows = plt.subplots(2, 3, figsize=(10.5, 7), sharex="col", sharey="col")
    for (bars, *planes), data in zip(rows, ("original", "stand-in"), strict=True):
        part = claims[claims["data"] == data]
        counts = pd.crosstab(part["paper"], part["verdict"])
        counts = counts.reindex(index=claims["paper"].unique(), columns=list(_COLOURS), fill_value=0)
        counts.plot.bar(stacked=True, color=_COLOURS, rot=0, legend=False, ax=bars)
        bars.set(title=f"{data.capitalize()} data: verdicts", xlabel="Paper", ylabel="Published figures")
        for ax, chosen, kind in zip(planes, (is_proportion, ~is_proportion), ("proportions", "counts"), strict=True):
            ax.plot([0, 1], [0, 1], transform=ax.transAxes, zorder=0, **DASHED)
            for verdict, shown in points[chosen & (points["data"] == data)].groupby("verdict"):
                marker = "X" if verdict == "differs" else "o"
                sns.scatterplot(shown, x="published", y="ours", color=_COLOURS[verdict], marker=marker, s=50, ax=ax)
            ax.set(title=f"{data.capitalize()} data: {kind}", xlabel="Published", ylabel="Replicated")
    rows[0, 1].set(xlim=(limits := (pair[is_proportion].to_numpy().min(initial=0) - 0.04, 1.04)), ylim=limits)
    limits = (2 * pair.to_numpy().min(initial=-0.2), 2 * pair.to_numpy().max(initial=1))
    rows[0, 2].set(xscale="symlog", yscale="symlog", xlim=limits, ylim=limits)
    for axis in (rows[0, 2].xaxis, rows[0, 2].yaxis):
        axis.set_major_formatter("{x:g}")
    figure.legend(*rows[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure
