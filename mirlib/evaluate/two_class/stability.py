"""How much a selection changes when the samples do. `masks` are runs by features, True where selected."""

from collections.abc import Sequence

import numpy as np

from mirlib.classify.pca_lda import fit_discriminant
from mirlib.errors import InputError
from mirlib.evaluate.splits import Split
from mirlib.evaluate.two_class.contrast import Contrast
from mirlib.parallel import parallel_map
from mirlib.select.base import RankingSelector


def nogueira_index(masks: np.ndarray) -> float:
    r"""1 for identical selections, and 0 on average for random ones (Nogueira et al. 2018, JMLR 18:174).

    :math:`1 - \frac{M}{M - 1} \overline{f (1 - f)} / (\frac{k}{p} (1 - \frac{k}{p}))` for M runs that select on
    average k of p features, each with frequency f. NaN for one run, or if all or no features are always taken.
    """
    n_runs, frequency = len(masks), np.mean(masks, axis=0)
    by_chance = frequency.mean() * (1 - frequency.mean())
    if n_runs < 2 or by_chance == 0:
        return np.nan
    return float(1 - n_runs / (n_runs - 1) * (frequency * (1 - frequency)).mean() / by_chance)


def mean_frequency(masks: np.ndarray) -> float:
    """The share of runs that select a feature, averaged over the features that are ever selected."""
    ever = masks.any(axis=0)
    return float(masks[:, ever].mean()) if ever.any() else np.nan


def subsamples(contrast: Contrast, n_subsamples: int, share: float = 0.9, seed: int = 0) -> list[Split]:
    """(kept, left out) positions with `share` of the patients kept, drawn without regard to class.

    A draw that keeps fewer than three samples of a class is drawn again. A shorter list starts like a longer one.
    """
    n_patients = contrast.patients.max() + 1
    n_kept, rng = int(share * n_patients), np.random.default_rng(seed)
    splits: list[Split] = []
    for _ in range(100 * n_subsamples):
        kept = (rng.permutation(n_patients) < n_kept)[contrast.patients]
        if np.bincount(contrast.is_case[kept], minlength=2).min() >= 3 and not kept.all():
            splits.append((np.flatnonzero(kept), np.flatnonzero(~kept)))
        if len(splits) == n_subsamples:
            return splits
    raise InputError(f"A share of {share} must leave some samples out, and keep three of each class.")


def selection_masks(selector: RankingSelector, X: np.ndarray, y: np.ndarray, splits: Sequence[Split]) -> np.ndarray:
    """What the selector picks from the first part of each split."""
    return np.array(parallel_map(lambda split: selector.choose(X[split[0]], y[split[0]])[0], splits, "Selecting"))


def held_out_accuracy(masks: np.ndarray, contrast: Contrast, splits: Sequence[Split]) -> float:
    """The balanced accuracy of PCA-LDA on each run's features, over the samples that the run left out.

    Selection, PCA and the number of components never see those samples, so a stability test yields a nested
    estimate without selecting again. NaN if one class was never left out.
    """
    cells = np.zeros(4)
    for mask, (kept, left_out) in zip(masks, splits, strict=True):
        X = contrast.X[:, mask]
        model = fit_discriminant(X[kept], contrast.is_case[kept])
        weights, intercepts = model.linear(model.best_n_components())
        calls = (X[left_out] @ weights.T + intercepts).argmax(axis=1)
        cells += np.bincount(2 * contrast.is_case[left_out] + calls, minlength=4)
    confusion = cells.reshape(2, 2)
    return float((confusion.diagonal() / confusion.sum(axis=1)).mean()) if confusion.any(axis=1).all() else np.nan


def stability_test(
    selector: RankingSelector, contrast: Contrast, n_subsamples: int = 100, seed: int = 0
) -> dict[str, object]:
    """Select on subsamples of 90% (Abeel et al. 2010, Bioinformatics 26:392).

    Returns
    -------
    The features chosen every time (`always`) and their number (`n_always`), `nogueira`, and `nested_accuracy`
    (see `held_out_accuracy`).
    """
    splits = subsamples(contrast, n_subsamples, seed=seed)
    masks = selection_masks(selector, contrast.X, contrast.is_case, splits)
    always = contrast.features[masks.all(axis=0)].tolist()
    return {
        "always": always,
        "n_always": len(always),
        "nogueira": nogueira_index(masks),
        "nested_accuracy": held_out_accuracy(masks, contrast, splits),
    }
