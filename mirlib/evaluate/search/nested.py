"""Nested cross-validation of a choice among candidate panels.

The inner folds of an outer fold are the other outer folds. A model trained without folds j and k is then an
inner model of both, so five folds need 15 training sets and not 25.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from scipy.special import softmax

from mirlib.classify.calibration import calibration_slope
from mirlib.errors import InputError
from mirlib.evaluate.metrics import balanced_accuracy
from mirlib.evaluate.search.candidates import Candidate, Search, TrainingSet
from mirlib.evaluate.search.study import Study
from mirlib.evaluate.splits import stratified_folds
from mirlib.parallel import parallel_map, progress

N_FOLDS = 5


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


def held_out(
    study: Study,
    search: Search,
    folds: np.ndarray,
    labellings: Sequence[np.ndarray],
    keep: Callable[[np.ndarray], np.ndarray] = np.asarray,
) -> tuple[np.ndarray, list[list[np.ndarray]]]:
    """Every held-out score that nested cross-validation needs, for each labelling of the samples.

    Returns
    -------
    scores
        Outer folds by samples by labellings by candidates by classes (the last axis reduced by `keep`). Entry
        [k, i] is from training without fold k and without sample i's fold: an outer prediction if i is in
        fold k, and otherwise an inner one.
    panels
        For each outer fold and candidate, the columns that the first labelling selected.
    """

    def train_without(pair: tuple[int, int]) -> tuple[np.ndarray, list[np.ndarray]]:
        left_out = np.isin(folds, pair)
        training = TrainingSet(study, np.flatnonzero(~left_out), search.fixed)
        tested = training.normalization.standardized(study.assay.levels[left_out])
        fits = [training.fit(codes[~left_out], search.candidates) for codes in labellings]
        scores = [keep(np.stack([fit.scores(tested) for fit in row], axis=1)) for row in fits]
        return np.stack(scores, axis=1), [training.normalization.features[fit.features] for fit in fits[0]]

    pairs = list(combinations_with_replacement(range(folds.max() + 1), 2))
    results = dict(zip(pairs, parallel_map(train_without, pairs), strict=True))
    example = results[0, 0][0]
    table = np.empty((folds.max() + 1, len(folds), *example.shape[1:]), example.dtype)
    for (j, k), (scores, _) in results.items():
        left_out = folds[np.isin(folds, (j, k))]
        table[j, folds == k], table[k, folds == j] = scores[left_out == k], scores[left_out == j]
    return table, [results[k, k][1] for k in range(folds.max() + 1)]


def first_best(accuracies: np.ndarray) -> int:
    """The position of the best accuracy. Candidates are in order of size, so a tie goes to the smaller panel."""
    return int(np.argmax(accuracies.round(12)))


def inner_winners(calls: np.ndarray, codes: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """For each outer fold, the candidate that did best on the other folds. `calls` is as in `held_out`."""
    inner = [balanced_accuracy(codes[folds != k], calls[k, folds != k]) for k in range(len(calls))]
    return np.array([first_best(accuracies) for accuracies in inner])


@dataclass(frozen=True, eq=False)
class Repeat:
    """One round of nested cross-validation.

    Attributes
    ----------
    folds
        Each sample's outer fold.
    scores, panels
        Every candidate's outer scores (samples by candidates by classes), and its columns in each fold.
    winners
        The candidate chosen inside each outer fold.
    winner_scores
        Outer folds by samples by classes: the winner's calibrated scores, as in `held_out`.
    """

    folds: np.ndarray
    scores: np.ndarray
    panels: list[list[np.ndarray]]
    winners: list[Candidate]
    winner_scores: np.ndarray

    @property
    def probabilities(self) -> np.ndarray:
        """Samples by classes, from a choice, a fit and a calibration that never saw the sample."""
        return softmax(self.winner_scores[self.folds, np.arange(len(self.folds))], axis=1)


@dataclass(frozen=True, eq=False)
class NestedResult:
    """What `nested_cv` returns. The module `performance` turns it into tables."""

    study: Study
    search: Search
    repeats: list[Repeat]

    @property
    def probabilities(self) -> np.ndarray:
        """Repeats by samples by classes."""
        return np.stack([repeat.probabilities for repeat in self.repeats])

    @property
    def scores(self) -> np.ndarray:
        """Repeats by samples by candidates by classes."""
        return np.stack([repeat.scores for repeat in self.repeats])

    @property
    def accuracies(self) -> np.ndarray:
        """Each candidate's own balanced accuracy: repeats by candidates. The best of them is optimistic."""
        return balanced_accuracy(self.study.codes, self.scores.argmax(axis=-1).swapaxes(0, 1))

    @property
    def recommended(self) -> Candidate:
        """The winner when the inner rule is applied to all samples."""
        eligible = [self.search.candidates.index(candidate) for candidate in self.search.eligible]
        return self.search.eligible[first_best(self.accuracies.mean(axis=0)[eligible])]


def nested_cv(study: Study, search: Search, n_repeats: int = 5, seed: int = 0) -> NestedResult:
    """Estimate how well choosing the best candidate does on patients that had no part in the choice.

    The normalisation, the filter, the selection, the classifier, the choice among candidates and the calibration
    are all learned without the outer fold (Varma and Simon 2006, BMC Bioinformatics 7:91).
    """
    rng, codes, repeats = np.random.default_rng(seed), study.codes, []
    eligible = np.array([search.candidates.index(candidate) for candidate in search.eligible])
    for _ in progress(range(n_repeats), "Nested cross-validation"):
        folds = draw_folds(codes, study.patients, rng)
        table, panels = held_out(study, search, folds, [codes])
        scores = table[:, :, 0]
        winners = eligible[inner_winners(scores.argmax(axis=-1)[:, :, eligible], codes, folds)]
        calibrated = [
            scores[k, :, best] * calibration_slope(scores[k, folds != k, best], codes[folds != k])
            for k, best in enumerate(winners)
        ]
        outer, chosen = scores[folds, np.arange(len(folds))], [search.candidates[best] for best in winners]
        repeats.append(Repeat(folds, outer, panels, chosen, np.stack(calibrated)))
    return NestedResult(study, search, repeats)
