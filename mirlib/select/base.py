"""What the selectors share: score every feature, keep the best."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from mirlib.errors import InputError


def top_mask(scores: np.ndarray, n_features: int) -> np.ndarray:
    """True for the `n_features` highest scores. A tie goes to the earlier feature."""
    if not isinstance(n_features, int | np.integer) or n_features < 1:
        raise InputError(f"The number of features to select must be a whole number from 1 up, not {n_features}.")
    mask = np.zeros(len(scores), dtype=bool)
    mask[np.argsort(-scores, kind="stable")[:n_features]] = True
    return mask


def one_against_rest(score: Callable[[np.ndarray], np.ndarray], y: np.ndarray) -> np.ndarray:
    """Each feature's best `score(is_case)` over the classes. Of two, the later one is the case."""
    classes = np.unique(y)
    if len(classes) < 2:
        raise InputError("This selector compares classes, but the labels hold one class only.")
    return np.max([score(y == case) for case in (classes[1:] if len(classes) == 2 else classes)], axis=0)


class RankingSelector(SelectorMixin, BaseEstimator):
    """Keep the `n_features` features with the highest score.

    Attributes
    ----------
    scores_
        One number a feature; higher is better.
    support_
        True for the features kept.
    """

    uses_labels = True

    def __init__(self, n_features: int = 10) -> None:
        self.n_features = n_features

    def score_features(self, X: np.ndarray, y: Any) -> np.ndarray:
        """One number a feature; higher is better. The parameters are those of `choose`."""
        raise NotImplementedError

    def choose(self, X: np.ndarray, y: Any = None) -> tuple[np.ndarray, np.ndarray]:
        """Select without checking the input or storing anything, as long loops and threads need.

        Parameters
        ----------
        X
            A complete array of floats, with the samples in rows.
        y
            Each sample's class, if the selector uses labels.

        Returns
        -------
        A mask that is True for the features kept, and every feature's score.
        """
        scores = self.score_features(X, y)
        return top_mask(scores, self.n_features), scores

    def fit(self, X: Any, y: Any = None) -> Self:
        """Score the features, and note which to keep.

        Parameters
        ----------
        X
            Values without gaps, with the samples in rows.
        y
            Each sample's class, if the selector uses labels.
        """
        if self.uses_labels:
            X, y = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        else:
            X = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        self.support_, self.scores_ = self.choose(X, y)
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.uses_labels
        return tags
