"""Which classes of a cohort are compared, and whether they have enough patients."""

from collections.abc import Sequence

import pandas as pd

from mirlib.cohort import Cohort, label_key
from mirlib.errors import InputError, listed
from mirlib.evaluate.splits import patient_codes


def as_names(names: object) -> list[str]:
    """A parameter that lists names: None, a list, or comma-separated text."""
    parts = names if isinstance(names, list | tuple) else [] if names is None else str(names).split(",")
    return [str(part).strip() for part in parts if str(part).strip()]


def named_classes(cohort: Cohort, names: object) -> list[str]:
    """The cohort's spelling of the classes in a parameter. A class's own name may hold a comma."""
    is_one = names is not None and label_key(names) in map(label_key, cohort.labels.dropna().unique())
    return list(dict.fromkeys(cohort.find_label(name) for name in ([names] if is_one else as_names(names))))


def patients_by_class(cohort: Cohort) -> pd.Series:
    """The number of different patients in each class."""
    patients = pd.Series(patient_codes(cohort.patients, len(cohort.labels)), cohort.labels.index)
    return patients.groupby(cohort.labels).nunique()


def require_classes(cohort: Cohort, at_least: int) -> None:
    """Refuse a cohort with one class, or with a class of fewer than `at_least` patients."""
    sizes = patients_by_class(cohort)
    if len(sizes) < 2 or sizes.min() < at_least:
        found = listed((f"{label} {size}" for label, size in sizes.sort_values().items()), 12)
        raise InputError(f"Two or more classes of at least {at_least} patients are needed. There are: {found}.")


def control_and_cases(
    cohort: Cohort, control: object = None, case: object | Sequence[object] = None
) -> tuple[str, list[str]]:
    """The cohort's spelling of the control class and of the cases, by default every other class.

    Without `control`, it is the one class that is not a case, or else the class called "control".
    """
    classes = list(cohort.labels.dropna().unique())
    if len(classes) < 2:
        raise InputError(f"Two classes are needed, but `label` holds only: {listed(classes)}.")
    cases = named_classes(cohort, case)
    others = [label for label in classes if label not in cases]
    if control is None:
        named = others if len(others) == 1 else [label for label in others if str(label).casefold() == "control"]
        if not named:
            raise InputError(f"Say which class is the `control`. Choose from: {listed(classes, 20)}.")
        control = named[0]
    reference = cohort.find_label(control)
    return reference, cases or [label for label in classes if label != reference]


def comparable_part(cohort: Cohort, min_patients: int = 5) -> Cohort:
    """The classes with enough patients, and the miRNAs measured in all their samples. Notes say what went."""
    sizes = patients_by_class(cohort)
    small, notes = sizes.index[sizes < min_patients], []
    if len(sizes) - len(small) < 2:
        found = listed(f"{label} {size}" for label, size in sizes.items())
        raise InputError(f"Two classes with {min_patients} patients each are needed; there are: {found}.")
    if len(small):
        cohort = cohort.take(~cohort.labels.isin(small))
        notes.append(f"Left out, with fewer than {min_patients} patients: {listed(small)}.")
    complete = cohort.values.notna().all()
    if complete.sum() < 2:
        raise InputError(
            "Fewer than two miRNAs are measured in every sample. If an empty cell means no reads, write 0."
        )
    if not complete.all():
        cohort = cohort.with_values(cohort.values.loc[:, complete])
        notes.append(f"Left out, since some samples lack them: {listed(complete.index[~complete])}.")
    return cohort.with_notes(*notes)
