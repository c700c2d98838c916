"""Whether a sample comes from the laboratory that a panel knows, judged from its whole profile."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats

from mirlib.cohort import Cohort
from mirlib.models.panel_features import Mirna, identify, look_up, well_measured
from mirlib.names import MirBase, is_control
from mirlib.preprocess.scales import log_levels, median_shift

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
        good = well_measured(cohort)
        mirnas = [m for m in identify(cohort.values.columns, mirbase) if m.name in good and not is_control(m.name)]
        if len(mirnas) < 10:
            return None
        levels = _centred(cohort.with_values(cohort.values[[mirna.name for mirna in mirnas]]))
        n, sd = len(levels), levels.std().clip(lower=0.05)
        # Each sample against the mean and SD of the others, as a new sample will be.
        squares = ((levels - levels.mean()) / sd) ** 2 * n / (n - 1)
        distances = np.sqrt((squares * n / (n - 1) * (n - 2) / (n - 1 - squares).clip(lower=1)).mean(axis=1)).dropna()
        logs = np.log(distances.clip(lower=0.01))
        fitted = np.exp(logs.mean() + logs.std() * np.sqrt(1 + 1 / n) * stats.t.ppf(0.995, n - 1))
        return cls(tuple(mirnas), levels.mean().to_numpy(), sd.to_numpy(), max(fitted, distances.quantile(0.99)))

    def remoteness(self, cohort: Cohort, mirbase: MirBase) -> np.ndarray:
        """Each sample's root mean square z-score as a multiple of the limit, which is wider for a partial profile."""
        found = look_up(self.mirnas, cohort, mirbase).values.reindex(columns=[name for name, _ in self.mirnas])
        levels = log_levels(cohort.with_values(found)) - self.mean
        known = np.isfinite(levels)
        squares = np.where(known, (levels - median_shift(levels)) / self.sd, 0) ** 2
        count = known.sum(axis=1).clip(1)
        return np.sqrt(squares.sum(axis=1) / count) / self.limit / (1 + 2 / np.sqrt(count) - 2 / np.sqrt(len(self.sd)))

    def moved_to(self, local: Cohort, mirbase: MirBase) -> Profile | None:
        """Another laboratory's profile, from a few samples. No miRNA is taken to vary less than it did in training."""
        learned = Profile.learn(look_up(self.mirnas, local, mirbase), mirbase)
        if learned is None:
            return None
        at_home = pd.Series(self.sd, [mirna.name for mirna in self.mirnas])[[mirna.name for mirna in learned.mirnas]]
        return replace(learned, sd=np.maximum(learned.sd, at_home.to_numpy()), limit=_LOCAL_ALLOWANCE * self.limit)


def _centred(cohort: Cohort) -> pd.DataFrame:
    """Log2 levels less each sample's median ratio to the mean, and NaN where undetected."""
    levels = pd.DataFrame(log_levels(cohort)).replace(-np.inf, np.nan)
    return levels - median_shift((levels - levels.mean()).to_numpy())
