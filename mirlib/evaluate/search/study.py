"""A cohort made ready for a biomarker search: which classes, which samples, and which of them are one patient."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from mirlib.cohort import Cohort
from mirlib.errors import InputError, listed
from mirlib.names import MirBase, is_control
from mirlib.preprocess.normalization import Normalization
from mirlib.preprocess.reference import ReferenceNormalizer
from mirlib.preprocess.scales import log_levels
from mirlib.stats.classes import as_names, choose_classes, people
from mirlib.stats.confounding import covariate_matrix
from mirlib.stats.differential import detection_share
from mirlib.stats.quality import assay_measures, screened

# With three patients a class, no relabelling test can reach p < 0.05.
FEWEST_PATIENTS = 4
MOST_SAMPLES, MOST_VALUES, MOST_CLASSES = 5_000, 50_000_000, 20
_OUTLIER_MADS = 5


@dataclass(frozen=True, eq=False)
class Study:
    """What `design_study` returns.

    Attributes
    ----------
    cohort, levels
        The samples and assays that passed the screen, and their log2 levels before normalisation.
    classes, codes
        The class names with the control first, and each sample's position among them.
    patients
        A number for each sample's patient. Replicates share one.
    normalizer
        Fitted to all samples: for description and the final model, never for cross-validation.
    notes
        What was left out or joined, by name.
    """

    cohort: Cohort
    levels: np.ndarray
    classes: tuple[str, ...]
    codes: np.ndarray
    patients: np.ndarray
    normalizer: ReferenceNormalizer
    notes: tuple[str, ...]

    @property
    def normalization(self) -> Normalization:
        return self.normalizer.normalization_

    @property
    def log_values(self) -> pd.DataFrame:
        """The normalised log2 values of the candidate miRNAs."""
        return self.normalizer.transform(self.cohort.values)

    @property
    def reference(self) -> list[str]:
        """The assays that the samples are normalised by, steadiest first."""
        return list(self.cohort.values.columns[self.normalization.reference])

    @property
    def n_features(self) -> int:
        """The number of features that are not controls."""
        return sum(not is_control(name) for name in self.cohort.values.columns)

    @property
    def sizes(self) -> pd.DataFrame:
        """Samples and patients in each class."""
        sizes = pd.Series(self.patients).groupby(self.codes).agg(samples="size", patients="nunique")
        return sizes.set_axis(pd.Index(self.classes, name="class"))

    def learn(self, rows: np.ndarray | slice, **options: Any) -> Normalization:
        """The normalisation of a training set.

        Parameters
        ----------
        rows
            The only samples that are looked at.
        **options
            `n_reference`, `usable` and `markers`, as in `ReferenceNormalizer.learn`.
        """
        values = self.cohort.values.to_numpy(float)[rows]
        return self.normalizer.learn(values, self.levels[rows], self.codes[rows], **options)

    def covariates(self, names: Sequence[str] | str | None, mirbase: MirBase | None = None) -> pd.DataFrame:
        """Covariates as numbers, with an indicator for each category but the first.

        Parameters
        ----------
        names
            Columns of the sample sheet, or measures of the assay, as `confounders` names them.
        mirbase
            As in `confounders`.
        """
        return covariate_matrix(self.cohort, names, mirbase)

    def quality(self, mirbase: MirBase | None = None) -> pd.DataFrame:
        """One row a sample: the measures of the assay that `confounders` tests, its blanks, and how unusual it is.

        `distance` is the root mean square of its standardised `log_values`. An `outlier` lies more than five robust
        standard deviations above the median of the logarithm of that.

        Parameters
        ----------
        mirbase
            As in `confounders`.
        """
        values = self.log_values
        distance = np.sqrt((((values - values.median()) / values.std()) ** 2).mean(axis=1))
        logs = np.log(distance.clip(lower=1e-6))
        limit = logs.median() + _OUTLIER_MADS * stats.median_abs_deviation(logs, scale="normal")
        others = {
            "missing share": self.cohort.values.isna().mean(axis=1),
            "distance": distance,
            "outlier": logs > limit,
        }
        return assay_measures(self.cohort, mirbase).assign(**others)


def design_study(
    cohort: Cohort,
    case: object = None,
    control: object = None,
    reference: Sequence[str] | str | None = None,
    mirbase: MirBase | None = None,
) -> Study:
    """Keep the classes to compare, screen their samples and assays, and check that they can be cross-validated.

    Failed samples and assays that one class never ran are left out, and replicates become one patient.

    Parameters
    ----------
    cohort
        A cohort with labels, on any scale. Each class needs 4 patients.
    case, control
        The classes to compare, as in `choose_classes`.
    reference
        Assays to normalise by, in place of those that `ReferenceNormalizer` would choose.
    mirbase
        Finds a reference under its accession or an older name. Without it, names match by spelling alone.
    """
    known_notes, names, find = len(cohort.provenance.notes), cohort.values.columns, (mirbase or MirBase()).find
    named = [found for name in as_names(reference) for found in ([name] if name in names else find(name, names))]
    cohort, classes = choose_classes(cohort, case, control, FEWEST_PATIENTS, needs_control=None)
    n_samples, n_features = cohort.values.shape
    if n_samples > MOST_SAMPLES or n_samples * n_features > MOST_VALUES or len(classes) > MOST_CLASSES:
        raise InputError(
            f"A search takes at most {MOST_SAMPLES:,} samples, {MOST_VALUES:,} values and {MOST_CLASSES} classes, "
            f"and this is {n_samples:,} samples by {n_features:,} features in {len(classes)} classes "
            f"({listed(classes, 4)}). Choose fewer classes with `case` and `control`, or keep some samples aside as "
            "`validation_matrix`."
        )
    cohort = screened(cohort, classes, named, FEWEST_PATIENTS)
    codes = pd.Index(classes).get_indexer(cohort.labels)
    normalizer = ReferenceNormalizer(cohort.scale, named, min_share=detection_share(codes)).fit(cohort.values, codes)
    patients, notes = pd.factorize(people(cohort))[0], cohort.provenance.notes[known_notes:]
    return Study(cohort, log_levels(cohort), tuple(map(str, classes)), codes, patients, normalizer, notes)
