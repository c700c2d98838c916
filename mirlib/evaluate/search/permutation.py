"""Would the whole search do as well if the labels meant nothing?"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from mirlib.errors import InputError
from mirlib.evaluate.metrics import balanced_accuracy, empirical_p
from mirlib.evaluate.search.nested import NestedResult, draw_folds, held_out, inner_winners
from mirlib.evaluate.search.performance import nested_performance
from mirlib.evaluate.splits import shuffled_labels
from mirlib.parallel import progress

FEWEST_PERMUTATIONS = 99
_BATCH = 25
_ENOUGH_AS_GOOD = 10
# Below this, folds hold so few patients that shuffling within them would often give the true labels back.
_FEWEST_FOR_FIXED_FOLDS = 24


@dataclass(frozen=True, eq=False)
class PermutationTest:
    """The nested balanced accuracy as reported, that of one repeat under each relabelling, and the p-value."""

    observed: float
    null: np.ndarray
    p: float


def check_permutations(n_permutations: object) -> None:
    if not isinstance(n_permutations, int) or n_permutations < FEWEST_PERMUTATIONS:
        raise InputError(f"`permutations` must be a whole number from {FEWEST_PERMUTATIONS} up, not {n_permutations}.")


def permutation_test(result: NestedResult, n_permutations: int = 99, seed: int = 0) -> PermutationTest:
    """Repeat one round of the nested search, the choice among candidates included, on shuffled labels.

    The truth is the mean of all repeats, so that one unlucky split cannot hide a signal. A single round varies
    more than that mean, which errs towards a larger p. The test stops early once ten relabellings have done as
    well as the truth (Besag and Clifford 1991, Biometrika 78:301).

    Labels are shuffled within the first repeat's folds: these stay stratified, and all that is learned without
    labels is reused. A small cohort is shuffled freely and gets new folds each time.
    """
    check_permutations(n_permutations)
    study, first, rng = result.study, result.repeats[0], np.random.default_rng([seed, 1])
    search = replace(result.search, candidates=result.search.eligible)

    def accuracies(folds: np.ndarray, labellings: list[np.ndarray]) -> list[float]:
        calls = held_out(study, search, folds, labellings, lambda scores: scores.argmax(-1).astype(np.int8))[0]
        winners = [inner_winners(calls[:, :, b], codes, folds) for b, codes in enumerate(labellings)]
        rows = np.arange(len(folds))
        return [
            balanced_accuracy(codes, calls[folds, rows, b, winners[b][folds]]) for b, codes in enumerate(labellings)
        ]

    observed = nested_performance(result).balanced_accuracy
    keep_folds = study.patients.max() + 1 >= _FEWEST_FOR_FIXED_FOLDS
    blocks, batch = (first.folds, _BATCH) if keep_folds else (np.zeros_like(first.folds), 1)
    null: list[float] = []
    for done in progress(range(0, n_permutations, batch), "Shuffling labels"):
        count = min(batch, n_permutations - done)
        labellings = [shuffled_labels(study.codes, study.patients, blocks, rng) for _ in range(count)]
        null += accuracies(first.folds if keep_folds else draw_folds(labellings[0], study.patients, rng), labellings)
        if (np.array(null) >= observed - 1e-12).sum() >= _ENOUGH_AS_GOOD:
            break
    return PermutationTest(observed, np.array(null), float(empirical_p(observed, null)))
