"""Changes of scale. Each sample is treated alone, unless a class has a `fit`."""

from __future__ import annotations

from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from mirlib.cohort import Cohort
from mirlib.errors import InputError, listed

Values = TypeVar("Values", np.ndarray, pd.DataFrame)


def zscore_samples(values: Values) -> Values:
    """Give each sample mean 0 and standard deviation 1 (n - 1) over its measured features.

    NaN stays NaN, and a constant sample becomes 0.
    """
    array = np.asarray(values, dtype=float)
    centred = array - np.nanmean(array, axis=1, keepdims=True)
    spread = np.nanstd(array, axis=1, ddof=1, keepdims=True)
    varies = np.nanmax(array, axis=1, keepdims=True) > np.nanmin(array, axis=1, keepdims=True)
    scores = centred / np.where(varies, spread, np.inf)
    if isinstance(values, pd.DataFrame):
        return pd.DataFrame(scores, values.index, values.columns)
    return scores


def to_rpm(cohort: Cohort) -> Cohort:
    """Reads per million, from counts, RPM or log2(RPM + 1)."""
    values = cohort.values
    if cohort.scale == "rpm":
        return cohort
    if cohort.scale == "log_rpm":
        return cohort.with_values(2.0**values - 1, "rpm")
    if cohort.scale != "counts":
        raise InputError(
            f"This analysis needs reads per million, and {cohort.provenance.name} is on the scale "
            f"'{cohort.scale}'. Pass sequencing counts or RPM, or `scale` log_rpm for log2(RPM + 1)."
        )
    depth = values.sum(axis=1)
    if (depth <= 0).any():
        raise InputError(f"These samples have no reads: {listed(values.index[depth <= 0])}. Remove them.")
    return cohort.with_values(values.div(depth, axis=0) * 1e6, "rpm")


def log_expression(cohort: Cohort) -> Cohort:
    """Values on a log2 scale on which higher means more. NaN stays NaN.

    Counts and RPM become log2(RPM + 1), intensities log2(max(x, 0) + 1), and Ct becomes 40 - Ct.
    """
    if cohort.scale in ("counts", "rpm"):
        return cohort.with_values(np.log2(to_rpm(cohort).values + 1), "log_rpm")
    if cohort.scale == "intensity":
        return cohort.with_values(np.log2(cohort.values.clip(lower=0) + 1), "log")
    if cohort.scale == "ct":
        return cohort.with_values(40 - cohort.values, "log")
    return cohort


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
