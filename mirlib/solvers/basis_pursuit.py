"""The sparsest way to write one feature in terms of the others."""

from collections.abc import Iterable

import numpy as np

from mirlib.solvers.lars import trace_path


def compress_matrix(X: np.ndarray, selected: Iterable[int], exclude_self: bool = False) -> np.ndarray:
    r"""One row p for each selected column s of X: the minimum of :math:`\|p\|_1` subject to :math:`Xp = s`.

    This is basis pursuit, solved by following the lasso's path to its end (Donoho and Tsaig 2008, IEEE Trans Inf
    Theory 54:4789). With `exclude_self`, a column may not represent itself. Where the other columns cannot give
    it exactly, the row is their least-squares fit.
    """
    n_samples, n_features = X.shape
    # The path expects centred data, of rank n - 1. A row of zeros lets it reach rank n.
    columns = np.zeros((n_features, n_samples + 1))
    columns[:, :-1] = X.T
    knots = np.zeros((12 * min(n_samples, n_features) + 1, n_features))
    rows = []
    for feature in selected:
        signal = columns[feature].copy()
        if exclude_self:
            columns[feature] = 0
        correlation = columns @ signal
        first = int(np.abs(correlation).argmax())
        n_knots = trace_path(columns, correlation, first, n_features, knots, np.zeros(n_features))
        if n_knots == len(knots):
            raise ArithmeticError(f"The l1 path of feature {feature} did not end in {n_knots} steps.")
        last = knots[n_knots - 1]
        rows.append(np.where(np.abs(last) > 1e-9, last, 0))
        knots[:n_knots], columns[feature] = 0, signal
    return np.array(rows)
