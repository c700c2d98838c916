"""Discrimination by lasso regression on the class indicator, as with R's `lars`."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted, validate_data

from mirlib.classify.base import TwoClassClassifier, balanced_weights, cases_among
from mirlib.cohort import patient_codes
from mirlib.errors import InputError
from mirlib.parallel import parallel_map
from mirlib.solvers.lars import lasso_path

FRACTIONS = np.arange(101) / 100


class LassoClassifier(TwoClassClassifier):
    """Regress the indicator of the later of two classes on the features, and call it above one half.

    Parameters
    ----------
    fraction
        The coefficients' L1 norm as a share of its value at the end of the path. None takes the first of 0,
        0.01, ..., 1 with the best balanced accuracy in `n_folds` folds of the training samples.
    n_folds
        The number of folds that choose `fraction`.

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

    def _best_fraction(self, X: np.ndarray, is_case: np.ndarray, groups: Any) -> float:
        patients = patient_codes(groups, len(X))
        by_class = np.argsort(np.bincount(patients, is_case) > 0, kind="stable")
        fold = (np.argsort(by_class) % self.n_folds)[patients]
        called = np.empty((len(X), len(FRACTIONS)), dtype=bool)
        for test in np.unique(fold)[:, None] == fold:
            called[test] = lasso_path(X[~test], 1.0 * is_case[~test]).predict(X[test], FRACTIONS) > 0.5
        recalls = balanced_weights(is_case) @ (called == is_case[:, None]) / len(X)
        return float(FRACTIONS[np.argmax(recalls.round(12))])

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Follow the lasso's path to `fraction`, which is chosen first if it is open.

        Parameters
        ----------
        X
            Values without gaps, with the samples in rows.
        y
            Each sample's class.
        groups
            Each sample's patient, who stays on one side of the folds that choose `fraction`.
        """
        X, is_case = self._training_data(X, y)
        self.fraction_ = self._best_fraction(X, is_case, groups) if self.fraction is None else self._fractions()[0]
        path = lasso_path(X, is_case.astype(float))
        self.coef_ = path.coefficients(np.array([self.fraction_]))
        self.intercept_ = path.mean_response - 0.5 - self.coef_ @ path.centre
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """For each row of `X`, the regression's value minus one half."""
        check_is_fitted(self)
        return validate_data(self, X, reset=False) @ self.coef_[0] + self.intercept_[0]

    def leave_one_out(self, X: Any, y: Any, return_panels: bool = False) -> Any:
        """Each sample's decision value from a path that did not see it. One path serves all fractions.

        Parameters
        ----------
        X
            Values without gaps, with the samples in rows.
        y
            Each sample's class, of two. A positive value calls the later one in sorted order.
        return_panels
            Also return which features each of these lassos uses, as a mask of samples by fractions by features.

        Returns
        -------
        A table with a row for each sample, and a column for each of the 101 fractions, or only for `fraction`.
        """
        X, is_case, fractions = np.asarray_chkfinite(X, float, "C"), cases_among(y), self._fractions()

        def without(test: np.ndarray) -> tuple[np.ndarray, Any]:
            path = lasso_path(X[~test], 1.0 * is_case[~test])
            return path.predict(X[test], fractions)[0] - 0.5, return_panels and path.coefficients(fractions) != 0

        decisions, panels = zip(*parallel_map(without, np.eye(len(X), dtype=bool), "Lasso"), strict=True)
        table = pd.DataFrame(np.array(decisions), columns=fractions)
        return (table, np.array(panels)) if return_panels else table
