"""What another laboratory, or a biopsy of a metastasis, would make of a training sample."""

import numpy as np
import pandas as pd

from mirlib.models.tissue.labels import CANCERS, NORMAL, is_tissue

FEW = 10  # a class with fewer samples is learned, but decides nothing for the others
_BANK = 1 << 20
# The commonest homes of metastases count for more than other organs. Lymphoma stands in for lymph node, and glioma
# for brain.
_HOSTS = {"normal liver": 4, "normal lung": 4, "DLBC": 2, "LGG": 1}
# What inflammation, scarring, repair and bleeding add to a tissue.
_CELLS = {
    "immune cells": 4,
    "mesenchymal cells": 4,
    "epithelial cells": 4,
    "endothelial cells": 2,
    "whole blood or red cells": 1,
}


class Distortions:
    """Random changes to profiles, drawn afresh for every sample of every batch.

    Parameters
    ----------
    rpm, labels, studies
        The training samples, their classes, and the study that each sample of a material is from.
    stems
        For each miRNA, a number that it shares with those of nearly its sequence, as let-7a does with let-7c.
    """

    def __init__(
        self, rpm: np.ndarray, labels: np.ndarray, studies: np.ndarray, stems: np.ndarray, rng: np.random.Generator
    ) -> None:
        classes, self.codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        self.stems, self.rng, tissue = stems, rng, is_tissue(labels)
        # The last class is the chimeras, which are treated as tumours are.
        self.cancer, self.tissue = np.r_[np.isin(classes, list(CANCERS)), True], np.r_[is_tissue(classes), True]
        hosts = [_HOSTS.get(label, label.startswith(NORMAL)) for label in classes] * (sizes >= FEW)
        cells = [_CELLS.get(label, 0) for label in classes]
        self.hosts, self.cells = (np.cumsum((weights / sizes)[self.codes]) for weights in (hosts, cells))

        # The materials must not give their laboratories away. Their common shift is taken off here, and put on every
        # class at random. What a study did not measure is borrowed from a tissue.
        self.shift, self.studies = _laboratory_differences(np.log2(rpm + 1), labels, studies)
        self.rpm = np.where(np.isnan(rpm), self._rows(rpm[tissue], rpm), rpm * np.exp2(-self.shift * ~tissue[:, None]))

        logs = np.log2(self.rpm + 1)
        self.class_means = pd.DataFrame(logs).groupby(labels).mean().to_numpy().copy(order="C")
        self.departures = (logs - self.class_means[self.codes])[tissue]
        self.patterns = _diffuse_patterns(self.class_means[is_tissue(classes)], self.departures)
        abundance = np.log2(rpm[tissue].mean(axis=0) + 0.1)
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

    def at_home(self, rpm: np.ndarray, codes: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
        """Slightly noisy levels and a mask of what was measured, with `share` of the samples impure."""
        impure = self._mix(rpm, codes, self._chance(share, rpm))
        return impure * np.exp2(0.4 * self._draw(self._heavy, rpm)), np.ones(rpm.shape, bool)

    def abroad(self, rpm: np.ndarray, codes: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
        """Read counts and the same mask, with `share` of the samples sent to another laboratory."""
        away = self._chance(share, rpm)
        library = self._prepare(self._mix(rpm, codes, away), away)
        return self._sequence(self._misalign(library, away), away), self._panel(library, away)

    def _mix(self, rpm: np.ndarray, codes: np.ndarray, away: np.ndarray) -> np.ndarray:
        """Another patient's departure from their class; other tissue or cells; and reads strayed from another library.

        A tumour comes with its host. Inflammation, scarring and repair add cells to a tissue, with or without cancer.
        """
        rpm = rpm * np.exp2(self._rows(self.departures, rpm) * (self._between(-1.2, 1.2, rpm) * away))
        hosted = self._chance(0.4, rpm) & self.cancer[codes, None]
        diseased = self._chance(np.where(self.cancer[codes, None], 0.15, 0.5), rpm) & self.tissue[codes, None] & ~hosted
        for pool, most, chosen in ((self.hosts, 0.7, hosted), (self.cells, 0.5, diseased)):
            rows = np.flatnonzero(chosen & away & (pool[-1] > 0))
            added = self.rpm[np.searchsorted(pool, self.rng.random(len(rows)) * pool[-1], "right")]
            rpm[rows] += (added - rpm[rows]) * self._between(0, most, added)
        return rpm + self._rows(self.rpm, rpm) * (10 ** self._between(-4, -2, rpm) * self._chance(0.3, rpm) * away)

    def _prepare(self, rpm: np.ndarray, away: np.ndarray) -> np.ndarray:
        """Ligation bias, partly shared by like sequences; diffuse patterns; real laboratories; a stretched range."""
        own, shared = self._draw(self._heavy, rpm), self._draw(self._heavy, rpm).take(self.stems, axis=1)
        bias = (0.8 * own + 0.6 * shared) * (0.15 + self._between(0.5, 3, rpm) * away)
        mixture = self.rng.standard_normal((len(rpm), len(self.patterns)), np.float32) * self._between(0, 3, rpm)
        bias += (mixture * away) @ self.patterns
        bias += self.shift * (self._between(-0.2, 1.2, rpm) * away)
        bias += self._rows(self.studies, rpm) * (self._between(-1.3, 1.3, rpm) * away)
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

    def _rows(self, table: np.ndarray, like: np.ndarray) -> np.ndarray:
        return table[self.rng.integers(len(table), size=len(like))]

    def _between(self, low: float, high: float, like: np.ndarray) -> np.ndarray:
        return self.rng.uniform(low, high, (len(like), 1)).astype(np.float32)

    def _chance(self, probability: float | np.ndarray, like: np.ndarray) -> np.ndarray:
        return self.rng.random((len(like), 1)) < probability


def _laboratory_differences(logs: np.ndarray, labels: np.ndarray, studies: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How the average material differs from the average tissue, and each study from the others of its material.

    Much of the first is the training laboratory's own bias, by which every other laboratory differs from it.
    """
    table, foreign = pd.DataFrame(logs), ~is_tissue(labels)
    if not foreign.any():
        return 0 * logs[0], 0 * logs[:1]
    means = table.groupby(labels).mean()
    shift = means[~is_tissue(means.index)].mean() - means[is_tissue(means.index)].mean()
    by_study = table[foreign].groupby([labels[foreign], studies[foreign]]).mean()
    departures = by_study - by_study.groupby(level=0).transform("mean")
    return shift.fillna(0).to_numpy(np.float32), departures.fillna(0).to_numpy(np.float32).copy(order="C")


def _diffuse_patterns(class_means: np.ndarray, departures: np.ndarray) -> np.ndarray:
    """Directions in which many miRNAs move a little together, between classes and within them.

    Each class was sequenced in its own batches, so these may be protocol and not biology. Independent noise averages
    out along them, and would teach a network to trust them. Clipping leaves the strong markers out.
    """
    between = np.clip(class_means - np.median(class_means, axis=0), -0.7, 0.7) / len(class_means) ** 0.5
    small = np.clip(departures, -1, 1)
    variances, axes = np.linalg.eigh(small.T @ small / len(small))
    return np.vstack([between, (axes[:, -20:] * np.sqrt(np.abs(variances[-20:]))).T])
