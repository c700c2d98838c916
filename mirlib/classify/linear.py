"""Linear classifiers on bare arrays, for loops that fit many thousands of small panels.

Each takes standardised features and the classes as 0 ... K - 1, and returns weights (classes by features) and
intercepts. The class with the highest score is the call.
"""

from typing import Any

import numpy as np
from numba import njit
from sklearn.base import clone

from mirlib.classify.base import balanced_weights
from mirlib.classify.pca_lda import fit_discriminant
from mirlib.errors import InputError

Linear = tuple[np.ndarray, np.ndarray]


def fit_pca_lda(X: np.ndarray, codes: np.ndarray) -> Linear:
    """`PCALDA()`: the number of components is chosen by leave-one-out within these samples."""
    model = fit_discriminant(X, codes)
    return model.linear(model.best_n_components())


def fit_logistic(X: np.ndarray, codes: np.ndarray) -> Linear:
    """`LogisticRegression(C=1, class_weight="balanced")`, for each class against the rest."""
    return _each_against_rest(X, codes, 1.0, hinge=False)


def fit_linear_svm(X: np.ndarray, codes: np.ndarray) -> Linear:
    """`LinearSVC(C=1 / n_features, class_weight="balanced")`, but with no penalty on the intercept.

    That cost makes the kernel a mean over the features, so one setting suits every panel size.
    """
    return _each_against_rest(X, codes, 1 / X.shape[1], hinge=True)


def fit_estimator(estimator: Any, X: np.ndarray, codes: np.ndarray) -> Linear:
    """Any scikit-learn classifier or pipeline whose `decision_function` is linear."""
    fitted, size = clone(estimator).fit(X, codes), X.shape[1]
    if hasattr(fitted, "decision_function"):
        # The origin and the unit vectors show the weights. The samples show whether these are the whole model.
        scores = fitted.decision_function(np.vstack([np.zeros(size), np.eye(size), X]))
        scores = np.column_stack([0 * scores, scores]) if scores.ndim == 1 else scores
        weights, intercepts = scores[1 : size + 1] - scores[0], scores[0]
        if np.allclose(X @ weights + intercepts, scores[size + 1 :], atol=1e-6):
            return weights.T, intercepts
    raise InputError(f"A panel needs a classifier with a linear `decision_function`, and {estimator} has none.")


def _each_against_rest(X: np.ndarray, codes: np.ndarray, cost: float, hinge: bool) -> Linear:
    """Of two classes, the first scores 0."""
    design, costs = np.ones((X.shape[1] + 1, len(X))), cost * balanced_weights(codes)
    design[:-1] = X.T
    table = np.zeros((codes.max() + 1, len(design)))
    for code in range(len(table)) if len(table) > 2 else [1]:
        table[code] = _newton(design, 2.0 * (codes == code) - 1, costs, hinge)
    return table[:, :-1], table[:, -1]


@njit(cache=True, nogil=True)
def _newton(design: np.ndarray, signs: np.ndarray, costs: np.ndarray, hinge: bool) -> np.ndarray:
    """Minimise `|w|^2 / 2 + costs @ loss(margins)`, for the logistic loss or the squared hinge.

    `design` is features by samples. Its last row, of ones, gives the intercept.
    """
    size, n = design.shape
    beta, pull, curved = np.zeros(size), np.empty(n), np.empty((size, n))
    for _ in range(50):
        scores = beta @ design
        for i in range(n):
            margin = signs[i] * scores[i]
            miss = 2 * max(1 - margin, 0.0) if hinge else 1 / (1 + np.exp(margin))
            pull[i] = costs[i] * signs[i] * miss
            curvature = costs[i] * (2.0 * (miss > 0) if hinge else miss * (1 - miss))
            for j in range(size):
                curved[j, i] = curvature * design[j, i]
        hessian, descent = curved @ design.T, design @ pull
        for j in range(size):
            penalty = 1.0 if j < size - 1 else 1e-9
            hessian[j, j] += penalty
            descent[j] -= penalty * beta[j]
        step = np.linalg.solve(hessian, descent)
        beta += step
        # Convergence is quadratic: what is left after a step this small is about 1e-6.
        if step @ step < 1e-6:
            break
    return beta
