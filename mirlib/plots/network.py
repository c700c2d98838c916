"""The network of miRNAs and their target genes."""

from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from mirlib.plots.style import BLUE, GREY, ORANGE, RED, axes


def target_network(graph: nx.DiGraph, most_genes: int = 60, most_mirnas: int = 30, ax: Axes | None = None) -> Axes:
    """miRNAs on the left and genes on the right, so that every name can be read.

    Of a large network, the best connected miRNAs are drawn, and the best connected of their genes.
    """

    def busiest(nodes: list[str], count: int) -> list[str]:
        return sorted(nodes, key=lambda node: (-graph.degree(node), -graph.nodes[node]["balanced_accuracy"]))[:count]

    mirnas = busiest([node for node in graph if graph.out_degree(node)], most_mirnas)
    genes = busiest([node for node in graph if any(graph.has_edge(mirna, node) for mirna in mirnas)], most_genes)
    edges = [(mirna, gene) for mirna, gene in graph.edges(mirnas) if gene in genes]
    left = _spread(sorted({mirna for mirna, _ in edges}, key=lambda node: (graph.nodes[node]["direction"], node)))
    # A gene sits level with its miRNAs, which keeps crossings few.
    right = _spread(sorted(genes, key=lambda gene: np.mean([left[mirna] for mirna, end in edges if end == gene])))

    ax = axes(ax, 8.5, 1.5 + 0.17 * max(len(left), len(right), 8))
    colours = {"up": ORANGE, "down": BLUE}
    for mirna, gene in edges:
        ax.plot([0, 1], [left[mirna], right[gene]], color=GREY, linewidth=0.6, alpha=0.5)
    for x, heights, shape, side in ((0, left, "D", "right"), (1, right, "o", "left")):
        for name, y in heights.items():
            node = graph.nodes[name]
            ax.plot(x, y, shape, color=colours[node["direction"]], markersize=7)
            style: dict[str, Any] = {"color": RED, "weight": "bold"} if node["annotated"] else {}
            ax.annotate(
                name, (x, y), (16 * x - 8, 0), textcoords="offset points", ha=side, va="center", size=9, **style
            )
    keys = [
        Line2D([], [], marker="s", ls="", color=colour, label=f"{way} in tumours") for way, colour in colours.items()
    ]
    ax.legend(handles=keys, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    ax.set(xlim=(-0.35, 1.3), ylim=(1, 0), yticks=[])
    ax.set_xticks([0, 1], ["miRNA", "target gene"])
    ax.spines[:].set_visible(False)
    return ax


def _spread(nodes: list[str]) -> dict[str, float]:
    return {node: (place + 0.5) / len(nodes) for place, node in enumerate(nodes)}
