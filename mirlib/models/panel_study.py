"""From a finished search to a locked panel, and from there to a second cohort."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats

from mirlib.classify.linear import calibration_slope
from mirlib.cohort import Cohort, label_key
from mirlib.errors import InputError, listed
from mirlib.evaluate.candidates import TrainingSet
from mirlib.evaluate.nested import NestedResult
from mirlib.evaluate.performance import Performance, nested_performance
from mirlib.evaluate.splits import patient_codes
from mirlib.evaluate.study import Study
from mirlib.models.panel import Mirna, PanelModel, Training, distance_from_training
from mirlib.names import MirBase


def lock_panel(result: NestedResult, permutation_p: float, mirbase: MirBase) -> PanelModel:
    """Fit the recommended candidate to all samples, and calibrate it on its cross-validated scores."""
    study, candidate = result.study, result.recommended
    training = TrainingSet(study, np.arange(len(study.codes)), result.search.fixed)
    (fit,) = training.fit(study.codes, [candidate])
    slope = calibration_slope(result.scores[:, :, result.search.candidates.index(candidate)], study.codes)
    steps = training.normalization.keeping(fit.features)
    accessions = mirbase.resolve(study.cohort.values.columns)["accession"].fillna("")
    named = [Mirna(name, accession or None) for name, accession in accessions.items()]
    source, accuracy = study.cohort.provenance, nested_performance(result).balanced_accuracy
    n_reference = len(steps.reference)
    return PanelModel(
        study.classes,
        study.cohort.scale,
        tuple(named[column] for column in steps.features),
        tuple(named[column] for column in steps.reference),
        replace(steps, reference=np.arange(n_reference), features=n_reference + np.arange(len(steps.features))),
        slope * fit.weights,
        slope * fit.intercepts,
        _farthest(training.X[:, fit.features]),
        Training(source.name, source.kind == "simulated", len(study.codes), str(candidate), accuracy, permutation_p),
    )


def _farthest(standardized: np.ndarray) -> float:
    """The training samples' 99th percentile or, if larger, what 1 in 1,000 new Gaussian samples would pass."""
    n_samples, size = standardized.shape
    gaussian = np.sqrt((1 + 1 / n_samples) * stats.f.ppf(0.999, size, n_samples - 1))
    return float(max(gaussian, np.percentile(distance_from_training(standardized), 99)))


@dataclass(frozen=True, eq=False)
class Validation:
    """A locked panel on a second cohort. `notes` say what was left out, and what the figures cannot show."""

    cohort: Cohort
    performance: Performance
    predictions: pd.DataFrame
    notes: tuple[str, ...]


def validate_panel(model: PanelModel, study: Study, cohort: Cohort, mirbase: MirBase) -> Validation:
    """Score the best guess for every sample of the model's classes, with nothing refitted.

    Samples that `study` trained on, known by their values or by their patient's id, are left out.
    """
    positions = {label_key(name): code for code, name in enumerate(model.classes)}
    codes = cohort.labels.map(label_key).map(positions)
    if codes.nunique() < 2:
        raise InputError(
            f"The validation cohort must hold two of the classes {listed(model.classes)}, under the same names. "
            f"It has: {listed(cohort.labels.dropna().unique())}."
        )
    cohort = cohort.take(codes.notna())
    notes = []
    if (seen := _seen_in_training(cohort, study.cohort)).any():
        notes.append(f"Validation samples that were in training are left out: {listed(cohort.values.index[seen])}.")
        cohort = cohort.take(~seen)
    truth = codes[cohort.values.index].to_numpy(int)
    if len(set(truth)) < 2:
        raise InputError(
            f"The validation cohort is not independent: {seen.sum()} of its samples have the values or the patient id "
            "of a training sample. If they are other people, give them other ids."
        )
    if not model.accepts(cohort.scale):
        notes.append(
            f"The panel was trained on the scale '{model.scale}' and validated on '{cohort.scale}'. Its threshold "
            "does not carry over between assays, so only the AUC has a meaning."
        )
    predictions = model.predict_any_scale(cohort, mirbase).set_index("sample")
    predictions.insert(0, "label", cohort.labels)
    if predictions["best_guess"].nunique() == 1:
        notes.append(f"**Its threshold did not carry over:** every best guess is {predictions['best_guess'].iloc[0]}.")
    if n_unknown := (predictions["prediction"] == "unknown").sum():
        notes.append(
            f"These figures count every best guess; `mirlib predict` would answer `unknown` for {n_unknown} of the "
            f"{len(truth)} samples, as incomplete or unlike those it was trained on."
        )
    probabilities = predictions[[f"probability_{name}" for name in model.classes]].to_numpy()
    performance = Performance(model.classes, truth, patient_codes(cohort.patients, len(truth)), probabilities[None])
    return Validation(cohort, performance, predictions, tuple(notes))


def _seen_in_training(cohort: Cohort, training: Cohort) -> np.ndarray:
    shared = cohort.values.columns.intersection(training.values.columns)
    seen = np.zeros(len(cohort.values), dtype=bool)
    if len(shared) >= 3:
        new, old = (pd.util.hash_pandas_object(each.values[shared], index=False) for each in (cohort, training))
        seen |= new.isin(old).to_numpy()
    if cohort.patients is not None and training.patients is not None:
        seen |= cohort.patients.isin(training.patients.dropna()).to_numpy()
    return seen
