"""Panels that are fixed before the data are seen."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from mirlib.errors import InputError, listed
from mirlib.names import MirBase
from mirlib.select.base import RankingSelector

# The "universal disease biomarker" of Taguchi and Murakami 2014 (BMC Research Notes 7:581), as spelt there.
BLOOD_PANEL = tuple(
    f"hsa-miR-{name}"
    for name in ("425", "15b", "185", "92a", "140-3p", "320a", "486-5p", "16", "191", "106b", "19b", "30d")
)
BLOOD_PANEL_RELEASE = 14


def match_panel(
    available: Iterable[str], mirbase: MirBase, panel: Sequence[str] | None = None
) -> dict[str, list[str]]:
    """The available features that measure each miRNA of `panel`, by default `BLOOD_PANEL`."""
    if panel:
        return mirbase.match(panel, available, across_kinds=True)
    return mirbase.match(BLOOD_PANEL, available, BLOOD_PANEL_RELEASE, across_kinds=True)


class FixedSelector(RankingSelector):
    """Keep the given `features`: a DataFrame's column names, or positions. An absent one is an error."""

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
    """Keep the `n_features` features with the highest mean: a control that any selector should beat."""

    uses_labels = False

    def score_features(self, X: np.ndarray, y: Any = None) -> np.ndarray:
        return X.mean(axis=0)
