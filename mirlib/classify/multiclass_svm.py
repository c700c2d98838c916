"""One-against-one SVMs with libsvm's formulation and vote, on a shared Gram matrix or on the features."""

import warnings
from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np
from numba import njit
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from mirlib.classify.base import class_codes
from mirlib.errors import InputError
from mirlib.parallel import parallel_map
from mirlib.solvers.newton import solve_stiff_dual

_TOLERANCE = 1e-3
_GRAM_SAMPLES = 8_000  # above this, LinearSVM forms no Gram matrix of its training set
_SHARED_SAMPLES = 16_000  # the largest shared Gram matrix: 1 GB in float32
_CHUNK = 200  # samples that join a working set at a time


class LinearSVM(ClassifierMixin, BaseEstimator):
    """`SVC(kernel="linear")` for many classes and many samples.

    Each pair of classes minimises `|w|^2 / 2 + cost * sum(max(0, 1 - y (w'x + b)))` and casts one vote. A large
    training set is solved on working sets (Osuna, Freund and Girosi 1997), so that memory stays linear in it.

    Parameters
    ----------
    cost
        The penalty for a sample inside its margin.

    Attributes
    ----------
    coef_, intercept_
        One row a pair of classes, in the order of `numpy.triu_indices`. Positive favours the first.
    """

    def __init__(self, cost: float = 1.0) -> None:
        self.cost = cost

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        values, labels = validate_data(self, X, y)
        self.classes_, codes = class_codes(labels)
        order = np.argsort(codes, kind="stable")
        # Small integers multiply exactly in float32. Rounding in other values' products could stall the solver.
        exact = np.float64 if values.dtype.kind == "f" else np.result_type(values.dtype, np.float32)
        values = values[order].astype(exact, copy=False)
        edges = _class_edges(codes[order])[1]
        solve = _by_gram if len(values) <= _GRAM_SAMPLES else _by_working_sets
        self.coef_, self.intercept_, converged = solve(values, edges, self._cost())
        _warn_unless(converged)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        values = validate_data(self, X, reset=False)
        blocks = (values[start : start + 2000] for start in range(0, len(values), 2000))
        decisions = (self.coef_ @ block.T + self.intercept_[:, None] for block in blocks)
        return self.classes_[np.concatenate([_vote(block, len(self.classes_)) for block in decisions])]

    def predict_splits(self, X: ArrayLike, y: np.ndarray, splits: Sequence[tuple]) -> list[np.ndarray] | None:
        """The fast path of `cross_predict`: each split's calls from one Gram matrix, or None if that saves nothing.

        Parameters
        ----------
        X, y
            All samples, and their classes.
        splits
            The (train, test) positions.
        """
        if len(y) > _SHARED_SAMPLES or sum(len(train) ** 2 for train, _ in splits) < 0.7 * len(y) ** 2:
            return None
        values, (classes, codes) = check_array(X), class_codes(y)
        # With the classes in blocks, the solver reads neighbouring entries, which is about twice as fast.
        order = np.argsort(codes, kind="stable")
        place, gram = np.argsort(order), _gram(values[order].astype(np.result_type(values.dtype, np.float32)))

        def call(split: tuple) -> np.ndarray:
            train = place[split[0][np.argsort(codes[split[0]], kind="stable")]]
            return classes[_calls_from_gram(gram, codes[order], train, self._cost())[place[split[1]]]]

        return parallel_map(call, splits, "Fitting")

    def _cost(self) -> float:
        if not self.cost > 0:
            raise InputError(f"The cost must be above 0, not {self.cost}.")
        return float(self.cost)


def _gram(values: np.ndarray) -> np.ndarray:
    """A constant feature adds the same to every product, which changes no plane."""
    varying = values.compress(np.ptp(values, axis=0) > 0, axis=1)
    return varying @ varying.T


def _calls_from_gram(gram: np.ndarray, codes: np.ndarray, train: np.ndarray, cost: float) -> np.ndarray:
    """Train on the samples at `train`, which are sorted by class, and call every sample of `gram`."""
    present, edges = _class_edges(codes[train])
    weights, intercepts, converged = _solve_pairs(gram, train, edges, cost)
    _warn_unless(converged)
    # scores[a, b] is what class a's support vectors add to the decision between a and b.
    scores = np.empty((len(present), len(present), len(gram)), gram.dtype)
    for a, (start, end) in enumerate(pairwise(edges)):
        own = start + np.flatnonzero(weights[:, start:end].any(axis=0))
        np.matmul(weights[:, own].astype(gram.dtype), gram[train[own]], out=scores[a])
    pairs = zip(*np.triu_indices(len(present), 1), intercepts.tolist(), strict=True)
    return present[_vote(np.stack([scores[a, b] + scores[b, a] + c for a, b, c in pairs]), len(present))]


def _warn_unless(converged: np.ndarray) -> None:
    if not converged.all():
        message = f"{(~converged).sum()} pairs of classes did not converge. Scale the features."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)


def _class_edges(sorted_codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    present, starts = np.unique(sorted_codes, return_index=True)
    return present, np.append(starts, len(sorted_codes))


def _vote(decisions: np.ndarray, n_classes: int) -> np.ndarray:
    """The class that wins most pairs; the earliest on a tie, as in libsvm."""
    votes = np.zeros((n_classes, decisions.shape[1]), np.int16)
    for a, b, wins in zip(*np.triu_indices(n_classes, 1), decisions > 0, strict=True):
        votes[a] += wins
        votes[b] += ~wins
    return votes.argmax(axis=0)


@njit(cache=True, nogil=True)
def _solve_pairs(
    gram: np.ndarray, train: np.ndarray, edges: np.ndarray, cost: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`weights[b, i]` is sample i's signed multiplier against class b. `train` is sorted by class."""
    n_classes = len(edges) - 1
    weights = np.zeros((n_classes, len(train)))
    intercepts = np.empty(n_classes * (n_classes - 1) // 2)
    converged = np.empty(len(intercepts), np.bool_)
    pair = 0
    for a in range(n_classes):
        for b in range(a + 1, n_classes):
            n_first = edges[a + 1] - edges[a]
            n = n_first + edges[b + 1] - edges[b]
            place, rows, signs = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n)
            for t in range(n):
                place[t] = edges[a] + t if t < n_first else edges[b] + t - n_first
                rows[t], signs[t] = train[place[t]], 1.0 if t < n_first else -1.0
            alpha = np.zeros(n)
            intercepts[pair], converged[pair] = solve_stiff_dual(gram, rows, signs, np.full(n, cost), alpha, _TOLERANCE)
            for t in range(n):
                weights[b if t < n_first else a, place[t]] = alpha[t] * signs[t]
            pair += 1
    return weights, intercepts, converged


def _by_gram(values: np.ndarray, edges: np.ndarray, cost: float) -> tuple[np.ndarray, ...]:
    weights, intercepts, converged = _solve_pairs(_gram(values), np.arange(len(values)), edges, cost)
    blocks = [slice(start, end) for start, end in pairwise(edges)]
    parts = np.stack([weights[:, own].astype(values.dtype) @ values[own] for own in blocks])
    first, second = np.triu_indices(len(blocks), 1)
    return parts[first, second] + parts[second, first], intercepts, converged


def _by_working_sets(values: np.ndarray, edges: np.ndarray, cost: float) -> tuple[np.ndarray, ...]:
    classes = np.split(values, edges[1:-1])
    pairs = zip(*np.triu_indices(len(classes), 1), strict=True)
    solved = [_grow_working_set(classes[a], classes[b], cost) for a, b in pairs]
    return tuple(np.array(part) for part in zip(*solved, strict=True))


def _grow_working_set(first: np.ndarray, second: np.ndarray, cost: float) -> tuple[np.ndarray, float, bool]:
    """Solve on a few samples, add those that the solution puts inside its margin, and repeat until none is."""
    signs = np.repeat([1.0, -1.0], [len(first), len(second)])
    joining = np.r_[: min(len(first), _CHUNK // 2), len(first) + np.arange(min(len(second), _CHUNK // 2))]
    chosen, alpha = np.empty(0, int), np.empty(0)
    held, gram = first[:0], np.empty((0, 0), first.dtype)
    while len(joining):
        new = np.stack([first[i] if i < len(first) else second[i - len(first)] for i in joining])
        across = held @ new.T
        gram = np.block([[gram, across], [across.T, new @ new.T]])
        held, chosen, alpha = np.r_[held, new], np.r_[chosen, joining], np.r_[alpha, np.zeros(len(new))]
        bounds = np.full(len(chosen), cost)
        intercept, converged = solve_stiff_dual(gram, np.arange(len(chosen)), signs[chosen], bounds, alpha, _TOLERANCE)
        coef = (alpha * signs[chosen]).astype(first.dtype) @ held
        margins = signs * (np.r_[first @ coef, second @ coef] + intercept)
        margins[chosen] = np.inf
        worst = np.argsort(margins)[:_CHUNK]
        joining = worst[margins[worst] < 1 - _TOLERANCE]
    return coef, intercept, converged
