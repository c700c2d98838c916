"""Recursive feature elimination with a linear SVM (Guyon et al. 2002), alone or over bootstraps.

The SVM needs only the samples' Gram matrix. All bootstraps share the first one, a sample drawn k times is one
sample with k times the cost, each round subtracts the dropped features from the matrix, and the solver starts
from the last round's answer.
"""

import numpy as np

from mirlib.classify.smo import solve_dual
from mirlib.errors import InputError
from mirlib.select.base import RankingSelector, one_against_rest, standardized


def elimination_ranks(
    X: np.ndarray,
    is_case: np.ndarray,
    counts: np.ndarray,
    n_features: int,
    step: float = 0.2,
    tol: float = 1e-3,
) -> np.ndarray:
    """Each feature's rank (1 is best) in each resample.

    Every round fits the SVM with cost 1 and drops the share `step` of the remaining features, those with the
    smallest squared weights, until `n_features` are left. Within a round, the weights set the order.

    Parameters
    ----------
    counts
        Resamples by samples: how often each sample was drawn.
    """
    if not 0 < step < 1:
        raise InputError(f"`step` is the share of features dropped in a round, between 0 and 1, not {step}.")
    shared, by_feature = X @ X.T, np.ascontiguousarray(X.T)
    ranks = np.empty((len(counts), X.shape[1]), dtype=int)
    for rank, count in zip(ranks, counts, strict=True):
        drawn = np.flatnonzero(count)
        gram, columns = shared[drawn][:, drawn].copy(), by_feature.take(drawn, axis=1)
        signs, upper = np.where(is_case[drawn], 1.0, -1.0), count[drawn].astype(float)
        rows, alpha, alive = np.arange(len(drawn)), np.zeros(len(drawn)), np.arange(X.shape[1])
        while True:
            solve_dual(gram, rows, signs, upper, alpha, tol, 10**6)
            order = np.argsort(-np.abs(columns @ (alpha * signs)))
            alive = alive[order]
            if len(order) <= n_features:
                break
            n_kept = max(len(order) - max(int(step * len(order)), 1), n_features)
            rank[alive[n_kept:]] = np.arange(n_kept, len(order)) + 1
            dropped = columns.take(order[n_kept:], axis=0)
            gram -= dropped.T @ dropped
            alive, columns = alive[:n_kept], columns.take(order[:n_kept], axis=0)
        rank[alive] = np.arange(len(alive)) + 1
    return ranks


def bootstrap_counts(is_case: np.ndarray, n_bootstraps: int, seed: int) -> np.ndarray:
    """How often each sample is drawn in each bootstrap. Draws are within each class, so none is lost."""
    rng, counts = np.random.default_rng(seed), np.zeros((n_bootstraps, len(is_case)), dtype=int)
    for members in (is_case, ~is_case):
        size = members.sum()
        counts[:, members] = rng.multinomial(size, np.full(size, 1 / size), n_bootstraps)
    return counts


class RFESelector(RankingSelector):
    """Keep the last `n_features` standardised features in `elimination_ranks`.

    With `n_bootstraps`, it is ensemble RFE (Abeel et al. 2010, Bioinformatics 26:392): the ranks of that many
    bootstrap samples, drawn from `random_state`, are summed. `scores_` is minus the mean rank.
    """

    def __init__(
        self, n_features: int = 10, n_bootstraps: int = 0, step: float = 0.2, random_state: int = 0
    ) -> None:
        self.n_features = n_features
        self.n_bootstraps = n_bootstraps
        self.step = step
        self.random_state = random_state

    def score_features(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        scaled = standardized(X)

        def score(is_case: np.ndarray) -> np.ndarray:
            counts = np.ones((1, len(X)), dtype=int)
            if self.n_bootstraps:
                counts = bootstrap_counts(is_case, self.n_bootstraps, self.random_state)
            return -elimination_ranks(scaled, is_case, counts, max(self.n_features, 1), self.step).mean(
                axis=0
            )

        return one_against_rest(score, y)
