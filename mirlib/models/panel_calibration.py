"""A panel's rule in another laboratory, from its training effects and a few local samples of known class."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit, logsumexp

from mirlib.classify.calibration import calibration_slope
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
    groups = pd.DataFrame(x).groupby(codes)
    means = groups.mean().reindex(range(n_classes)).to_numpy()
    return means - means[0], np.sqrt(groups.var().mean().to_numpy()).clip(1e-6)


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
    z, changes = (x - centre) / sd, np.nan_to_num(changes / sd)

    worth = 4 * sizes * sizes[0] / (sizes + sizes[0])
    directions = effects + (worth / (worth + _EFFECT_PRIOR))[:, None] * (changes - effects)
    margin = np.clip(stats.norm.ppf(accuracy), 0.5, _WIDEST_MARGIN) * (z[codes == 0] @ directions.T).std(axis=0, ddof=1)
    cuts = np.where(sizes > 0, (changes * directions).sum(axis=1) / 2, margin)
    centroids = directions * (2 * cuts.clip(1e-9) / (directions**2).sum(axis=1).clip(1e-9))[:, None]
    intercepts = -(centroids**2).sum(axis=1) / 2

    # The slope is learned along the training effects, since the local ones flatter the samples that gave them.
    along = effects * np.sqrt((centroids**2).sum(axis=1) / (effects**2).sum(axis=1).clip(1e-9))[:, None]
    full, labels = _with_stand_ins(z, codes, centroids)
    middles = np.array([full[labels == k].mean(axis=0) @ along[k] / 2 for k in range(len(effects))])
    slope = float(calibration_slope(full @ along.T - middles, labels))
    weights = slope * centroids / sd
    return weights, slope * intercepts - weights @ centre, z @ effects[sizes > 0].sum(axis=0)


def _with_stand_ins(z: np.ndarray, codes: np.ndarray, centroids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The samples, and for each class that has none, the controls moved to its centroid."""
    groups = [z[codes == k] if k in codes else z[codes == 0] + centroid for k, centroid in enumerate(centroids)]
    return np.vstack(groups), np.repeat(np.arange(len(groups)), [len(group) for group in groups])


def local_threshold(scores: np.ndarray, codes: np.ndarray, point: dict[str, float]) -> tuple[float | None, list[float]]:
    """The probability of a case at which to call one, and the specificity to expect there with its 95% interval.

    The log odds of a class are taken to be normal. Without local cases, theirs mirror the controls'.
    """
    odds = logsumexp(scores[:, 1:], axis=1) - scores[:, 0]
    controls, cases = odds[codes == 0], odds[codes > 0] if codes.any() else -odds
    cut, n = 0.0, len(controls)
    for measure, target in point.items():
        group, sign = (controls, 1) if measure == "specificity" else (cases, -1)
        cut = group.mean() + sign * group.std(ddof=1) * np.sqrt(1 + 1 / len(group)) * stats.t.ppf(
            target, len(group) - 1
        )
    margin = (cut - controls.mean()) / max(controls.std(ddof=1), 1e-9)
    error = stats.t.ppf(0.975, n - 1) * np.sqrt(1 / n + margin**2 / (2 * (n - 1)))
    expected = stats.t.cdf(margin / np.sqrt(1 + 1 / n), n - 1)
    return float(expit(cut)) if point else None, [expected, *stats.norm.cdf([margin - error, margin + error])]


def separation(scores: np.ndarray, is_case: np.ndarray) -> tuple[float | None, float | None]:
    """The AUC, and the p-value that the cases score higher."""
    if not is_case.any():
        return None, None
    test = stats.ttest_ind(scores[is_case], scores[~is_case], alternative="greater")
    return float(auc(is_case, scores)), float(np.nan_to_num(test.pvalue, nan=0.5))
