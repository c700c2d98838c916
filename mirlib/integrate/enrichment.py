"""Over-representation of gene sets among genes, and among the targets of miRNAs."""

from collections.abc import Collection, Iterable, Mapping

import numpy as np
import pandas as pd
from scipy import sparse, stats
from scipy.special import gammaln
from statsmodels.stats.multitest import fdrcorrection

from mirlib.evaluate.metrics import empirical_p

__all__ = ["enriched_sets"]

_SMALLEST_SET = 5
GeneSets = Mapping[str, Collection[str]]


def _membership(sets: Iterable[Collection[str]], universe: pd.Index) -> sparse.csr_array:
    """Sets by genes, 1 for a member."""
    position = {gene: number for number, gene in enumerate(universe.tolist())}
    members = [sorted({position[gene] for gene in genes if gene in position}) for genes in sets]
    starts = np.cumsum([0, *map(len, members)])
    columns = np.array([gene for genes in members for gene in genes], dtype=int)
    return sparse.csr_array((np.ones(len(columns), np.int32), columns, starts), (len(members), len(universe)))


def _annotated(gene_sets: GeneSets, universe: Iterable[str] | None) -> pd.Index:
    genes = set().union(*gene_sets.values())
    return pd.Index(sorted(genes if universe is None else genes.intersection(universe)), dtype="str")


def hypergeometric_tail(overlap: np.ndarray, total: int, sizes: np.ndarray, drawn: int) -> np.ndarray:
    """P(X >= overlap) for each set. Sets of one size share a table, which is far quicker than scipy's `sf`."""
    distinct, row = np.unique(sizes, return_inverse=True)
    # A negative count indexes from the end, where the infinities give an impossible overlap no weight.
    log_factorial = np.append(gammaln(np.arange(total + 1) + 1), np.full(total + 1, np.inf))
    size, hits = distinct[:, None], np.arange(min(distinct.max(initial=0), drawn) + 1)
    cells = hits, size - hits, drawn - hits, total - size - drawn + hits
    log_weight = np.negative(sum(log_factorial[count] for count in cells))
    weight = np.exp(log_weight - log_weight.max(axis=1, keepdims=True))
    tail = np.cumsum(weight[:, ::-1], axis=1)[:, ::-1]
    return tail[row, overlap] / tail[row, 0]


def gene_enrichment(
    genes: Iterable[str], gene_sets: GeneSets, universe: Iterable[str] | None = None, min_size: int = 5
) -> pd.DataFrame:
    r"""The hypergeometric test of each gene set, best first.

    :math:`p = \sum_{i \ge k} \binom{K}{i} \binom{N - K}{n - i} / \binom{N}{n}` for an overlap of k between n
    genes and a set of K. The N genes are those in some set and, if it is given, in `universe`: the genes that
    could have been chosen. Sets with fewer than `min_size` of them are not tested.

    Returns
    -------
    One row a set, with `size`, `overlap`, `expected`, `p`, `p_bonferroni` and `q` (Benjamini-Hochberg).
    """
    known = _annotated(gene_sets, universe)
    members = _membership(gene_sets.values(), known)
    chosen = known.isin(list(genes)).astype(int)
    table = pd.DataFrame(
        {"size": members.sum(axis=1), "overlap": members @ chosen}, pd.Index(list(gene_sets), name="gene_set")
    )
    table = table[table["size"] >= min_size]
    table["expected"] = table["size"] * chosen.sum() / max(len(known), 1)
    table["p"] = hypergeometric_tail(table["overlap"].to_numpy(), len(known), table["size"].to_numpy(), chosen.sum())
    table["p_bonferroni"] = (table["p"] * len(table)).clip(upper=1)
    table["q"] = stats.false_discovery_control(table["p"]) if len(table) else table["p"]
    return table.sort_values("p", kind="stable")


def mirna_enrichment(
    mirnas: Iterable[str],
    targets: GeneSets,
    gene_sets: GeneSets,
    n_random: int = 1000,
    seed: int = 0,
    universe: Iterable[str] | None = None,
) -> pd.DataFrame:
    """`gene_enrichment` of the miRNAs' pooled targets, beside the same for random sets of as many miRNAs.

    Some pathways are rich in the targets of any miRNA, so the hypergeometric p is small even for random ones
    (Bleazard et al. 2015, Bioinformatics 31:1592). `targets` maps every miRNA that could have been chosen to its
    genes; one of `mirnas` that it lacks is left out.

    Returns
    -------
    The columns of `gene_enrichment`; `p_random`, the empirical p of `p` among the random sets; `q_random`
    (Benjamini-Hochberg); and `random_significant`, the share of random sets with p < 0.05.
    """
    chosen = [name for name in dict.fromkeys(mirnas) if name in targets]
    known = _annotated(gene_sets, universe)
    table = gene_enrichment((gene for name in chosen for gene in targets[name]), gene_sets, known)
    members = _membership((gene_sets[name] for name in table.index), known)
    aimed, sizes = _membership(targets.values(), known), table["size"].to_numpy()
    rng, null = np.random.default_rng(seed), np.empty((n_random, len(table)))
    for draw in range(n_random):
        hit = np.zeros(len(known), dtype=np.int32)
        hit[aimed[rng.choice(len(targets), len(chosen), replace=False)].indices] = 1
        null[draw] = hypergeometric_tail(members @ hit, len(known), sizes, hit.sum())
    table["p_random"] = empirical_p(-table["p"].to_numpy(), -null)
    table["q_random"] = stats.false_discovery_control(table["p_random"]) if len(table) else table["p"]
    table["random_significant"] = (null < 0.05).mean(axis=0)
    return table


def enriched_sets(
    chosen: Iterable[str],
    gene_sets: Mapping[str, Collection[str]],
    targets: pd.DataFrame | None = None,
    universe: Iterable[str] | None = None,
    n_random: int = 1000,
    seed: int = 0,
) -> pd.DataFrame:
    r"""The hypergeometric test of each gene set among some genes, or among the targets of some miRNAs.

    :math:`p = \sum_{i \ge k} \binom{K}{i} \binom{N - K}{n - i} / \binom{N}{n}` for an overlap of k between n
    genes and a set of K, out of N. Sets with fewer than five of the N genes are not tested. Some sets are rich in
    the targets of any miRNA, so that p is small even for random ones (Bleazard et al. 2015, Bioinformatics
    31:1592). miRNAs are therefore also compared with random sets of as many miRNAs.

    Parameters
    ----------
    chosen
        Genes or, with `targets`, miRNAs. A miRNA that has no listed target is left out.
    gene_sets
        The genes of each set, as from `load_gene_sets`.
    targets
        The `mirna` and `gene` pairs of every miRNA that could have been chosen, as from `load_targets`.
    universe
        The genes that could have been chosen; by default all. Only those that are in some set count toward N.
    n_random
        The number of random sets of miRNAs.
    seed
        Decides the random sets.

    Returns
    -------
    One row a set, best first, with `size`, `overlap`, `expected`, `p`, `p_bonferroni` and `q` (Benjamini-Hochberg).
    With `targets` there are also `p_random`, the empirical p of `p` among the random sets, its `q_random`, and
    `random_significant`, the share of random sets with p < 0.05.
    """
    pairs = pd.Series(gene_sets, dtype=object).rename_axis("gene_set").explode().dropna()
    pairs = pairs if universe is None else pairs[pairs.isin(list(universe))]
    known = pd.Index(pairs.unique(), dtype="str")
    names, members = _incidence(pairs.index, pairs, known)
    tested = members.sum(axis=1) >= _SMALLEST_SET
    members, sizes = members[tested], members.sum(axis=1)[tested]

    def test(is_hit: np.ndarray) -> np.ndarray:
        return hypergeometric_tail(members @ is_hit, len(known), sizes, is_hit.sum())

    # Without targets, each gene stands for itself.
    units, aimed = _incidence(*((known, known) if targets is None else (targets["mirna"], targets["gene"])), known)

    def hits(rows: np.ndarray) -> np.ndarray:
        return np.bincount(aimed[rows].indices, minlength=len(known)).clip(max=1)

    picked = np.flatnonzero(units.isin(list(chosen)))
    found = hits(picked)
    table = pd.DataFrame({"size": sizes, "overlap": members @ found}, names[tested].rename("gene_set"))
    table = table.assign(expected=sizes * found.sum() / max(len(known), 1), p=test(found))
    table = table.assign(p_bonferroni=(table["p"] * len(table)).clip(upper=1), q=fdrcorrection(table["p"])[1])
    if targets is not None:
        rng = np.random.default_rng(seed)
        null = np.array([test(hits(rng.choice(len(units), len(picked), replace=False))) for _ in range(n_random)])
        p_random, share = empirical_p(-table["p"].to_numpy(), -null), (null < 0.05).mean(axis=0)
        table = table.assign(p_random=p_random, q_random=fdrcorrection(p_random)[1], random_significant=share)
    return table.sort_values("p", kind="stable")


def _incidence(
    owners: pd.Index | pd.Series, genes: pd.Index | pd.Series, known: pd.Index
) -> tuple[pd.Index, sparse.csr_array]:
    """The distinct owners, and a matrix of owners by `known` genes that is true where a pair is listed."""
    (row, names), column = pd.factorize(owners), known.get_indexer(pd.Index(genes))
    inside = column >= 0
    return names, sparse.csr_array((inside[inside], (row[inside], column[inside])), (len(names), len(known)))
