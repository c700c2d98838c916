"""The support vector machine with a radial kernel and the defaults of R's `e1071::svm`."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.utils.validation import check_is_fitted, validate_data

from mirlib.classify.base import TwoClassClassifier, balanced_weights
from mirlib.errors import InputError
from mirlib.solvers.smo import solve_dual

__all__ = ["RadialSVM"]


def _kernel(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    return np.exp(-cdist(A, B, "sqeuclidean") / A.shape[1])


class RadialSVM(TwoClassClassifier):
    r"""A two-class SVM with the kernel :math:`\exp(-|x - x'|^2 / p)` on p standardised features (n - 1).

    Both classes weigh the same: a sample of a class of size :math:`n_c` has the cost :math:`C n / (2 n_c)`.
    A feature that is constant in training is ignored.
    """

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def _solve(self, X: np.ndarray, is_case: np.ndarray) -> Self:
        if self.C <= 0:
            raise InputError(f"The cost `C` must be above 0, not {self.C}.")
        self.spread_ = np.where(np.ptp(X, axis=0) > 0, X.std(axis=0, ddof=1), np.inf)
        scaled = X / self.spread_
        signs, alpha = np.where(is_case, 1.0, -1.0), np.zeros(len(X))
        upper = self.C * balanced_weights(is_case)
        self.intercept_, _ = solve_dual(_kernel(scaled, scaled), np.arange(len(X)), signs, upper, alpha, 1e-5, 10**6)
        self.support_vectors_, self.dual_coef_ = scaled[alpha > 0], (alpha * signs)[alpha > 0]
        return self

    def _decide(self, X: np.ndarray) -> np.ndarray:
        return _kernel(X / self.spread_, self.support_vectors_) @ self.dual_coef_ + self.intercept_

    def fit(self, X: Any, y: Any) -> Self:
        return self._solve(*self._training_data(X, y))

    def decision_function(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self._decide(validate_data(self, X, reset=False))

    def leave_one_out(self, X: np.ndarray, is_case: np.ndarray) -> pd.DataFrame:
        """Each sample's decision value from a machine that did not see it, in one column named by `C`."""
        machine, others = RadialSVM(self.C), ~np.eye(len(X), dtype=bool)
        return pd.DataFrame({self.C: [machine._solve(X[rest], is_case[rest])._decide(X[~rest])[0] for rest in others]})
