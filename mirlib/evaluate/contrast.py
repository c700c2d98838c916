"""Cases against controls, as the arrays that the two-class protocols work on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.errors import InputError, listed
from mirlib.evaluate.splits import patient_codes
from mirlib.names import is_control

FEWEST_PER_CLASS, FEWEST_FEATURES = 5, 3
# Leave-one-out refits once a sample, so the lasso's time grows with the cube of this.
MOST_SAMPLES = 500


def without_gaps(cohort: Cohort) -> Cohort:
    """The miRNAs on the cohort's own scale, complete, and with higher meaning more. The notes say what was done.

    A gap in intensities or Ct means undetected: it becomes 0, or the sample's highest Ct. Ct then becomes the
    sample's mean Ct minus Ct. On other scales a gap means not measured, and that miRNA is left out, as are
    control assays such as U6.
    """
    values = cohort.values.loc[:, [not is_control(name) for name in cohort.values.columns]]
    values, notes = values.dropna(axis=1, how="all"), []
    if values.shape[1] and (empty := values.isna().all(axis=1)).any():
        raise InputError(f"These samples have no values: {listed(values.index[empty])}. Remove them.")
    gaps = values.isna().to_numpy()
    if cohort.scale == "ct":
        values = values.where(~gaps, values.max(axis=1), axis=0)
        values = values.rsub(values.mean(axis=1), axis=0)
        notes.append("Values are the sample's mean Ct minus Ct. Undetected counts as the sample's highest Ct.")
    elif gaps.any() and cohort.scale == "intensity":
        values = values.fillna(0)
        notes.append(f"{gaps.mean():.0%} of the values are blank. They count as undetected, which is 0.")
    elif gaps.any():
        values = values.dropna(axis=1)
        notes.append(f"{gaps.any(axis=0).sum():,} miRNAs that some samples lack are left out.")
    if values.shape[1] < FEWEST_FEATURES:
        raise InputError(
            f"Only {values.shape[1]} miRNAs of {cohort.provenance.name} have a value in every sample, and "
            f"{FEWEST_FEATURES} are needed. Remove the samples with most gaps, or use notebook 06, which fills gaps."
        )
    provenance = replace(cohort.provenance, notes=(*cohort.provenance.notes, *notes))
    return Cohort(values, cohort.samples, "log" if cohort.scale == "ct" else cohort.scale, provenance)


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
        patients = patient_codes(cohort.patients, len(labels))
        for control, case in pairs:
            if case == control:
                raise InputError(f"`case` and `control` are both '{case}'. Name two different classes.")
            for label in (case, control):
                if (size := len(set(patients[labels == label]))) < FEWEST_PER_CLASS:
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
        """The same samples with their labels dealt out at random."""
        return replace(self, is_case=np.random.default_rng(seed).permutation(self.is_case))

    def keeping(self, mask: np.ndarray) -> Contrast:
        """The same samples with some of the features."""
        return replace(self, X=self.X[:, mask], features=self.features[mask])


def control_and_cases(
    cohort: Cohort, control: object = None, case: object | Sequence[object] = None
) -> tuple[str, list[str]]:
    """The cohort's spelling of the control class and of the cases, by default every other class.

    Without `control`, it is the one class that is not a case, or else the class called "control".
    """
    classes = list(cohort.labels.dropna().unique())
    if len(classes) < 2:
        raise InputError(f"Two classes are needed, but `label` holds only: {listed(classes)}.")
    wanted = [] if case is None else case if isinstance(case, list | tuple) else [case]
    cases = list(dict.fromkeys(cohort.find_label(label) for label in wanted))
    others = [label for label in classes if label not in cases]
    if control is None:
        named = others if len(others) == 1 else [label for label in others if str(label).casefold() == "control"]
        if not named:
            raise InputError(f"Say which class is the `control`. Choose from: {listed(classes, 20)}.")
        control = named[0]
    reference = cohort.find_label(control)
    return reference, cases or [label for label in classes if label != reference]
