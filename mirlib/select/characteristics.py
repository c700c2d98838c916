"""Selection by five characteristics of a feature (Tang et al. 2013, EURASIP J Bioinform Syst Biol 2013:2)."""

import numpy as np

from mirlib.errors import InputError
from mirlib.preprocess.scales import varies
from mirlib.select.base import RankingSelector
from mirlib.select.ttest import group_moments

# +1 where a marker should be high, and -1 where it should be low.
CHARACTERISTICS = {"MeanStd": -1, "StdStd": -1, "StdMean": 1, "MeanCorr": 1, "StdCorr": -1}


def characteristics(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Features by `CHARACTERISTICS`, each divided by its largest value, for features scaled to [0, 1].

    MeanStd and StdStd are the mean and SD of the classes' SDs. StdMean is the SD of the classes' means. MeanCorr
    and StdCorr are the mean and SD, over the classes, of the absolute correlation with the class's indicator.
    """
    classes, sizes = np.unique(y, return_counts=True)
    if len(classes) < 2:
        raise InputError("This selector compares classes, but the labels hold one class only.")
    means, squares = np.stack([group_moments(X[y == label]) for label in classes], axis=1)
    span = np.where(varies(X), np.ptp(X, axis=0), np.inf)
    spreads = np.sqrt(squares / np.maximum(sizes - 1, 1)[:, None]) / span
    offsets = means - sizes @ means / len(y)
    total = np.where(np.isfinite(span), squares.sum(axis=0) + sizes @ offsets**2, np.inf)
    correlations = np.abs(offsets) * np.sqrt((sizes * len(y) / (len(y) - sizes))[:, None] / total)
    five = [spreads.mean(axis=0), spreads.std(axis=0), means.std(axis=0) / span]
    five += [correlations.mean(axis=0), correlations.std(axis=0)]
    table = np.column_stack(five)
    # With two classes StdCorr is zero but for rounding, which must not be blown up to 1.
    largest = table.max(axis=0)
    return table / np.where(largest > 1e-9, largest, np.inf)


class CharacteristicSelector(RankingSelector):
    """Keep the `n_features` features with the highest StdMean + MeanCorr - MeanStd - StdStd - StdCorr."""

    def score_features(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.where(varies(X), characteristics(X, y) @ list(CHARACTERISTICS.values()), -np.inf)
