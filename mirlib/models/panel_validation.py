"""A locked panel on a second cohort: as it is, and calibrated on a few of that cohort's samples."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.errors import InputError, listed
from mirlib.evaluate.metrics import auc
from mirlib.evaluate.search.performance import Performance
from mirlib.evaluate.search.study import Study
from mirlib.models.panel import PanelModel
from mirlib.models.panel_calibration import FEWEST_LOCAL, class_codes
from mirlib.models.panel_features import look_up
from mirlib.names import MirBase
from mirlib.stats.classes import people
from mirlib.stats.replicates import seen_before

# In a large cohort, an AUC below this may beat chance and still sort nobody.
_LEAST_USEFUL_AUC = 0.6


@dataclass(frozen=True, eq=False)
class Validation:
    """A locked panel on a second cohort.

    Attributes
    ----------
    cohort, performance
        The samples of the model's classes, and how its probabilities do on them, abstentions aside.
    predictions, by_class
        Every labelled sample, of the classes that training left out too; and a row for each class.
    comparison
        The `prediction` of the locked and the calibrated model, with `unknown` counted as wrong. `sure and wrong`
        is the share of wrong calls at a probability of 0.9 or more, and `warned` the share of calibrations that
        reported no separation or the reverse one.
    notes
        What was left out, and what the figures cannot show.
    """

    cohort: Cohort
    performance: Performance
    predictions: pd.DataFrame
    by_class: pd.DataFrame
    comparison: pd.DataFrame
    notes: tuple[str, ...]


def validate_panel(
    model: PanelModel,
    training: Cohort | Study,
    cohort: Cohort,
    mirbase: MirBase | None = None,
    seed: int = 0,
    local: Sequence[tuple[int, int]] = ((10, 0), (5, 5)),
    n_draws: int = 20,
) -> Validation:
    """Score a locked panel on another cohort, and measure what calibrating it there would give.

    Parameters
    ----------
    model, training
        The panel, and what it was trained on. Samples from training, known by their values or their patient's
        id, are left out.
    cohort
        The second cohort, with labels, on any scale.
    mirbase
        Finds the miRNAs under other names.
    seed, local, n_draws
        Each pair in `local` is a number of controls, and a number of each other class, that are drawn `n_draws`
        times to calibrate. No sample of their patients is scored. A pair that leaves too few is passed over.
    """
    mirbase, earlier = mirbase or MirBase(), training.cohort if isinstance(training, Study) else training
    cohort = cohort.take(cohort.labels.notna())
    seen = seen_before(cohort, earlier)
    if cohort.patients is not None and earlier.patients is not None:
        seen = seen | cohort.patients.isin(earlier.patients.dropna()).to_numpy()
    codes = class_codes(cohort.labels, model.classes)
    if len(set(codes) - {-1}) < 2:
        raise InputError(
            f"The validation cohort must hold two of the classes {listed(model.classes)}, under the same names. "
            f"It has: {listed(cohort.labels.unique())}."
        )
    if len(set(codes[~seen]) - {-1}) < 2:
        raise InputError(
            f"The validation cohort is not independent: {seen.sum()} of its samples have the values or the patient id "
            "of a training sample. If they are other people, give them other ids."
        )
    repeated, cohort, codes = cohort.values.index[seen], cohort.take(~seen), codes[~seen]
    labels = cohort.labels.astype(str).mask(codes >= 0, np.array(model.classes)[codes])
    cohort = replace(cohort, samples=cohort.samples.assign(label=labels))
    predictions = model.predict(cohort, mirbase).set_index("sample")
    predictions.insert(0, "label", labels)

    cohort, locked = cohort.take(codes >= 0), predictions[codes >= 0]
    probabilities = locked[[f"probability_{name}" for name in model.classes]].to_numpy()
    truth, patients = pd.Series(codes[codes >= 0], locked.index), people(cohort).to_numpy()
    performance = Performance.of(model.classes, truth, patients, probabilities[None], model.threshold)
    # Names are matched once, and not in every draw.
    wanted = [*model.reference, *model.mirnas, *(mirna for profile in model.profiles for mirna in profile.mirnas)]
    measured, rows = look_up(wanted, cohort, mirbase), {"locked": _measures(model, locked, cohort.labels)}
    for n_controls, n_cases in local:
        name = f"calibrated on {n_controls} controls" + f" and {n_cases} cases" * bool(n_cases)
        rows[name] = _calibrated(model, measured, n_controls, n_cases, n_draws, seed)
    comparison = pd.DataFrame(rows).T.dropna(how="all").rename_axis("model")

    n_unknown, low = (locked["prediction"] == "unknown").sum(), performance.auc_interval[0]
    notes = {
        f"Validation samples that were in training are left out: {listed(repeated)}.": len(repeated),
        "**The panel shows no separation of any use in this cohort,** and calibration cannot mend that.": (
            not low > 0.5 or performance.auc < _LEAST_USEFUL_AUC
        ),
        f"**Its threshold did not carry over:** every best guess is {locked['best_guess'].iloc[0]}.": (
            locked["best_guess"].nunique() == 1
        ),
        f"Until it is calibrated there, `mirlib predict` answers `unknown` for {n_unknown} of the {len(locked)} "
        "samples, as incomplete or unlike those it was trained on.": n_unknown,
    }
    by_class = _by_class(model, predictions)
    return Validation(cohort, performance, predictions, by_class, comparison, tuple(filter(notes.get, notes)))


def _by_class(model: PanelModel, predictions: pd.DataFrame) -> pd.DataFrame:
    """Each class's share of each call, and the AUC of the model's cases against it."""
    labels, score = predictions["label"], 1 - predictions[f"probability_{model.classes[0]}"]
    calls = pd.crosstab(labels, predictions["prediction"], normalize="index")
    table = calls.reindex(columns=[*model.classes, "unknown"], fill_value=0).add_prefix("called ")
    is_case = labels.isin(model.classes[1:])
    others = {name: is_case | (labels == name) for name in labels[~is_case].unique()}
    table.insert(0, "samples", labels.value_counts())
    table["AUC of the cases against it"] = pd.Series({name: auc(is_case[r], score[r]) for name, r in others.items()})
    return table.rename_axis(index="class", columns=None)


def _measures(model: PanelModel, calls: pd.DataFrame, labels: pd.Series) -> pd.Series:
    is_right, is_unknown = labels == calls["prediction"].to_numpy(), (calls["prediction"] == "unknown").to_numpy()
    recall, is_sure = is_right.groupby(labels).mean(), calls["probability"].to_numpy() >= 0.9
    return pd.Series(
        {
            "balanced accuracy": recall.mean(),
            "sensitivity": recall.drop(model.classes[0], errors="ignore").mean(),
            "specificity": recall.get(model.classes[0]),
            "unknown": is_unknown.mean(),
            "sure and wrong": (is_sure & ~is_right & ~is_unknown).mean(),
            "warned": bool(model.calibration.doubt) if model.calibration and model.calibration.p is not None else None,
        },
        dtype=float,
    )


def _calibrated(model: PanelModel, cohort: Cohort, n_controls: int, n_cases: int, n_draws: int, seed: int) -> pd.Series:
    """The mean measures over the draws that leave a few samples of every class to score."""
    rng, patients, spelling, results = np.random.default_rng(seed), people(cohort), MirBase(), []
    for _ in range(n_draws):
        labels = cohort.samples.assign(patient=patients).sample(frac=1, random_state=rng)
        labels = labels.drop_duplicates(["patient", "label"])["label"]
        drawn = labels.index[
            labels.groupby(labels).cumcount() < np.where(labels == model.classes[0], n_controls, n_cases)
        ]
        rest = cohort.take(~patients.isin(patients[drawn]))
        if rest.labels.value_counts().reindex(labels.unique(), fill_value=0).min() >= FEWEST_LOCAL:
            # A draw that `calibrate` refuses gives no model, so a user would measure more samples.
            with suppress(InputError):
                calibrated = model.calibrate(cohort.take(drawn), spelling)
                results.append(_measures(calibrated, calibrated.predict(rest, spelling), rest.labels))
    return pd.DataFrame(results).mean()
