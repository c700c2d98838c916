"""Held-out probabilities, turned into the figures and tables that a report needs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeClassifierCV
from sklearn.metrics import roc_curve

from mirlib.classify.base import balanced_weights
from mirlib.evaluate import metrics
from mirlib.evaluate.search.candidates import TrainingSet
from mirlib.evaluate.search.nested import NestedResult
from mirlib.evaluate.two_class.stability import nogueira_index
from mirlib.parallel import parallel_map


@dataclass(frozen=True, eq=False)
class Performance:
    """How well `probabilities` (repeats by samples by classes) predict `codes`. Figures are means over repeats.

    With more than two classes the AUC and its bounds are the means of each class against the rest.
    """

    classes: Sequence[str]
    codes: np.ndarray
    patients: np.ndarray
    probabilities: np.ndarray

    @property
    def _cases(self) -> np.ndarray:
        return np.array([1]) if len(self.classes) == 2 else np.unique(self.codes)

    @property
    def balanced_accuracy(self) -> float:
        return float(metrics.balanced_accuracy(self.codes, self.probabilities.argmax(axis=-1).T).mean())

    @property
    def auc(self) -> float:
        return float(np.mean([metrics.auc(self.codes == k, self.probabilities[..., k].T) for k in self._cases]))

    @property
    def auc_interval(self) -> tuple[float, float]:
        """95%, for these patients' sampling noise. It does not cover the luck of the training samples."""
        bounds = [
            metrics.auc_interval(self.codes == k, repeat[:, k], self.patients)
            for repeat in self.probabilities
            for k in self._cases
        ]
        low, high = np.mean(bounds, axis=0).tolist()
        return low, high

    def __str__(self) -> str:
        low, high = self.auc_interval
        return (
            f"balanced accuracy {self.balanced_accuracy:.2f}, AUC {self.auc:.2f} (95% interval {low:.2f} to {high:.2f})"
        )

    def by_class(self) -> pd.DataFrame:
        """Each class's recall with Wilson's interval, and the mean number of its samples given each call."""
        calls, rows = self.probabilities.argmax(axis=-1), {}
        for k in np.unique(self.codes):
            own = self.codes == k
            recall, n_patients = (calls[:, own] == k).mean(), len(set(self.patients[own]))
            low, high = metrics.proportion_interval(recall * n_patients, n_patients)
            called = {f"called {name}": (calls[:, own] == j).sum() / len(calls) for j, name in enumerate(self.classes)}
            rows[self.classes[k]] = {"samples": own.sum(), "recall": recall, "low": low, "high": high, **called}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("true class")

    def roc(self) -> pd.DataFrame:
        """Each class against the rest, with the repeats pooled."""
        curves = []
        for k in self._cases:
            false, true, _ = roc_curve(
                np.tile(self.codes == k, len(self.probabilities)), self.probabilities[..., k].ravel()
            )
            curves.append(pd.DataFrame({"class": self.classes[k], "1 - specificity": false, "sensitivity": true}))
        return pd.concat(curves, ignore_index=True)

    def calibration(self, n_bins: int = 5) -> pd.DataFrame:
        """Predicted against observed shares in bins of equal width, the classes weighing equally as in training."""
        weights, curves = np.tile(balanced_weights(self.codes), len(self.probabilities)), []
        for k in self._cases:
            predicted = self.probabilities[..., k].ravel()
            columns = {
                "predicted": predicted,
                "observed": np.tile(self.codes == k, len(self.probabilities)),
                "samples": 1,
            }
            bins = np.minimum(predicted * n_bins, n_bins - 1).astype(int)
            sums = pd.DataFrame(columns).mul(weights, axis=0).groupby(bins).sum()
            shares = sums[["predicted", "observed"]].div(sums["samples"], axis=0)
            curves.append(
                shares.assign(samples=sums["samples"] / len(self.probabilities), **{"class": self.classes[k]})
            )
        return pd.concat(curves, ignore_index=True)


def nested_performance(result: NestedResult) -> Performance:
    """The performance of the whole search, the choice among candidates included."""
    return Performance(result.study.classes, result.study.codes, result.study.patients, result.probabilities)


def candidate_table(result: NestedResult) -> pd.DataFrame:
    """Each candidate's own cross-validation, best first. Reading off the best row is a choice, and optimistic.

    `stability` is Nogueira's index of the panels of all outer folds, and `chosen` the share of the outer folds
    in which the candidate won the inner comparison.
    """
    table = pd.DataFrame(result.search.candidates)
    panels = [fold for repeat in result.repeats for fold in repeat.panels]
    selected = np.zeros((len(table), len(panels), result.study.cohort.values.shape[1]), dtype=bool)
    for run, fold in enumerate(panels):
        for number, columns in enumerate(fold):
            selected[number, run, columns] = True
    wins = Counter(winner for repeat in result.repeats for winner in repeat.winners)
    table["balanced accuracy"] = result.accuracies.mean(axis=0).round(12)
    table["SD over repeats"] = pd.DataFrame(result.accuracies).std()
    table["stability"] = [nogueira_index(masks[:, result.study.normalization.features]) for masks in selected]
    table["chosen"] = [wins[candidate] / len(panels) for candidate in result.search.candidates]
    return table.sort_values("balanced accuracy", ascending=False, kind="stable", ignore_index=True)


def selection_shares(result: NestedResult) -> pd.Series:
    """For each miRNA, the share of the outer folds in which the recommended method selected it."""
    number = result.search.candidates.index(result.recommended)
    panels = [fold[number] for repeat in result.repeats for fold in repeat.panels]
    names = result.study.cohort.values.columns
    return pd.Series(np.bincount(np.concatenate(panels), minlength=len(names)) / len(panels), names)


def ridge_baseline(result: NestedResult) -> float:
    """The balanced accuracy, on the same outer folds, of ridge regression on all miRNAs: no selection at all."""
    study = result.study

    def calls(test: np.ndarray) -> np.ndarray:
        training = TrainingSet(study, np.flatnonzero(~test))
        penalties = training.X.shape[1] * np.logspace(-2, 2, 5)
        model = RidgeClassifierCV(penalties, class_weight="balanced").fit(training.X, study.codes[~test])
        return model.predict(training.normalization.standardized(study.assay.levels[test]))

    tests = [repeat.folds == k for repeat in result.repeats for k in np.unique(repeat.folds)]
    truth = np.concatenate([study.codes[test] for test in tests])
    return float(metrics.balanced_accuracy(truth, np.concatenate(parallel_map(calls, tests, "Ridge baseline"))))
