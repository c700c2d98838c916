"""The lasso's whole path by least angle regression (Efron et al. 2004, Annals of Statistics 32:407)."""

from dataclasses import dataclass

import numpy as np
from numba import njit

TINY = 1e-12


@njit(cache=True, nogil=True, fastmath=True)
def dot(a: np.ndarray, b: np.ndarray, size: int) -> float:
    """The inner product of the first `size` elements, for compiled code."""
    total = 0.0
    for i in range(size):
        total += a[i] * b[i]
    return total


@njit(cache=True, nogil=True)
def _append(factor: np.ndarray, columns: np.ndarray, active: np.ndarray, size: int, new: int) -> bool:
    """Extend the Cholesky factor of the active columns' Gram matrix. False if `new` lies in their span."""
    row = factor[size]
    for i in range(size):
        overlap = dot(columns[active[i]], columns[new], columns.shape[1])
        row[i] = (overlap - dot(factor[i], row, i)) / factor[i, i]
    rest = dot(columns[new], columns[new], columns.shape[1]) - dot(row, row, size)
    row[size] = np.sqrt(max(rest, 0.0))
    return rest > TINY


@njit(cache=True, nogil=True)
def _remove(factor: np.ndarray, size: int, gone: int) -> None:
    """Delete a row of the factor, and restore its triangle by Givens rotations."""
    for i in range(gone, size - 1):
        for j in range(i + 2):
            factor[i, j] = factor[i + 1, j]
    for j in range(gone, size - 1):
        length = np.hypot(factor[j, j], factor[j, j + 1])
        cosine, sine = factor[j, j] / length, factor[j, j + 1] / length
        for i in range(j, size - 1):
            left, right = factor[i, j], factor[i, j + 1]
            factor[i, j], factor[i, j + 1] = cosine * left + sine * right, cosine * right - sine * left


@njit(cache=True, nogil=True)
def _solve(factor: np.ndarray, signs: np.ndarray, size: int, out: np.ndarray) -> None:
    for i in range(size):
        out[i] = (signs[i] - dot(factor[i], out, i)) / factor[i, i]
    for i in range(size - 1, -1, -1):
        out[i] /= factor[i, i]
        for j in range(i):
            out[j] -= factor[i, j] * out[i]


@njit(cache=True, nogil=True, error_model="numpy")
def trace_path(
    columns: np.ndarray, correlation: np.ndarray, new: int, most: int, knots: np.ndarray, entry: np.ndarray
) -> int:
    """Fill `knots` with the coefficients at each bend, and `entry` with the penalty at each first entry."""
    p, n = columns.shape
    rank = min(p, n - 1)
    factor, signs, slope = np.zeros((rank + 1, rank + 1)), np.zeros(rank + 1), np.zeros(rank + 1)
    active, barred = np.zeros(rank + 1, np.int64), np.zeros(p, np.int64)
    penalty = abs(correlation[new])
    size = step = entered = 0
    while step < len(knots) - 1 and penalty > 100 * TINY:
        if new >= 0:
            barred[new] = 1
            if _append(factor, columns, active, size, new):
                active[size], signs[size] = new, 1.0 if correlation[new] > 0 else -1.0
                size += 1
                if entry[new] == 0:
                    entry[new] = penalty
                    entered += 1
                if entered > most:
                    break
        _solve(factor, signs, size, slope)
        direction = np.zeros(n)
        for i in range(size):
            column, weight = columns[active[i]], slope[i]
            for j in range(n):
                direction[j] += weight * column[j]
        drift = np.dot(columns, direction)
        # The penalty falls by `move`, until a feature catches up with it or a coefficient reaches zero.
        move, new, gone = penalty, -1, -1
        for j in range(p if size < rank else 0):
            if barred[j] == 0:
                for side in (1.0, -1.0):
                    gap, closing = max(penalty - side * correlation[j], 0.0), 1.0 - side * drift[j]
                    if closing > 1e-9 and gap < (move - TINY) * closing:
                        move, new = gap / closing, j
        for i in range(size):
            crossing = -knots[step, active[i]] / slope[i]
            if 0 < crossing < move:
                move, new, gone = crossing, -1, i
        for i in range(size):
            knots[step + 1, active[i]] = knots[step, active[i]] + move * slope[i]
        for j in range(p):
            correlation[j] -= move * drift[j]
        penalty -= move
        step += 1
        if gone >= 0:
            knots[step, active[gone]], barred[active[gone]] = 0.0, 0
            _remove(factor, size, gone)
            size -= 1
            for i in range(gone, size):
                active[i], signs[i] = active[i + 1], signs[i + 1]
    return step + 1


@dataclass(frozen=True)
class LassoPath:
    """The lasso's solutions. They are linear between the knots.

    Attributes
    ----------
    knots
        Bends by features: coefficients of the columns after centring and scaling to unit length.
    entry
        The penalty at which each feature first enters, or 0 if it never does.
    """

    knots: np.ndarray
    entry: np.ndarray
    centre: np.ndarray
    length: np.ndarray
    mean_response: float

    def _at(self, fractions: np.ndarray, at_knots: np.ndarray) -> np.ndarray:
        norms = np.abs(self.knots).sum(axis=1)
        position = np.interp(np.asarray(fractions) * norms[-1], norms, np.arange(len(norms)))
        below, share = position.astype(int), (position % 1)[:, None]
        return (1 - share) * at_knots[below] + share * at_knots[np.minimum(below + 1, len(norms) - 1)]

    def coefficients(self, fractions: np.ndarray) -> np.ndarray:
        """Fractions by features, on the features' own scale. A fraction is of the last knot's L1 norm."""
        return self._at(fractions, self.knots) / self.length

    def predict(self, X: np.ndarray, fractions: np.ndarray) -> np.ndarray:
        """Samples by fractions."""
        return self.mean_response + self._at(fractions, self.knots @ ((X - self.centre) / self.length).T).T


def lasso_path(X: np.ndarray, response: np.ndarray, n_entries: int | None = None) -> LassoPath:
    r"""Minimise :math:`\frac12 \|y - X\beta\|^2 + \lambda \|\beta\|_1` for every :math:`\lambda`.

    As in R's `lars`, columns are centred and scaled to unit length. Constant columns never enter, and of
    equal columns only the first does. With `n_entries`, the path stops once more than that many features have
    entered.
    """
    n, p = X.shape
    centre = X.mean(axis=0)
    columns = np.subtract(X.T, centre[:, None], order="C", dtype=np.float64)
    length = np.sqrt(np.einsum("ij,ij->i", columns, columns))
    length[length <= TINY * np.sqrt(n) * np.abs(centre)] = np.inf
    columns /= length[:, None]
    centred = response - response.mean()
    scale = float(np.linalg.norm(centred)) or 1.0
    correlation = columns @ (centred / scale)
    first = int(np.argmax(np.abs(correlation) >= np.abs(correlation).max() - TINY))
    most = p if n_entries is None else n_entries
    knots, entry = np.zeros((8 * min(p, n - 1, most + 1) + 1, p)), np.zeros(p)
    n_knots = trace_path(columns, correlation, first, most, knots, entry)
    return LassoPath(knots[:n_knots] * scale, entry * scale, centre, length, float(response.mean()))
