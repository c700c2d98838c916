"""Size factors for read counts, as a scikit-learn transformer."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data


class MedianOfRatios(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Divide counts by a size factor that a few dominant features cannot move.

    A sample's factor is the median of x_j / g_j over the features j that it and every training sample
    detected, where g_j is the training samples' geometric mean (Anders and Huber 2010, Genome Biology
    11:R106). If no feature is detected in all, those detected in the most samples stand in.
    """

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        logs = self._logs(X, reset=True)[1]
        detected = np.isfinite(logs).sum(axis=0)
        self.reference_ = detected == detected.max()
        self.log_means_ = np.nansum(logs[:, self.reference_], axis=0) / max(detected.max(), 1)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        counts, logs = self._logs(X, reset=False)
        ratios = np.ma.masked_invalid(logs[:, self.reference_] - self.log_means_)
        return counts / np.exp(np.ma.median(ratios, axis=1).filled(0))[:, None]

    def _logs(self, X: ArrayLike, reset: bool) -> tuple[np.ndarray, np.ndarray]:
        counts = validate_data(
            self, X, reset=reset, dtype=float, ensure_all_finite="allow-nan", ensure_non_negative=True
        )
        return counts, np.log(np.where(counts > 0, counts, np.nan))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = tags.input_tags.allow_nan = True
        return tags
