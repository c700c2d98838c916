"""The sparsest way to write one feature in terms of the others."""

from collections.abc import Iterable

import numpy as np
from scipy.linalg import orth

from mirlib.solvers.lars import trace_path


def compress_matrix(X: np.ndarray, selected: Iterable[int]) -> np.ndarray:
    r"""One row p for each selected column s of X: the minimum of :math:`\|p\|_1` subject to :math:`Xp = s`.

    A column may not represent itself. This is basis pursuit, solved by following the lasso's path to its end
    (Donoho and Tsaig 2008, IEEE Trans Inf Theory 54:4789). With too few other columns to give s exactly, the row
    is their least-squares fit.
    """
    n_samples, n_features = X.shape
    # Orthonormal equations have the same solutions, and the path to them has little more than half the bends.
    equations = orth(X.T) if n_features > 2 * n_samples else X.T
    # The path expects centred data, of rank n - 1. An equation of zeros lets it reach rank n.
    columns = np.ascontiguousarray(np.pad(equations, [(0, 0), (0, 1)]))
    knots, rows = np.zeros((12 * min(X.shape) + 1, n_features)), []
    for feature in selected:
        signal, columns[feature], entry = columns[feature].copy(), 0, np.zeros(n_features)
        correlation = columns @ signal
        n_knots = trace_path(columns, correlation, int(np.abs(correlation).argmax()), n_features, knots, entry)
        if n_knots == len(knots):
            raise ArithmeticError(f"The l1 path of feature {feature} did not end in {n_knots} steps.")
        rows.append(np.where(np.abs(knots[n_knots - 1]) > 1e-9, knots[n_knots - 1], 0))
        knots[:n_knots, entry > 0], columns[feature] = 0, signal
    return np.array(rows)
