"""Which classes of a cohort are compared, which is the control, and whether they have enough patients."""

import re
from collections.abc import Sequence

import pandas as pd

from mirlib.cohort import Cohort, label_key, patient_codes
from mirlib.errors import InputError, listed

# Stages, grades and scores have a few levels. More numbers than this are a measurement.
_MOST_LEVELS = 6
_NUMBER = re.compile(r"[<>~]? ?[-+]?\d[\d.,:/ e-]*\+? ?(%|[dmy]|(day|week|month|year)s?|\w+/\w+)?")
_DISEASE = r"(cancer|tumou?r|malignan|neoplas|disease|case|patient|affected|infected|lesion|treated|diabet|dement)\w*"
# A whole label must match: `normal-like` and `triple negative` are tumours, and `poorly controlled` is no control.
_CONTROL = re.compile(
    r"(?!.*(like|positive|disease control|poor|good|\b(non?|not|un|ab) (health|normal|control|benign)))"
    rf"(.* )?(controls?|ctrls?|healthy|normals?|benign|(non?|not|un|without) ?{_DISEASE}|{_DISEASE} free)( .*)?"
    r"|hc|nc|hd|hv|ctl|con|nat|adjacent( \w+)?|negative|neg|no|false|0|wt|wild ?type|sham|vehicle|mock|baseline|"
)


def as_names(names: object) -> list[str]:
    """A parameter that lists names: None, a list, or comma-separated text."""
    parts = names if isinstance(names, list | tuple) else [] if names is None else str(names).split(",")
    return [str(part).strip() for part in parts if str(part).strip()]


def is_control_class(label: object) -> bool:
    """Whether a label plainly names controls."""
    return _CONTROL.fullmatch(re.sub(r"[\s_.-]+", " ", label_key(label)).strip()) is not None


def people(cohort: Cohort) -> pd.Series:
    """A number for each sample's patient. A sample without a patient id is a person of its own."""
    return pd.Series(patient_codes(cohort.patients, len(cohort.samples)), cohort.samples.index)


def patients_by_class(cohort: Cohort) -> pd.Series:
    """The number of different patients in each class."""
    return people(cohort).groupby(cohort.labels, observed=True).nunique()


def choose_classes(
    cohort: Cohort,
    case: object | Sequence[object] = None,
    control: object = None,
    min_patients: int = 1,
    needs_control: bool | None = True,
) -> tuple[Cohort, list[str]]:
    """Keep the classes to compare. A label that is a measurement, such as a survival time, is refused.

    Parameters
    ----------
    cohort
        A cohort with labels. Samples without one are left out.
    case, control
        `case` names one class or several. Whichever of the two is not given stands for all other classes. The
        control is then the only class left, or the only one whose name says so, as `healthy` and `non-cancer` do.
    min_patients
        A smaller class is left out if it was not named and two others remain. Otherwise it is an error.
    needs_control
        Whether to ask for `control` where it is not plain. With None, three or more classes of which none is
        named like a control, such as subtypes, may go without one.

    Returns
    -------
    The samples of those classes, with notes on what was left out; and the classes, the control first.
    """
    sizes = patients_by_class(cohort)
    # On the command line `None` is text, and is a class only where one is called so.
    spellings = {label_key(name) for name in sizes.index}
    case, control = (None if name == "None" and "none" not in spellings else name for name in (case, control))
    is_one = case is not None and label_key(case) in spellings
    cases = list(dict.fromkeys(cohort.find_label(name) for name in ([case] if is_one else as_names(case))))
    controls = [] if control is None else [cohort.find_label(control)]
    if set(cases) & set(controls):
        raise InputError(f"'{controls[0]}' cannot be both `case` and `control`.")
    others = [] if cases and controls else [name for name in cohort.labels.dropna().unique() if name not in cases]
    others = [name for name in others if name not in controls]
    _refuse_measurements(sizes[others])

    notes, small = [], [name for name in others if sizes[name] < min_patients]
    if cohort.labels.hasnans:
        notes.append(f"Samples without a label are left out: {listed(cohort.labels.index[cohort.labels.isna()])}.")
    if small and len(cases + controls + others) - len(small) >= 2 and (controls or len(others) > len(small)):
        notes.append(f"Classes with fewer than {min_patients} patients are left out: {listed(small)}.")
        others = [name for name in others if name not in small]
    named = [name for name in others if is_control_class(name)]
    classes = list(dict.fromkeys(controls + named[: not controls] + others + cases))
    if len(classes) < 2:
        raise InputError(f"Two classes are needed, but `label` holds only: {listed(classes) or 'blanks'}.")
    require_patients(sizes[classes], min_patients)
    is_plain = controls or len(others) == 1 or len(named) == 1
    if not is_plain and (len(classes) == 2 or cases or named if needs_control is None else needs_control):
        raise InputError(
            f"Say which class is the `control`, for every direction rests on it. Choose from: {listed(classes, 20)}."
        )
    return cohort.take(cohort.labels.isin(classes)).with_notes(*notes), classes


def require_patients(sizes: pd.Series, at_least: int, reasons: Sequence[str] = ()) -> None:
    """Refuse classes that are too small. `reasons` are sentences on how they came to be so."""
    if lacking := [f"{name} has {size}" for name, size in sizes.items() if size < at_least]:
        raise InputError(
            f"At least {at_least} patients are needed in each class, but {listed(lacking)}. Samples count as one "
            "patient if they share an id in `group` (by default a column such as 'patient')."
            + "".join(f" {reason}" for reason in reasons)
        )


def _refuse_measurements(sizes: pd.Series) -> None:
    """Refuse labels that are many numbers, or that hardly repeat."""
    numbers = sizes[[_NUMBER.fullmatch(label_key(name)) is not None for name in sizes.index]]
    if len(numbers) > _MOST_LEVELS or (len(sizes) > 3 and sizes[sizes < 3].sum() > sizes.sum() / 2):
        raise InputError(
            f"`label` holds {len(sizes)} different values ({listed(sizes.index, 4)}), so it looks like a measurement, "
            "a survival time or an id. This analysis tells classes apart, such as patients from controls; it fits "
            "no regression or survival model. Pass a column of classes or, if these are classes, name them in "
            "`case` and `control`."
        )
