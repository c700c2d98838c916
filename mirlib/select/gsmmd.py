"""Gene selection by a mixture of marginal distributions (Qiu et al. 2008, Int J Biostatistics 4:20).

A feature's whole profile is drawn from one of three multivariate normals: up, unchanged or down. An unchanged
profile is one block of samples with a mean, a variance and an exchangeable correlation. A changed profile is
two independent blocks, cases and controls, each with its own three parameters.

A block's covariance has two eigenvalues: `along` its mean, and `across` it. Its density thus depends on the
profile only through the block's mean and sum of squares, and the M step has a closed form.
"""

import numpy as np

from mirlib.errors import unknown_name
from mirlib.preprocess.scales import standardized, varies
from mirlib.select.base import RankingSelector, one_against_rest
from mirlib.select.ttest import group_moments, welch_test

_DIRECTIONS = {"up": 0, "down": 2}
# The five blocks are: up cases, up controls, unchanged, down cases, down controls.
_COMPONENT, _SAMPLES = np.array([0, 0, 1, 2, 2]), np.array([0, 1, 2, 0, 1])
# Keeps a component of one feature from an infinite likelihood. Profiles have variance 1.
_LEAST_VARIANCE = 1e-4


def _first_weights(profiles: np.ndarray, is_case: np.ndarray) -> np.ndarray:
    """Components by features, from Welch's tests at 0.05. Up and down get at least the five most extreme."""
    t, p = welch_test(profiles, is_case)
    ordered, fewest = np.sort(t), min(5, len(t))
    up = ((p < 0.05) & (t > 0)) | (t >= ordered[-fewest])
    down = ((p < 0.05) & (t < 0)) | (t <= ordered[fewest - 1])
    return np.array([up, ~(up | down), down], dtype=float)


def fit_mixture(profiles: np.ndarray, is_case: np.ndarray, max_iter: int = 500) -> tuple[np.ndarray, np.ndarray]:
    """EM over the columns of `profiles`.

    Returns
    -------
    Components (up, unchanged, down) by features: the log of share times density. Then the blocks' mean, `along`
    and `across`, as three rows.
    """
    parts = [profiles[is_case], profiles[~is_case], profiles]
    size = np.array([len(part) for part in parts])[_SAMPLES]
    # A block's log density is linear in these four terms, so each step is one matrix product.
    terms = np.array([[np.ones_like(m), m, m**2, squares] for m, squares in map(group_moments, parts)])[_SAMPLES]
    membership, previous = np.eye(3)[:, _COMPONENT], -np.inf
    weights = _first_weights(profiles, is_case)
    for _ in range(max_iter):
        sums = (terms @ weights[_COMPONENT, :, None])[:, :, 0].T + 1e-100
        _, mean, mean_square, within = sums / sums[0]
        along, across = np.maximum([size * (mean_square - mean**2), within / np.maximum(size - 1, 1)], _LEAST_VARIANCE)
        precision = size / along
        constant = np.log(2 * np.pi * along) + (size - 1) * np.log(2 * np.pi * across) + precision * mean**2
        slopes = -0.5 * np.array([constant, -2 * precision * mean, precision, 1 / across]).T
        joint = membership @ (slopes[:, None] @ terms)[:, 0] + np.log(sums[0, [0, 2, 3], None] / weights.shape[1])
        top = joint.max(axis=0)
        weights = np.exp(joint - top)
        total = weights.sum(axis=0)
        weights /= total
        likelihood = (top + np.log(total)).sum()
        if likelihood - previous < 1e-6 * len(top):
            break
        previous = likelihood
    return joint, np.array([mean, along, across])


def gsmmd_scores(X: np.ndarray, is_case: np.ndarray, component: int) -> np.ndarray:
    """Each feature's log odds of a component. Constant and contrary features rank last.

    Unlike the posterior, which rounds to 1, the odds still rank the clearest features. Profiles are scaled to
    mean 0 and variance 1. That makes the samples linearly dependent, so the last sample of the larger class is
    then dropped.
    """
    usable = varies(X)
    scores = np.full(X.shape[1], -np.inf)
    if usable.any():
        larger = np.flatnonzero(is_case == (is_case.mean() > 0.5))
        kept = (np.arange(len(X)) != larger[-1]) | (len(larger) == 1)
        profiles = standardized(X[:, usable])
        joint = fit_mixture(profiles[kept], is_case[kept])[0]
        odds = joint[component] - np.logaddexp(*np.delete(joint, component, axis=0))
        scores[usable] = np.where((is_case @ profiles > 0) == (component == _DIRECTIONS["up"]), odds, -np.inf)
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
        if self.direction not in _DIRECTIONS:
            raise unknown_name("direction", self.direction, _DIRECTIONS)
        return one_against_rest(lambda is_case: gsmmd_scores(X, is_case, _DIRECTIONS[self.direction]), y)
