"""Nested cross-validation of a choice among candidate panels.

The inner folds of an outer fold are the other outer folds. A model trained without folds j and k is then an
inner model of both, so five folds need 15 training sets and not 25.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
from scipy.special import softmax

from mirlib.classify.base import balanced_weights
from mirlib.classify.calibration import calibration_slope
from mirlib.errors import InputError
from mirlib.evaluate.held_out import cross_predict
from mirlib.evaluate.metrics import balanced_accuracy, nogueira_index
from mirlib.evaluate.search.study import Study
from mirlib.evaluate.search.training import Candidate, Search, TrainingSet
from mirlib.evaluate.splits import Split, stratified_folds
from mirlib.parallel import progress
from mirlib.preprocess.normalization import Normalization

N_FOLDS = 5
# A larger panel must lower the Brier score by more than this to be worth its assays.
_AS_GOOD = 0.005


def draw_folds(codes: np.ndarray, patients: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each sample's fold. Every class is in three folds or more, so every training set holds it."""
    n_folds = min(N_FOLDS, *(len(set(patients[codes == code])) for code in np.unique(codes)))
    folds = np.zeros(len(codes), dtype=int)
    for _ in range(100):
        for number, (_, test) in enumerate(stratified_folds(codes, n_folds, 1, patients, rng)):
            folds[test] = number
        if all(len(set(folds[codes == code])) >= 3 for code in np.unique(codes)):
            return folds
    raise InputError("A class has too few patients to be spread over the folds. Leave it out with `case`.")


def score_candidates(
    study: Study, search: Search, folds: np.ndarray, labellings: Sequence[np.ndarray]
) -> tuple[np.ndarray, list[list[np.ndarray]]]:
    """Every held-out score that nested cross-validation needs, for each labelling of the samples.

    Returns
    -------
    scores
        Labellings by outer folds by candidates by samples by classes. For outer fold k, a sample's score is from
        training without fold k and without its own fold: an outer score if it is in fold k, and else an inner one.
    panels
        For each outer fold and candidate, the columns that the last labelling selected.
    """

    def scored(training: TrainingSet, rows: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
        fits = [training.fit_candidates(labels, search.candidates) for labels in labellings]
        used = np.unique(np.concatenate([fit.features for row in fits for fit in row]))
        tested = training.normalization_.keeping(used).standardized(study.levels[rows])
        scores = [[tested[:, used.searchsorted(panel)] @ weights.T + b for panel, weights, b in row] for row in fits]
        return np.array(scores), [training.normalization_.features[fit.features] for fit in fits[-1]]

    pairs = list(combinations_with_replacement(range(folds.max() + 1), 2))
    splits = [(~np.isin(folds, pair), np.isin(folds, pair)) for pair in pairs]
    rows, model = np.arange(len(folds)), TrainingSet(study, search)
    held = cross_predict(model, rows, study.codes, splits, study.patients, method=None, keep=scored)
    table = np.empty((len(labellings), folds.max() + 1, len(search.candidates), len(folds), len(study.classes)))
    for (j, k), (_, test), (scores, _) in zip(pairs, held.splits, held.kept, strict=True):
        for outer, own in ((j, k), (k, j)):
            table[:, outer][:, :, folds == own] = scores[:, :, folds[test] == own]
    return table, [panels for (j, k), (_, panels) in zip(pairs, held.kept, strict=True) if j == k]


def brier_scores(scores: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For scores as in `calibration_slope`: the calibrated Brier score, the classes weighing equally; the slope."""
    slopes = calibration_slope(scores, codes)
    errors = softmax(slopes[..., None, None] * scores, axis=-1) - np.eye(scores.shape[-1])[codes]
    return np.einsum("...ik,...ik->...i", errors, errors) @ balanced_weights(codes) / (2 * len(codes)), slopes


def winner(search: Search, losses: np.ndarray) -> int:
    """The best of the smallest eligible candidates that are nearly as good as any."""
    losses = np.where([candidate in search.eligible for candidate in search.candidates], losses, np.inf)
    sizes = np.array([candidate.size for candidate in search.candidates])
    return int(np.lexsort((losses.round(6), sizes, losses > losses.min() + _AS_GOOD))[0])


def inner_choice(search: Search, scores: np.ndarray, codes: np.ndarray, folds: np.ndarray) -> tuple[list, np.ndarray]:
    """Each outer fold's winner on the other folds, and its probabilities: outer folds by samples by classes."""
    winners, calibrated = [], []
    for k, table in enumerate(scores):
        losses, slopes = brier_scores(table[:, folds != k], codes[folds != k])
        best = winner(search, losses)
        winners.append(search.candidates[best])
        calibrated.append(softmax(slopes[best] * table[best], axis=-1))
    return winners, np.array(calibrated)


def threshold_for(probabilities: np.ndarray, codes: np.ndarray, operating_point: Mapping[str, float]) -> float | None:
    """The cut on 1 - P(control) that new samples should pass at the wanted rate; None if no rate is wanted."""
    risk = 1 - probabilities[..., 0]
    # Weibull's rule allows for the gap beyond the last sample. The nudge puts ties on the wanted side.
    if share := operating_point.get("specificity"):
        return float(np.quantile(risk[..., codes == 0], share, axis=-1, method="weibull").mean() + 1e-12)
    if share := operating_point.get("sensitivity"):
        return float(np.quantile(risk[..., codes > 0], 1 - share, axis=-1, method="weibull").mean() - 1e-12)
    return None


@dataclass(frozen=True, eq=False)
class Repeat:
    """One round of nested cross-validation.

    Attributes
    ----------
    folds
        Each sample's outer fold.
    scores, panels
        Every candidate's outer scores (candidates by samples by classes), and its columns in each fold.
    winners, probabilities
        As `inner_choice` returns them.
    """

    folds: np.ndarray
    scores: np.ndarray
    panels: list[list[np.ndarray]]
    winners: list[Candidate]
    probabilities: np.ndarray


@dataclass(frozen=True, eq=False)
class Final:
    """The recommended candidate, fitted to all samples: `softmax(weights @ z + intercepts)` of its panel z."""

    normalization: Normalization
    weights: np.ndarray
    intercepts: np.ndarray
    threshold: float | None
    operating_point: Mapping[str, float]
    method: str


@dataclass(frozen=True, eq=False)
class NestedResult:
    """What `nested_cv` returns. `nested_performance` gives its held-out result."""

    study: Study
    search: Search
    repeats: list[Repeat]

    @property
    def splits(self) -> list[Split]:
        """The outer splits of all repeats."""
        tests = [repeat.folds == k for repeat in self.repeats for k in np.unique(repeat.folds)]
        return [(np.flatnonzero(~test), np.flatnonzero(test)) for test in tests]

    @cached_property
    def _outer(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each candidate's scores, Brier score and slope in each repeat."""
        scores = np.stack([repeat.scores for repeat in self.repeats])
        return scores, *brier_scores(scores, self.study.codes)

    @property
    def recommended(self) -> Candidate:
        """The winner when the inner rule is applied to all samples."""
        return self.search.candidates[winner(self.search, self._outer[1].mean(axis=0))]

    @cached_property
    def final(self) -> Final:
        """The recommended candidate, refitted to all samples. Its held-out scores set the slope and threshold."""
        codes, point, best = self.study.codes, self.search.operating_point, self.recommended
        training = TrainingSet(self.study, self.search).fit(np.arange(len(codes)))
        ((features, weights, intercepts),) = training.fit_candidates(codes, [best])
        scores, _, slopes = (part[:, self.search.candidates.index(best)] for part in self._outer)
        slope, steps = slopes.mean(), training.normalization_.keeping(features)
        threshold = threshold_for(softmax(slope * scores, axis=-1), codes, point)
        return Final(steps, slope * weights, slope * intercepts, threshold, point, str(best))

    def _selected(self, candidate: Candidate) -> np.ndarray:
        """Outer folds by columns: True where the candidate selected the column."""
        columns, number = np.arange(self.study.levels.shape[1]), self.search.candidates.index(candidate)
        return np.array([np.isin(columns, fold[number]) for repeat in self.repeats for fold in repeat.panels])

    def selection_shares(self) -> pd.Series:
        """For each miRNA, the share of the outer folds in which the recommended method selected it."""
        return pd.Series(self._selected(self.recommended).mean(axis=0), self.study.cohort.values.columns)

    def comparison(self) -> pd.DataFrame:
        """Each candidate's own cross-validation, best first. Reading off the best row is a choice, and optimistic.

        `stability` is Nogueira's index of the panels of all outer folds, and `chosen` the share of the outer folds
        in which the candidate won the inner comparison.
        """
        (scores, losses, _), candidates = self._outer, self.search.candidates
        accuracies = pd.DataFrame(balanced_accuracy(self.study.codes, np.moveaxis(scores.argmax(axis=-1), -1, 0)))
        winners = [each for repeat in self.repeats for each in repeat.winners]
        features = self.study.normalization.features
        columns = {
            "Brier score": losses.mean(axis=0),
            "balanced accuracy": accuracies.mean(),
            "SD over repeats": accuracies.std(),
            "stability": [nogueira_index(self._selected(each)[:, features]) for each in candidates],
            "chosen": [winners.count(each) / len(winners) for each in candidates],
        }
        return pd.DataFrame(candidates).assign(**columns).sort_values("Brier score", kind="stable", ignore_index=True)


def nested_cv(study: Study, search: Search, n_repeats: int = 5, seed: int = 0) -> NestedResult:
    """Estimate how well choosing the best candidate does on patients that had no part in the choice.

    The normalisation, the filter, the selection, the classifier, the choice among candidates, the calibration
    and the threshold are all learned without the outer fold (Varma and Simon 2006, BMC Bioinformatics 7:91).

    Parameters
    ----------
    study, search
        From `design_study` and `plan_search`.
    n_repeats
        How often the patients are dealt into five folds.
    seed
        Decides the folds.
    """
    rng, codes, repeats = np.random.default_rng(seed), study.codes, []
    for _ in progress(range(n_repeats), "Nested cross-validation"):
        folds = draw_folds(codes, study.patients, rng)
        (scores,), panels = score_candidates(study, search, folds, [codes])
        outer = scores[folds, :, np.arange(len(folds))].swapaxes(0, 1)
        repeats.append(Repeat(folds, outer, panels, *inner_choice(search, scores, codes, folds)))
    return NestedResult(study, search, repeats)
