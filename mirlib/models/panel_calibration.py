"""A panel's rule in another laboratory, from its training effects and a few local samples of known class."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy  # `scipy.stats` loads on first use, and `mirlib predict` does not wait for it
from scipy.special import expit, logsumexp

from mirlib.cohort import Cohort, label_key
from mirlib.errors import InputError, listed
from mirlib.evaluate.metrics import auc
from mirlib.preprocess.scales import log_levels
from mirlib.stats.classes import is_control_class, people

FEWEST_LOCAL = 3
# How many local samples the training cohort is worth: for the miRNAs' relative spread, and for their effects.
_SPREAD_PRIOR, _EFFECT_PRIOR = 5, 20
# Effects shrink abroad, so without local cases the cut lies at most this many SDs above the controls.
_WIDEST_MARGIN = 1.5
_WILD_SDS = 3


@dataclass(frozen=True)
class Calibration:
    """What the local samples showed.

    Attributes
    ----------
    samples
        The number used of each class.
    auc, p
        The local cases against the controls, on a score whose weights their labels did not touch, and the one-sided
        t-test of that score. None without cases.
    specificity
        The share of new controls expected below the threshold, and its 95% interval.
    """

    cohort: str
    samples: dict[str, int]
    auc: float | None
    p: float | None
    specificity: Sequence[float]

    @property
    def doubt(self) -> str:
        """What speaks against the panel here, if anything does."""
        if self.p is None or self.p < 0.05:
            return ""
        return f"the local samples show {'the reverse' if self.p > 0.95 else 'no'} separation"

    @property
    def failed(self) -> bool:
        """Whether the local cases scored no higher than the controls, so that no call has any ground."""
        return self.p is not None and self.p >= 0.5


def class_codes(labels: pd.Series, classes: Sequence[str]) -> np.ndarray:
    """Each label's position among a model's classes, or -1.

    Case, punctuation, a plural and `tumor` for `tumour` do not count. `control` and `case` name the two sides of any
    model. If the model's control is plainly one, so does the only label that is too, as `healthy` is for `HC`.
    """

    def key(name: object) -> str:
        return re.sub(r"[\s_.]|-(?=\w)|(?<=\w{3})s$", "", label_key(name)).replace("our", "or")

    exact = {label_key(name): code for code, name in enumerate(classes)}
    loose = {"control": 0, "case": 1 if len(classes) == 2 else -1} | {key(name): k for k, name in enumerate(classes)}
    codes = {label: exact.get(label_key(label), loose.get(key(label), -1)) for label in labels.dropna().unique()}
    plain = [label for label, code in codes.items() if code < 0 and is_control_class(label)]
    if 0 not in codes.values() and len(plain) == 1 and is_control_class(classes[0]):
        codes[plain[0]] = 0
    return np.array([codes.get(label, -1) for label in labels])


def usable_codes(cohort: Cohort, classes: Sequence[str]) -> np.ndarray:
    """The class of each sample that can calibrate, and -1 for the others."""
    codes, detected = class_codes(cohort.labels, classes), np.isfinite(log_levels(cohort)).sum(axis=1)
    codes[2 * detected < np.median(detected)] = -1
    codes[pd.MultiIndex.from_arrays([people(cohort), codes]).duplicated()] = -1
    codes[np.bincount(codes + 1)[codes + 1] < FEWEST_LOCAL] = -1
    if 0 not in codes:
        found = listed(f"{label} {count}" for label, count in cohort.labels.value_counts().items())
        raise InputError(
            f"Calibration needs sound samples from {FEWEST_LOCAL} controls or more. The model's classes are "
            f"{listed(classes)}, of which {classes[0]} is the control. The local labels are: {found}."
        )
    return codes


def class_effects(x: np.ndarray, codes: np.ndarray, n_classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Each class's mean less the controls' (NaN without samples), and the SD within classes, which weigh equally."""
    groups = [x[codes == code] for code in range(n_classes)]
    means = np.array([group.mean(axis=0) if len(group) else np.nan * x[0] for group in groups])
    variances = [group.var(axis=0, ddof=1) for group in groups if len(group) > 1] or [x.var(axis=0)]
    return means - means[0], np.sqrt(np.mean(variances, axis=0)).clip(1e-6)


def local_rule(
    x: np.ndarray, codes: np.ndarray, effects: np.ndarray, spread: np.ndarray, accuracy: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Score each class by its nearest centroid: the training effects, at the local controls' level and local gain.

    Parameters
    ----------
    x, codes
        The local samples' log2 values, and their classes with the control as 0.
    effects, spread, accuracy
        From training: classes by miRNAs in SDs, those SDs, and the nested balanced accuracy.

    Returns
    -------
    The weights on `x` (classes by miRNAs), the intercepts, and each local sample's score before its label counted.
    """
    sizes = np.bincount(codes, minlength=len(effects))
    changes, local_sd = class_effects(x, codes, len(effects))
    freedom, prior = len(x) - (sizes > 0).sum(), spread**2 * np.mean((local_sd / spread) ** 2)
    sd = np.sqrt((freedom * local_sd**2 + _SPREAD_PRIOR * prior) / (freedom + _SPREAD_PRIOR))
    centre = x[codes == 0].mean(axis=0)
    z, worth = (x - centre) / sd, 4 * sizes * sizes[0] / (sizes + sizes[0])
    directions = effects + (worth / (worth + _EFFECT_PRIOR))[:, None] * (np.nan_to_num(changes / sd) - effects)

    margin, centroids = np.clip(scipy.stats.norm.ppf(accuracy), 0.5, _WIDEST_MARGIN), np.zeros_like(effects)
    for k, direction in enumerate(directions[1:], 1):
        controls, cases = z[codes == 0] @ direction, z[codes == k] @ direction
        # The best cut lies nearer the class that varies less. So few samples earn about half of that shift.
        cut = (
            cases.mean() / (1 + np.sqrt(cases.std() / max(controls.std(), 1e-9)))
            if k in codes
            else margin * controls.std(ddof=1)
        )
        centroids[k] = direction * 2 * max(cut, 1e-6) / max(direction @ direction, 1e-9)

    # The local effects flatter the samples that gave them, so only the training effects may judge the separation.
    unaided = z @ effects[sizes > 0].sum(axis=0)
    gap, within = class_effects(unaided, np.minimum(codes, 1), 2)
    # A typical sample's log odds: those of normal scores, but no surer than so few samples can be.
    odds = np.clip(np.nan_to_num(gap[1] / within, nan=margin) ** 2 / 2, 0.01, np.log(len(x) + 1))
    halves = (centroids**2).sum(axis=1) / 2
    weights = odds / halves[1:].mean() * centroids / sd
    return weights, -odds * halves / halves[1:].mean() - weights @ centre, unaided


def bounded(z: np.ndarray) -> np.ndarray:
    """Each sample's most extreme z-score, cut back to 3 or to the size of its next most extreme.

    Local controls cannot show how far a case may lie, but disease moves many markers and a bad well moves one.
    """
    limit = np.sort(np.abs(z), axis=1)[:, :-1].max(axis=1, initial=_WILD_SDS, keepdims=True)
    return z.clip(-limit, limit)


def shifted(z: np.ndarray, effects: np.ndarray) -> np.ndarray:
    """True where the markers that rise and those that fall are far out on one side, as when a lone reference fails."""
    sides = effects.min(axis=0) >= 0, effects.max(axis=0) <= 0
    medians = np.array([np.median(z[:, side], axis=1) if side.any() else np.zeros(len(z)) for side in sides])
    return (medians.min(axis=0) > _WILD_SDS) | (medians.max(axis=0) < -_WILD_SDS)


def held_out_scores(x: np.ndarray, codes: np.ndarray, *training: Any) -> np.ndarray:
    """Each local sample's class scores under the rule that the others give."""
    rules = (local_rule(np.delete(x, row, axis=0), np.delete(codes, row), *training) for row in range(len(x)))
    return np.array([weights @ sample + intercepts for sample, (weights, intercepts, _) in zip(x, rules, strict=True)])


def local_threshold(scores: np.ndarray, codes: np.ndarray, point: dict[str, float]) -> tuple[float | None, list[float]]:
    """The probability of a case at which to call one, and the specificity to expect there with its 95% interval.

    `scores` are held out. A class's log odds are taken to be normal, and absent cases to mirror the controls.
    """
    odds = logsumexp(scores[:, 1:], axis=1) - scores[:, 0]
    controls, cases = odds[codes == 0], odds[codes > 0] if codes.any() else -odds
    cut, n = 0.0, len(controls)
    for measure, target in point.items():
        group, sign = (controls, 1) if measure == "specificity" else (cases, -1)
        cut = group.mean() + sign * group.std(ddof=1) * np.sqrt(1 + 1 / len(group)) * scipy.stats.t.ppf(
            target, len(group) - 1
        )
    margin = (cut - controls.mean()) / max(controls.std(ddof=1), 1e-9)
    error = scipy.stats.t.ppf(0.975, n - 1) * np.sqrt(1 / n + margin**2 / (2 * (n - 1)))
    return float(expit(cut)) if point else None, list(scipy.stats.norm.cdf([margin, margin - error, margin + error]))


def separation(scores: np.ndarray, is_case: np.ndarray) -> tuple[float | None, float | None]:
    """The AUC, and the p-value that the cases score higher."""
    if not is_case.any():
        return None, None
    test = scipy.stats.ttest_ind(scores[is_case], scores[~is_case], alternative="greater")
    return float(auc(is_case, scores)), float(np.nan_to_num(test.pvalue, nan=0.5))
