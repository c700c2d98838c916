"""How much a selection changes when the samples do."""

import numpy as np
from numpy.typing import ArrayLike

from mirlib.cohort import patient_codes
from mirlib.errors import InputError
from mirlib.evaluate.splits import Split


def nogueira_index(masks: ArrayLike) -> float:
    r"""1 for identical selections, and 0 on average for random ones (Nogueira et al. 2018, JMLR 18:174).

    :math:`1 - \frac{M}{M - 1} \overline{f (1 - f)} / (\frac{k}{p} (1 - \frac{k}{p}))` for M runs that select on
    average k of p features, each with frequency f. NaN for one run, or if all or no features are always taken.

    Parameters
    ----------
    masks
        Runs by features, True where the run selected the feature.
    """
    n_runs, frequency = np.shape(masks)[0], np.asarray(masks).mean(axis=0)
    by_chance = frequency.mean() * (1 - frequency.mean())
    if n_runs < 2 or by_chance == 0:
        return np.nan
    return float(1 - n_runs / (n_runs - 1) * (frequency * (1 - frequency)).mean() / by_chance)


def subsamples(
    labels: ArrayLike, train_share: float = 0.9, n_splits: int = 100, groups: ArrayLike | None = None, seed: int = 0
) -> list[Split]:
    """The (kept, left out) positions of a stability test (Abeel et al. 2010, Bioinformatics 26:392).

    Unlike `share_splits`, this draws patients without regard to class. Only a draw that keeps fewer than three
    samples of a class is drawn again. A shorter list starts like a longer one.

    Parameters
    ----------
    labels
        Each sample's class.
    train_share
        The share of the patients that is kept.
    n_splits
        The number of subsamples.
    groups
        Each sample's patient, if patients repeat.
    seed
        Decides the draws.
    """
    classes, codes = np.unique(np.asarray(labels), return_inverse=True)
    patients, rng = patient_codes(groups, len(codes)), np.random.default_rng(seed)
    n_patients = patients.max() + 1
    splits: list[Split] = []
    for _ in range(100 * n_splits):
        kept = (rng.permutation(n_patients) < int(train_share * n_patients))[patients]
        if np.bincount(codes[kept], minlength=len(classes)).min() >= 3 and not kept.all():
            splits.append((np.flatnonzero(kept), np.flatnonzero(~kept)))
        if len(splits) == n_splits:
            return splits
    raise InputError(f"A share of {train_share} must leave some samples out, and keep three of each class.")
