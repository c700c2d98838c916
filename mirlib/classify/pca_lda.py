"""Linear discriminant analysis on principal component scores, with equal priors, as R's `prcomp` and `lda`.

The pooled covariance of the first k scores is the leading block of that of all scores. One Cholesky factor
therefore whitens every k at once, and the distances for k = 1, 2, ... are cumulative sums.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numba import njit
from scipy.linalg.lapack import dtrtri
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from mirlib.classify.base import cases_among, class_codes
from mirlib.errors import InputError


@dataclass(frozen=True)
class Discriminant:
    """PCA-LDA for every number of components, as `fit_discriminant` returns it.

    Attributes
    ----------
    centre, projection
        `(X - centre) @ projection` has unit pooled covariance; its first k columns span the first k
        components.
    means
        The class means in that space.
    whitened, codes
        The training samples in that space, and their classes.
    """

    centre: np.ndarray
    projection: np.ndarray
    means: np.ndarray
    whitened: np.ndarray
    codes: np.ndarray

    def linear(self, n_components: int) -> tuple[np.ndarray, np.ndarray]:
        """Weights (classes by features) and intercepts whose softmax is the posterior."""
        means = self.means[:, :n_components]
        weights = means @ self.projection[:, :n_components].T
        return weights, -0.5 * (means**2).sum(axis=1) - weights @ self.centre

    def leave_one_out(self) -> np.ndarray:
        r"""Each training sample's log posteriors, up to a constant, from LDA (not PCA) refitted without it.

        Leaving out sample x of class g takes :math:`c\,d_g d_g^T` from the pooled covariance, where
        :math:`d_j = x - \mu_j` and :math:`c = n_g / ((n_g - 1)(n - K))`. By Sherman and Morrison's formula
        the distance to class j becomes proportional to :math:`|d_j|^2 + c (d_j \cdot d_g)^2 / (1 - c
        |d_g|^2)`.

        Returns
        -------
        Samples by classes by number of components (1, 2, ...).
        """
        return _left_out(self.whitened, self.means, self.codes, np.bincount(self.codes))

    def best_n_components(self) -> int:
        """The fewest components with the best leave-one-out balanced accuracy."""
        hits = self.leave_one_out().argmax(axis=1) == self.codes[:, None]
        return int(np.argmax(((1 / np.bincount(self.codes)[self.codes]) @ hits).round(12))) + 1


@njit(cache=True, nogil=True)
def _left_out(whitened: np.ndarray, means: np.ndarray, codes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    freedom = max(len(codes) - len(means), 2)
    scores = np.empty((len(codes), len(means), means.shape[1]))
    for i, own in enumerate(codes):
        stretch = sizes[own] / max(sizes[own] - 1, 1)
        shrink = stretch / freedom
        for j in range(len(means)):
            # The sample's own class mean moves away from it as well.
            factor = -0.5 * (freedom - 1) / freedom * (stretch * stretch if j == own else 1.0)
            square = own_square = product = 0.0
            for k in range(means.shape[1]):
                offset, own_offset = whitened[i, k] - means[j, k], whitened[i, k] - means[own, k]
                square += offset * offset
                own_square += own_offset * own_offset
                product += offset * own_offset
                scores[i, j, k] = factor * (square + shrink * product * product / max(1 - shrink * own_square, 1e-12))
    return scores


def fit_discriminant(X: np.ndarray, codes: np.ndarray, max_components: int | None = None) -> Discriminant:
    """PCA of the samples (centred, not scaled), then LDA with the pooled covariance divided by n - K.

    `codes` are the classes as 0 ... K - 1. At most n - K - 1 components are kept. As in R's `lda`, one whose
    standard deviation is below 0.0001 counts as constant; for small units, that is 0.0001 of the first one's.
    """
    codes = np.asarray(codes, dtype=np.intp)
    sizes = np.bincount(codes)
    freedom = max(len(X) - len(sizes), 1)
    centre = X.mean(axis=0)
    scores, singular, axes = np.linalg.svd(X - centre, full_matrices=False)
    faintest = 1e-4 * min(np.sqrt(len(X) - 1), singular[0]) + 1e-12 * np.abs(centre).max()
    rank = int((singular > faintest).sum())
    k = max(min(rank, freedom - 1, max_components or rank), 1)
    scores = scores[:, :k] * (rank > 0)
    means = (codes == np.arange(len(sizes))[:, None]) @ scores / sizes[:, None]
    within = scores - means[codes]
    # The ridge only matters when a component does not vary within the classes at all.
    whitening = dtrtri(np.linalg.cholesky((within.T @ within + 1e-13 * np.eye(k)) / freedom).T)[0]
    projection = axes[:k].T / (singular[:k] if rank else np.inf) @ whitening
    return Discriminant(centre, projection, means @ whitening, scores @ whitening, codes)


class PCALDA(ClassifierMixin, BaseEstimator):
    """PCA-based linear discriminant analysis (Taguchi and Murakami 2013), for any number of classes.

    Parameters
    ----------
    n_components
        How many principal components LDA sees. None chooses by leave-one-out within the training samples.

    Attributes
    ----------
    n_components_
        The number used.
    coef_, intercept_
        The discriminant in terms of the features. With two classes it is one row: the log odds of the second.
    """

    def __init__(self, n_components: int | None = None) -> None:
        self.n_components = n_components

    def fit(self, X: Any, y: Any) -> Self:
        """Find the components, choose their number if it is open, and fit LDA with equal priors.

        Parameters
        ----------
        X
            Values without gaps, with the samples in rows.
        y
            Each sample's class.
        """
        if self.n_components is not None and self.n_components < 1:
            raise InputError(f"`n_components` must be at least 1, not {self.n_components}.")
        X, y = validate_data(self, X, y, dtype=np.float64)
        self.classes_, codes = class_codes(y)
        model = fit_discriminant(X, codes, self.n_components)
        self.n_components_ = model.means.shape[1] if self.n_components else model.best_n_components()
        self.coef_, self.intercept_ = model.linear(self.n_components_)
        if len(self.classes_) == 2:
            self.coef_, self.intercept_ = np.diff(self.coef_, axis=0), np.diff(self.intercept_)
        return self

    def _log_posteriors(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        scores = validate_data(self, X, reset=False) @ self.coef_.T + self.intercept_
        return np.hstack([np.zeros_like(scores), scores]) if len(self.classes_) == 2 else scores

    def decision_function(self, X: Any) -> np.ndarray:
        """For each row of `X`, the log odds of the second class; with more classes, a score for each."""
        scores = self._log_posteriors(X)
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: Any) -> np.ndarray:
        """For each row of `X`, the probability of each class if all are equally common."""
        return softmax(self._log_posteriors(X), axis=1)

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class of each row of `X`."""
        best = self._log_posteriors(X).argmax(axis=1)
        return self.classes_[best]

    def leave_one_out(self, X: Any, y: Any) -> pd.DataFrame:
        """Each sample's log odds when it is left out of LDA, though not out of PCA, in closed form.

        Parameters
        ----------
        X
            Values without gaps, with the samples in rows.
        y
            Each sample's class, of two. A positive value calls the later one in sorted order.

        Returns
        -------
        A row for each sample, and a column for each number of components, or only for `n_components`.
        """
        scores = fit_discriminant(np.asarray_chkfinite(X, float), cases_among(y), self.n_components).leave_one_out()
        odds = pd.DataFrame(scores[:, 1] - scores[:, 0], columns=range(1, scores.shape[2] + 1))
        return odds.iloc[:, -1:] if self.n_components else odds
