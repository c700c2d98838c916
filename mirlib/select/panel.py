"""Panels that are fixed before the data are seen, and the most abundant miRNAs as a control."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from mirlib.errors import InputError, listed
from mirlib.names import MirBase
from mirlib.select.base import RankingSelector

# The "universal disease biomarker" of Taguchi and Murakami 2014 (BMC Research Notes 7:581): each miRNA as they
# spelt it, and its name in miRBase 22.
_TODAY = {
    "hsa-miR-425": "hsa-miR-425-5p",
    "hsa-miR-15b": "hsa-miR-15b-5p",
    "hsa-miR-185": "hsa-miR-185-5p",
    "hsa-miR-92a": "hsa-miR-92a-3p",
    "hsa-miR-140-3p": "hsa-miR-140-3p",
    "hsa-miR-320a": "hsa-miR-320a-3p",
    "hsa-miR-486-5p": "hsa-miR-486-5p",
    "hsa-miR-16": "hsa-miR-16-5p",
    "hsa-miR-191": "hsa-miR-191-5p",
    "hsa-miR-106b": "hsa-miR-106b-5p",
    "hsa-miR-19b": "hsa-miR-19b-3p",
    "hsa-miR-30d": "hsa-miR-30d-5p",
}
_PAPERS_RELEASE = 14


def match_panel(available: Iterable[str], mirbase: MirBase, panel: Sequence[str] | None = None) -> dict[str, list[str]]:
    """The available features that measure each miRNA of a panel, whatever release of miRBase named them.

    Parameters
    ----------
    available
        The features of a cohort.
    mirbase
        The history of miRNA names. Without one, the default panel is still found under its old and its present
        names, and any other by spelling.
    panel
        The miRNAs to find. By default they are the 12 blood miRNAs of Taguchi and Murakami (2014).

    Returns
    -------
    For each miRNA a list of features, which is empty if it was not measured.
    """
    available = list(available)
    if panel:
        return mirbase.match(panel, available, across_kinds=True)
    matches = mirbase.match(_TODAY, available, _PAPERS_RELEASE, across_kinds=True)
    if mirbase.has_history:
        return matches
    respelt = mirbase.match(_TODAY.values(), available)
    return {name: found or respelt[_TODAY[name]] for name, found in matches.items()}


class FixedSelector(RankingSelector):
    """Keep a panel that was fixed beforehand.

    Parameters
    ----------
    features
        Column names of a DataFrame, or positions. An absent one is an error.
    """

    uses_labels = False

    def __init__(self, features: Sequence[str] | Sequence[int] = (0,)) -> None:
        self.features = features

    def choose(self, X: np.ndarray, y: Any = None) -> tuple[np.ndarray, np.ndarray]:
        columns = {name: position for position, name in enumerate(getattr(self, "feature_names_in_", ()))}
        columns |= {position: position for position in range(X.shape[1])}
        if missing := [feature for feature in self.features if feature not in columns]:
            raise InputError(f"These features of the panel are not in the matrix: {listed(missing)}.")
        if not len(self.features):
            raise InputError("None of the panel's features is in the matrix. Check the miRNA names.")
        mask = np.isin(np.arange(X.shape[1]), [columns[feature] for feature in self.features])
        return mask, mask.astype(float)


class AbundanceSelector(RankingSelector):
    """Keep the features with the highest mean: a control that any selector should beat.

    Parameters
    ----------
    n_features
        How many features to keep.
    """

    uses_labels = False

    def score_features(self, X: np.ndarray, y: Any = None) -> np.ndarray:
        return X.mean(axis=0)
