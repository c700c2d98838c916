"""What another laboratory, or a biopsy of a metastasis, would make of a training sample."""

from __future__ import annotations

import numpy as np

_BANK = 1 << 20


class Distortions:
    """Random changes to RPM profiles, drawn afresh for every sample of every batch.

    Parameters
    ----------
    rpm, codes
        The training samples and their classes.
    host_weights
        For each sample, its relative chance to serve as the tissue around a tumour.
    stems
        For each miRNA, a number that it shares with those of nearly its sequence, as let-7a does with let-7c.
    """

    def __init__(
        self, rpm: np.ndarray, codes: np.ndarray, host_weights: np.ndarray, stems: np.ndarray, rng: np.random.Generator
    ) -> None:
        self.rpm, self.codes, self.stems, self.rng = rpm, codes, stems, rng
        self.hosts = np.cumsum(host_weights)
        logs = np.log2(rpm + 1)
        self.class_means = np.stack([logs[codes == code].mean(axis=0) for code in range(codes.max() + 1)])
        self.departures = logs - self.class_means[codes]
        self.patterns = _diffuse_patterns(self.class_means, self.departures)
        abundance = np.log2(rpm.mean(axis=0) + 0.1)
        self.abundance = (abundance - abundance.mean()) / abundance.std()
        # Fresh random numbers would cost more than the training; a window at a random place serves as well.
        self._normal = rng.standard_normal(_BANK, np.float32)
        self._uniform = rng.random(_BANK, np.float32)
        self._heavy = (rng.standard_t(5, _BANK) * np.sqrt(3 / 5)).astype(np.float32)

    def chimeras(self, rpm: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Tissues that do not exist: about half of each sample's miRNAs move to another class's level."""
        n_classes = len(self.class_means)
        other = (codes + self.rng.integers(1, n_classes, len(codes))) % n_classes
        moved = self._draw(self._uniform, rpm) < self._between(0.35, 0.65, rpm)
        return rpm * np.exp2(moved * (self.class_means[other] - self.class_means[codes]))

    def at_home(self, rpm: np.ndarray, tumour: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
        """Read counts and a mask of what was measured, with `share` of the samples impure or shallow."""
        spoiled = self._chance(share, rpm)
        library = self._prepare(self._mix(rpm, tumour, spoiled), np.zeros_like(spoiled))
        return self._sequence(library, spoiled), np.ones(rpm.shape, bool)

    def abroad(self, rpm: np.ndarray, tumour: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
        """The same, with `share` of the samples sent to another laboratory as well."""
        away = self._chance(share, rpm)
        library = self._prepare(self._mix(rpm, tumour, away), away)
        return self._sequence(self._misalign(library, away), away), self._panel(library, away)

    def _mix(self, rpm: np.ndarray, tumour: np.ndarray, away: np.ndarray) -> np.ndarray:
        """Another patient's departure from their class; host tissue; and reads strayed from another library."""
        others = self.rng.integers(len(self.rpm), size=(2, len(rpm)))
        rpm = rpm * np.exp2(self.departures[others[0]] * self._between(-1.2, 1.2, rpm) * away)
        if self.hosts[-1] > 0:
            host = self.rpm[np.searchsorted(self.hosts, self.rng.random(len(rpm)) * self.hosts[-1], "right")]
            rpm += (host - rpm) * (self._between(0, 0.7, rpm) * self._chance(0.4, rpm) * tumour[:, None] * away)
        return rpm + self.rpm[others[1]] * (10 ** self._between(-4, -2, rpm) * self._chance(0.3, rpm) * away)

    def _prepare(self, rpm: np.ndarray, away: np.ndarray) -> np.ndarray:
        """Ligation bias, partly shared by like sequences; a protocol's diffuse pattern; and a stretched range."""
        own, shared = self._draw(self._heavy, rpm), self._draw(self._heavy, rpm).take(self.stems, axis=1)
        bias = (0.8 * own + 0.6 * shared) * (0.15 + self._between(0.5, 3, rpm) * away)
        mixture = self.rng.standard_normal((len(rpm), len(self.patterns)), np.float32) * self._between(0, 3, rpm)
        bias += (mixture * away) @ self.patterns
        return rpm * np.exp2(bias + self.abundance * (self._between(-0.6, 0.6, rpm) * away))

    def _misalign(self, library: np.ndarray, away: np.ndarray) -> np.ndarray:
        """A lenient aligner credits reads to a miRNA of like sequence, and other small RNAs to rare miRNAs."""
        neighbour = np.empty_like(self.stems)
        neighbour[np.argsort(self.stems)] = np.argsort(self.stems + self.rng.random(len(self.stems)))
        leak = 10 ** self._between(-3, -0.5, library) * self._chance(0.4, library) * away
        background = 10 ** self._between(-1.5, 0, library) * self._chance(0.4, library) * away
        return (
            library
            + leak * library.take(neighbour, axis=1)
            + background * np.exp2(2 * self._draw(self._normal, library))
        )

    def _sequence(self, library: np.ndarray, away: np.ndarray) -> np.ndarray:
        """Counting noise at down to 50,000 reads, and a few miRNAs that a pipeline wrongly reports as absent."""
        depth = np.where(away & self._chance(0.6, library), 10 ** self._between(4.7, 7, library), 3e7)
        expected = library * (depth / library.sum(axis=1, keepdims=True))
        counts = np.maximum(np.rint(expected + np.sqrt(expected) * self._draw(self._normal, library)), 0)
        lost = self._between(0, 0.03, library) * self._chance(0.3, library) * away
        return counts * (self._draw(self._uniform, library) >= lost)

    def _panel(self, rpm: np.ndarray, away: np.ndarray) -> np.ndarray:
        """Panels lack miRNAs at random, or those that are rare in general or in the cohort's own tissue."""
        partial = away & self._chance(0.6, rpm)
        dropped = self._between(0, 0.7, rpm) * self._chance(0.6, rpm) * partial
        floor = np.where(partial & self._chance(0.6, rpm), self._between(-1.5, 0.8, rpm), -np.inf)
        own = np.log2(rpm + 0.1)
        own = (own - own.mean(axis=1, keepdims=True)) / own.std(axis=1, keepdims=True)
        level = self.abundance + (own - self.abundance) * self._between(0, 1, rpm)
        level += self._draw(self._normal, rpm) * self._between(0.1, 0.8, rpm)
        return (self._draw(self._uniform, rpm) >= dropped) & (level > floor)

    def _draw(self, bank: np.ndarray, like: np.ndarray) -> np.ndarray:
        start = self.rng.integers(_BANK - like.size)
        return bank[start : start + like.size].reshape(like.shape)

    def _between(self, low: float, high: float, like: np.ndarray) -> np.ndarray:
        return self.rng.uniform(low, high, (len(like), 1)).astype(np.float32)

    def _chance(self, probability: float, like: np.ndarray) -> np.ndarray:
        return self.rng.random((len(like), 1)) < probability


def _diffuse_patterns(class_means: np.ndarray, departures: np.ndarray) -> np.ndarray:
    """Directions in which many miRNAs move a little together, between classes and within them.

    Each class was sequenced in its own batches, so these may be protocol and not biology. Independent noise averages
    out along them, and would teach a network to trust them. Clipping leaves the strong markers out.
    """
    between = np.clip(class_means - np.median(class_means, axis=0), -0.7, 0.7) / len(class_means) ** 0.5
    small = np.clip(departures, -1, 1)
    variances, axes = np.linalg.eigh(small.T @ small / len(small))
    return np.vstack([between, (axes[:, -20:] * np.sqrt(np.abs(variances[-20:]))).T])
