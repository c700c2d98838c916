"""What an assay records of its own working, and the samples and assays that cannot be used."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from mirlib.cohort import SEQUENCING_SCALES, Cohort
from mirlib.errors import listed
from mirlib.names import MirBase, control_kind
from mirlib.preprocess.gaps import faintest
from mirlib.preprocess.reference import FEWEST_FOR_REFERENCE, ReferenceNormalizer
from mirlib.preprocess.scales import abundant_ratios, log_levels, median_shift
from mirlib.stats.classes import patients_by_class, people, require_patients
from mirlib.stats.replicates import with_replicates

_RED_CELL, _STEADY = ("hsa-miR-451a", "hsa-miR-451"), ("hsa-miR-23a-3p", "hsa-miR-23a")
_NAMED_LEVEL = "level of the reference"
_LEVEL_OF = {"": "RNA input", "endogenous": "endogenous controls", "spike-in": "spike-ins"}


def assay_measures(cohort: Cohort, mirbase: MirBase | None = None) -> pd.DataFrame:
    """One row a sample, with those of these measures that the cohort allows.

    `depth` is the number of reads, and `detected` the number of features detected. `haemolysis` is
    log2(miR-451a / miR-23a-3p); without miR-23a-3p, `miR-451a` stands against all miRNAs. `RNA input`, `endogenous
    controls` and `spike-ins` are the median log2 ratio of the miRNAs, or of those controls, to the cohort's average.
    """
    levels, names = log_levels(cohort), cohort.values.columns
    table = pd.DataFrame(index=cohort.values.index.rename("sample"))
    if cohort.scale == "counts":
        table["depth"] = cohort.values.sum(axis=1)
    # A logarithm hides a zero, which shows only as a floor that many features share.
    floor = faintest(levels, "sample") if cohort.scale == "log" and len(names) >= FEWEST_FOR_REFERENCE else -np.inf
    table["detected"] = (levels > floor).sum(axis=1)

    kinds = np.array([control_kind(name) or "" for name in names])
    # A few miRNAs may all be markers. Their level stands for the RNA input only if nothing better was measured.
    is_anchored = "endogenous" in kinds or _NAMED_LEVEL in cohort.samples
    fewest = FEWEST_FOR_REFERENCE if is_anchored else 2 if "spike-in" in kinds else 5
    for kind, title in _LEVEL_OF.items():
        if (ratios := abundant_ratios(levels, kinds == kind)[2]).shape[1] >= (1 if kind else fewest):
            table[title] = median_shift(ratios)[:, 0]
    matches = (mirbase or MirBase()).match(_RED_CELL + _STEADY, names, across_kinds=True)
    red, steady = (
        [list(names).index(found) for name in each for found in matches[name]] for each in (_RED_CELL, _STEADY)
    )
    if red and (steady or "RNA input" in table):
        finite = np.where(np.isfinite(levels), levels, np.nan)
        table["haemolysis" if steady else "miR-451a"] = finite[:, red[0]] - (
            finite[:, steady[0]] if steady else table["RNA input"]
        )
    # Reads are shares of a library, so their level says nothing of the RNA that went in.
    return table.drop(columns=["RNA input"] * (cohort.scale in SEQUENCING_SCALES), errors="ignore")


def screened(cohort: Cohort, classes: list[str], reference: Sequence[str], min_patients: int) -> Cohort:
    """The cohort without failed samples and never-run assays, and with replicates as one patient.

    Its notes name all that was left out or joined. Each of the `classes` must keep `min_patients`.
    """
    known_notes = len(cohort.provenance.notes)
    if (failed := _failed(cohort)).any():
        note = f"Left out as failed, with too few reads or detected miRNAs: {listed(failed.index[failed], 100)}."
        cohort = cohort.take(~failed).with_notes(note)
    if (unrun := _never_run(cohort)).any():
        note = (
            f"Left out, since some classes lack them far more often than others: {listed(unrun.index[unrun], 20)}. "
            "If an empty cell means undetected, write 0, or Undetermined for a Ct."
        )
        cohort = cohort.with_values(cohort.values.loc[:, ~unrun]).with_notes(note)
    anchors = ReferenceNormalizer(cohort.scale, reference, None, 0).fit(cohort.values).normalization_.reference
    if not len(anchors):
        note = "**No reference assay was found, so the samples are not normalised.** Name one with `reference`."
        cohort = cohort.with_notes(note)
    elif (lost := ~np.isfinite(log_levels(cohort)[:, anchors]).any(axis=1)).any():
        note = f"Left out, since no reference assay was detected in them: {listed(cohort.values.index[lost], 100)}."
        cohort = cohort.take(~lost).with_notes(note)
    if reference and not any(map(control_kind, reference)):
        # A chosen miRNA that differs by class would move all others, so `confounders` must see it.
        levels = log_levels(cohort)
        overall = median_shift(abundant_ratios(levels)[2]) * (levels.shape[1] >= FEWEST_FOR_REFERENCE)
        level = median_shift(abundant_ratios(levels[:, anchors])[2]) - overall
        cohort = replace(cohort, samples=cohort.samples.assign(**{_NAMED_LEVEL: level[:, 0]}))

    declared, joined = people(cohort), pd.Series(with_replicates(cohort), cohort.values.index)
    if (merged := declared.groupby(joined).transform("nunique") > 1).any():
        groups = joined.index.to_series().astype(str)[merged].groupby(joined).agg(" = ".join)
        note = f"These samples are so alike that they count as replicates of one patient: {listed(groups, 4)}."
        ids = cohort.samples.reindex(columns=["patient"])["patient"].astype(object).groupby(joined).transform("first")
        ids = ids.where(ids.notna(), joined.map(groups + f" of {cohort.provenance.name}"))
        cohort = replace(cohort, samples=cohort.samples.assign(patient=ids)).with_notes(note)
    sizes = patients_by_class(cohort).reindex(classes, fill_value=0)
    require_patients(sizes, min_patients, cohort.provenance.notes[known_notes:])
    return cohort


def _failed(cohort: Cohort) -> pd.Series:
    """Samples with a hundredth of the reads, or a quarter of the detected miRNAs, of the cohort's upper quartile."""
    table = assay_measures(cohort)
    typical, is_wide = table.quantile(0.75), cohort.values.shape[1] >= FEWEST_FOR_REFERENCE
    # In a small table the total may be the marker, and on an array the sign of a faint probe is noise.
    failed = table["detected"] <= typical["detected"] / 4 * (is_wide and cohort.scale != "intensity")
    return failed | (
        table["depth"] < min(typical["depth"] / 100, 1e5 if is_wide else 100) if "depth" in table else False
    )


def _never_run(cohort: Cohort) -> pd.Series:
    """Assays that are blank in a whole class, or far more often in one class than in another."""
    values = cohort.values
    blank = cohort.not_run if cohort.scale == "ct" and cohort.skipped is not None else values.isna()
    shares, sizes = blank.groupby(cohort.labels).mean(), blank.groupby(cohort.labels).size()
    overall = blank.mean()
    excess = sizes @ (shares - overall) ** 2 > stats.chi2.isf(0.01, len(sizes) - 1) * overall * (1 - overall)
    if cohort.scale == "ct" and cohort.skipped is None:
        # Here a blank may be a real undetected, but only for an assay whose values come near the limit of detection.
        excess &= values.max() < min(values.max().quantile(0.9), 40) - 2
    # An assay that hardly anyone detected is no candidate anyway.
    return (excess | (shares.max() == 1)) & ((~blank).sum() >= sizes.min() / 2)
