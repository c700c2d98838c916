"""Would the whole search do as well if the labels meant nothing?"""

from dataclasses import dataclass, replace

import numpy as np

from mirlib.errors import InputError
from mirlib.evaluate.metrics import balanced_accuracy, empirical_p
from mirlib.evaluate.search.nested import NestedResult, draw_folds, inner_choice, score_candidates
from mirlib.evaluate.splits import shuffled_labels

FEWEST_PERMUTATIONS = 99
_BATCH, _MOST_SCORES = 25, 20_000_000
_ENOUGH_AS_GOOD = 10
# Below this, folds hold so few patients that shuffling within them would often give the true labels back.
_FEWEST_FOR_FIXED_FOLDS = 24


@dataclass(frozen=True, eq=False)
class PermutationTest:
    """The nested balanced accuracy of the likeliest class, that of one repeat under each relabelling, and p."""

    observed: float
    null: np.ndarray
    p: float


def permutation_test(result: NestedResult, n_permutations: int = 99, seed: int = 0) -> PermutationTest:
    """Repeat one round of the nested search, the choice among candidates included, on shuffled labels.

    The truth is the mean of all repeats, so that one unlucky split cannot hide a signal. A single round varies
    more than that mean, which errs towards a larger p. The test stops early once ten relabellings have done as
    well as the truth (Besag and Clifford 1991, Biometrika 78:301).

    Labels are shuffled within each cohort and within the first repeat's folds. These stay stratified, and their
    normalisation is reused. A small cohort gets new folds for each shuffle.

    Parameters
    ----------
    result
        From `nested_cv`.
    n_permutations
        The most shuffles to try: 99 or more.
    seed
        Decides the shuffles.
    """
    if not isinstance(n_permutations, int) or n_permutations < FEWEST_PERMUTATIONS:
        raise InputError(f"`permutations` must be a whole number from {FEWEST_PERMUTATIONS} up, not {n_permutations}.")
    study, first, rng = result.study, result.repeats[0], np.random.default_rng([seed, 1])
    search = replace(result.search, candidates=result.search.eligible)

    def accuracy(probabilities: np.ndarray, codes: np.ndarray, folds: np.ndarray) -> float:
        return balanced_accuracy(codes, probabilities[folds, np.arange(len(folds))].argmax(axis=1))

    observed = float(np.mean([accuracy(each.probabilities, study.codes, each.folds) for each in result.repeats]))
    keep_folds = study.patients.max() + 1 >= _FEWEST_FOR_FIXED_FOLDS * (search.sites.max() + 1)
    blocks = search.sites * len(first.probabilities) + first.folds * keep_folds
    most = max(_MOST_SCORES // (5 * first.scores.size), 1) if keep_folds else 1
    null: list[float] = []
    while (n_as_good := (np.array(null) >= observed - 1e-12).sum()) < _ENOUGH_AS_GOOD and len(null) < n_permutations:
        # A batch shares its normalisations, so it may be large once an early stop is unlikely.
        count = min(_BATCH * (4 if null and not n_as_good else 1), most, n_permutations - len(null))
        labellings = [shuffled_labels(study.codes, study.patients, blocks, rng) for _ in range(count)]
        folds = first.folds if keep_folds else draw_folds(labellings[0], study.patients, rng)
        for codes, scores in zip(labellings, score_candidates(study, search, folds, labellings)[0], strict=True):
            null.append(accuracy(inner_choice(search, scores, codes, folds)[1], codes, folds))
    return PermutationTest(observed, np.array(null), float(empirical_p(observed, null)))
