"""The compressed-sensing detector and its rivals, on the same splits of each data block."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.base import clone

from mirlib.classify.detector import CompressedSensingDetector
from mirlib.cohort import Cohort
from mirlib.evaluate.metrics import balanced_accuracy
from mirlib.evaluate.splits import Split, patient_codes, stratified_folds
from mirlib.integrate.blocks import COMBINED, block_views
from mirlib.parallel import parallel_map

_INNER_FOLDS = 5
# Fewer in a class cannot be spread over nested folds.
FEWEST_PATIENTS = 6


def staged_calls(
    detector: CompressedSensingDetector, X: np.ndarray, y: np.ndarray, split: Split, counts: Sequence[int]
) -> np.ndarray:
    """Test samples by feature counts, from one fit."""
    train, test = split
    fitted = clone(detector).set_params(n_features=int(max(counts))).fit(X[train], y[train])
    return fitted.staged_predict(X[test], counts)


def accuracy_curves(
    detector: CompressedSensingDetector, cohort: Cohort, splits: Sequence[Split], counts: Sequence[int]
) -> pd.DataFrame:
    """Test `accuracy` for each view of a joined cohort (`data`), `split` and number of `features`."""
    y, rows = cohort.labels.to_numpy(str), []
    for name, values in block_views(cohort.values).items():
        X, used = values.to_numpy(), np.unique(np.minimum(counts, values.shape[1])).tolist()
        for number, split in enumerate(splits):
            right = staged_calls(detector, X, y, split, used) == y[split[1], None]
            rows += [(name, number, count, share) for count, share in zip(used, right.mean(axis=0), strict=True)]
    return pd.DataFrame(rows, columns=["data", "split", "features", "accuracy"])


def choose_count(
    detector: CompressedSensingDetector, X: np.ndarray, y: np.ndarray, counts: Sequence[int], groups: Any, seed: int
) -> int:
    """The first count with the best balanced accuracy in five-fold cross-validation of these samples."""
    folds = stratified_folds(y, _INNER_FOLDS, groups=groups, seed=seed)
    calls = np.concatenate([staged_calls(detector, X, y, fold, counts) for fold in folds])
    truth = np.concatenate([y[test] for _, test in folds])
    return int(min(counts[balanced_accuracy(truth, calls).argmax()], X.shape[1]))


def score_models(
    models: Mapping[str, Any], cohort: Cohort, splits: Sequence[Split], counts: Sequence[int] = (), seed: int = 0
) -> pd.DataFrame:
    """Each model on each view of a joined cohort and each split, with nothing learned from the test samples.

    With `counts`, a detector that compresses gets the one that `choose_count` picks on the training samples.

    Returns
    -------
    The columns `model`, `data`, `split`, `features`, `accuracy` and `balanced accuracy`.
    """
    y = cohort.labels.to_numpy(str)
    patients = patient_codes(cohort.patients, len(y))
    views = {name: values.to_numpy() for name, values in block_views(cohort.values).items()}

    def score(task: tuple[str, str, int]) -> tuple[Any, ...]:
        model, X, (train, test) = clone(models[task[0]]), views[task[1]], splits[task[2]]
        if len(counts) and isinstance(model, CompressedSensingDetector) and model.compression != "none":
            model.n_features = choose_count(model, X[train], y[train], counts, patients[train], seed)
        calls = model.fit(X[train], y[train]).predict(X[test])
        n_features = len(getattr(model, "selected_", X.T))
        return *task, n_features, np.mean(calls == y[test]), balanced_accuracy(y[test], calls)

    rows = parallel_map(score, product(models, views, range(len(splits))), "Scoring models")
    return pd.DataFrame(rows, columns=["model", "data", "split", "features", "accuracy", "balanced accuracy"])


def resampled_intervals(scores: pd.DataFrame, splits: Sequence[Split]) -> pd.DataFrame:
    r"""The `mean` of each row over its splits (the columns), with a 95% interval from `low` to `high`.

    Splits share patients, so the variance of the mean is :math:`(1/J + n_{test}/n_{train}) s^2` for J splits
    (Nadeau and Bengio 2003, Machine Learning 52:239).
    """
    overlap = np.mean([len(test) / len(train) for train, test in splits])
    reach = stats.t.ppf(0.975, len(splits) - 1) * scores.std(axis=1) * np.sqrt(1 / len(splits) + overlap)
    mean = scores.mean(axis=1)
    return pd.DataFrame({"mean": mean, "low": mean - reach, "high": mean + reach})


def mean_scores(scores: pd.DataFrame, splits: Sequence[Split], measure: str = "balanced accuracy") -> pd.DataFrame:
    """`score_models` summed up for each model and view, with intervals."""
    wide = scores.pivot_table(measure, ["model", "data"], "split", sort=False)
    return resampled_intervals(wide, splits).clip(0, 1).rename(columns={"mean": measure})


def fusion_gain(scores: pd.DataFrame, splits: Sequence[Split], over: str) -> pd.DataFrame:
    """Each model's gain in balanced accuracy from all blocks `over` one, paired by split, with a plain `answer`."""
    wide = scores.pivot_table("balanced accuracy", ["data", "model"], "split", sort=False)
    gain = resampled_intervals(wide.loc[COMBINED] - wide.loc[over], splits).rename(columns={"mean": "gain"})
    return gain.assign(answer=np.select([gain["low"] > 0, gain["high"] < 0], ["helps", "hurts"], "no clear effect"))
