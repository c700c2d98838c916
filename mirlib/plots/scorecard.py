"""Published figures against ours."""

import matplotlib.pyplot as plt
import pandas as pd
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
    figure, rows = plt.subplots(2, 3, figsize=(10.5, 7))
    for (bars, proportions, counts), data in zip(rows, ("original", "stand-in"), strict=True):
        table = claims[claims["data"] == data].groupby(["paper", "verdict"]).size().unstack(fill_value=0)
        table = table.reindex(index=claims["paper"].unique(), columns=list(_COLOURS), fill_value=0)
        table.plot.bar(stacked=True, color=_COLOURS, rot=0, legend=False, ax=bars)
        bars.set(title=f"{data.capitalize()} data: verdicts", xlabel="Paper", ylabel="Published figures")
        counts.set(xscale="symlog", yscale="symlog")
        for ax, kind, chosen in ((proportions, "proportions", is_proportion), (counts, "counts", ~is_proportion)):
            ends = pair[chosen].to_numpy().min(initial=0), pair[chosen].to_numpy().max(initial=1)
            ax.plot(ends, ends, zorder=0, **DASHED)
            for verdict, shown in points[chosen & (points["data"] == data)].groupby("verdict"):
                marker = "X" if verdict == "differs" else "o"
                ax.scatter(shown["published"], shown["ours"], s=25, color=_COLOURS[verdict], marker=marker)
            ax.set(title=f"{data.capitalize()} data: {kind}", xlabel="Published", ylabel="Replicated")
            ax.xaxis.set_major_formatter("{x:g}")
            ax.yaxis.set_major_formatter("{x:g}")
    figure.legend(*bars.get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure
