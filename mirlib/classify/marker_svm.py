"""Leave-one-out decision values of class-weighted linear SVMs on one marker."""

import numpy as np
from numba import njit

# One class of one marker in one fold: sorted values, their running sums, and the place of the sample left out.
_Side = tuple[np.ndarray, np.ndarray, int]


def single_marker_decisions(X: np.ndarray, is_case: np.ndarray, folds: np.ndarray, cost: float = 1.0) -> np.ndarray:
    r"""For each column of X alone, each sample's decision value from an SVM that did not see its fold.

    The SVM is scikit-learn's `SVC(kernel="linear", C=cost, class_weight="balanced")`, solved exactly. In one
    dimension the dual is :math:`\max_T 2T - w(T)^2 / 2`, where each class spends the weight T on its samples
    nearest to the other class, and :math:`w(T)` is the weighted sum of the gaps between them. So one sort serves
    every fold, and a fold is a binary search for the T at which :math:`w \cdot gap` reaches 2.

    `folds` numbers each sample's fold from 0 up. A fold holds at most one case and one control, and
    each class has two samples or more.
    """
    centred = np.ascontiguousarray((X - X.mean(axis=0)).T)
    slopes, intercepts = np.empty((2, len(centred), folds.max() + 1))
    cases, controls = (_sorted_class(centred[:, side], folds[side], slopes.shape[1]) for side in (is_case, ~is_case))
    _fit_folds(*cases, *controls, float(cost), slopes, intercepts)
    return (slopes[:, folds] * centred + intercepts[:, folds]).T


def _sorted_class(markers: np.ndarray, folds: np.ndarray, n_folds: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A `_Side` for each marker and fold. A fold without this class leaves out one of two places of padding."""
    order = np.argsort(markers, axis=1)
    values, sums = np.zeros((2, len(markers), len(folds) + 2))
    values[:, :-2] = np.take_along_axis(markers, order, axis=1)
    sums[:, 1:] = np.cumsum(values[:, :-1], axis=1)
    gone = np.full((len(markers), n_folds), len(folds))
    np.put_along_axis(gone, folds[order], np.arange(len(folds)), axis=1)
    return values, sums, gone


@njit(cache=True, nogil=True)
def _fit_folds(
    cases: np.ndarray,
    case_sums: np.ndarray,
    case_gone: np.ndarray,
    controls: np.ndarray,
    control_sums: np.ndarray,
    control_gone: np.ndarray,
    cost: float,
    slopes: np.ndarray,
    intercepts: np.ndarray,
) -> None:
    for marker in range(len(slopes)):
        for fold in range(slopes.shape[1]):
            upper = cases[marker], case_sums[marker], case_gone[marker, fold]
            lower = controls[marker], control_sums[marker], control_gone[marker, fold]
            sign = 1.0
            if _total(upper) * _size(lower) < _total(lower) * _size(upper):
                upper, lower, sign = lower, upper, -1.0
            slope, intercept = _solve(upper, lower, cost)
            slopes[marker, fold], intercepts[marker, fold] = sign * slope, sign * intercept


@njit(cache=True, nogil=True)
def _size(side: _Side) -> int:
    return len(side[0]) - 2 - (side[2] < len(side[0]) - 2)


@njit(cache=True, nogil=True)
def _total(side: _Side) -> float:
    return side[1][-1] - side[0][side[2]]


@njit(cache=True, nogil=True, error_model="numpy")
def _at(side: _Side, bound: int, spent: int) -> tuple[float, float]:
    """With `spent` units given to the lowest samples, at most `bound` each: the next value, and the weighted sum."""
    values, sums, gone = side
    full = int(spent / bound)
    place = full + (full >= gone)
    return values[place], bound * (sums[place] - (full >= gone) * values[gone]) + (spent - full * bound) * values[place]


@njit(cache=True, nogil=True, error_model="numpy")
def _solve(upper: _Side, lower: _Side, cost: float) -> tuple[float, float]:
    """The slope and intercept, where `upper` is the class with the higher mean."""
    n_upper, n_lower = _size(upper), _size(lower)
    # In these units a sample's bound is the size of the other class, so the bookkeeping is in whole numbers.
    budget, unit = n_upper * n_lower, cost * (n_upper + n_lower) / (2 * n_upper * n_lower)
    lower_sum = n_upper * _total(lower)
    short, enough = 0, budget
    while enough - short > 1:
        spent = (short + enough) // 2
        (high, high_sum), (low, low_sum) = _at(upper, n_lower, spent), _at(lower, n_upper, budget - spent - 1)
        if max(unit * (high_sum - lower_sum + low_sum + low), 0.0) * (high - low) < 2:
            short = spent
        else:
            enough = spent

    (high, high_sum), (low, low_sum) = _at(upper, n_lower, short), _at(lower, n_upper, budget - enough)
    slope = max(unit * (high_sum + high - lower_sum + low_sum), 0.0)
    if slope * (high - low) > 2:
        return 2 / (high - low), -(high + low) / (high - low)
    # Any intercept that keeps the support vectors inside the margin and the rest outside is optimal.
    most, least = 1 - slope * high, -1 - slope * low
    if enough < budget:
        most = min(most, -1 - slope * _at(lower, n_upper, budget - enough - 1)[0])
        least = max(least, 1 - slope * _at(upper, n_lower, enough)[0])
    return slope, (most + least) / 2
