"""Cases against controls, as the arrays that the two-class protocols work on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.evaluate.classes import patients_by_class
from mirlib.evaluate.splits import patient_codes, shuffled_labels

FEWEST_PER_CLASS = 5
# Leave-one-out refits once a sample, so the lasso's time grows with the cube of this.
MOST_SAMPLES = 500


@dataclass(frozen=True, eq=False)
class Contrast:
    """Complete values (samples by features), which samples are cases, and each one's patient as a number."""

    X: np.ndarray
    is_case: np.ndarray
    features: pd.Index
    patients: np.ndarray

    @classmethod
    def of(cls, cohort: Cohort, case: object, control: object) -> Contrast:
        """Two classes of a cohort that has no gaps."""
        return next(cls.of_pairs(cohort, [(cohort.find_label(control), cohort.find_label(case))]))

    @classmethod
    def of_pairs(cls, cohort: Cohort, pairs: Iterable[tuple[str, str]]) -> Iterator[Contrast]:
        """A contrast for each (control, case), spelt as in the cohort."""
        X, labels = np.ascontiguousarray(cohort.values, dtype=float), cohort.labels.to_numpy(object, na_value=None)
        patients, sizes = patient_codes(cohort.patients, len(labels)), patients_by_class(cohort).to_dict()
        for control, case in pairs:
            if case == control:
                raise InputError(f"`case` and `control` are both '{case}'. Name two different classes.")
            for label in (case, control):
                if (size := sizes.get(label, 0)) < FEWEST_PER_CLASS:
                    raise InputError(
                        f"The class '{label}' has {size} independent samples, and {FEWEST_PER_CLASS} are needed. "
                        "Choose other classes with `case` and `control`."
                    )
            rows = np.flatnonzero((labels == case) | (labels == control))
            if len(rows) > MOST_SAMPLES:
                raise InputError(
                    f"'{case}' and '{control}' have {len(rows):,} samples, and leave-one-out is limited to "
                    f"{MOST_SAMPLES}. Notebook 06 takes larger cohorts."
                )
            yield cls(X[rows], labels[rows] == case, cohort.values.columns, patient_codes(patients[rows], len(rows)))

    def shuffled(self, seed: int) -> Contrast:
        """The same samples with their labels dealt out at random, a patient's samples moving together."""
        one_block, rng = np.zeros_like(self.patients), np.random.default_rng(seed)
        return replace(self, is_case=shuffled_labels(self.is_case, self.patients, one_block, rng))

    def keeping(self, mask: np.ndarray) -> Contrast:
        """The same samples with some of the features."""
        return replace(self, X=self.X[:, mask], features=self.features[mask])
