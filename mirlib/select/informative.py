"""Rank miRNAs by how much the classes differ in their shares of absent, low and high samples."""

from typing import Any

import numpy as np
import pandas as pd

from mirlib.preprocess.discretize import LEVELS
from mirlib.select.base import RankingSelector


def level_spreads(levels: np.ndarray, labels: Any) -> np.ndarray:
    """For each feature and level 0, 1, 2: the SD over the classes of the share of samples at that level.

    Classes count equally, whatever their size (Rasnic, Linial and Linial 2017, NAR 45:5048).
    """
    labels = np.asarray(labels)
    classes = (levels[labels == label] for label in np.unique(labels))
    shares = [[(own == level).mean(axis=0) for level in range(len(LEVELS))] for own in classes]
    return np.std(shares, axis=0).T


def informativeness(levels: np.ndarray, labels: Any, names: pd.Index) -> pd.DataFrame:
    """Each miRNA's three SDs and their `sum`, the most informative first."""
    table = pd.DataFrame(level_spreads(levels, labels), names.rename("miRNA"), list(LEVELS))
    return table.assign(sum=table.sum(axis=1)).sort_values("sum", ascending=False, kind="stable")


class InformativeSelector(RankingSelector):
    """Keep the features of a trichotomy whose three SDs (`level_spreads`) have the largest sum."""

    def score_features(self, X: np.ndarray, y: Any) -> np.ndarray:
        return level_spreads(X, y).sum(axis=1)
