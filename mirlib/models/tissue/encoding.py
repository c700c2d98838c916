"""From one sample's reads, on any linear scale and any panel, to the tissue networks' inputs."""

from typing import NamedTuple

import numpy as np

_AXES = 64
_KNEE = 7  # log2 RPM above which a difference counts for less


class Encoding(NamedTuple):
    """`z = 2 tanh((level - centre) / 3) / sqrt(share measured)`, and 0 where a miRNA was not measured.

    The level is `log2(x / s + 1)`, at 0.4 of its slope above 128 RPM. That and the tanh keep one grossly biased
    miRNA from outvoting the rest.

    The size factor is a weighted power mean, `s = (sum w (x / typical)^(1/4) / sum w)^4`, over the measured miRNAs
    that are steadily abundant in training. Unlike the total it does not hang on the few miRNAs that a kit
    favours most, and unlike a geometric mean it survives zeros.
    """

    anchor_weights: np.ndarray
    typical: np.ndarray
    centres: np.ndarray
    axes: np.ndarray
    usual_residual: np.ndarray

    def encode(self, reads: np.ndarray, measured: np.ndarray) -> np.ndarray:
        """`reads` must be finite and not negative, measured or not."""
        share = np.maximum(measured.mean(axis=1, dtype=reads.dtype), 0.05)
        logs = _logs(self.levels(reads, measured))
        return _squashed(logs - self.centres) * measured / np.sqrt(share)[:, None]

    def levels(self, reads: np.ndarray, measured: np.ndarray) -> np.ndarray:
        """Reads over the sample's size factor: about RPM, but comparable between a tissue and blood."""
        return _levels(reads, measured * self.anchor_weights, self.typical)

    def resemblance(self, reads: np.ndarray, measured: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How each sample's levels compare with the centres, whatever its tissue: spread, and correlation.

        The spread is the ratio of their SDs: near 1 for reads, and far lower above a background. The correlation is
        high for any human tissue, since the same miRNAs are abundant in most, and near 0 for noise or mixed-up names.
        """
        logs = _logs(self.levels(reads, measured))
        own, usual = (np.ma.array(np.broadcast_to(table, logs.shape), mask=~measured) for table in (logs, self.centres))
        covariance = ((own - own.mean(axis=1)[:, None]) * usual).mean(axis=1)
        spread = own.std(axis=1) / usual.std(axis=1)
        return spread.filled(0), (covariance / spread / usual.var(axis=1)).filled(0)

    def at_home(self, inputs: np.ndarray, measured: np.ndarray) -> np.ndarray:
        """1 for a sample that was evidently measured as the training samples were, falling to 0 for others.

        Biology moves a profile along the training set's main axes. A kit moves each miRNA on its own, and so off them.
        """
        return np.clip(2 - _residuals(inputs, self.axes) / self.usual_residual, 0, 1) * (measured.mean(axis=1) >= 0.95)


def learn_encoding(rpm: np.ndarray) -> Encoding:
    plain = np.log2(rpm + 1)
    typical = 2 ** plain.mean(axis=0)
    weights = (typical > 16) / (1 + plain.var(axis=0))
    logs = _logs(_levels(rpm, np.broadcast_to(weights, rpm.shape), typical))
    inputs = _squashed(logs - logs.mean(axis=0))
    axes = np.linalg.eigh(inputs.T @ inputs)[1][:, -min(_AXES, min(inputs.shape) // 4) :]
    return Encoding(weights, typical, logs.mean(axis=0), axes, np.quantile(_residuals(inputs, axes), 0.95))


def _levels(reads: np.ndarray, weights: np.ndarray, typical: np.ndarray) -> np.ndarray:
    total = (np.sqrt(np.sqrt(reads)) * weights) @ typical**-0.25
    size = np.where(total > 0, total / np.maximum(weights.sum(axis=1), 1e-9), 1) ** 4
    return reads / size[:, None]


def _logs(levels: np.ndarray) -> np.ndarray:
    logs = np.log2(levels + 1)
    return logs - 0.6 * np.maximum(logs - _KNEE, 0)


def _squashed(differences: np.ndarray) -> np.ndarray:
    return 2 * np.tanh(differences / 3)


def _residuals(inputs: np.ndarray, axes: np.ndarray) -> np.ndarray:
    return (inputs**2).sum(axis=1) - ((inputs @ axes) ** 2).sum(axis=1)
