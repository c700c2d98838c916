"""Selection by five characteristics of a feature (Tang et al. 2013, EURASIP J Bioinform Syst Biol 2013:2)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mirlib.errors import InputError, listed
from mirlib.preprocess.scales import varies
from mirlib.select.base import RankingSelector

# +1 where a marker should be high, and -1 where it should be low.
_SIGNS = {"MeanStd": -1, "StdStd": -1, "StdMean": 1, "MeanCorr": 1, "StdCorr": -1}


def unit_range(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What to subtract from each feature, and divide it by, to reach [0, 1]. A constant feature becomes 0."""
    ends = np.array([X.min(axis=0), X.max(axis=0)])
    return ends[0], np.where(varies(ends), ends[1] - ends[0], np.inf)


class CharacteristicSelector(RankingSelector):
    """Keep the features with the highest StdMean + MeanCorr - MeanStd - StdStd - StdCorr.

    Parameters
    ----------
    n_features
        How many to keep.
    order
        The classes in an order, to correlate each feature with the class's place in it. By default a feature is
        correlated with each class's indicator.
    """

    def __init__(self, n_features: int = 10, order: Sequence[Any] | None = None) -> None:
        self.n_features = n_features
        self.order = order

    def characteristics(self, X: np.ndarray, y: np.ndarray) -> pd.DataFrame:
        """The five characteristics of each feature once it is scaled to [0, 1], each divided by its largest value.

        MeanStd and StdStd are the mean and SD of the classes' SDs, and StdMean is the SD of the classes' means.
        MeanCorr and StdCorr are the mean and SD of the absolute correlations with the class label. With `order`
        there is one correlation, so StdCorr is 0. A constant feature has NaN.

        Parameters
        ----------
        X, y
            Samples by features, and each sample's class.
        """
        classes, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
        if len(classes) < 2:
            raise InputError("This selector compares classes, but the labels hold one class only.")
        if self.order is not None and sorted(self.order) != classes.tolist():
            raise InputError(f"`order` must list each of these classes once: {listed(classes, 30)}.")
        (low, span), members = unit_range(X), np.eye(len(classes))[codes].T
        shifted = X - low
        means = members @ shifted / sizes[:, None] / span
        squares = (members @ np.square(shifted, out=shifted) / span**2 - sizes[:, None] * means**2).clip(0)
        spreads, offsets = np.sqrt(squares / np.maximum(sizes - 1, 1)[:, None]), means - sizes @ means / len(y)
        total = np.where(np.isfinite(span), squares.sum(axis=0) + sizes @ offsets**2, np.inf)
        # Each row gives every class the value that stands for it in one label vector.
        coding = np.eye(len(classes)) if self.order is None else pd.Index(self.order).get_indexer(classes)[None]
        coding = coding - coding @ sizes[:, None] / len(y)
        r = np.abs(coding * sizes @ offsets) / np.sqrt(np.outer(coding**2 @ sizes, total))
        five = np.array([spreads.mean(axis=0), spreads.std(axis=0), means.std(axis=0), r.mean(axis=0), r.std(axis=0)])
        # With two classes StdCorr is zero but for rounding, which must not be blown up to 1.
        largest = five.max(axis=1, keepdims=True)
        five = np.where(np.isfinite(span), five / np.where(largest > 1e-9, largest, np.inf), np.nan)
        return pd.DataFrame(five.T, columns=list(_SIGNS))

    def score_features(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.nan_to_num(self.characteristics(X, y).to_numpy() @ list(_SIGNS.values()), nan=-np.inf)
