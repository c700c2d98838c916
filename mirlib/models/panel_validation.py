"""A locked panel on a second cohort."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from mirlib.cohort import Cohort, label_key
from mirlib.errors import InputError, listed
from mirlib.evaluate.search.performance import Performance
from mirlib.evaluate.search.study import Study
from mirlib.evaluate.splits import patient_codes
from mirlib.models.panel import PanelModel
from mirlib.names import MirBase
from mirlib.preprocess.scales import log_levels

# The root mean square, in log2, that rounding may leave. A second library of one sample differs by more.
_SAME_SAMPLE = 0.02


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
    # The same sample on another scale: its log levels differ by one constant.
    new, old = (log_levels(each.with_values(each.values[shared])) for each in (cohort, training))
    usable = np.flatnonzero(np.isfinite(new).all(axis=0) & np.isfinite(old).all(axis=0))
    if len(usable) >= 10:
        abundant = usable[np.argsort(-old[:, usable].mean(axis=0))[:50]]
        centred = (levels[:, abundant] - levels[:, abundant].mean(axis=1, keepdims=True) for levels in (new, old))
        seen |= cdist(*centred).min(axis=1) < _SAME_SAMPLE * np.sqrt(len(abundant))
    if cohort.patients is not None and training.patients is not None:
        seen |= cohort.patients.isin(training.patients.dropna()).to_numpy()
    return seen
