"""Normalisation by steady reference miRNAs, learned from training samples and then applied to each sample alone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mirlib.cohort import Cohort, Scale
from mirlib.errors import InputError, unknown_name
from mirlib.names import is_control
from mirlib.preprocess.scales import log_levels

N_REFERENCE = 20
# In a smaller table most miRNAs were picked because they change, so none can serve as a reference.
_FEWEST_FOR_REFERENCE = 30
_REFERENCE_POOL = 100
_FEWEST_READS = 5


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
        shift = _shifts(levels[:, self.reference] - self.reference_levels)
        return _with_offset(levels[:, self.features] - shift, self.offset)

    def log_values(self, levels: np.ndarray) -> np.ndarray:
        values = self.unfilled(levels)
        return np.where(np.isfinite(values), values, self.fill)

    def standardized(self, levels: np.ndarray) -> np.ndarray:
        return (self.log_values(levels) - self.mean) / self.sd

    def keeping(self, positions: np.ndarray) -> Normalization:
        """The same normalisation for some of its features."""
        fields = ("features", "fill", "mean", "sd", "had_gaps")
        return replace(self, **{name: getattr(self, name)[positions] for name in fields})


@dataclass(frozen=True)
class Assay:
    """A cohort's `log_levels`, which columns may enter a panel, and which may serve as a reference."""

    levels: np.ndarray
    scale: Scale
    is_candidate: np.ndarray
    may_be_reference: np.ndarray
    negatives: np.ndarray | None

    @classmethod
    def of(cls, cohort: Cohort, reference: Sequence[str] = ()) -> Assay:
        """Controls such as U6 are never candidates; nor are the assays named as the `reference`."""
        names = cohort.values.columns
        for name in reference:
            if name not in names:
                raise unknown_name("reference assay", name, names)
        controls, named = np.array([is_control(name) for name in names]), names.isin(reference)
        if named.any():
            usable = named
        elif (~controls).sum() >= _FEWEST_FOR_REFERENCE or cohort.scale == "counts":
            usable = ~controls
        else:
            usable = controls
        negatives = cohort.values.clip(upper=0).to_numpy(float) if cohort.scale == "intensity" else None
        return cls(log_levels(cohort), cohort.scale, ~controls & ~named, usable, negatives)

    def learn(self, rows: np.ndarray | slice = slice(None), min_share: float = 0.2) -> Normalization:
        """Learn from `rows` alone, keeping the candidates that vary and are detected in `min_share` of them."""
        levels = self.levels[rows]
        reference, reference_levels = _steady_reference(levels, self.may_be_reference)
        limit = np.log2(_FEWEST_READS) if self.scale == "counts" else -np.inf
        detected = (levels > limit - 1e-9).mean(axis=0)
        features = np.flatnonzero(self.is_candidate & (detected >= min_share) & (detected > 0))

        offset = self._offset(levels, rows)
        values = _with_offset(levels[:, features] - _shifts(levels[:, reference] - reference_levels), offset)
        known = np.isfinite(values)
        if self.scale == "ct":
            fill = values.min(axis=0, where=known, initial=np.inf) - 1
        else:
            fill = values.mean(axis=0, where=known)
        values = np.where(known, values, fill)
        mean, sd = values.mean(axis=0), values.std(axis=0, ddof=1)
        if not (sd > 1e-9).any():
            raise InputError(
                f"No miRNA both varies and is detected in {min_share:.0%} of the samples. "
                f"Check the matrix, and that its `scale` is {self.scale}."
            )
        learned = Normalization(reference, reference_levels, offset, features, fill, mean, sd, ~known.all(axis=0))
        return learned.keeping(np.flatnonzero(sd > 1e-9))

    def _offset(self, levels: np.ndarray, rows: np.ndarray | slice) -> float:
        """The size of the noise near zero: one read or RPM, or what background subtraction left below zero."""
        if self.negatives is None:
            return 0.0 if self.scale in ("ct", "log") else 1.0
        negatives = self.negatives[rows]
        if (negatives < 0).any():
            return -float(np.median(negatives[negatives < 0]))
        return float(np.exp2(levels.min(where=np.isfinite(levels), initial=np.inf)))


def _with_offset(levels: np.ndarray, offset: float) -> np.ndarray:
    return np.log2(np.exp2(levels) + offset) if offset else levels


def _shifts(differences: np.ndarray) -> np.ndarray:
    """Each row's median over its finite entries, as a column; 0 if it has none."""
    return (
        np.ma.median(np.ma.masked_invalid(differences), axis=1).filled(0)[:, None]
        if differences.size
        else np.zeros((1, 1))
    )


def _steady_reference(levels: np.ndarray, usable: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of the abundant columns that nearly every sample detected, those that vary least; and their means."""
    detected = np.isfinite(levels).mean(axis=0) * usable
    pool = np.flatnonzero(detected >= max(0.9 * detected.max(), 0.5))
    if not len(pool):
        return pool, np.zeros(0)
    known = np.isfinite(levels[:, pool])
    means = levels[:, pool].mean(axis=0, where=known)
    abundant = np.argsort(-means, kind="stable")[:_REFERENCE_POOL]
    pool, means, known = pool[abundant], means[abundant], known[:, abundant]
    differences = np.where(known, levels[:, pool] - means, np.nan)
    spread = (differences - _shifts(differences)).std(axis=0, where=known)
    steady = np.sort(np.argsort(spread, kind="stable")[:N_REFERENCE])
    return pool[steady], means[steady]
