"""Changes of scale. All but `standardized` and `quantile_normalized` treat each sample alone."""

from typing import TypeVar

import numpy as np
import pandas as pd

from mirlib.cohort import LAST_CYCLE, Cohort, Scale
from mirlib.errors import InputError, listed

Values = TypeVar("Values", np.ndarray, pd.DataFrame)


def zscore_samples(values: Values) -> Values:
    """Give each sample mean 0 and standard deviation 1 (n - 1) over its measured features.

    NaN stays NaN, and a constant sample becomes 0.

    Parameters
    ----------
    values
        An array or a DataFrame with the samples in rows. The result is of the same kind.
    """
    array = np.asarray(values, dtype=float)
    varies = np.nanmax(array, axis=1, keepdims=True) > np.nanmin(array, axis=1, keepdims=True)
    spread = np.where(varies, np.nanstd(array, axis=1, ddof=1, keepdims=True), np.inf)
    return (values - np.nanmean(array, axis=1, keepdims=True)) / spread


def to_rpm(cohort: Cohort) -> Cohort:
    """Reads per million, from counts, RPM or log2(RPM + 1).

    Parameters
    ----------
    cohort
        A sequenced cohort. Any other scale is refused.
    """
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

    Parameters
    ----------
    cohort
        A cohort on any scale. One that is on a log scale is returned as it is.
    """
    if cohort.scale in ("counts", "rpm"):
        return cohort.with_values(np.log2(to_rpm(cohort).values + 1), "log_rpm")
    if cohort.scale == "intensity":
        return cohort.with_values(np.log2(cohort.values.clip(lower=0) + 1), "log")
    if cohort.scale == "ct":
        return cohort.with_values(LAST_CYCLE - cohort.values, "log")
    return cohort


def log_levels(cohort: Cohort) -> np.ndarray:
    """A cohort's values `as_levels`."""
    return as_levels(np.ascontiguousarray(cohort.values.to_numpy(float)), cohort.scale)


def as_levels(values: np.ndarray, scale: Scale) -> np.ndarray:
    """Log2 abundance up to a constant for each sample: -inf where undetected, NaN where not measured.

    Undetected means a linear value of 0 or less, or a Ct that is blank or 40 and above.
    """
    if scale == "log":
        return values
    if scale == "ct":
        return np.where(values < LAST_CYCLE, LAST_CYCLE - values, -np.inf)
    linear = np.exp2(values) - 1 if scale == "log_rpm" else values
    with np.errstate(divide="ignore"):
        return np.log2(np.maximum(linear, 0))


def median_shift(log_ratios: np.ndarray) -> np.ndarray:
    """The median of ratios, in logs: each row's median over its finite entries, as a column; 0 if it has none."""
    finite = np.isfinite(log_ratios)
    # Sorting is many times faster than a masked median. The last column serves the rows with nothing finite.
    ordered = np.sort(np.column_stack([np.where(finite, log_ratios, np.inf), np.full(len(finite), np.inf)]), axis=1)
    count = finite.sum(axis=1, keepdims=True)
    middle = np.take_along_axis(ordered, np.hstack([(count - 1) // 2, count // 2]), axis=1)
    return np.where(count > 0, middle.mean(axis=1, keepdims=True), 0)


def abundant_ratios(
    levels: np.ndarray, usable: np.ndarray | bool = True, most: int | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The `most` abundant `usable` columns that nearly all samples detected, their means, and levels minus those."""
    finite = np.isfinite(levels)
    detected = finite.mean(axis=0) * usable
    pool = np.flatnonzero(detected >= max(0.9 * detected.max(initial=0), 0.5))
    means = np.where(finite, levels, 0).sum(axis=0)[pool] / finite.sum(axis=0)[pool]
    kept = np.argsort(-means, kind="stable")[:most]
    ratios = levels[:, pool[kept]] - means[kept]
    return pool[kept], means[kept], np.where(np.isfinite(ratios), ratios, np.nan)


def quantile_normalized(values: pd.DataFrame) -> pd.DataFrame:
    """Give every sample the mean distribution of all. Tied values stay tied."""
    typical = np.sort(values.to_numpy(), axis=1).mean(axis=0)
    levels = np.interp(values.rank(axis=1), np.arange(len(typical)) + 1, typical)
    return pd.DataFrame(levels, values.index, values.columns)


def varies(X: np.ndarray) -> np.ndarray:
    """True for the features that are not constant."""
    return np.ptp(X, axis=0) > 1e-12 * np.abs(X).max(axis=0)


def standardized(X: np.ndarray) -> np.ndarray:
    """Features with mean 0 and standard deviation 1 (n - 1). A constant one becomes 0."""
    centred = X - X.mean(axis=0)
    return centred / np.where(varies(X), np.sqrt((centred**2).sum(axis=0) / (len(X) - 1)), np.inf)
