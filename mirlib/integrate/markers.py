"""Summaries of the marker pairs: by miRNA, by gene, and as a network."""

from collections.abc import Collection, Iterable

import networkx as nx
import numpy as np
import pandas as pd

from mirlib.integrate.funnel import LISTED
from mirlib.names import MirBase


def _direction(shift: pd.Series) -> np.ndarray:
    return np.where(shift > 0, "up", "down")


def mirna_table(markers: pd.DataFrame, retests: pd.DataFrame) -> pd.DataFrame:
    """Each marker miRNA's direction, number of genes, discovery scores, and balanced accuracy in each `retest`."""
    first = markers.drop_duplicates("mirna").set_index("mirna")
    table = pd.DataFrame({"direction": _direction(first["mirna_shift"])}, first.index)
    table = table.assign(genes=markers["mirna"].value_counts()).join(first[["mirna_ba", "mirna_auc", "mirna_p"]])
    again = retests.drop_duplicates(["mirna", "cohort"]).pivot(index="mirna", columns="cohort", values="mirna_ba")
    return table.join(again.add_prefix("ba in ")).sort_values("mirna_ba", ascending=False, kind="stable")


def gene_table(markers: pd.DataFrame) -> pd.DataFrame:
    """Each marker gene's direction and miRNAs, those with the most miRNAs first."""
    first = markers.drop_duplicates("gene").set_index("gene")
    table = pd.DataFrame({"direction": _direction(first["gene_shift"]), "gene_ba": first["gene_ba"]}, first.index)
    table = table.assign(miRNAs=markers["gene"].value_counts(), names=markers.groupby("gene")["mirna"].agg(", ".join))
    return table.sort_values(["miRNAs", "gene_ba"], ascending=False)


def fates(
    names: Iterable[str], scores: pd.DataFrame, measured: pd.DataFrame, pairs: pd.DataFrame, mirbase: MirBase
) -> pd.DataFrame:
    """The last step that each named miRNA passed, and its `scores`. Of a precursor's arms, the farthest counts."""
    steps = ["not detected", "detected, with no pair", LISTED, *pairs["reached"].cat.categories]
    depth = pd.Series(1 + scores.index.isin(measured["mirna"]), scores.index)
    depth.update(3 + pairs["reached"].cat.codes.groupby(pairs["mirna"]).max())
    ranked = scores.assign(depth=depth).sort_values(["depth", "ba"], ascending=False)
    # One at a time, since a list is read as all mature miRNAs or all precursors.
    matches = {name: mirbase.match([name], scores.index, across_kinds=True)[name] for name in names}
    features = [next((feature for feature in ranked.index if feature in found), None) for found in matches.values()]
    table = ranked.reindex(features).set_axis(pd.Index(matches, name="named"))
    last = [steps[depth] for depth in table.pop("depth").fillna(0).astype(int)]
    return pd.DataFrame({"feature": features, "last step passed": last}, table.index).join(table)


def marker_network(markers: pd.DataFrame, annotated: Collection[str] = ()) -> nx.DiGraph:
    """Edges from miRNAs to genes, ready for `networkx.write_graphml`. Genes in `annotated` are flagged."""
    graph = nx.DiGraph()
    for pair in markers.to_dict("records"):
        for kind in ("mirna", "gene"):
            direction = "up" if pair[f"{kind}_shift"] > 0 else "down"
            facts = {"balanced_accuracy": pair[f"{kind}_ba"], "annotated": pair[kind] in annotated}
            graph.add_node(pair[kind], kind=kind, direction=direction, **facts)
        graph.add_edge(pair["mirna"], pair["gene"], r=pair["r"], sources=pair["sources"])
    return graph
