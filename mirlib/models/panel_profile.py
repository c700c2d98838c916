"""Whether a sample comes from the laboratory that a panel knows, judged from its whole profile."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import scipy  # `scipy.stats` loads on first use, and `mirlib predict` does not wait for it

from mirlib.cohort import Cohort
from mirlib.models.panel_features import Mirna, identify, look_up, well_measured
from mirlib.names import MirBase, is_control
from mirlib.preprocess.scales import log_levels, median_shift

_FEWEST_MIRNAS = 10
# A few local samples show less of a laboratory's variety than a training cohort does, and may all be controls.
_LOCAL_ALLOWANCE = 2.0


@dataclass(frozen=True, eq=False)
class Profile:
    """The mean and SD of every well-measured miRNA, and the distance from them beyond which a sample is foreign.

    Each laboratory has its own offset for each miRNA. In the panel alone that can pass for disease; over
    hundreds of miRNAs it cannot.
    """

    mirnas: tuple[Mirna, ...]
    mean: np.ndarray
    sd: np.ndarray
    limit: float

    @classmethod
    def learn(cls, cohort: Cohort, mirbase: MirBase) -> Profile | None:
        """The limit is the training samples' 99th percentile or, if larger, 1 in 200 under a log-normal fit."""
        good = well_measured(cohort) & ~cohort.values.columns.map(is_control).to_numpy(bool)
        if good.sum() < _FEWEST_MIRNAS:
            return None
        levels, n = np.ma.masked_invalid(log_levels(cohort)[:, good]), len(cohort.values)
        levels -= median_shift((levels - levels.mean(axis=0)).filled(np.nan))
        mean, sd = levels.mean(axis=0), levels.std(axis=0, ddof=1).filled(1).clip(0.05)
        # Each sample against the mean and SD of the others, as a new sample will be.
        squares = ((levels - mean) / sd) ** 2 * n / (n - 1)
        logs = (
            np.log((squares * n / (n - 1) * (n - 2) / (n - 1 - squares).clip(1)).mean(axis=1).compressed() + 1e-4) / 2
        )
        fitted = logs.mean() + logs.std(ddof=1) * np.sqrt(1 + 1 / n) * scipy.stats.t.ppf(0.995, n - 1)
        mirnas = tuple(compress(identify(cohort.values.columns, mirbase), good))
        return cls(mirnas, mean.filled(0), sd, float(np.exp(max(fitted, np.quantile(logs, 0.99)))))

    def remoteness(self, cohort: Cohort, mirbase: MirBase) -> np.ndarray:
        """Each sample's root mean square z-score as a multiple of the limit, which is wider for a partial profile."""
        found = look_up(self.mirnas, cohort, mirbase).values.reindex(columns=[name for name, _ in self.mirnas])
        levels = log_levels(cohort.with_values(found)) - self.mean
        known = np.isfinite(levels)
        squares, count = np.where(known, (levels - median_shift(levels)) / self.sd, 0) ** 2, known.sum(axis=1).clip(1)
        return np.sqrt(squares.sum(axis=1) / count) / self.limit / (1 + 2 / np.sqrt(count) - 2 / np.sqrt(len(self.sd)))

    def moved_to(self, local: Cohort, mirbase: MirBase, markers: tuple[Mirna, ...]) -> Profile | None:
        """Another laboratory's profile, from a few samples. No miRNA is taken to vary less than it did in training.

        The `markers` are left out, since local controls cannot show how far a case may move them.
        """
        at_home = {name: sd for (name, _), sd in zip(self.mirnas, self.sd, strict=True)}
        learned = Profile.learn(look_up([m for m in self.mirnas if m not in markers], local, mirbase), mirbase)
        return learned and replace(
            learned,
            sd=np.maximum(learned.sd, [at_home[name] for name, _ in learned.mirnas]),
            limit=_LOCAL_ALLOWANCE * self.limit,
        )
