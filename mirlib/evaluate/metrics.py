"""Measures of predictions and of selections, and their uncertainty. Samples are in rows; further axes are a batch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import scipy  # `scipy.stats` loads on first use, and `mirlib predict` does not wait for it
from numpy.typing import ArrayLike
from scipy.special import expit, logit, ndtri

Z_95 = float(ndtri(0.975))


def auc(is_case: ArrayLike, scores: ArrayLike) -> Any:
    """The chance that a case scores above a control, ties counting half (Mann-Whitney U / n1 n0).

    Parameters
    ----------
    is_case
        True for each case, and False for each control.
    scores
        A vector gives one number, and a matrix gives one for each column. NaN scores are left out.
    """
    case = np.asarray(is_case, dtype=bool)
    scores = np.asarray(scores, dtype=float)
    measured = ~np.isnan(scores)
    # Unmeasured scores rank last, where they move no other rank.
    ranks = scipy.stats.rankdata(np.where(measured, scores, np.inf), axis=0) * measured
    n_cases, n_controls = measured[case].sum(axis=0), measured[~case].sum(axis=0)
    with np.errstate(invalid="ignore"):
        return (ranks[case].sum(axis=0) - n_cases * (n_cases + 1) / 2) / (n_cases * n_controls)


def auc_interval(is_case: ArrayLike, scores: ArrayLike, groups: ArrayLike | None = None) -> tuple[float, float]:
    """A 95% interval for the AUC: DeLong's variance, on the logit scale.

    With `groups`, a patient's samples count as one cluster (Obuchowski 1997, Biometrics 53:567). Where the
    variance is 0, as with perfect separation, it is Wilson's interval for the smaller class's patients.
    """
    case, scores = np.asarray(is_case, dtype=bool), np.asarray(scores, dtype=float)
    clusters = np.arange(len(case)) if groups is None else pd.factorize(np.asarray(groups))[0]
    area, ranks = float(auc(case, scores)), scipy.stats.rankdata(scores)
    influence, sizes = np.zeros(len(case)), []
    for side, sign in ((case, 1), (~case, -1)):
        beaten = (ranks[side] - scipy.stats.rankdata(scores[side])) / (~side).sum()
        sizes.append(len(np.unique(clusters[side])))
        correction = np.sqrt(sizes[-1] / max(sizes[-1] - 1, 1))
        influence[side] = sign * (beaten - beaten.mean()) / side.sum() * correction
    error = np.linalg.norm(np.bincount(clusters, influence))
    if error < 1e-12:
        return proportion_interval(area * min(sizes), min(sizes))
    reach = Z_95 * error / (area * (1 - area))
    return float(expit(logit(area) - reach)), float(expit(logit(area) + reach))


def proportion_interval(successes: float, trials: float) -> tuple[float, float]:
    """Wilson's 95% score interval for a proportion."""
    from statsmodels.stats.proportion import proportion_confint  # slow to load, like `scipy.stats`

    low, high = proportion_confint(successes, trials, method="wilson")
    return float(low), float(high)


def balanced_accuracy(truth: ArrayLike, predicted: ArrayLike) -> Any:
    """The mean recall of the true classes: one number for a vector of calls, one a column for a matrix."""
    truth, predicted = np.asarray(truth), np.asarray(predicted)
    return np.mean([(predicted[truth == label] == label).mean(axis=0) for label in np.unique(truth)], axis=0)


def empirical_p(observed: ArrayLike, null: ArrayLike) -> Any:
    """(b + 1) / (B + 1), where b of the B rows of `null` reach `observed`. It is never 0."""
    null, observed = np.asarray(null, dtype=float), np.asarray(observed, dtype=float)
    reached = (null >= observed) | np.isclose(null, observed, rtol=1e-12, atol=0)
    return (reached.sum(axis=0) + 1) / (len(null) + 1)


def mean_recall_interval(recalls: Sequence[float], sizes: Sequence[int]) -> tuple[float, float]:
    """A 95% interval for a mean of recalls: the arms of their Wilson intervals, added in squares (Newcombe 1998).

    It counts patients, so more repeats do not narrow it. It leaves out that the folds share training samples.
    """
    bounds = np.array([proportion_interval(recall * size, size) for recall, size in zip(recalls, sizes, strict=True)])
    below, above = np.linalg.norm(bounds - np.array(recalls)[:, None], axis=0) / len(recalls)
    return float(np.mean(recalls) - below), float(np.mean(recalls) + above)


def called_classes(probabilities: np.ndarray, threshold: float | np.ndarray | None = None) -> np.ndarray:
    """The likeliest class on the last axis. With `threshold`, the likeliest case if 1 - P(control) exceeds it."""
    if threshold is None:
        return probabilities.argmax(axis=-1)
    return (1 + probabilities[..., 1:].argmax(axis=-1)) * (1 - probabilities[..., 0] > threshold)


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
