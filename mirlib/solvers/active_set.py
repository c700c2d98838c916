"""The SVM's dual problem from a nearby solution, which nearly tells which samples lie on the margin."""

import numpy as np
from numba import njit

from mirlib.solvers.lars import dot


@njit(cache=True, nogil=True, fastmath=True)
def _solve_margin(gram: np.ndarray, free: np.ndarray, sides: np.ndarray) -> bool:
    """Overwrite both rows r of `sides` with x, where (gram[free, free] + 1) x = r. False if that is singular."""
    size = len(free)
    factor = np.empty((size + 2, size))
    # Taking the two sides as further rows of the Cholesky factor does the forward substitution.
    for j in range(size):
        pivot_row, inverse = factor[j], 1.0
        for i in range(j, size + 2):
            row, overlap = factor[i], 0.0
            for k in range(j):
                overlap += row[k] * pivot_row[k]
            rest = (gram[free[j], free[i]] + 1 if i < size else sides[i - size, j]) - overlap
            if i == j:
                if rest < 1e-7:
                    return False
                inverse = 1 / np.sqrt(rest)
            row[j] = rest * inverse
    for side in range(2):
        row = factor[size + side]
        for j in range(size - 1, -1, -1):
            solved = sides[side, j] = row[j] / factor[j, j]
            for k in range(j):
                row[k] -= factor[j, k] * solved
    return True


@njit(cache=True, nogil=True, fastmath=True)
def solve_by_active_set(gram: np.ndarray, signs: np.ndarray, upper: np.ndarray, alpha: np.ndarray) -> bool:
    """Move `alpha` to the optimum by guessing which samples are on the margin. False if that fails."""
    n = len(alpha)
    trial, on_margin = alpha.copy(), (alpha > 0) & (alpha < upper)
    free, sides, weights = np.empty(n, np.int64), np.empty((2, n)), np.empty(n)
    for _ in range(8):
        size, balance = 0, 0.0
        for t in range(n):
            weights[t] = 0.0 if on_margin[t] else trial[t] * signs[t]
            balance += weights[t]
        for t in range(n):
            if on_margin[t]:
                free[size], sides[0, size], sides[1, size] = t, signs[t] - dot(gram[t], weights, n) - balance, 1.0
                size += 1
        if size == 0 or not _solve_margin(gram, free[:size], sides):
            break
        intercept, changes = (balance + sides[0, :size].sum()) / sides[1, :size].sum(), 0
        for i in range(size):
            weights[free[i]] = sides[0, i] - intercept * sides[1, i]
        for t in range(n):
            if on_margin[t]:
                trial[t] = min(max(weights[t] * signs[t], 0.0), upper[t])
                moves = not 0 < trial[t] < upper[t]
            else:
                moves = (signs[t] * (dot(gram[t], weights, n) + intercept) < 1) == (trial[t] == 0)
            on_margin[t] ^= moves
            changes += moves
        if changes == 0:
            for t in range(n):
                alpha[t] = trial[t]
            return True
    return False
