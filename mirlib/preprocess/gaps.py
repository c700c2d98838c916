"""Complete tables, for the methods that cannot take a missing value. `reference` fills gaps from training samples."""

from typing import Literal

import numpy as np

from mirlib.cohort import Cohort
from mirlib.errors import InputError, listed, unknown_name
from mirlib.preprocess.scales import log_expression, log_levels, median_shift

_AXES = {"sample": 1, "assay": 0, "cohort": None}


def faintest(levels: np.ndarray, within: str) -> np.ndarray:
    """The lowest level that each `sample`, each `assay` or the `cohort` detected: what an undetected well is given."""
    if within not in _AXES:
        raise unknown_name("rule for undetected values", within, _AXES)
    return levels.min(axis=_AXES[within], where=np.isfinite(levels), initial=np.inf, keepdims=True)


def without_gaps(cohort: Cohort, undetected: Literal["sample", "assay", "cohort"] = "sample") -> Cohort:
    """The features on the cohort's own scale, complete, and with higher meaning more. The notes say what was done.

    A gap in intensities or Ct means undetected: it becomes 0, or the highest Ct seen. Ct then becomes the
    sample's mean Ct minus Ct. On other scales a gap means not measured, and that feature is left out.

    Parameters
    ----------
    cohort
        A cohort on any scale.
    undetected
        Whose highest Ct stands for an undetected well: that of its `sample`, of its `assay` or of the `cohort`.
    """
    values, notes = cohort.values.dropna(axis=1, how="all"), []
    if values.shape[1] and (empty := values.isna().all(axis=1)).any():
        raise InputError(f"These samples have no values: {listed(values.index[empty])}. Remove them.")
    gaps = values.isna()
    if cohort.scale == "ct":
        values = values.where(~gaps, np.broadcast_to(-faintest(-values.to_numpy(), undetected), values.shape))
        values = values.rsub(values.mean(axis=1), axis=0)
        notes.append(f"Values are the sample's mean Ct minus Ct. Undetected counts as the {undetected}'s highest Ct.")
    elif gaps.any(axis=None) and cohort.scale == "intensity":
        values = values.fillna(0)
        notes.append(f"{gaps.mean(axis=None):.0%} of the values are blank. They count as undetected, which is 0.")
    elif gaps.any(axis=None):
        values = values.dropna(axis=1)
        notes.append(f"Left out, since some samples lack them: {listed(gaps.columns[gaps.any()])}.")
    if values.shape[1] < 3:
        raise InputError(
            f"Only {values.shape[1]} miRNAs of {cohort.provenance.name} have a value in every sample, and 3 are "
            "needed. If an empty cell means no reads, write 0. Otherwise remove the samples with most gaps, or use "
            "notebook 06, which fills gaps."
        )
    return cohort.with_values(values, "log" if cohort.scale == "ct" else cohort.scale).with_notes(*notes)


def complete_log(cohort: Cohort) -> Cohort:
    """Log expression of the features that every sample measured. Of features with one name, the highest is kept.

    A blank Ct is a measurement: undetected, and so no lower than the highest Ct.
    """
    if cohort.scale == "ct":
        cohort = cohort.with_values(cohort.values.fillna(-faintest(-cohort.values.to_numpy(), "cohort").item()))
    cohort = log_expression(cohort)
    values = cohort.values.dropna(axis=1)
    if not values.shape[1]:
        raise InputError(
            f"No feature of {cohort.provenance.name} is measured in every sample. Remove the empty samples."
        )
    if values.columns.has_duplicates:
        highest = values.mean().reset_index(drop=True).groupby(values.columns, sort=False).idxmax()
        values = values.iloc[:, highest]
    return cohort.with_values(values)


def expressed_log(cohort: Cohort, by_ratios: bool = False) -> Cohort:
    """Log expression of the features that all samples measured and a fifth of them detected.

    With `by_ratios`, counts are normalised by the median of ratios and not by their total, which a few genes
    can dominate.
    """
    if by_ratios and cohort.scale == "counts":
        known = np.isfinite(levels := log_levels(cohort))
        best = known.sum(axis=0) == known.sum(axis=0).max()
        shift = median_shift(levels[:, best] - levels[:, best].mean(axis=0, where=known[:, best]))
        cohort = cohort.with_values(cohort.values / np.exp2(shift), "intensity")
    logged, source = complete_log(cohort), cohort.provenance
    levels = logged.values.to_numpy()
    values = logged.values.loc[:, np.mean(levels > levels.min(axis=0), axis=0) >= 0.2]
    if values.columns.empty:
        raise InputError(f"No feature of {source.name} varies between its samples.")
    if source.kind == "user" and len(lost := cohort.values.columns.difference(values.columns)):
        logged = logged.with_notes(f"Left out, because a value is missing or few samples detect them: {listed(lost)}.")
    return logged.with_values(values)
