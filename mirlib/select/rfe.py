"""Recursive feature elimination with a linear SVM (Guyon et al. 2002), alone or over bootstraps.

The SVM needs only the samples' Gram matrix. All bootstraps share the first one, a sample drawn k times is one
sample with k times the cost, each round subtracts the dropped features from the matrix, and the solver starts
from the last round's answer. That answer nearly tells which samples lie on the margin, so a few linear solves
usually finish the round. SMO takes over where they do not.
"""

import numpy as np
from numba import njit
from scipy.linalg.blas import dgemm

from mirlib.errors import InputError
from mirlib.preprocess.scales import standardized
from mirlib.select.base import RankingSelector, one_against_rest
from mirlib.solvers.active_set import solve_by_active_set
from mirlib.solvers.lars import dot
from mirlib.solvers.smo import solve_dual


@njit(cache=True, nogil=True)
def _refit(
    gram: np.ndarray,
    columns: np.ndarray,
    alive: np.ndarray,
    signs: np.ndarray,
    upper: np.ndarray,
    alpha: np.ndarray,
    tol: float,
) -> np.ndarray:
    """Update `alpha`, and return minus the size of the weight of each feature that is `alive`."""
    # Where the guess fails, a rough SMO usually corrects it. SMO is slow only in its last digits.
    for tolerance in (100 * tol, 10 * tol, tol):
        if solve_by_active_set(gram, signs, upper, alpha):
            break
        solve_dual(gram, np.arange(len(alpha)), signs, upper, alpha, tolerance, 10**6)
    pulls, demerits = alpha * signs, np.empty(len(alive))
    for j, feature in enumerate(alive):
        demerits[j] = -abs(dot(columns[feature], pulls, len(pulls)))
    return demerits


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
        gram, columns = shared[drawn].take(drawn, axis=1), by_feature.take(drawn, axis=1)
        signs, upper = np.where(is_case[drawn], 1.0, -1.0), count[drawn].astype(float)
        alpha, order, n_alive = upper / 2, np.arange(X.shape[1]), X.shape[1]
        while True:
            alive = order[:n_alive]
            alive[:] = alive[_refit(gram, columns, alive, signs, upper, alpha, tol).argsort()]
            if n_alive <= n_features:
                break
            n_alive = max(n_alive - max(int(step * n_alive), 1), n_features)
            dropped = columns.take(alive[n_alive:], axis=0).T
            gram = dgemm(-1.0, dropped, dropped, 1.0, gram.T, trans_b=True, overwrite_c=True).T
        rank[order] = np.arange(len(order)) + 1
    return ranks


def bootstrap_counts(is_case: np.ndarray, n_bootstraps: int, seed: int) -> np.ndarray:
    """How often each sample is drawn in each bootstrap. Draws are within each class, so none is lost."""
    rng, counts = np.random.default_rng(seed), np.zeros((n_bootstraps, len(is_case)), dtype=int)
    for members in (is_case, ~is_case):
        size = members.sum()
        counts[:, members] = rng.multinomial(size, np.full(size, 1 / size), n_bootstraps)
    return counts


class RFESelector(RankingSelector):
    """Keep the features that survive recursive elimination by a linear SVM of cost 1 on standardised values.

    `scores_` is minus the rank of a feature, or minus its mean rank over the bootstraps.

    Parameters
    ----------
    n_features
        How many features to keep.
    n_bootstraps
        Above 0, this is ensemble RFE (Abeel et al. 2010, Bioinformatics 26:392): the elimination is repeated on
        so many bootstrap samples, drawn within the classes.
    step
        The share of the remaining features that each round drops.
    random_state
        Decides the bootstrap samples.
    """

    def __init__(self, n_features: int = 10, n_bootstraps: int = 0, step: float = 0.2, random_state: int = 0) -> None:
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
            return -elimination_ranks(scaled, is_case, counts, max(self.n_features, 1), self.step).mean(axis=0)

        return one_against_rest(score, y)
