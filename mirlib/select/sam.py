"""Significance analysis of microarrays (Tusher, Tibshirani and Chu 2001, PNAS 98:5116)."""

import numpy as np

from mirlib.preprocess.scales import varies
from mirlib.select.base import RankingSelector, one_against_rest

# Fewer features leave under five in each of the 100 bins, too few for a MAD.
FEWEST_FOR_SEARCH = 500


def _differences_and_errors(X: np.ndarray, is_case: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Differences of the class means and their pooled standard errors. `is_case` may hold several shuffles as rows."""
    centred, share = X - X.mean(axis=0), is_case.mean()
    inverse_size = 1 / (len(X) * share * (1 - share))
    differences = inverse_size * is_case @ centred
    within = np.einsum("ij,ij->j", centred, centred) * inverse_size - differences**2
    return differences, np.sqrt(within.clip(0) / max(len(X) - 2, 1))


def sam_statistics(X: np.ndarray, is_case: np.ndarray) -> tuple[np.ndarray, float]:
    r"""Each feature's :math:`d = (\bar x_1 - \bar x_0) / (s + s_0)`, and :math:`s_0`.

    s is the pooled standard error. Among its quantiles 0, 5%, ..., 100%, :math:`s_0` is the one that makes
    the spread of d depend least on s: it minimises the coefficient of variation of d's median absolute
    deviations in 100 bins of s. With fewer than 500 features it is the 5% quantile.
    Constant features have d = 0.
    """
    (differences, errors), usable = _differences_and_errors(X, is_case), varies(X)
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
    """Keep the features with the strongest evidence in the significance analysis of microarrays (Tusher et al. 2001).

    Its statistic d is a t statistic with a constant added to the standard error. `scores_` is the size of d.

    Parameters
    ----------
    n_features
        How many features to keep.
    n_permutations
        Above 0, `scores_` is minus the p-value of d among the d of all features under so many shuffles of the
        labels. The order is the same, except that the strongest features tie, and the earlier ones then win.
    random_state
        Decides the shuffles.
    """

    def __init__(self, n_features: int = 10, n_permutations: int = 0, random_state: int = 0) -> None:
        self.n_features = n_features
        self.n_permutations = n_permutations
        self.random_state = random_state

    def score_features(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        def score(is_case: np.ndarray) -> np.ndarray:
            d, s0 = sam_statistics(X, is_case)
            if not self.n_permutations:
                return np.abs(d)
            shuffles = np.random.default_rng(self.random_state).permuted([is_case] * self.n_permutations, axis=1)
            differences, errors = _differences_and_errors(X, shuffles)
            null = np.sort((np.abs(differences) / np.maximum(errors + s0, 1e-30)).astype(np.float32), axis=None)
            return np.searchsorted(null, np.abs(d)) / (null.size + 1) - 1

        return one_against_rest(score, y)
