"""Newton steps between rounds of SMO, for Gram matrices on which SMO alone crawls (unscaled reads)."""

import numpy as np
from numba import njit

from mirlib.solvers.smo import solve_dual

_RIDGE = 1e-13  # relative to the diagonal: makes a singular block invertible
_LOOSEST = 0.02  # of the margin


@njit(cache=True, nogil=True)
def solve_stiff_dual(
    gram: np.ndarray, rows: np.ndarray, signs: np.ndarray, upper: np.ndarray, alpha: np.ndarray, tol: float
) -> tuple[float, bool]:
    """`solve_dual`'s problem and stopping rule; returns the intercept, and whether it converged.

    SMO finds out quickly which samples lie on the margin, but needs steps in proportion to the condition
    number to settle their multipliers. One linear solve does that at once.
    """
    budget = 500 + 2 * len(rows)  # enough for SMO alone on a well-scaled problem
    for _ in range(200):
        intercept, steps = solve_dual(gram, rows, signs, upper, alpha, tol, budget)
        if steps < budget:
            return intercept, True
        n_free = _settle_margin(gram, rows, signs, upper, alpha)
        budget = 100 + n_free**3 // (8 * len(rows))  # about as much work in SMO as in the solve
    # Sums of kernel values near 1e11 carry rounding errors above `tol`, and no step can get below those.
    rounding = 0.0
    for row in rows:
        rounding = max(rounding, _RIDGE * gram[row, row])
    intercept, steps = solve_dual(gram, rows, signs, upper, alpha, max(tol, min(rounding, _LOOSEST)), budget)
    return intercept, steps < budget


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})
def _settle_margin(gram: np.ndarray, rows: np.ndarray, signs: np.ndarray, upper: np.ndarray, alpha: np.ndarray) -> int:
    """Move the free multipliers to their joint optimum, fixing each one that meets a bound on the way."""
    free, k = np.empty(len(rows), np.int64), 0
    for t in range(len(rows)):
        if 0 < alpha[t] < upper[t]:
            free[k] = t
            k += 1
    if k < 3:
        return k
    residual = np.empty(k)
    for i in range(k):
        residual[i] = signs[free[i]]
        for t in range(len(rows)):
            if alpha[t] > 0:
                residual[i] -= alpha[t] * signs[t] * gram[rows[free[i]], rows[t]]

    # The sweep operator inverts the block, and takes a sample out of it again in k^2 steps.
    inverse, size = np.empty((k, k)), 0.0
    for i in range(k):
        size += gram[rows[free[i]], rows[free[i]]] / k
    for i in range(k):
        for j in range(k):
            inverse[i, j] = gram[rows[free[i]], rows[free[j]]]
        inverse[i, i] += _RIDGE * size
    for i in range(k):
        if not inverse[i, i] > 0:  # rounding has made the block indefinite: leave it to SMO
            return k
        _sweep(inverse, i)

    towards, drift = np.empty(k), np.empty(k)
    for _ in range(k - 1):
        total, total_drift = 0.0, 0.0
        for i in range(k):
            move, shift = 0.0, 0.0
            for j in range(k):
                move -= inverse[i, j] * residual[j]
                shift -= inverse[i, j]
            towards[i], drift[i] = move, shift
            total, total_drift = total + move, total_drift + shift
        intercept = total / total_drift  # keeps signs'alpha at 0
        length, blocked = 1.0, -1
        for i in range(k):
            towards[i] = (towards[i] - intercept * drift[i]) * signs[free[i]]
            room = upper[free[i]] - alpha[free[i]] if towards[i] > 0 else alpha[free[i]]
            if room < length * abs(towards[i]):
                length, blocked = room / abs(towards[i]), i
        for i in range(k):
            alpha[free[i]] = min(max(alpha[free[i]] + length * towards[i], 0.0), upper[free[i]])
            residual[i] = (1 - length) * (residual[i] - intercept)
        if blocked < 0:
            break
        alpha[free[blocked]] = upper[free[blocked]] if towards[blocked] > 0 else 0.0
        _sweep(inverse, blocked)
        for i in range(k):
            inverse[i, blocked] = inverse[blocked, i] = 0.0
    return k


@njit(cache=True, nogil=True, error_model="numpy")
def _sweep(matrix: np.ndarray, pivot: int) -> None:
    """Sweeping a symmetric matrix on every pivot leaves minus its inverse (Goodnight 1979)."""
    row, value = matrix[pivot].copy(), matrix[pivot, pivot]
    for i in range(len(row)):
        factor = row[i] / value
        for j in range(len(row)):
            matrix[i, j] -= factor * row[j]
    for i in range(len(row)):
        matrix[i, pivot] = matrix[pivot, i] = row[i] / value
    matrix[pivot, pivot] = -1 / value
