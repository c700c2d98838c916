"""A cohort made ready for a biomarker search: which classes, and which samples are one patient."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from mirlib.cohort import Cohort, label_key
from mirlib.errors import InputError, listed
from mirlib.evaluate.classes import as_names, named_classes, patients_by_class
from mirlib.evaluate.search.quality import duplicate_pairs
from mirlib.evaluate.splits import patient_codes
from mirlib.preprocess.reference import Assay, Normalization

# With three patients a class, no relabelling test can reach p < 0.05.
FEWEST_PATIENTS = 4
MOST_SAMPLES, MOST_VALUES, MOST_CLASSES = 5_000, 50_000_000, 20

_CONTROL_LABEL = re.compile(
    r"(?<!un)control|(?<!un)healthy|(?<!ab)normal|^(hc|ctrl|ctl|benign|negative|neg|-|no|false)$"
)


@dataclass(frozen=True, eq=False)
class Study:
    """What `design_study` returns.

    Attributes
    ----------
    classes, codes
        The class names with the control first, and each sample's position among them.
    patients
        A number for each sample's patient. Near-identical samples (`duplicates`) share one.
    normalization
        Learned from all samples: for description and the final model, never for cross-validation.
    notes
        What was decided on the user's behalf.
    """

    cohort: Cohort
    classes: tuple[str, ...]
    codes: np.ndarray
    patients: np.ndarray
    assay: Assay
    normalization: Normalization
    duplicates: pd.DataFrame
    notes: tuple[str, ...]

    @property
    def log_values(self) -> pd.DataFrame:
        """The normalised log2 values of the candidate miRNAs."""
        names = self.cohort.values.columns[self.normalization.features]
        return pd.DataFrame(self.normalization.log_values(self.assay.levels), self.cohort.values.index, names)

    @property
    def reference(self) -> list[str]:
        return list(self.cohort.values.columns[self.normalization.reference])

    @property
    def sizes(self) -> pd.DataFrame:
        """Samples and patients in each class."""
        sizes = pd.Series(self.patients).groupby(self.codes).agg(samples="size", patients="nunique")
        return sizes.set_axis(pd.Index(self.classes, name="class"))


def design_study(
    cohort: Cohort, case: object = None, control: object = None, reference: Sequence[str] | str | None = None
) -> Study:
    """Keep the classes to compare, and check that they can be cross-validated.

    Parameters
    ----------
    case, control
        `case` names one class or several. Whichever of the two is not given stands for all other classes.
    reference
        Assays to normalise by, in place of the steady miRNAs that are otherwise chosen.
    """
    notes: list[str] = []
    if (unlabelled := cohort.labels.isna()).any():
        notes.append(f"Samples without a label are left out: {listed(cohort.values.index[unlabelled])}.")
        cohort = cohort.take(~unlabelled)
    people = pd.Series(patient_codes(cohort.patients, len(cohort.values)), cohort.values.index)
    classes = _classes(cohort, case, control, notes)
    cohort = cohort.take(cohort.labels.isin(classes))
    _check_size(cohort)

    assay = Assay.of(cohort, as_names(reference))
    if (empty := ~np.isfinite(assay.levels).any(axis=1)).any():
        raise InputError(f"Nothing was detected in these samples: {listed(cohort.values.index[empty])}. Remove them.")
    codes = pd.Index(classes).get_indexer(cohort.labels)
    normalization = assay.learn(min_share=detection_share(codes))
    if not len(normalization.reference):
        notes.append("**No reference assay was found, so the samples are not normalised.** Name one with `reference`.")
    elif (lost := ~np.isfinite(assay.levels[:, normalization.reference]).any(axis=1)).any():
        notes.append(f"Left out, since no reference assay was detected in them: {listed(cohort.values.index[lost])}.")
        rest = design_study(cohort.take(~lost), classes[1:], classes[0], reference)
        return replace(rest, notes=(*notes, *rest.notes))
    duplicates = duplicate_pairs(pd.DataFrame(normalization.standardized(assay.levels), cohort.values.index))
    declared = people[cohort.values.index]
    patients = _joined(declared, duplicates)
    if patients.max() + 1 < declared.nunique():
        pairs = listed(duplicates["sample"].astype(str) + " = " + duplicates["twin"].astype(str), 4)
        notes.append(f"Near-identical samples are kept on one side of every split: {pairs}.")

    study = Study(cohort, tuple(map(str, classes)), codes, patients, assay, normalization, duplicates, tuple(notes))
    _check_patients(study.sizes["patients"])
    return study


def detection_share(codes: np.ndarray) -> float:
    """The share of samples that must detect a candidate: half of the smallest class, so that it may be its own."""
    return float(np.bincount(codes).min() / len(codes) / 2)


def _classes(cohort: Cohort, case: object, control: object, notes: list[str]) -> list[str]:
    sizes = patients_by_class(cohort)
    cases = named_classes(cohort, case)
    controls = [] if control is None else [cohort.find_label(control)]
    if set(cases) & set(controls):
        raise InputError(f"'{controls[0]}' cannot be both `case` and `control`.")

    others = [] if cases and controls else [name for name in sizes.index if name not in cases + controls]
    small = [name for name in others if sizes[name] < FEWEST_PATIENTS]
    if small and len(cases + controls + others) - len(small) >= 2:
        notes.append(f"Classes with fewer than {FEWEST_PATIENTS} patients are left out: {listed(small)}.")
        others = [name for name in others if name not in small]
    others.sort(key=lambda name: not _CONTROL_LABEL.search(label_key(name)))
    classes = list(dict.fromkeys(controls + others + cases))

    if len(classes) < 2:
        raise InputError(f"Two classes are needed, but `label` holds only: {listed(classes) or 'blanks'}.")
    if len(classes) > MOST_CLASSES:
        raise InputError(
            f"`label` holds {len(classes)} classes ({listed(classes, 4)}), and a panel can tell at most "
            f"{MOST_CLASSES} apart. Pass another column, or choose with `case` and `control`."
        )
    _check_patients(sizes[classes])
    return classes


def _check_patients(sizes: pd.Series) -> None:
    if small := [f"{name} has {size}" for name, size in sizes.items() if size < FEWEST_PATIENTS]:
        raise InputError(
            f"Nested cross-validation needs at least {FEWEST_PATIENTS} patients in each class, but "
            f"{listed(small)}. Samples count as one patient if they are near-identical, or share an id in "
            "`group` (by default a column such as 'patient', if there is one)."
        )


def _check_size(cohort: Cohort) -> None:
    n_samples, n_features = cohort.values.shape
    if n_samples > MOST_SAMPLES or n_samples * n_features > MOST_VALUES:
        raise InputError(
            f"The comparison takes at most {MOST_SAMPLES:,} samples and {MOST_VALUES:,} values, and this is "
            f"{n_samples:,} samples by {n_features:,} features. Choose fewer classes with `case` and `control`, "
            "or keep some samples aside as `validation_matrix`."
        )


def _joined(people: pd.Series, duplicates: pd.DataFrame) -> np.ndarray:
    """Patient numbers from 0 up, with patients who share a near-identical sample merged."""
    links = (people[duplicates["sample"]].to_numpy(), people[duplicates["twin"]].to_numpy())
    graph = coo_array((np.ones(len(duplicates)), links), shape=(people.max() + 1,) * 2)
    return pd.factorize(connected_components(graph, directed=False)[1][people])[0]
