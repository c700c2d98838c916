"""Selection by order of entry into the lasso's path (Tibshirani 1996, JRSS B 58:267)."""

import numpy as np

from mirlib.select.base import RankingSelector, one_against_rest
from mirlib.solvers.lars import lasso_path


class LassoSelector(RankingSelector):
    """Keep the first features that enter the lasso's regression of the standardised class indicator.

    `scores_` is the penalty at which a feature enters, and 0 for those that have not entered by the time that
    enough have. With more than two classes, it is the best of each class against the rest.

    Parameters
    ----------
    n_features
        How many features to keep.
    """

    def score_features(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        return one_against_rest(lambda is_case: lasso_path(X, is_case / is_case.std(), self.n_features).entry, y)
