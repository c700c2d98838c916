"""The ways to build a panel that are compared, and all of them fitted to one set of training samples."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from mirlib.classify.linear import fit_linear_svm, fit_logistic, fit_pca_lda
from mirlib.cohort import label_key
from mirlib.errors import InputError, unknown_name
from mirlib.evaluate.classes import as_names
from mirlib.evaluate.search.study import Study, detection_share
from mirlib.names import MirBase
from mirlib.preprocess.scales import zscore_samples
from mirlib.select.base import RankingSelector
from mirlib.select.gsmmd import GsMMDSelector
from mirlib.select.lasso import LassoSelector
from mirlib.select.panel import match_panel
from mirlib.select.pca import PCASelector
from mirlib.select.rfe import RFESelector
from mirlib.select.sam import SAMSelector
from mirlib.select.ttest import TTestSelector
from mirlib.select.uff import UFFSelector

SELECTORS: dict[str, Callable[[int], RankingSelector]] = {
    "PCA": PCASelector,
    "t-test": TTestSelector,
    "lasso": LassoSelector,
    "SAM": SAMSelector,
    "UFF": UFFSelector,
    "gsMMD up": GsMMDSelector,
    "gsMMD down": partial(GsMMDSelector, direction="down"),
    "RFE": RFESelector,
    "ensemble RFE": partial(RFESelector, n_bootstraps=40),
}
FIXED = "fixed panel"
CLASSIFIERS = {"logistic": fit_logistic, "PCA-LDA": fit_pca_lda, "SVM": fit_linear_svm}
DEFAULT_SELECTORS = ("PCA", "t-test", "lasso", FIXED)
SIZES = (3, 5, 10, 20)
LARGEST_PANEL = 100


class Candidate(NamedTuple):
    """One way to build a panel."""

    selector: str
    size: int
    classifier: str

    def __str__(self) -> str:
        return f"{self.selector}, {self.size} miRNA{'s' * (self.size > 1)}, {self.classifier}"


@dataclass(frozen=True)
class Search:
    """The `candidates`, smallest first; those that may be recommended; and the fixed panel's columns."""

    candidates: tuple[Candidate, ...]
    eligible: tuple[Candidate, ...]
    fixed: tuple[int, ...]


def plan_search(
    study: Study,
    mirbase: MirBase,
    selectors: Sequence[str] | str = DEFAULT_SELECTORS,
    classifiers: Sequence[str] | str = tuple(CLASSIFIERS),
    panel_size: int | None = None,
) -> Search:
    """Every selector with every classifier at 3, 5, 10 and 20 miRNAs, as far as the cohort's size allows.

    With `panel_size`, that size is added and only it may be recommended. The fixed blood panel takes part with
    those of its 12 miRNAs that were detected, if they are at least half.
    """
    selectors = _known("selector", selectors, [*SELECTORS, FIXED])
    classifiers = _known("classifier", classifiers, list(CLASSIFIERS))
    names = study.cohort.values.columns[study.normalization.features]
    largest = min(len(names), LARGEST_PANEL)
    if panel_size is not None and panel_size not in range(1, largest + 1):
        raise InputError(f"`panel_size` must be a whole number from 1 to {largest}, not {panel_size}.")
    sizes = {min(size, largest) for size in SIZES if size <= len(study.codes) / 2}
    sizes |= set() if panel_size is None else {int(panel_size)}

    matches = match_panel(names, mirbase)
    fixed = list(dict.fromkeys(found[0] for found in matches.values() if found))
    panels = [(selector, size) for selector in selectors if selector != FIXED for size in sizes]
    if FIXED in selectors and 2 * len(fixed) >= len(matches):
        panels.append((FIXED, len(fixed)))
    panels.sort(key=lambda panel: panel[1])
    candidates = tuple(Candidate(*panel, classifier) for panel in panels for classifier in classifiers)
    eligible = tuple(candidate for candidate in candidates if panel_size in (None, candidate.size))
    if not eligible:
        raise InputError(
            f"The fixed panel alone cannot serve: {len(fixed)} of its {len(matches)} miRNAs were detected"
            f"{f', and `panel_size` is {panel_size}' if panel_size else ''}. Add other `selectors`."
        )
    return Search(candidates, eligible, tuple(study.cohort.values.columns.get_indexer(fixed)))


def _known(what: str, names: Sequence[str] | str, known: list[str]) -> list[str]:
    def key(name: str) -> str:
        return "".join(filter(str.isalnum, label_key(name)))

    spellings = {key(name): name for name in known}
    for name in as_names(names) or [""]:
        if key(name) not in spellings:
            raise unknown_name(what, name, known)
    return list(dict.fromkeys(spellings[key(name)] for name in as_names(names)))


class Fitted(NamedTuple):
    """A candidate after training. `features` are positions among the training set's features."""

    features: np.ndarray
    weights: np.ndarray
    intercepts: np.ndarray

    def scores(self, standardized: np.ndarray) -> np.ndarray:
        return standardized[:, self.features] @ self.weights.T + self.intercepts


class TrainingSet:
    """Some samples of a study. What needs no labels is learned once, and serves every relabelling."""

    def __init__(self, study: Study, rows: np.ndarray, fixed: Sequence[int] = ()) -> None:
        self.normalization = study.assay.learn(rows, detection_share(study.codes))
        self.X = np.asfortranarray(self.normalization.standardized(study.assay.levels[rows]))
        self._label_free = {FIXED: np.flatnonzero(np.isin(self.normalization.features, fixed))}

    def fit(self, codes: np.ndarray, candidates: Sequence[Candidate]) -> list[Fitted]:
        """Fit each candidate. A selector ranks once, and every panel size takes the head of that ranking."""
        largest = max(candidate.size for candidate in candidates)
        selectors = {candidate.selector for candidate in candidates}
        rankings = {name: self._ranking(name, codes, largest) for name in selectors}
        fits = []
        for selector, size, classifier in candidates:
            features = rankings[selector][:size]
            if len(features):
                weights, intercepts = CLASSIFIERS[classifier](self.X[:, features], codes)
            else:
                weights, intercepts = np.zeros((codes.max() + 1, 0)), np.zeros(codes.max() + 1)
            fits.append(Fitted(features, weights, intercepts))
        return fits

    def _ranking(self, name: str, codes: np.ndarray, size: int) -> np.ndarray:
        if name in self._label_free:
            return self._label_free[name]
        selector = SELECTORS[name](size)
        if not selector.uses_labels:
            # As in the papers, these see linear values with each sample standardised.
            logs = self.X * self.normalization.sd + self.normalization.mean
            linear = zscore_samples(np.exp2(logs - logs.max(axis=1, keepdims=True))) if logs.shape[1] > 1 else logs
            self._label_free[name] = np.argsort(-selector.choose(linear, None)[1], kind="stable")
            return self._label_free[name]
        # The classes take turns, so that an easy class cannot fill the panel with its own markers.
        targets = [codes] if codes.max() == 1 else [codes == code for code in range(codes.max() + 1)]
        orders = [np.argsort(-selector.choose(self.X, y)[1], kind="stable")[:size] for y in targets]
        return np.array(list(dict.fromkeys(np.column_stack(orders).ravel().tolist())))
