"""Significance analysis of microarrays (Tusher, Tibshirani and Chu 2001, PNAS 98:5116)."""

import numpy as np

from mirlib.preprocess.scales import varies
from mirlib.select.base import RankingSelector, one_against_rest
from mirlib.select.ttest import group_moments

__all__ = ["SAMSelector"]

# Fewer features leave under five in each of the 100 bins, too few for a MAD.
FEWEST_FOR_SEARCH = 500


def sam_statistics(X: np.ndarray, is_case: np.ndarray) -> tuple[np.ndarray, float]:
    r"""Each feature's :math:`d = (\bar x_1 - \bar x_0) / (s + s_0)`, and :math:`s_0`.

    s is the pooled standard error. Among its quantiles 0, 5%, ..., 100%, :math:`s_0` is the one that makes
    the spread of d depend least on s: it minimises the coefficient of variation of d's median absolute
    deviations in 100 bins of s. With fewer than 500 features it is the 5% quantile.
    Constant features have d = 0.
    """
    (mean1, squares1), (mean0, squares0) = group_moments(X[is_case]), group_moments(X[~is_case])
    pooled = (squares1 + squares0) / max(len(X) - 2, 1)
    errors, differences = np.sqrt(pooled * (1 / is_case.sum() + 1 / (~is_case).sum())), mean1 - mean0
    usable = varies(X)
    if usable.sum() >= FEWEST_FOR_SEARCH:
        s0 = _best_offset(differences[usable], errors[usable])
    else:
        s0 = float(np.quantile(errors[usable], 0.05)) if usable.any() else 0.0
    return np.where(usable, differences / np.maximum(errors + s0, 1e-150), 0), s0


def _best_offset(differences: np.ndarray, errors: np.ndarray) -> float:
    order = np.argsort(errors)
    differences, errors = differences[order], errors[order]
    quantiles = np.quantile(errors, np.linspace(0, 1, 101))
    offsets = quantiles[::5]
    d = differences / np.maximum(errors + np.r_[0, offsets[1:]][:, None], 1e-150)
    # Bins are closed on the right. The smallest error joins the first.
    edges = np.unique(np.r_[0, np.searchsorted(errors, quantiles[1:], side="right")])
    starts, sizes = edges[:-1], np.diff(edges)
    mads = []
    for size in np.unique(sizes):
        binned = d[:, starts[sizes == size, None] + np.arange(size)]
        mads.append(_median(np.abs(binned - _median(binned)[..., None])))
    spreads = np.hstack(mads)
    return float(offsets[np.argmin(spreads.std(axis=1) / np.maximum(spreads.mean(axis=1), 1e-150))])


def _median(values: np.ndarray) -> np.ndarray:
    """On many short rows, several times faster than `np.median`."""
    ordered, size = np.sort(values), values.shape[-1]
    return (ordered[..., (size - 1) // 2] + ordered[..., size // 2]) / 2


class SAMSelector(RankingSelector):
    """Keep the `n_features` features with the largest |d|, which is the order of SAM's pooled p-values."""

    def score_features(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        return one_against_rest(lambda is_case: np.abs(sam_statistics(X, is_case)[0]), y)
