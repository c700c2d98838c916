"""Over-representation of gene sets among genes, and among the targets of miRNAs."""

from collections.abc import Collection, Iterable, Mapping

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import gammaln
from statsmodels.stats.multitest import fdrcorrection

from mirlib.evaluate.metrics import empirical_p

_SMALLEST_SET = 5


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
