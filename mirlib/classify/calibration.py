"""Scores to probabilities."""

from typing import Any

import numpy as np

from mirlib.classify.base import balanced_weights


def calibration_slope(scores: np.ndarray, codes: np.ndarray, balanced: bool = True) -> Any:
    """The t > 0 for which `softmax(t * scores)` fits held-out classes best. No call changes.

    `scores` is samples by classes. Any leading axes are a batch, whose members each get their own t. With
    `balanced`, the classes weigh equally. As in Platt's scaling, the target is (n + 1) / (n + 2), so that
    perfect separation does not give certainty. n is the size of the class if `balanced`, and else of all classes.
    """
    weights = balanced_weights(codes) if balanced else np.ones(len(codes))
    # The classes go first, since NumPy is slow to sum over a short last axis.
    scores = np.ascontiguousarray(np.moveaxis(scores, -1, 0), dtype=float)
    scores = scores - scores.max(axis=0)
    doubt = 1 / ((np.bincount(codes)[codes] if balanced else len(codes)) + 2)
    targets = np.where(codes == np.arange(len(scores))[:, None], 1 - doubt, doubt / (len(scores) - 1))
    wanted = np.einsum("ki,k...i->...i", targets, scores)
    least = 1e-3 / np.maximum(scores.std(axis=(0, -1)), 1e-12)
    # Newton's method from below: the loss is convex, and flattens as t grows.
    slope = least
    for _ in range(50):
        odds = np.exp(slope[..., None] * scores)
        mean, square = ((odds * power).sum(axis=0) / odds.sum(axis=0) for power in (scores, scores**2))
        step = (wanted - mean) @ weights / ((square - mean**2) @ weights + 1e-100)
        before, slope = slope, np.clip(slope + step, np.maximum(least, slope / 2), 1e5 * least)
        if np.allclose(slope, before, rtol=1e-3, atol=0):
            break
    return slope
