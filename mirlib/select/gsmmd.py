"""Gene selection by a mixture of marginal distributions (Qiu et al. 2008, Int J Biostatistics 4:20).

A feature's whole profile is drawn from one of three multivariate normals: up, unchanged or down. An unchanged
profile is one block of samples with a mean, a variance and an exchangeable correlation. A changed profile is
two independent blocks, cases and controls, each with its own three parameters.

A block's covariance has two eigenvalues: `along` its mean, and `across` it. Its density thus depends on the
profile only through the block's mean and sum of squares, and the M step has a closed form.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from mirlib.errors import unknown_name
from mirlib.preprocess.scales import standardized, varies
from mirlib.select.base import RankingSelector, one_against_rest
from mirlib.select.ttest import group_moments, welch_test

__all__ = ["GsMMDSelector"]

UP, UNCHANGED, DOWN = range(3)
# Each block's component, and its samples: cases (0), controls (1) or all (2).
_BLOCKS = np.array([(UP, 0), (UP, 1), (UNCHANGED, 2), (DOWN, 0), (DOWN, 1)])
# Keeps a component of one feature from an infinite likelihood. Profiles have variance 1.
_LEAST_VARIANCE = 1e-4


@dataclass(frozen=True)
class Mixture:
    """A fitted mixture.

    Attributes
    ----------
    log_joint
        Features by components (up, unchanged, down): the log of share times density.
    blocks
        Mean, `along` and `across` of: up cases, up controls, unchanged, down cases, down controls.
    """

    log_joint: np.ndarray
    blocks: np.ndarray

    def log_odds(self, component: int) -> np.ndarray:
        """Unlike the posterior, which rounds to 1, it still ranks the clearest features."""
        return self.log_joint[:, component] - np.logaddexp(*np.delete(self.log_joint, component, axis=1).T)


@njit(cache=True, nogil=True, fastmath=True)
def _em_step(
    means: np.ndarray,
    squares: np.ndarray,
    sizes: np.ndarray,
    weights: np.ndarray,
    blocks: np.ndarray,
    joint: np.ndarray,
) -> float:
    """Update the blocks from the weights, then the weights from the blocks. Returns the log likelihood."""
    n_features = means.shape[1]
    for b in range(5):
        component, part = _BLOCKS[b, 0], _BLOCKS[b, 1]
        size, total, first, second, within = sizes[part], 1e-100, 0.0, 0.0, 0.0
        for j in range(n_features):
            total += weights[component, j]
            first += weights[component, j] * means[part, j]
            second += weights[component, j] * means[part, j] ** 2
            within += weights[component, j] * squares[part, j]
        mean = first / total
        along = max(size * (second / total - mean**2), _LEAST_VARIANCE)
        across = max(within / total / max(size - 1, 1), _LEAST_VARIANCE)
        blocks[b, 0], blocks[b, 1], blocks[b, 2] = mean, along, across
        constant = -0.5 * (size * np.log(2 * np.pi) + np.log(along) + (size - 1) * np.log(across))
        for j in range(n_features):
            density = constant - 0.5 * (size * (means[part, j] - mean) ** 2 / along + squares[part, j] / across)
            joint[component, j] = density + (joint[component, j] if part == 1 else np.log(total / n_features))
    likelihood = 0.0
    for j in range(n_features):
        top, total = max(joint[0, j], joint[1, j], joint[2, j]), 0.0
        for component in range(3):
            weights[component, j] = np.exp(joint[component, j] - top)
            total += weights[component, j]
        for component in range(3):
            weights[component, j] /= total
        likelihood += top + np.log(total)
    return likelihood


def fit_mixture(profiles: np.ndarray, is_case: np.ndarray, max_iter: int = 500) -> Mixture:
    """EM over the columns of `profiles`, started from Welch's tests at 0.05.

    A changed component starts with at least the five most extreme features on its side.
    """
    t, p = welch_test(profiles, is_case)
    ordered, fewest = np.sort(t), min(5, len(t))
    up = ((p < 0.05) & (t > 0)) | (t >= ordered[-fewest])
    down = ((p < 0.05) & (t < 0)) | (t <= ordered[fewest - 1])
    weights = np.array([up, ~(up | down), down], dtype=float)
    parts = [profiles[is_case], profiles[~is_case], profiles]
    means, squares = map(np.array, zip(*map(group_moments, parts), strict=True))
    sizes = np.array([len(part) for part in parts], dtype=float)
    blocks, joint, previous = np.zeros((5, 3)), np.zeros_like(weights), -np.inf
    for _ in range(max_iter):
        likelihood = _em_step(means, squares, sizes, weights, blocks, joint)
        if likelihood - previous < 1e-6 * len(t):
            break
        previous = likelihood
    return Mixture(joint.T, blocks)


def gsmmd_scores(X: np.ndarray, is_case: np.ndarray, component: int) -> np.ndarray:
    """Each feature's log odds of being `UP` or `DOWN`. Constant and contrary ones rank last.

    Profiles are scaled to mean 0 and variance 1. That makes the samples linearly dependent, so the last
    sample of the larger class is then dropped.
    """
    usable = varies(X)
    scores = np.full(X.shape[1], -np.inf)
    if usable.any():
        larger = np.flatnonzero(is_case == (is_case.mean() > 0.5))
        kept = (np.arange(len(X)) != larger[-1]) | (len(larger) == 1)
        profiles = standardized(X[:, usable])
        odds = fit_mixture(profiles[kept], is_case[kept]).log_odds(component)
        scores[usable] = np.where((profiles[is_case].sum(axis=0) > 0) == (component == UP), odds, -np.inf)
    return scores


class GsMMDSelector(RankingSelector):
    """Keep the features that a mixture of whole profiles finds likeliest to be changed (Qiu et al. 2008).

    `scores_` is the log odds of that change. Of two classes, the later in sorted order is the case.

    Parameters
    ----------
    n_features
        How many features to keep.
    direction
        Whether to look for features that are "up" or "down" in the cases.
    """

    def __init__(self, n_features: int = 10, direction: str = "up") -> None:
        self.n_features = n_features
        self.direction = direction

    def score_features(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        components = {"up": UP, "down": DOWN}
        if self.direction not in components:
            raise unknown_name("direction", self.direction, components)
        return one_against_rest(lambda is_case: gsmmd_scores(X, is_case, components[self.direction]), y)
