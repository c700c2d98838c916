"""Selection by order of entry into the lasso's path (Tibshirani 1996, JRSS B 58:267)."""

import numpy as np

from mirlib.select.base import RankingSelector, one_against_rest
from mirlib.solvers.lars import lasso_path

__all__ = ["LassoSelector"]


def lasso_scores(X: np.ndarray, y: np.ndarray, n_features: int) -> np.ndarray:
    """The penalty at which each feature enters the regression of the standardised class indicator.

    The path is followed until `n_features` have entered, so one call ranks every smaller panel too. Features
    that have not entered score 0. With more than two classes, the best of each class against the rest.
    """
    return one_against_rest(lambda is_case: lasso_path(X, is_case / is_case.std(), n_features).entry, y)


class LassoSelector(RankingSelector):
    """Keep the first `n_features` features that enter the lasso's path."""

    def score_features(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        return lasso_scores(X, y, self.n_features)
