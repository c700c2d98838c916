"""The multi-class compressed-sensing detector (Tang et al. 2013, EURASIP J Bioinform Syst Biol 2013:2)."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from mirlib.classify.base import class_codes
from mirlib.errors import InputError, listed, unknown_name
from mirlib.select.characteristics import CharacteristicSelector, unit_range
from mirlib.solvers.basis_pursuit import compress_matrix

COMPRESSIONS = ("literal", "indirect", "none")


class CompressedSensingDetector(ClassifierMixin, BaseEstimator):
    r"""Scale features to [0, 1], compress them with a sparse matrix P, and make a Bayesian decision.

    A compressed sample z = Px has the density :math:`N(P m_k, \sigma^2 P P')` in class k, whose training mean is
    :math:`m_k`. The decision d maximises :math:`\sum_k U_{dk} \pi_k p(z | k)`. Several data blocks are given side
    by side, as the columns of one X.

    Parameters
    ----------
    n_features
        Rows of P: one for each of the best features by `CharacteristicSelector`.
    compression
        `literal`: a row is the vector of least l1 norm that gives its feature on the training samples. That is
        the feature itself, so no solver runs: where the feature is 1, none exceeds 1, so the norm is at least 1.
        `indirect`: the same, but a feature may not represent itself. `none`: P is the identity.
    priors
        One for each class in sort order. By default they are equal.
    utilities
        `utilities[d][k]` is the gain of deciding d when the class is k. By default 1 if right and 0 if wrong.
    order
        The classes in an order, for `CharacteristicSelector` to treat the label as a number.

    Attributes
    ----------
    selected_
        Positions of the selected features, best first.
    compress_matrix_
        P, for `indirect` only.
    """

    def __init__(
        self,
        n_features: int = 100,
        compression: str = "literal",
        priors: Sequence[float] | None = None,
        utilities: Sequence[Sequence[float]] | None = None,
        order: Sequence[Any] | None = None,
    ) -> None:
        self.n_features = n_features
        self.compression = compression
        self.priors = priors
        self.utilities = utilities
        self.order = order

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        self.classes_, codes = class_codes(y)
        if self.compression not in COMPRESSIONS:
            raise unknown_name("compression", self.compression, COMPRESSIONS)
        self.log_priors_, self.utilities_ = self._decision_rule()
        self.low_, self.span_ = unit_range(X)

        self.selected_ = np.arange(X.shape[1])
        if self.compression != "none":
            kept, scores = CharacteristicSelector(self.n_features, self.order).choose(X, y)
            self.selected_ = np.argsort(-scores, kind="stable")[: kept.sum()]
        if self.compression == "indirect":
            matrix = compress_matrix((X - self.low_) / self.span_, self.selected_)
            # A triangular whitening makes the first M coordinates those of a detector with M features. The
            # ridge turns a row that repeats earlier ones into zero.
            factor = np.linalg.cholesky(matrix @ matrix.T + 1e-10 * np.eye(len(matrix)))
            self.compress_matrix_, self.whitened_ = matrix, solve_triangular(factor, matrix, lower=True)

        compressed = self._compress(X)
        self.means_ = np.array([compressed[codes == k].mean(axis=0) for k in range(len(self.classes_))])
        squares = ((compressed - self.means_[codes]) ** 2).sum(axis=0)
        self.variances_ = squares / max(len(X) - len(self.classes_), 1)
        return self

    def _decision_rule(self) -> tuple[np.ndarray, np.ndarray]:
        n_classes, order = len(self.classes_), listed(self.classes_, 30)
        priors = np.ones(n_classes) if self.priors is None else np.asarray(self.priors, dtype=float)
        if priors.shape != (n_classes,) or not (priors > 0).all():
            raise InputError(f"`priors` needs one positive number for each of these classes: {order}.")
        utilities = np.eye(n_classes) if self.utilities is None else np.asarray(self.utilities, dtype=float)
        if utilities.shape != (n_classes, n_classes):
            raise InputError(f"`utilities` needs a row and a column for each of these classes: {order}.")
        return np.log(priors / priors.sum()), utilities

    def _compress(self, X: np.ndarray) -> np.ndarray:
        if self.compression == "indirect":
            return (X - self.low_) / self.span_ @ self.whitened_.T
        return (X[:, self.selected_] - self.low_[self.selected_]) / self.span_[self.selected_]

    def _staged_exponents(self, X: Any, counts: Sequence[int] | None) -> np.ndarray:
        """Samples by counts by classes."""
        check_is_fitted(self)
        compressed = self._compress(validate_data(self, X, dtype=np.float64, reset=False))
        used = np.minimum(self.n_features_in_ if counts is None else counts, len(self.selected_)).reshape(-1)
        distances = [np.cumsum((compressed - mean) ** 2, axis=1)[:, used - 1] for mean in self.means_]
        variance = np.maximum(np.cumsum(self.variances_)[used - 1] / used, 1e-12)
        return -np.stack(distances, axis=-1) / (2 * variance[:, None])

    def exponents(self, X: Any) -> np.ndarray:
        """The exponent of each class's Gaussian density. With thousands of features, its `exp` underflows.

        Parameters
        ----------
        X
            Samples by features.
        """
        return self._staged_exponents(X, None)[:, 0]

    def predict_proba(self, X: Any) -> np.ndarray:
        return softmax(self.exponents(X) + self.log_priors_, axis=-1)

    def staged_predict(self, X: Any, counts: Sequence[int] | None) -> np.ndarray:
        """Samples by counts: the calls of smaller detectors, from this one fit.

        Parameters
        ----------
        X
            Samples by features.
        counts
            The values of `n_features` to try, up to this detector's. None stands for its own.
        """
        posterior = softmax(self._staged_exponents(X, counts) + self.log_priors_, axis=-1)
        return self.classes_[(posterior @ self.utilities_.T).argmax(axis=-1)]

    def predict(self, X: Any) -> np.ndarray:
        return self.staged_predict(X, None)[:, 0]
