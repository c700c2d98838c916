"""The one held-out loop, and what it returns."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from mirlib.cohort import Cohort, patient_codes
from mirlib.errors import InputError, listed
from mirlib.evaluate.metrics import auc, mean_recall_interval
from mirlib.evaluate.splits import Split, stratified_folds
from mirlib.parallel import parallel_map


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Predictions for samples that the model had not seen.

    A round is a run of consecutive splits that test no sample twice: one repeat of k-fold cross-validation, or
    one random split. Each measure is taken within a round, and then averaged over the rounds.

    Parameters
    ----------
    truth
        Each sample's class.
    codes
        Samples by rounds: the call's position in `classes`. It is -1 where the round did not test the sample,
        and `len(classes)` where the call was none of the classes, which counts as wrong.
    scores
        Samples by rounds by classes: probabilities or decision values, NaN where not tested. None if the model
        gives neither.
    patients
        Each sample's patient, if patients repeat.
    splits
        The (train, test) positions.
    kept
        What `keep` returned for each split.
    """

    truth: pd.Series
    codes: np.ndarray
    scores: np.ndarray | None = None
    patients: np.ndarray | None = None
    splits: Sequence[Split] = ()
    kept: Sequence[Any] = field(default=(), repr=False)

    def __repr__(self) -> str:
        return f"HeldOut({len(self.truth)} samples, {len(self.classes)} classes, {self.codes.shape[1]} rounds)"

    @cached_property
    def classes(self) -> pd.Index:
        """The classes, sorted."""
        return pd.Index(sorted(self.truth.unique()), name="class")

    @cached_property
    def _counts(self) -> np.ndarray:
        """Rounds by true classes by called classes, with the abstentions last."""
        n, true = len(self.classes), self.classes.get_indexer(self.truth)
        cells = [np.bincount((true * (n + 1) + run)[run >= 0], minlength=n * (n + 1)) for run in self.codes.T]
        return np.reshape(cells, (-1, n, n + 1))

    @property
    def recall(self) -> pd.DataFrame:
        """Rounds by classes: the share of the class that was called correctly, or NaN if none was tested."""
        return pd.DataFrame(self._counts.diagonal(axis1=1, axis2=2), columns=self.classes) / self._counts.sum(axis=2)

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that were tested."""
        return float(self.recall.mean().mean())

    @property
    def accuracy(self) -> float:
        """The share of all calls that were right."""
        return float(self._counts.trace(axis1=1, axis2=2).sum() / self._counts.sum())

    @property
    def interval(self) -> tuple[float, float]:
        """A 95% interval for `balanced_accuracy`. It counts patients, so more rounds do not narrow it."""
        tested = (self.codes >= 0).any(axis=1)
        patients = pd.Series(patient_codes(self.patients, len(self.truth))[tested])
        recalls, sizes = self.recall.mean().dropna(), patients.groupby(self.truth.to_numpy()[tested]).nunique()
        return mean_recall_interval(recalls.tolist(), sizes.reindex(recalls.index).tolist())

    @property
    def auc(self) -> float:
        """The area under the ROC curve of a round's pooled scores, for each class against the rest, averaged."""
        if self.scores is None:
            return np.nan
        areas = [auc(self.truth == label, self.scores[:, :, k]) for k, label in enumerate(self.classes)]
        return float(pd.DataFrame(areas).mean(axis=1).mean())

    @property
    def confusion(self) -> pd.DataFrame:
        """The samples of each true class that got each call in an average round. Abstentions are `unknown`."""
        calls = pd.Index([*self.classes, "unknown"], name="call")
        table = pd.DataFrame(self._counts.mean(axis=0), self.classes.rename("truth"), calls)
        return table if self._counts[:, :, -1].any() else table.iloc[:, :-1]

    def table(self) -> pd.DataFrame:
        """One row for each test of a sample: its `round`, `truth`, `call`, `right`, `split`, and each class's score."""
        rounds, rows = np.nonzero(self.codes.T >= 0)
        truth = self.truth.iloc[rows].rename_axis("sample")
        calls = np.array([*self.classes, "unknown"], dtype=object)[self.codes[rows, rounds]]
        table = pd.DataFrame({"round": rounds, "truth": truth, "call": calls, "right": truth == calls})
        if self.splits:
            numbers = np.zeros(self.codes.shape, int)
            for number, (column, (_, test)) in enumerate(zip(_rounds(self.splits), self.splits, strict=True)):
                numbers[test, column] = number
            table["split"] = numbers[rows, rounds]
        if self.scores is not None:
            table[[f"score for {label}" for label in self.classes]] = self.scores[rows, rounds]
        return table

    def summary(self) -> pd.Series:
        """The `accuracy`, the `balanced accuracy` with its interval from `low` to `high`, and the `AUC`."""
        values = [self.accuracy, self.balanced_accuracy, *self.interval, self.auc]
        return pd.Series(values, ["accuracy", "balanced accuracy", "low", "high", "AUC"])


def cross_predict(
    model: Any,
    data: Cohort | pd.DataFrame | np.ndarray,
    labels: ArrayLike | None = None,
    cv: Any = 5,
    groups: ArrayLike | None = None,
    seed: int = 0,
    method: str | None = "auto",
    keep: Callable[[Any, Any], Any] | None = None,
) -> HeldOut:
    """Fit a copy of `model` on the training part of each split, and predict the test part.

    Parameters
    ----------
    model
        A scikit-learn classifier or pipeline. With a cohort, a step whose `scale` is None gets the cohort's. A
        model that can share work among the splits does so in its method `predict_splits(X, y, splits)`, which
        returns each split's calls, or None to leave them to the plain loop.
    data
        A cohort, or values with the samples in rows.
    labels
        Each sample's class; by default the cohort's labels.
    cv
        A number of stratified folds, a scikit-learn splitter, or any list of (train, test) positions.
    groups
        Each sample's patient; by default the cohort's patients. A split that has one on both sides is refused,
        and a step whose `fit` takes `groups` gets those of its training samples.
    seed
        Decides the folds, where `cv` is a number.
    method
        Where the scores come from: `predict_proba`, `decision_function`, or `auto` for the first of these that
        the model has. With `predict` there are only calls, and with None only what `keep` returns.
    keep
        A function of the fitted model and the test values. Its results are collected in `kept`.
    """
    model = clone(model)
    if isinstance(data, Cohort):
        unset = [
            name for name, value in model.get_params().items() if name.split("__")[-1] == "scale" and value is None
        ]
        model.set_params(**dict.fromkeys(unset, data.scale))
        labels, groups = data.labels if labels is None else labels, data.patients if groups is None else groups
        data = data.values
    X = data if isinstance(data, pd.DataFrame) else np.asarray(data)
    truth = _for_each_sample(X, labels, "labels")
    if truth.isna().any():
        raise InputError(f"These samples have no label: {listed(truth.index[truth.isna()])}.")
    patients = None if groups is None else patient_codes(_for_each_sample(X, groups, "groups"), len(X))
    y, rows = np.asarray(truth.tolist()), getattr(X, "iloc", X)
    splits, classes = _splits(cv, y, patients, seed), pd.Index(np.unique(y))
    if method == "auto":
        method = next(name for name in ("predict_proba", "decision_function", "predict") if hasattr(model, name))

    def fit_and_predict(split: Split) -> tuple[Any, Any, Any]:
        train, unseen = split[0], rows[split[1]]
        inner = {} if patients is None else dict.fromkeys(_takers_of_groups(model), patients[train])
        fitted = clone(model).fit(rows[train], y[train], **inner)
        calls = fitted.predict(unseen) if method else None
        scores = _scores(fitted, method, unseen, classes) if method and method != "predict" else None
        return calls, scores, keep and keep(fitted, unseen)

    calls_only = method == "predict" and not keep
    if calls_only and hasattr(model, "predict_splits") and (shared := model.predict_splits(X, y, splits)):
        results = [(calls, None, None) for calls in shared]
    else:
        results = parallel_map(fit_and_predict, splits, "Cross-validating")

    rounds = _rounds(splits)
    codes = np.full((len(y), rounds[-1] + 1), -1, np.int16)
    scores = None if results[0][1] is None else np.full((*codes.shape, len(classes)), np.nan)
    for number, (_, test), (called, scored, _) in zip(rounds, splits, results, strict=True):
        if called is not None:
            codes[test, number] = classes.get_indexer(called) % (len(classes) + 1)
        if scores is not None:
            scores[test, number] = scored
    return HeldOut(truth, codes, scores, patients, splits, [result[2] for result in results] if keep else ())


def _for_each_sample(X: pd.DataFrame | np.ndarray, values: Any, name: str) -> pd.Series:
    """A series that names the same samples as `X` is joined by id. All else is taken in order."""
    if values is None or len(values) != len(X):
        raise InputError(f"`{name}` needs one value for each of the {len(X)} samples.")
    index = getattr(X, "index", values.index if isinstance(values, pd.Series) else None)
    if isinstance(values, pd.Series) and values.index.is_unique and values.index.difference(index, sort=False).empty:
        return values.loc[index]
    return pd.Series(np.asarray(values), index)


def _takers_of_groups(model: Any) -> list[str]:
    """The arguments of `fit` by which steps that cross-validate for themselves learn the patients."""
    if isinstance(model, Pipeline):
        return [f"{name}__{key}" for name, step in model.steps for key in _takers_of_groups(step)]
    return ["groups"] if has_fit_parameter(model, "groups") else []


def _splits(cv: Any, y: np.ndarray, patients: np.ndarray | None, seed: int) -> list[Split]:
    if isinstance(cv, int | np.integer):
        return stratified_folds(y, int(cv), groups=patients, seed=seed)
    positions = np.arange(len(y))
    pairs: Iterable[Split] = cv.split(positions, y, patients) if hasattr(cv, "split") else cv
    splits = [(positions[train], positions[test]) for train, test in pairs]
    people = positions if patients is None else patients
    if not splits or any(np.isin(people[test], people[train]).any() for train, test in splits):
        raise InputError(
            "`cv` must hold splits that keep each sample, and each patient, on one side. Pass a number of folds, "
            "or make the splits with `stratified_folds(labels, groups=patients)`."
        )
    return splits


def _scores(fitted: Any, method: str, unseen: Any, classes: pd.Index) -> np.ndarray:
    """One column for each of `classes`. A class that the training samples lacked gets the lowest possible score."""
    scores = getattr(fitted, method)(unseen)
    table = np.full((len(unseen), len(classes)), 0.0 if method == "predict_proba" else -np.inf)
    table[:, classes.get_indexer(fitted.classes_)] = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
    return table


def _rounds(splits: Sequence[Split]) -> list[int]:
    """Each split's round. A new one begins with the first split that tests a sample again."""
    rounds, number, tested = [], 0, set[int]()
    for _, test in splits:
        if not tested.isdisjoint(test.tolist()):
            number, tested = number + 1, set()
        tested.update(test.tolist())
        rounds.append(number)
    return rounds
