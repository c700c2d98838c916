"""Many classes over many splits: the calls, and what they say about classes and samples."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone

from mirlib.classify.multiclass_svm import LinearSVM, gram_matrix, predict_from_gram
from mirlib.errors import InputError
from mirlib.evaluate.splits import Split, share_splits
from mirlib.parallel import parallel_map

MAX_GRAM_SAMPLES = 16_000  # 1 GB in float32
ERROR_KINDS = ("same organ, wrong state", "same or adjacent organ", "unrelated")


@dataclass(frozen=True, eq=False)
class Calls:
    """`codes[sample, run]` is the position of the call among the sorted labels, or -1 if it was not tested."""

    truth: pd.Series
    codes: np.ndarray

    @cached_property
    def classes(self) -> pd.Index:
        return pd.Index(np.unique(self.truth), name="class")

    @cached_property
    def _counts(self) -> np.ndarray:
        """Runs x true classes x called classes."""
        n, true = len(self.classes), _codes(self.truth)
        cells = [np.bincount((true * n + run)[run >= 0], minlength=n * n) for run in self.codes.T]
        return np.reshape(cells, (-1, n, n))

    @property
    def recall(self) -> pd.DataFrame:
        """Runs by classes; NaN where a run tested nobody of the class."""
        hits, tested = self._counts.diagonal(axis1=1, axis2=2), self._counts.sum(axis=2)
        return pd.DataFrame(hits, columns=self.classes) / tested

    @property
    def mean_recall(self) -> float:
        return float(self.recall.mean().mean())

    @property
    def confusion(self) -> pd.DataFrame:
        """Samples in an average run."""
        return pd.DataFrame(self._counts.mean(axis=0), self.classes.rename("truth"), self.classes.rename("call"))

    def first(self, n_runs: int) -> Calls:
        return Calls(self.truth, self.codes[:, :n_runs])

    def pooled(self) -> Calls:
        """Folds that test each sample once, as one run."""
        return Calls(self.truth, self.codes.max(axis=1, keepdims=True))

    def sample_errors(self) -> pd.DataFrame:
        """How often each sample was tested, and the share of those runs that got it wrong."""
        tested = (self.codes >= 0).sum(axis=1)
        wrong = tested - (self.codes == _codes(self.truth)[:, None]).sum(axis=1)
        table = pd.DataFrame({"class": self.truth, "tested": tested, "error rate": wrong})
        return table.assign(**{"error rate": table["error rate"] / tested})[tested > 0]

    def errors(self, organs: Mapping[str, str], tumour: Mapping[str, bool]) -> pd.DataFrame:
        """Each wrong pair of truth and call, its samples in an average run, and which of `ERROR_KINDS` it is."""
        table = self.confusion.stack().rename("samples").reset_index().query("truth != call and samples > 0")
        near = table["truth"].map(organs) == table["call"].map(organs)
        state = table["truth"].map(tumour) != table["call"].map(tumour)
        table["kind"] = np.select([near & state, near], ERROR_KINDS[:2], ERROR_KINDS[2])
        return table.sort_values("samples", ascending=False, kind="stable", ignore_index=True)

    def confused_pairs(self, most: int) -> list[tuple[str, str]]:
        """The pairs of classes that lose most recall to one another, both ways added."""
        lost = self.confusion.div(self.confusion.sum(axis=1), axis=0).fillna(0).to_numpy()
        first, second = np.triu_indices(len(lost), 1)
        order = np.argsort(-(lost + lost.T)[first, second], kind="stable")[:most]
        return list(zip(self.classes[first[order]], self.classes[second[order]], strict=True))


def _codes(labels: pd.Series) -> np.ndarray:
    return pd.factorize(labels, sort=True)[0]


def _gather(labels: pd.Series, splits: Sequence[Split], calls: Sequence[np.ndarray]) -> Calls:
    codes = np.full((len(labels), len(splits)), -1, np.int16)
    for run, ((_, test), called) in enumerate(zip(splits, calls, strict=True)):
        codes[test, run] = called
    return Calls(labels, codes)


def estimator_calls(estimator: BaseEstimator, values: ArrayLike, labels: pd.Series, splits: Sequence[Split]) -> Calls:
    """Fit a copy of `estimator` on each training set, and call its test set."""
    array, codes = np.asarray(values), _codes(labels)

    def call(split: Split) -> np.ndarray:
        return clone(estimator).fit(array[split[0]], codes[split[0]]).predict(array[split[1]])

    return _gather(labels, splits, parallel_map(call, splits, "Fitting"))


def svm_calls(
    values: ArrayLike, labels: pd.Series, splits: Sequence[Split], kernel: str = "linear", cost: float = 1.0
) -> Calls:
    """`estimator_calls` for a one-against-one SVM. All splits share one Gram matrix where that is cheaper."""
    too_many = len(labels) > MAX_GRAM_SAMPLES
    if kernel == "linear" and (too_many or sum(len(train) ** 2 for train, _ in splits) < 0.7 * len(labels) ** 2):
        return estimator_calls(LinearSVM(cost), values, labels, splits)
    if too_many:
        raise InputError(f"The {kernel} kernel takes at most {MAX_GRAM_SAMPLES:,} samples, not {len(labels):,}.")
    gram, codes = gram_matrix(values, kernel), _codes(labels)
    calls = parallel_map(lambda split: predict_from_gram(gram, codes, split[0], cost)[split[1]], splits, "Fitting")
    return _gather(labels, splits, calls)


def vote_calls(
    tables: Sequence[ArrayLike],
    labels: pd.Series,
    n_repeats: int,
    groups: ArrayLike | None = None,
    seed: int = 0,
    cost: float = 1.0,
) -> tuple[Calls, Calls]:
    """A plurality vote of linear SVMs, and its single voters. Ties go to the earlier class.

    Each repeat hides 40% of the patients, and trains on five random two-thirds of the rest, in every table.
    """
    rng, splits = np.random.default_rng(seed), []
    for seen, unseen in share_splits(labels, 0.6, n_repeats, groups, rng):
        inner = share_splits(labels.iloc[seen], 2 / 3, 5, None if groups is None else np.asarray(groups)[seen], rng)
        splits += [(seen[train], unseen) for train, _ in inner]
    ballots = [svm_calls(table, labels, splits, cost=cost).codes.reshape(len(labels), n_repeats, 5) for table in tables]
    voters = np.concatenate(ballots, axis=2)
    votes = np.stack([(voters == code).sum(axis=2) for code in range(labels.nunique())])
    winners = np.where(voters[:, :, 0] >= 0, votes.argmax(axis=0), -1)
    return Calls(labels, winners), Calls(labels, voters.reshape(len(labels), -1))


def recall_summary(calls: Mapping[Any, Calls], *names: str) -> pd.DataFrame:
    """For each entry: the mean, median and SD of its classes' recalls, and the SD of the mean between runs."""
    rows = {}
    for key, entry in calls.items():
        by_class, by_run = entry.recall.mean(), entry.recall.mean(axis=1)
        rows[key] = [by_class.mean(), by_class.median(), by_class.std(), by_run.std(), len(by_run)]
    columns = ["mean recall", "median", "SD of classes", "SD of runs", "runs"]
    return pd.DataFrame(rows.values(), pd.Index(list(rows)).set_names(names), columns)


def recall_by_run(calls: Mapping[Any, Calls], *names: str) -> pd.DataFrame:
    """A tidy table of each run's mean recall. `names` name the parts of the keys."""
    runs = pd.concat({key: entry.recall.mean(axis=1) for key, entry in calls.items()}, names=[*names, "run"])
    return runs.rename("mean recall").reset_index()
