"""Held-out probabilities, turned into the figures and tables that a report needs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mirlib.errors import InputError, listed
from mirlib.evaluate import metrics
from mirlib.evaluate.held_out import HeldOut, cross_predict
from mirlib.evaluate.search.nested import NestedResult, threshold_for
from mirlib.evaluate.splits import stratified_folds

_BOOTSTRAPS = 300


class Performance(HeldOut):
    """A `HeldOut` of probabilities, with the control first, and the measures of a diagnostic test.

    Figures are means over the rounds. With more than two classes, the AUC, its bounds and the calibration slope
    are means over the classes, each against the rest.
    """

    scores: np.ndarray
    patients: np.ndarray

    @classmethod
    def of(
        cls,
        classes: Sequence[str],
        codes: np.ndarray | pd.Series,
        patients: np.ndarray,
        probabilities: np.ndarray,
        threshold: float | np.ndarray | None = None,
    ) -> Self:
        """From `probabilities`: rounds by samples by classes. A case is called where 1 - P(control) > `threshold`."""
        truth = pd.Series(pd.Categorical.from_codes(codes, pd.Index(classes)), getattr(codes, "index", None))
        return cls(truth, metrics.called_classes(probabilities, threshold).T, probabilities.swapaxes(0, 1), patients)

    def __str__(self) -> str:
        interval = "95% interval {:.2f} to {:.2f}".format(*self.auc_interval)
        return f"balanced accuracy {self.balanced_accuracy:.2f}, AUC {self.auc:.2f} ({interval})"

    @property
    def classes(self) -> pd.Index:
        """The classes, with the control first."""
        return self.truth.cat.categories.rename("class")

    @property
    def _true(self) -> np.ndarray:
        return self.truth.cat.codes.to_numpy(int)

    def against_rest(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """For each class, or only the case if there are two: its samples, and its log odds by round."""
        cases, odds = [1] if len(self.classes) == 2 else np.unique(self._true), _log_odds(self.scores)
        return {self.classes[k]: (self._true == k, odds[:, :, k]) for k in cases}

    @property
    def auc(self) -> float:
        """The area under the ROC curve."""
        return float(np.mean([metrics.auc(own, rounds) for own, rounds in self.against_rest().values()]))

    @property
    def auc_interval(self) -> tuple[float, float]:
        """95%, for these patients' sampling noise. It does not cover the luck of the training samples."""
        areas = [auc_with_interval(own, rounds, self.patients) for own, rounds in self.against_rest().values()]
        return tuple(np.mean(areas, axis=0)[1:].tolist())

    @property
    def brier_score(self) -> float:
        """The mean squared error of the probabilities: 0 is perfect, and always saying 0.5 gives 0.25."""
        return float(((self.scores - np.eye(len(self.classes))[self._true, None]) ** 2).sum(axis=2).mean() / 2)

    @property
    def calibration_slope(self) -> float:
        """The slope of a logistic regression on the stated log odds. Below 1, the probabilities are too sure."""
        # The slight penalty keeps the slope finite where the classes are perfectly apart.
        model, sides = LogisticRegression(C=100), self.against_rest().values()
        fits = (model.fit(stated[:, None], own) for own, rounds in sides for stated in rounds.T)
        return float(np.mean([fit.coef_[0, 0] for fit in fits]))

    def by_class(self) -> pd.DataFrame:
        """Each class's recall with Wilson's interval, and the mean number of its samples given each call."""
        recalls = self.recall.mean().dropna()
        sizes = pd.Series(self.patients).groupby(self.truth.to_numpy()).agg(["size", "nunique"]).loc[recalls.index]
        low, high = np.transpose(list(map(metrics.proportion_interval, recalls * sizes["nunique"], sizes["nunique"])))
        table = pd.DataFrame({"samples": sizes["size"], "recall": recalls, "low": low, "high": high})
        return table.join(self.confusion.add_prefix("called ")).rename_axis("true class")

    def added_value(self, covariates: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
        """The held-out AUC of the covariates alone, the panel alone and both; and the gain from the panel.

        Logistic regression learns to weigh the panel from scores that were held out too, so it is not fooled by the
        panel's fit to its own training samples. The gain's interval is from 300 bootstrap samples of the patients.
        Only samples with every covariate are scored: a filled gap would weaken the covariates and flatter the panel.
        Of more than two classes, the one that the covariates pick out best is judged, against the rest.

        Parameters
        ----------
        covariates
            Numbers, with a row for each sample's id, as from `Study.covariates`.
        seed
            Decides the bootstrap, and the folds in a cohort that was not itself cross-validated.
        """
        given, true = covariates.reindex(self.truth.index).to_numpy(float), self._true
        complete = np.flatnonzero(np.isfinite(given).all(axis=1))
        if set(true[complete]) != set(true):
            raise InputError("Some class has no sample with all the covariates. Leave out those that are often blank.")
        splits = self.splits or stratified_folds(true, 5, 5, self.patients, seed)
        stated = self.kept or [self.scores[:, 0]] * len(splits)
        model = make_pipeline(
            SimpleImputer(keep_empty_features=True), StandardScaler(), LogisticRegression(class_weight="balanced")
        )
        alone = np.asarray(cross_predict(model, given, true, splits).scores)
        both = np.zeros_like(alone)
        for number, (split, probabilities) in enumerate(zip(splits, stated, strict=True)):
            scores = cross_predict(model, np.hstack([given, _log_odds(probabilities)[:, 1:]]), true, [split]).scores
            both[split[1], number * both.shape[1] // len(splits)] = np.asarray(scores)[split[1], 0]

        models = {"covariates alone": alone, "panel alone": self.scores[:, :, np.unique(true)], "both": both}
        odds, patients = {name: _log_odds(each[complete]) for name, each in models.items()}, self.patients[complete]
        members = true[complete] == np.unique(true)[:, None]
        k = np.argmax([metrics.auc(own, odds["covariates alone"][..., k]).mean() for k, own in enumerate(members)])
        table = {name: auc_with_interval(members[k], each[..., k], patients) for name, each in odds.items()}

        def gain(rows: np.ndarray) -> float:
            before, after = (
                metrics.auc(members[k, rows], odds[name][rows, :, k]) for name in ("covariates alone", "both")
            )
            return (after - before).mean()

        people, rows = pd.factorize(patients)[0], np.arange(len(patients))
        draws = np.random.default_rng(seed).integers(people.max() + 1, size=(_BOOTSTRAPS, people.max() + 1))
        gains = [gain(rows.repeat(np.bincount(drawn, minlength=len(drawn))[people])) for drawn in draws]
        table["gain from the panel"] = gain(rows), *np.nanpercentile(gains, [2.5, 97.5])
        summary = pd.DataFrame(table, ["AUC", "low", "high"]).T.rename_axis("model")
        summary.attrs["covariates"] = listed(covariates.columns)
        return summary


def auc_with_interval(is_case: np.ndarray, rounds: np.ndarray, patients: np.ndarray) -> tuple[float, ...]:
    """The AUC and its 95% bounds, as means over the columns of `rounds`."""
    bounds = np.mean([metrics.auc_interval(is_case, scores, patients) for scores in rounds.T], axis=0)
    return metrics.auc(is_case, rounds).mean(), *bounds


def _log_odds(probabilities: np.ndarray) -> np.ndarray:
    """Against the sum of the other classes. In a foreign cohort 1 - p rounds to 0, and would lose the ranking."""
    others = probabilities @ (1 - np.eye(probabilities.shape[-1]))
    return np.log(probabilities + 1e-300) - np.log(others + 1e-300)


def nested_performance(result: NestedResult) -> Performance:
    """The held-out result of the whole search, with the choice among candidates and the threshold included.

    It is a `HeldOut` that also has `auc_interval`, `by_class`, `brier_score`, `calibration_slope` and
    `added_value`. For each split, `kept` has the winner's inner and outer probabilities.

    Parameters
    ----------
    result
        From `nested_cv`.
    """
    study, point, rows = result.study, result.search.operating_point, np.arange(len(result.study.codes))
    stated = [table for repeat in result.repeats for table in repeat.probabilities]
    thresholds = np.zeros((len(result.repeats), len(rows)))
    for number, (train, test) in enumerate(result.splits if point else []):
        cut = threshold_for(stated[number][train], study.codes[train], point)
        thresholds[number * len(thresholds) // len(stated), test] = cut
    outer = np.stack([repeat.probabilities[repeat.folds, rows] for repeat in result.repeats])
    codes = pd.Series(study.codes, study.cohort.values.index)
    held = Performance.of(study.classes, codes, study.patients, outer, thresholds if point else None)
    return replace(held, splits=result.splits, kept=stated)
