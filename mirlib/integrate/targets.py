"""miRNA-target pairs: listed by the databases, and anticorrelated in a cohort."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from scipy.special import betainc

from mirlib.names import MirBase
from mirlib.preprocess.scales import standardized

_MIRNAS_AT_ONCE = 128


def match_targets(table: pd.DataFrame, mirnas: Iterable[str], mirbase: MirBase) -> pd.DataFrame:
    """The union of a target table's pairs for these miRNAs, under their own names.

    `table` has the columns `mirna`, `gene` and `source`. A precursor gets the targets of both its arms.

    Returns
    -------
    One row a pair, with `mirna`, `gene` and `sources`, such as `miRTarBase+TargetScan`.
    """
    matches = mirbase.match(dict.fromkeys(mirnas), table["mirna"].unique(), across_kinds=True)
    names = pd.DataFrame(
        [(name, listed) for name, found in matches.items() for listed in found],
        columns=["mirna", "listed"],
        dtype="str",
    )
    rows = names.merge(table.rename(columns={"mirna": "listed"}), on="listed")
    pair = rows.groupby(["mirna", "gene"], sort=False).ngroup().to_numpy()
    source, source_names = pd.factorize(rows["source"], sort=True)
    pairs = rows.loc[~pd.Index(pair).duplicated(), ["mirna", "gene"]].reset_index(drop=True)
    # A label is made once for each combination of sources, not once for each of a million pairs.
    combination, labels = np.zeros(len(pairs), dtype=int), [""]
    for code, name in enumerate(source_names):
        has_source = np.bincount(pair[source == code], minlength=len(pairs)) > 0
        combination, kinds = pd.factorize(2 * combination + has_source)
        labels = [labels[kind // 2] + (f"+{name}" if kind % 2 else "") for kind in kinds]
    return pairs.assign(sources=pd.Index(labels, dtype="str").str.removeprefix("+").take(combination))


def _correlations(mirnas: pd.DataFrame, genes: pd.DataFrame) -> Iterator[tuple[int, np.ndarray]]:
    """Pearson's r of all miRNAs with all genes, a slab of miRNAs at a time, with its first position."""
    left, right = standardized(mirnas.to_numpy()), standardized(genes.loc[mirnas.index].to_numpy())
    for start in range(0, left.shape[1], _MIRNAS_AT_ONCE):
        yield start, left[:, start : start + _MIRNAS_AT_ONCE].T @ right / (len(left) - 1)


def _p_value(r: np.ndarray, n_samples: int) -> np.ndarray:
    return betainc(n_samples / 2 - 1, 0.5, np.clip(1 - r**2, 0, 1))


def correlate_pairs(pairs: pd.DataFrame, mirnas: pd.DataFrame, genes: pd.DataFrame) -> pd.DataFrame:
    """The pairs that both tables measure, with Pearson's `r` and the two-sided `p` of the regression's slope."""
    row, column = mirnas.columns.get_indexer(pairs["mirna"]), genes.columns.get_indexer(pairs["gene"])
    measured = (row >= 0) & (column >= 0)
    row, column, r = row[measured], column[measured], np.empty(measured.sum())
    for start, slab in _correlations(mirnas, genes):
        inside = (row >= start) & (row < start + len(slab))
        r[inside] = slab[row[inside] - start, column[inside]]
    return pairs[measured].assign(r=r, p=_p_value(r, len(mirnas))).reset_index(drop=True)


def anticorrelated_share(mirnas: pd.DataFrame, genes: pd.DataFrame, max_r: float, max_p: float) -> float:
    """The share of all miRNA-gene pairs, targets or not, with r < `max_r` and p < `max_p`."""
    slabs = (slab[slab < max_r] for _, slab in _correlations(mirnas, genes))
    return sum(int((_p_value(r, len(mirnas)) < max_p).sum()) for r in slabs) / (mirnas.shape[1] * genes.shape[1])


def random_targets(pairs: pd.DataFrame, genes: pd.Index, rng: np.random.Generator) -> pd.DataFrame:
    """The same network with the names of `genes` shuffled: each miRNA keeps its number of targets."""
    return pairs[["mirna"]].assign(gene=genes[rng.permutation(len(genes))[genes.get_indexer(pairs["gene"])]])
