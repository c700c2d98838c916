"""Discrimination by lasso regression on the class indicator, as with R's `lars`."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted, validate_data

from mirlib.classify.base import TwoClassClassifier, balanced_weights
from mirlib.errors import InputError
from mirlib.parallel import parallel_map
from mirlib.solvers.lars import lasso_path

__all__ = ["LassoClassifier"]

FRACTIONS = np.arange(101) / 100


class LassoClassifier(TwoClassClassifier):
    """Regress the indicator of the case on the features, and call a case above one half.

    Parameters
    ----------
    fraction
        The coefficients' L1 norm as a share of its value at the end of the path. None takes the first of 0,
        0.01, ..., 1 with the best balanced accuracy in `n_folds` folds of the training samples.

    Attributes
    ----------
    fraction_, coef_, intercept_
        The fraction used, and the decision function there.
    """

    def __init__(self, fraction: float | None = None, n_folds: int = 5) -> None:
        self.fraction = fraction
        self.n_folds = n_folds

    def _fractions(self) -> np.ndarray:
        if self.fraction is not None and not 0 <= self.fraction <= 1:
            raise InputError(f"The lasso's `fraction` must lie between 0 and 1, not {self.fraction}.")
        return FRACTIONS if self.fraction is None else np.array([self.fraction])

    def _held_out(self, X: np.ndarray, is_case: np.ndarray, test: np.ndarray) -> np.ndarray:
        return lasso_path(X[~test], is_case[~test].astype(float)).predict(X[test], self._fractions()) - 0.5

    def _best_fraction(self, X: np.ndarray, is_case: np.ndarray) -> float:
        fold = np.argsort(np.argsort(is_case, kind="stable")) % self.n_folds
        tests: Iterable[np.ndarray] = (fold == k for k in np.unique(fold))
        weights = balanced_weights(is_case) / len(X)
        recalls = sum(weights[test] @ ((self._held_out(X, is_case, test) > 0) == is_case[test, None]) for test in tests)
        return float(FRACTIONS[np.argmax(np.round(recalls, 12))])

    def fit(self, X: Any, y: Any) -> Self:
        X, is_case = self._training_data(X, y)
        self.fraction_ = self._best_fraction(X, is_case) if self.fraction is None else self._fractions()[0]
        path = lasso_path(X, is_case.astype(float))
        self.coef_ = path.coefficients(np.array([self.fraction_]))
        self.intercept_ = path.mean_response - 0.5 - self.coef_ @ path.centre
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, reset=False) @ self.coef_[0] + self.intercept_[0]

    def leave_one_out(self, X: np.ndarray, is_case: np.ndarray) -> pd.DataFrame:
        """Each sample's decision value from a path that did not see it, with a column a fraction."""
        rows = parallel_map(lambda test: self._held_out(X, is_case, test), np.eye(len(X), dtype=bool), "Lasso")
        return pd.DataFrame(np.vstack(rows), columns=self._fractions())


def leave_one_out_panels(X: np.ndarray, is_case: np.ndarray, fraction: float) -> np.ndarray:
    """Samples by features: True where the lasso at `fraction` uses the feature when that sample is left out."""

    def used(rest: np.ndarray) -> np.ndarray:
        return lasso_path(X[rest], is_case[rest].astype(float)).coefficients(np.array([fraction]))[0] != 0

    return np.array(parallel_map(used, ~np.eye(len(X), dtype=bool), "Lasso"))
