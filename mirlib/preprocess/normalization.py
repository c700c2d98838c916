"""A normalisation that has been learned. Applying it needs no scikit-learn, so a stored panel opens quickly."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mirlib.preprocess.scales import median_shift


@dataclass(frozen=True)
class Normalization:
    """`x = log2(2^(level - shift) + offset)`, gaps filled, then `(x - mean) / sd`.

    A sample's shift is the median, over the `reference` columns that it detected, of its level minus
    `reference_levels`: the median of ratios for counts, and delta Ct for qPCR. `fill`, `mean`, `sd` and
    `had_gaps` follow the columns in `features`.
    """

    reference: np.ndarray
    reference_levels: np.ndarray
    offset: float
    features: np.ndarray
    fill: np.ndarray
    mean: np.ndarray
    sd: np.ndarray
    had_gaps: np.ndarray

    def unfilled(self, levels: np.ndarray) -> np.ndarray:
        """The normalised log2 values, not finite where there is a gap."""
        return normalized(levels, self.features, self.reference, self.reference_levels, self.offset)

    def log_values(self, levels: np.ndarray) -> np.ndarray:
        values = self.unfilled(levels)
        np.copyto(values, self.fill, where=~np.isfinite(values))
        return values

    def standardized(self, levels: np.ndarray) -> np.ndarray:
        values = self.log_values(levels)
        return np.divide(np.subtract(values, self.mean, out=values), self.sd, out=values)

    def keeping(self, positions: np.ndarray) -> Self:
        """The same normalisation for some of its features."""
        fields = ("features", "fill", "mean", "sd", "had_gaps")
        return replace(self, **{name: getattr(self, name)[positions] for name in fields})


def normalized(
    levels: np.ndarray, features: np.ndarray, reference: np.ndarray, means: np.ndarray, offset: float
) -> np.ndarray:
    # In place, since a search spends more time on fresh memory than on this arithmetic.
    logs = levels.take(features, axis=1)
    logs -= median_shift(levels[:, reference] - means)
    return np.log2(np.add(np.exp2(logs, out=logs), offset, out=logs), out=logs) if offset else logs
