"""Selection by Welch's t-test."""

import numpy as np
from scipy.special import stdtr

from mirlib.select.base import RankingSelector, one_against_rest


def group_moments(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's mean and its sum of squares about the mean."""
    mean = X.mean(axis=0)
    centred = X - mean
    return mean, np.einsum("ij,ij->j", centred, centred)


def welch_test(X: np.ndarray, is_case: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    r"""t and two-sided p of every feature, cases minus controls, as R's `t.test`.

    :math:`t = (\bar x_1 - \bar x_0) / \sqrt{s_1^2 / n_1 + s_0^2 / n_0}`, with Satterthwaite's degrees of
    freedom. A constant feature has t = 0 and p = 1.
    """
    (mean1, squares1), (mean0, squares0) = group_moments(X[is_case]), group_moments(X[~is_case])
    n1, n0 = is_case.sum(), (~is_case).sum()
    df1, df0 = max(n1 - 1, 1), max(n0 - 1, 1)
    # Rounding in the means must not pass for a difference where nothing varies.
    floor = (1e-9 * (np.abs(mean1) + np.abs(mean0))) ** 2 + 1e-150
    error1, error0 = squares1 / (df1 * n1) + floor, squares0 / (df0 * n0) + floor
    t = (mean1 - mean0) / np.sqrt(error1 + error0)
    df = (error1 + error0) ** 2 / (error1**2 / df1 + error0**2 / df0)
    return t, 2 * stdtr(df, -np.abs(t))


class TTestSelector(RankingSelector):
    """Keep the features with the smallest p in Welch's t-test.

    `scores_` is minus log10 of p. With more than two classes, it is the best of each class against the rest.

    Parameters
    ----------
    n_features
        How many features to keep.
    """

    def score_features(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        def score(is_case: np.ndarray) -> np.ndarray:
            t, p = welch_test(X, is_case)
            return np.where(p > 1e-300, -np.log10(p.clip(1e-300)), 300 + np.abs(t))

        return one_against_rest(score, y)
