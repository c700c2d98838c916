"""From one sample's reads, on any linear scale and any panel, to the tissue networks' inputs."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

_AXES = 64


class Encoding(NamedTuple):
    """`z = (log2(x / s + 1) - centre) / (2 sqrt(share measured))`, and 0 where x was not measured.

    The size factor is a weighted power mean, `s = (sum w (x / level)^(1/4) / sum w)^4`, over the measured miRNAs
    that are steadily abundant in training. Unlike the total it does not hang on the few miRNAs that a kit
    favours most, and unlike a geometric mean it survives zeros.
    """

    anchor_weights: np.ndarray
    levels: np.ndarray
    centres: np.ndarray
    axes: np.ndarray
    usual_residual: np.ndarray

    def encode(self, reads: np.ndarray, measured: np.ndarray) -> np.ndarray:
        """`reads` must be finite and not negative, measured or not."""
        share = np.maximum(measured.mean(axis=1, dtype=reads.dtype), 0.05)
        logs = _logs(reads, measured * self.anchor_weights, self.levels)
        return (logs - self.centres) * measured / (2 * np.sqrt(share))[:, None]

    def at_home(self, inputs: np.ndarray, measured: np.ndarray) -> np.ndarray:
        """1 for a sample that was evidently measured as the training samples were, falling to 0 for others.

        Biology moves a profile along the training set's main axes. A kit moves each miRNA on its own, and so off them.
        """
        return np.clip(2 - _residuals(inputs, self.axes) / self.usual_residual, 0, 1) * (measured.mean(axis=1) >= 0.95)


def learn_encoding(rpm: np.ndarray) -> Encoding:
    plain = np.log2(rpm + 1)
    levels = 2 ** plain.mean(axis=0)
    weights = (levels > 16) / (1 + plain.var(axis=0))
    logs = _logs(rpm, np.broadcast_to(weights, rpm.shape), levels)
    inputs = (logs - logs.mean(axis=0)) / 2
    axes = np.linalg.eigh(inputs.T @ inputs)[1][:, -min(_AXES, min(inputs.shape) // 4) :]
    return Encoding(weights, levels, logs.mean(axis=0), axes, np.quantile(_residuals(inputs, axes), 0.95))


def _logs(reads: np.ndarray, weights: np.ndarray, levels: np.ndarray) -> np.ndarray:
    total = (np.sqrt(np.sqrt(reads)) * weights) @ levels**-0.25
    size = np.where(total > 0, total / np.maximum(weights.sum(axis=1), 1e-9), 1) ** 4
    return np.log2(reads / size[:, None] + 1)


def _residuals(inputs: np.ndarray, axes: np.ndarray) -> np.ndarray:
    return (inputs**2).sum(axis=1) - ((inputs @ axes) ** 2).sum(axis=1)
