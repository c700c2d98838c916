"""The support vector machine with a radial kernel and the defaults of R's `e1071::svm`."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted, validate_data

from mirlib.classify.base import TwoClassClassifier, balanced_weights, cases_among
from mirlib.errors import InputError
from mirlib.preprocess.scales import standardized, varies
from mirlib.solvers.smo import solve_dual


def _kernel(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    r""":math:`\exp(-|a - b|^2)` for every two rows. They must be centred, or the subtraction loses digits."""
    # With two more columns, one product gives the whole exponent.
    left = np.column_stack([A, (A * A).sum(axis=1), np.ones(len(A))])
    right = np.column_stack([2 * B, -np.ones(len(B)), -(B * B).sum(axis=1)])
    return np.exp(left @ right.T)


class RadialSVM(TwoClassClassifier):
    r"""A two-class SVM with the kernel :math:`\exp(-|x - x'|^2 / p)` on p standardised features (n - 1).

    A feature that is constant in training is ignored.

    Parameters
    ----------
    C
        The cost of an error. Both classes weigh the same: among n samples, one of a class of size :math:`n_c`
        has the cost :math:`C n / (2 n_c)`.
    """

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def _solve(
        self, scaled: np.ndarray, is_case: np.ndarray, costs: np.ndarray, alpha: np.ndarray, tol: float
    ) -> tuple[np.ndarray, float]:
        """The training samples' decision values, and the intercept. `alpha` is the start, and is overwritten."""
        if self.C <= 0:
            raise InputError(f"The cost `C` must be above 0, not {self.C}.")
        kernel, signs, upper = _kernel(scaled, scaled), 2.0 * is_case - 1, self.C * costs
        intercept = solve_dual(kernel, np.arange(len(signs)), signs, upper, alpha, tol, 10**6)[0]
        return kernel @ (alpha * signs) + intercept, intercept

    def fit(self, X: Any, y: Any) -> Self:
        """Standardise the features, and find the support vectors.

        Parameters
        ----------
        X
            Values without gaps, with the samples in rows.
        y
            Each sample's class.
        """
        X, is_case = self._training_data(X, y)
        self.centre_, alpha = X.mean(axis=0), np.zeros(len(X))
        self.spread_ = np.where(varies(X), X.std(axis=0, ddof=1) * np.sqrt(X.shape[1]), np.inf)
        scaled = (X - self.centre_) / self.spread_
        self.intercept_ = self._solve(scaled, is_case, balanced_weights(is_case), alpha, 1e-5)[1]
        self.support_vectors_, self.dual_coef_ = scaled[alpha > 0], np.where(is_case, alpha, -alpha)[alpha > 0]
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """For each row of `X`, a value that is positive for the later of the two classes."""
        check_is_fitted(self)
        scaled = (validate_data(self, X, reset=False) - self.centre_) / self.spread_
        return _kernel(scaled, self.support_vectors_) @ self.dual_coef_ + self.intercept_

    def leave_one_out(self, X: Any, y: Any) -> pd.DataFrame:
        """Each sample's decision value from a machine that did not see it, not even to standardise.

        Leaving a sample out sets its cost to 0, so each machine can start from the one before. The
        values are exact to libsvm's tolerance of 0.001.

        Parameters
        ----------
        X
            Values without gaps, with the samples in rows.
        y
            Each sample's class, of two. A positive value calls the later one in sorted order.

        Returns
        -------
        A row for each sample, and one column, named by `C`.
        """
        scaled, is_case = standardized(np.asarray_chkfinite(X, float)), cases_among(y)
        (n, p), alpha = scaled.shape, np.zeros(len(is_case))
        # Row i holds each feature's variance, and each sample's cost, without sample i.
        variances = (n - 1 - scaled**2 * n / (n - 1)) / (n - 2)
        spreads = np.sqrt(p * np.where(variances > 1e-12, variances, np.inf))
        sizes = np.bincount(is_case)[is_case.astype(int)] - (is_case[:, None] == is_case)
        costs = (1 - np.eye(n)) * (n - 1) / (2 * sizes.clip(1))
        return pd.DataFrame(
            {self.C: [self._solve(scaled / spreads[i], is_case, costs[i], alpha, 1e-3)[0][i] for i in range(n)]}
        )
