"""Scores to probabilities."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax

from mirlib.classify.base import balanced_weights


def calibration_slope(scores: np.ndarray, codes: np.ndarray) -> float:
    """The t > 0 for which `softmax(t * scores)` fits held-out classes best, the classes weighing equally.

    `scores` is samples by classes, with any leading axes of repeats. No call changes. As in Platt's scaling,
    the target for a class of n is (n + 1) / (n + 2), so that perfect separation does not give certainty.
    """
    n_classes, weights = scores.shape[-1], balanced_weights(codes)[:, None]
    doubt = 1 / (np.bincount(codes)[codes, None] + 2)
    targets = np.where(codes[:, None] == np.arange(n_classes), 1 - doubt, doubt / (n_classes - 1))
    scores = scores - scores.mean(axis=-1, keepdims=True)

    def gradient(log_slope: float) -> float:
        return float((weights * (softmax(np.exp(log_slope) * scores, axis=-1) - targets) * scores).sum())

    low, high = np.log(np.array([1e-3, 1e2]) / max(scores.std(), 1e-12))
    if gradient(low) >= 0 or gradient(high) <= 0:
        return float(np.exp(low if gradient(low) >= 0 else high))
    return float(np.exp(brentq(gradient, low, high)))
