"""A locked panel: what to measure, how to normalise it, and the coefficients."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import softmax

from mirlib import preprocess
from mirlib.cohort import SEQUENCING_SCALES, Cohort, Scale
from mirlib.errors import InputError, listed
from mirlib.evaluate.metrics import called_classes
from mirlib.models import panel_calibration as local
from mirlib.models.panel_features import Mirna, look_up
from mirlib.models.panel_file import Training, read_panel, write_panel
from mirlib.models.panel_profile import Profile
from mirlib.names import MirBase, control_kind
from mirlib.preprocess.normalization import Normalization
from mirlib.preprocess.scales import log_levels


@dataclass(frozen=True, eq=False)
class PanelModel:
    """`softmax(coefficients @ z + intercepts)`, where z is one sample's standardised panel.

    `lock_panel` makes one, and `load` opens one. Probabilities suppose that the classes are equally common.

    Parameters
    ----------
    classes
        The class names, with the control first.
    scale, mirnas, reference, normalization
        The transform. The columns of `normalization` are the `reference` followed by the `mirnas`.
    coefficients, intercepts
        One row, and one number, for each class.
    effects, spread
        For `calibrate`: each class's difference from the controls in training, in SDs within a class; and those SDs.
    training, calibration
        Where the model came from, and what the local samples showed if it was calibrated.
    farthest, profiles
        The model abstains beyond this root mean square of z, and on a sample that fits no known laboratory's profile.
    threshold, operating_point
        The probability of a case from which one is called, and the specificity or sensitivity that set it. Without
        them, the likeliest class is called.
    """

    classes: tuple[str, ...]
    scale: Scale
    mirnas: tuple[Mirna, ...]
    reference: tuple[Mirna, ...]
    normalization: Normalization
    coefficients: np.ndarray
    intercepts: np.ndarray
    effects: np.ndarray
    spread: np.ndarray
    training: Training
    farthest: float | None = None
    profiles: tuple[Profile, ...] = ()
    threshold: float | None = None
    operating_point: dict[str, float] = field(default_factory=dict)
    calibration: local.Calibration | None = None

    def table(self) -> pd.DataFrame:
        """The panel, with each class's log odds against the first for one SD of each miRNA."""
        against_first = self.coefficients[1:] - self.coefficients[0]
        weights = {f"weight for {name}": row for name, row in zip(self.classes[1:], against_first, strict=True)}
        return pd.DataFrame(self.mirnas, columns=["miRNA", "accession"]).assign(**weights).set_index("miRNA")

    def predict(
        self, cohort: Cohort | pd.DataFrame, mirbase: MirBase | None = None, *, scale: Scale | None = None
    ) -> pd.DataFrame:
        """Classify each sample alone.

        Parameters
        ----------
        cohort
            The samples, in rows.
        mirbase
            Finds the miRNAs under other names, and among precursors. Without it, names match by spelling.
        scale
            The scale of a DataFrame; by default the model's own.

        Returns
        -------
        The columns of `mirlib predict`. The `prediction` is `unknown`, and `note` says why, for a sample that is
        incomplete, or from another assay or laboratory. `best_guess` is always the likeliest class.
        """
        if isinstance(cohort, pd.DataFrame):
            cohort = Cohort(cohort.rename(columns=str), cohort[[]], scale or self.scale)
        mirbase, steps, classes = mirbase or MirBase(), self.normalization, np.array(self.classes)
        levels = log_levels(self._measured(cohort, mirbase))
        z = steps.standardized(levels)
        probabilities, calls = self._calls(local.bounded(z) if self.calibration else z)

        distances, n_detected = np.sqrt((z**2).mean(axis=1)), np.isfinite(levels[:, steps.reference]).sum(axis=1)
        remoteness = np.fmin.reduce([np.full(len(z), np.nan), *(p.remoteness(cohort, mirbase) for p in self.profiles)])
        # The reference removes the unit, so reads on any scale are one assay.
        is_same_assay = cohort.scale == self.scale or (
            self.reference and {cohort.scale, self.scale} <= {*SEQUENCING_SCALES}
        )
        advice = "if it is from another laboratory, run `mirlib calibrate`"
        doubts = {
            "under half of the reference was detected": 2 * n_detected < len(self.reference),
            f"the model is for the scale {self.scale}, not {cohort.scale}: run `mirlib calibrate`": not is_same_assay,
            f"unlike the training samples: {advice}": (distances > (self.farthest or np.inf)) | (remoteness > 1),
            # A strict threshold may lie beyond the bound, and a true case must not pass for a control there.
            "the call rests on one extreme value": (calls != self._calls(z)[1]) & (self.threshold is not None),
            "all markers are shifted: check the reference": bool(self.calibration) & local.shifted(z, self.effects),
            "calibration failed": bool(self.calibration and self.calibration.failed),
        }
        lacking, names = ~np.isfinite(steps.unfilled(levels)) & ~steps.had_gaps, np.array(self.mirnas)[:, 0]
        if self.calibration and cohort.skipped is not None:
            lacking |= (
                self._measured(cohort.with_values(1.0 * cohort.not_run, "rpm"), mirbase).values[names].to_numpy() > 0
            )
        reasons = [
            [f"no value for {listed(names[gaps])}"] * bool(gaps.any()) + list(compress(doubts, holds))
            for gaps, *holds in zip(lacking, *np.broadcast_arrays(*doubts.values()), strict=True)
        ]
        return pd.DataFrame(
            {
                "sample": cohort.values.index,
                "prediction": np.where(list(map(bool, reasons)), "unknown", classes[calls]),
                "probability": probabilities[np.arange(len(z)), calls],
                "best_guess": classes[probabilities.argmax(axis=1)],
                **{f"probability_{name}": probabilities[:, k] for k, name in enumerate(self.classes)},
                "distance": distances,
                "reference_detected": n_detected,
                "note": ["; ".join(self._cautions + own) for own in reasons],
                "profile_distance": remoteness,
            }
        )

    def _calls(self, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities, and the position of the class that is called."""
        probabilities = softmax(z @ self.coefficients.T + self.intercepts, axis=1)
        return probabilities, called_classes(probabilities, self.threshold)

    @property
    def _cautions(self) -> list[str]:
        """What every call must be read with."""
        cautions = [
            "SIMULATED: the model was trained on simulated data" * self.training.simulated,
            "the panel did not beat chance in training" * bool(self.training.permutation_p >= 0.05),
            self.calibration.doubt if self.calibration else "",
        ]
        return list(filter(None, cautions))

    def _measured(self, cohort: Cohort, mirbase: MirBase) -> Cohort:
        """The reference and the panel. An absent reference miRNA is NaN."""
        found = look_up(self.reference + self.mirnas, cohort, mirbase)
        if absent := [name for name, _ in self.mirnas if name not in found.values]:
            raise _lacking(cohort, absent, mirbase)
        absent = [name for name, _ in self.reference if name not in found.values]
        if 2 * len(absent) > len(self.reference):
            raise InputError(
                f"Samples are normalised by {len(self.reference)} reference assays, of which at least half must be "
                f"measured. {cohort.provenance.name} lacks: {listed(absent, 100)}. `mirlib calibrate` needs fewer."
            )
        return found.with_values(found.values.reindex(columns=[name for name, _ in self.reference + self.mirnas]))

    def calibrate(self, cohort: Cohort, mirbase: MirBase | None = None) -> PanelModel:
        """The panel for another laboratory or assay. The new model again scores each sample alone.

        The miRNAs are weighed by their effects in training, at the level and spread that they have locally. With
        local cases the threshold lies between the classes. Without, it lies as many local SDs above the
        controls as in training, and at most 1.5. The new model's `calibration` says what the samples showed.

        Parameters
        ----------
        cohort
            Local samples on any scale, of which at least 3 are labelled as controls. A class with fewer is not used,
            nor are other labels, a patient's further samples of one class, or samples that mostly failed.
        mirbase
            As in `predict`.
        """
        mirbase = mirbase or MirBase()
        found = look_up(self.mirnas + self.reference, cohort, mirbase).values
        reference = [mirna.name for mirna in self.reference if mirna.name in found and mirna not in self.mirnas]
        if len(reference) < 3:
            reference += [name for name in cohort.values if control_kind(name) == "endogenous" and name not in found]
            found = found.join(cohort.values[[name for name in reference if name not in found]])
        if self.reference and not reference:
            wanted = listed(name for name, _ in self.reference)
            raise InputError(
                f"{cohort.provenance.name} has no reference. Measure U6, or some of: {wanted}. If the values are "
                "normalised already, as delta Ct is, add U6 with the value 20 in every sample, here and in later files."
            )
        codes = local.usable_codes(cohort.with_values(found), self.classes)
        found, cohort, codes = found[codes >= 0], cohort.take(codes >= 0), codes[codes >= 0]
        # By way of the lazy namespace, so that prediction does not wait for scikit-learn to load.
        steps = preprocess.ReferenceNormalizer(cohort.scale, reference).fit(found).normalization_
        names = self.table().index
        positions = found.columns[steps.features].get_indexer(names)
        if 2 * (kept := positions >= 0).sum() < len(kept):
            raise _lacking(cohort, list(names[~kept]), mirbase)
        steps = steps.keeping(positions[kept])
        x = steps.log_values(log_levels(cohort.with_values(found)))

        learned = self.effects[:, kept], self.spread[kept], self.training.balanced_accuracy
        weights, intercepts, unaided = local.local_rule(x, codes, *learned)
        scores = local.held_out_scores(x, codes, *learned)
        threshold, specificity = local.local_threshold(scores, codes, self.operating_point)
        sizes = {self.classes[code]: int((codes == code).sum()) for code in np.unique(codes)}
        accessions = dict(self.reference + self.mirnas)
        return replace(
            self,
            scale=cohort.scale,
            mirnas=tuple(compress(self.mirnas, kept)),
            reference=tuple(Mirna(name, accessions.get(name)) for name in found.columns[steps.reference]),
            # So few samples cannot show that a well never fails to rise.
            normalization=compact(replace(steps, had_gaps=steps.had_gaps | (cohort.scale == "ct"))),
            coefficients=weights * steps.sd,
            intercepts=intercepts + weights @ steps.mean,
            effects=self.effects[:, kept],
            spread=self.spread[kept],
            training=replace(self.training, simulated=self.training.simulated or cohort.provenance.kind == "simulated"),
            farthest=None,
            profiles=tuple(filter(None, (p.moved_to(cohort, mirbase, self.mirnas) for p in self.profiles[:1]))),
            threshold=threshold,
            calibration=local.Calibration(
                cohort.provenance.name, sizes, *local.separation(unaided, codes > 0), specificity
            ),
        )

    def save(self, path: Path | str) -> None:
        """Write the model as JSON. An earlier model of that name moves to `earlier/`.

        Parameters
        ----------
        path
            The file, such as `model.json`.
        """
        write_panel(path, self)

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """Open a stored panel, of any format.

        Parameters
        ----------
        path
            A file from notebook 06, `mirlib calibrate` or `save`.
        """
        return cls(**read_panel(path))


def compact(steps: Normalization) -> Normalization:
    """The same normalisation, for a table of its reference followed by its features."""
    n_reference = len(steps.reference)
    return replace(steps, reference=np.arange(n_reference), features=n_reference + np.arange(len(steps.features)))


def _lacking(cohort: Cohort, absent: list[str], mirbase: MirBase) -> InputError:
    hint = "" if mirbase.has_history else " Without the miRBase history, names match by spelling alone."
    return InputError(
        f"{cohort.provenance.name} lacks these miRNAs of the panel: {listed(absent, 100)}.{hint} `mirlib calibrate` "
        "can do without half of a panel, and notebook 06 keeps to what an assay measures if it is given `measurable`."
    )
