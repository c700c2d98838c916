"""The soft-margin SVM's dual problem, solved by sequential minimal optimisation on a Gram matrix."""

import numpy as np
from numba import njit

_FLAT = 1e-12  # the curvature assumed between two identical samples


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"nnan", "nsz"})
def solve_dual(
    gram: np.ndarray,
    rows: np.ndarray,
    signs: np.ndarray,
    upper: np.ndarray,
    alpha: np.ndarray,
    tol: float = 1e-3,
    max_iter: int = 10_000_000,
) -> tuple[float, int]:
    """Minimise `a'Qa / 2 - sum(a)` subject to `0 <= a <= upper` and `signs'a = 0`, with `Q = yy' * K`.

    The decision value of a sample x is `sum(alpha * signs * K(rows, x)) + intercept`. Each step moves the
    pair that the second-order rule picks (Fan, Chen and Lin 2005, JMLR 6:1889). Other numba code can call it.

    Parameters
    ----------
    gram
        A symmetric kernel matrix, float32 or float64.
    rows
        The training samples' positions in `gram`. The next three arrays (float64) follow their order.
    signs
        +1 or -1.
    upper
        The cost times the sample's weight. A bound of 0 leaves the sample out.
    alpha
        The start, overwritten with the solution: zeros, or a nearby problem's solution, feasible or not.
    tol
        Stop when no pair violates the optimality conditions by more than this.

    Returns
    -------
    The intercept, and the number of steps, which equals `max_iter` if it did not converge.
    """
    n = len(rows)
    _make_feasible(signs, upper, alpha)
    kernel = np.empty((n, n), gram.dtype)  # a row is fetched on first use, and most never are
    fetched = np.zeros(n, np.bool_)
    diagonal = np.empty(n)
    residual = np.empty(n)  # the label minus the decision value without its intercept
    # 0 where signs * alpha can still move that way, else infinite: the scans below then need no masks.
    no_rise, no_fall = np.empty(n), np.empty(n)
    for t in range(n):
        diagonal[t] = gram[rows[t], rows[t]]
        residual[t] = signs[t]
        no_rise[t], no_fall[t] = _blocked(signs[t], upper[t], alpha[t])
    for i in range(n):
        if alpha[i] > 0:
            _fetch(gram, rows, kernel, fetched, i)
            weight = alpha[i] * signs[i]
            for t in range(n):
                residual[t] -= weight * kernel[i, t]

    steps, gains = 0, np.empty(n)
    while True:
        # Extremes first and their positions after: only then can the compiler vectorise the scans.
        highest, lowest = -np.inf, np.inf
        for t in range(n):
            can_rise, can_fall = residual[t] - no_rise[t], residual[t] + no_fall[t]
            highest = can_rise if can_rise > highest else highest
            lowest = can_fall if can_fall < lowest else lowest
        if highest - lowest < tol or steps == max_iter:
            break
        i = 0
        while i < n - 1 and residual[i] - no_rise[i] != highest:
            i += 1

        _fetch(gram, rows, kernel, fetched, i)
        best, own = 0.0, diagonal[i]
        for t in range(n):
            gap = highest - residual[t] - no_fall[t]
            gain = gap * abs(gap) / max(own + diagonal[t] - 2.0 * kernel[i, t], _FLAT)
            gains[t] = gain
            best = gain if gain > best else best
        j = 0
        while j < n - 1 and gains[j] != best:
            j += 1
        curvature = max(own + diagonal[j] - 2.0 * kernel[i, j], _FLAT)

        _fetch(gram, rows, kernel, fetched, j)
        end_i = upper[i] if signs[i] > 0 else 0.0
        end_j = 0.0 if signs[j] > 0 else upper[j]
        room_i, room_j = abs(end_i - alpha[i]), abs(end_j - alpha[j])
        step = min((highest - residual[j]) / curvature, min(room_i, room_j))
        # A multiplier left a rounding error short of its bound would count as on the margin, and set the intercept.
        alpha[i] = end_i if room_i - step <= 1e-12 * upper[i] else alpha[i] + signs[i] * step
        alpha[j] = end_j if room_j - step <= 1e-12 * upper[j] else alpha[j] - signs[j] * step
        no_rise[i], no_fall[i] = _blocked(signs[i], upper[i], alpha[i])
        no_rise[j], no_fall[j] = _blocked(signs[j], upper[j], alpha[j])
        for t in range(n):
            residual[t] -= step * kernel[i, t] - step * kernel[j, t]
        steps += 1

    total, n_free = 0.0, 0
    for t in range(n):
        if 0 < alpha[t] < upper[t]:
            total += residual[t]
            n_free += 1
    # With no sample on the margin, any intercept between the extremes is optimal; libsvm takes the middle.
    return (total / n_free if n_free else (highest + lowest) / 2), steps


@njit(cache=True, nogil=True)
def _blocked(sign: float, upper: float, alpha: float) -> tuple[float, float]:
    full = np.inf if alpha >= upper else 0.0
    empty = np.inf if alpha <= 0 else 0.0
    return (full, empty) if sign > 0 else (empty, full)


@njit(cache=True, nogil=True, inline="always")
def _fetch(gram: np.ndarray, rows: np.ndarray, kernel: np.ndarray, fetched: np.ndarray, i: int) -> None:
    if not fetched[i]:
        for t in range(len(rows)):
            kernel[i, t] = gram[rows[i], rows[t]]
        fetched[i] = True


@njit(cache=True, nogil=True)
def _make_feasible(signs: np.ndarray, upper: np.ndarray, alpha: np.ndarray) -> None:
    """Clip to the bounds, then take the surplus off the heavier class, samples on the margin first."""
    surplus = 0.0
    for t in range(len(alpha)):
        alpha[t] = min(alpha[t], upper[t])
        surplus += signs[t] * alpha[t]
    for sweep in range(2):
        for t in range(len(alpha)):
            # Rounding error must not move a sample off its bound: it would then set the intercept.
            if signs[t] * surplus > 1e-12 * upper[t] and (sweep == 1 or alpha[t] < upper[t]):
                cut = alpha[t] if alpha[t] < abs(surplus) + 1e-12 * upper[t] else abs(surplus)
                alpha[t] -= cut
                surplus -= signs[t] * cut
