"""All the candidates of a search, fitted to one set of training samples."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone

from mirlib.classify.linear import Linear
from mirlib.evaluate.search.study import Study
from mirlib.preprocess.scales import standardized

# Of a table with more candidates than this, as of genes, selectors rank only a part: those with the
# largest effects or, without labels, the most abundant.
_WIDE, _SHORTLIST = 2_000, 500


class Candidate(NamedTuple):
    """One way to build a panel."""

    selector: str
    size: int
    classifier: str

    def __str__(self) -> str:
        return f"{self.selector}, {self.size} miRNA{'s' * (self.size > 1)}, {self.classifier}"


@dataclass(frozen=True, eq=False)
class Search:
    """What `plan_search` returns.

    Attributes
    ----------
    selectors
        By name: a ranking selector's class, a scikit-learn selector, or the columns of a fixed panel.
    classifiers
        By name: a function as in `classify.linear`.
    sites
        A number for each sample's cohort.
    operating_point
        The `specificity` or `sensitivity` to aim for, if any.
    normalizing
        The keywords of `Study.learn`.
    candidates, eligible
        All that are compared, smallest first, and those that can be recommended.
    """

    selectors: Mapping[str, Any]
    classifiers: Mapping[str, Callable[[np.ndarray, np.ndarray], Linear]]
    sites: np.ndarray
    operating_point: Mapping[str, float]
    normalizing: Mapping[str, Any]
    candidates: tuple[Candidate, ...] = ()
    eligible: tuple[Candidate, ...] = ()


class Fitted(NamedTuple):
    """A candidate after training. `features` are positions among the training set's features."""

    features: np.ndarray
    weights: np.ndarray
    intercepts: np.ndarray


class TrainingSet(BaseEstimator):
    """An estimator whose `fit` takes a study's sample numbers, and which can then fit the candidates to them.

    The normalisation and the rankings that need no labels are learned once, and serve every relabelling.
    """

    def __init__(self, study: Study, search: Search) -> None:
        self.study = study
        self.search = search

    def __sklearn_clone__(self) -> Self:
        # A true clone would copy the whole cohort for each split.
        return copy(self)

    def fit(self, rows: np.ndarray, y: Any = None) -> Self:
        self.rows_, self._label_free = rows, dict[str, np.ndarray]()
        self.normalization_ = self.study.learn(rows, **self.search.normalizing)
        self.X_ = self._within_sites = np.asfortranarray(self.normalization_.standardized(self.study.levels[rows]))
        self._sites = self.search.sites[rows] == np.unique(self.search.sites[rows])[:, None]
        if len(self._sites) > 1:
            self._within_sites = np.empty_like(self.X_)
            for site in self._sites:
                self._within_sites[site] = standardized(self.X_[site]) if site.sum() > 1 else 0
        return self

    def fit_candidates(self, labels: np.ndarray, candidates: Sequence[Candidate]) -> list[Fitted]:
        """`labels` are those of the whole study. A selector ranks once, and each size takes the head of that."""
        codes, largest = labels[self.rows_], {selector: size for selector, size, _ in candidates}
        targets = self._targets(codes, max(largest.values()))
        rankings = {name: self.ranking(name, codes, size, targets) for name, size in largest.items()}

        # Selectors often agree on the small panels.
        @cache
        def fitted(panel: tuple[int, ...], classifier: str) -> Fitted:
            features = np.array(panel, dtype=int)
            if not panel:
                return Fitted(features, np.zeros((labels.max() + 1, 0)), np.zeros(labels.max() + 1))
            return Fitted(features, *self.search.classifiers[classifier](self.X_[:, features], codes))

        # A scikit-learn selector decides its own size in each training set.
        heads = (
            rankings[name][: size if callable(self.search.selectors[name]) else None] for name, size, _ in candidates
        )
        return [fitted(tuple(sorted(head)), each.classifier) for head, each in zip(heads, candidates, strict=True)]

    def ranking(self, name: str, codes: np.ndarray, size: int = 0, targets: Sequence[tuple] = ()) -> np.ndarray:
        """The features that a selector picks, best first. One that ranks needs a `size` and the `targets`."""
        selector, features = self.search.selectors[name], self.normalization_.features
        if isinstance(selector, tuple):
            return np.flatnonzero(np.isin(features, selector))
        if isinstance(selector, BaseEstimator):
            logs = pd.DataFrame(self._logs(slice(None)), columns=self.study.cohort.values.columns[features].astype(str))
            return logs.columns.get_indexer(clone(selector).fit(logs, codes).get_feature_names_out())
        selector = selector(size)
        if not selector.uses_labels:
            if name not in self._label_free:
                # As in the papers, these see linear values with each sample standardised.
                pool = np.sort(np.argsort(-self.normalization_.mean)[:_WIDE])
                logs = self._logs(pool)
                linear = standardized(np.exp2(logs - logs.max()).T).T if logs.shape[1] > 1 else logs
                self._label_free[name] = pool[np.argsort(-selector.choose(linear, None)[1], kind="stable")]
            return self._label_free[name]
        # The classes take turns, so that an easy class cannot fill the panel with its own markers.
        orders = [pool[np.argsort(-selector.choose(X, y)[1], kind="stable")[:size]] for pool, X, y in targets]
        return np.array(list(dict.fromkeys(np.column_stack(orders).ravel().tolist())))

    def _logs(self, pool: np.ndarray | slice) -> np.ndarray:
        return self.X_[:, pool] * self.normalization_.sd[pool] + self.normalization_.mean[pool]

    def _targets(self, codes: np.ndarray, size: int) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each class against the rest: the features to rank, their values, and the class's samples."""
        targets, everything = [], np.arange(self.X_.shape[1])
        most = size if len(self._sites) > 1 else _SHORTLIST if len(everything) > _WIDE else len(everything)
        for code in range(codes.max() + 1) if codes.max() > 1 else [1]:
            pool = self._shortlist(codes == code, most) if most < len(everything) else slice(None)
            targets.append((everything[pool], self._within_sites[:, pool], codes == code))
        return targets

    def _shortlist(self, is_case: np.ndarray, most: int) -> np.ndarray | slice:
        """The features whose effect is large in every cohort: its mean, less its SD over the cohorts."""
        cases, others = self._sites & is_case, self._sites & ~is_case
        if not (both := cases.any(axis=1) & others.any(axis=1)).any():
            return slice(None)
        cases, others = (side[both] / side[both].sum(axis=1, keepdims=True) for side in (cases, others))
        effects, shares = (cases - others) @ self._within_sites, self._sites[both].sum(axis=1) / self._sites[both].sum()
        spread = np.sqrt(shares @ (effects - shares @ effects) ** 2)
        return np.sort(np.argpartition(spread - np.abs(shares @ effects), most)[:most])
