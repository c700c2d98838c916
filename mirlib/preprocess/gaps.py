"""Complete tables, for the methods that cannot take a missing value. `reference` fills gaps from training samples."""

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.errors import InputError, listed
from mirlib.names import is_control
from mirlib.preprocess.median_of_ratios import MedianOfRatios
from mirlib.preprocess.scales import log_expression

FEWEST_FEATURES = 3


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
    return cohort.with_values(values, "log" if cohort.scale == "ct" else cohort.scale).with_notes(*notes)


def complete_log(cohort: Cohort) -> Cohort:
    """Log expression of the features that every sample measured. Of features with one name, the highest is kept.

    A blank Ct is a measurement: undetected, and so no lower than the highest Ct.
    """
    if cohort.scale == "ct":
        cohort = cohort.with_values(cohort.values.fillna(cohort.values.max(axis=None)))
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
        scaled = MedianOfRatios().fit_transform(cohort.values.to_numpy())
        cohort = cohort.with_values(pd.DataFrame(scaled, cohort.values.index, cohort.values.columns), "intensity")
    logged, source = complete_log(cohort), cohort.provenance
    levels = logged.values.to_numpy()
    values = logged.values.loc[:, np.mean(levels > levels.min(axis=0), axis=0) >= 0.2]
    if values.columns.empty:
        raise InputError(f"No feature of {source.name} varies between its samples.")
    if source.kind == "user" and len(lost := cohort.values.columns.difference(values.columns)):
        logged = logged.with_notes(f"Left out, because a value is missing or few samples detect them: {listed(lost)}.")
    return logged.with_values(values)
