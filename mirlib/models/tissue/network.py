"""A network with one hidden layer, trained on a stream of batches."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

_RATE, _DECAY, _DROPOUT, _SMOOTHING = 3e-3, 0.15, 0.1, 0.1


class Network(NamedTuple):
    """`scores = max(0, x hidden + hidden_bias) output + output_bias`."""

    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray

    def activations(self, inputs: np.ndarray) -> np.ndarray:
        return np.maximum(inputs @ self.hidden + self.hidden_bias, 0)

    def scores(self, inputs: np.ndarray) -> np.ndarray:
        return self.activations(inputs) @ self.output + self.output_bias

    def contributions(self, inputs: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """Each input times the slope, along it, of the class's lead over the average class."""
        lead = self.output - self.output.mean(axis=1, keepdims=True)
        return inputs * (((self.activations(inputs) > 0) * lead.T[classes]) @ self.hidden.T)


def average(networks: Sequence[Network]) -> Network:
    """One wider network whose scores are the mean of theirs, rounded to the half precision in which it is saved."""
    hidden, hidden_bias, output, output_bias = zip(*networks, strict=True)
    parts = np.hstack(hidden), np.hstack(hidden_bias), np.vstack(output) / len(networks), np.mean(output_bias, axis=0)
    return Network(*(part.astype(np.float16).astype(np.float32) for part in parts))


def gradients(network: Network, inputs: np.ndarray, targets: np.ndarray, kept: np.ndarray) -> Network:
    """The slopes of the mean cross-entropy, with only the `kept` hidden units at work."""
    active = network.activations(inputs) * kept
    scores = active @ network.output + network.output_bias
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    error = (odds / odds.sum(axis=1, keepdims=True) - targets) / len(inputs)
    inner = (error @ network.output.T) * (active > 0)
    return Network(inputs.T @ inner, inner.sum(axis=0), active.T @ error, error.sum(axis=0))


def train_network(
    batches: Iterator[tuple[np.ndarray, np.ndarray]],
    sizes: tuple[int, int, int],
    steps: int,
    rng: np.random.Generator,
) -> Network:
    """AdamW (Loshchilov and Hutter 2019) with dropout, smoothed labels and a rate that rises briefly, then falls.

    `sizes` counts the inputs, hidden units and classes; `batches` gives float32 inputs and class codes.
    """
    from mirlib.models.tissue.adam import adam_step  # prediction needs no compiler

    n_inputs, width, n_classes = sizes
    first = rng.standard_normal((n_inputs, width), np.float32) * (0.7 / n_inputs**0.5)
    second = rng.standard_normal((width, n_classes), np.float32) * (0.7 / width**0.5)
    network = Network(first, np.zeros(width, np.float32), second, np.zeros(n_classes, np.float32))
    moments = [np.zeros((2, part.size), np.float32) for part in network]
    targets = np.eye(n_classes, dtype=np.float32) * (1 - _SMOOTHING) + _SMOOTHING / n_classes
    for step, (inputs, codes) in zip(range(steps), batches, strict=False):
        kept = rng.random((len(codes), width), np.float32) >= _DROPOUT
        rate = _RATE * min(20 * (step + 1) / steps, 1 - step / steps)
        slopes = gradients(network, inputs, targets[codes], kept)
        for part, slope, (mean, square) in zip(network, slopes, moments, strict=True):
            adam_step(part.ravel(), slope.ravel(), mean, square, step + 1, rate, _DECAY)
    return network._replace(output=network.output * (1 - _DROPOUT))
