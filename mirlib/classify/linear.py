"""Linear classifiers on bare arrays, for loops that fit many thousands of small panels.

Each takes standardised features and the classes as 0 ... K - 1, weighs the classes equally, and returns
weights (classes by features) and intercepts. The class with the highest score is the call.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from mirlib.classify.base import balanced_weights
from mirlib.classify.pca_lda import fit_discriminant
from mirlib.solvers.interior_point import solve_primal
from mirlib.solvers.smo import solve_dual

Linear = tuple[np.ndarray, np.ndarray]

# The dual's time grows with the square of the samples. Past this many, the primal is quicker.
_MOST_FOR_GRAM = 300


def _each_against_rest(fit: Callable[[np.ndarray], np.ndarray], codes: np.ndarray) -> Linear:
    """`fit(is_case)` gives weights with the intercept last. Of two classes, the first scores 0."""
    n_classes = int(codes.max()) + 1
    rows = [fit(codes == code) for code in range(1 if n_classes == 2 else 0, n_classes)]
    table = np.array([np.zeros_like(rows[0]), *rows] if n_classes == 2 else rows)
    return table[:, :-1], table[:, -1]


def fit_pca_lda(X: np.ndarray, codes: np.ndarray) -> Linear:
    """`PCALDA()`: the number of components is chosen by leave-one-out within these samples."""
    model = fit_discriminant(X, codes)
    return model.linear(model.best_n_components())


def fit_linear_svm(X: np.ndarray, codes: np.ndarray) -> Linear:
    """`SVC(kernel="linear", C=1 / n_features, class_weight="balanced")`.

    That cost makes the kernel a mean over the features, so one setting suits every panel size.
    """
    upper = balanced_weights(codes) / X.shape[1]
    if len(X) > _MOST_FOR_GRAM:
        return _each_against_rest(lambda is_case: solve_primal(X, 2.0 * is_case - 1, upper), codes)
    gram, rows = X @ X.T, np.arange(len(X))

    def fit(is_case: np.ndarray) -> np.ndarray:
        signs, alpha = 2.0 * is_case - 1, np.zeros(len(X))
        intercept, _ = solve_dual(gram, rows, signs, upper, alpha)
        return np.append((alpha * signs) @ X, intercept)

    return _each_against_rest(fit, codes)


def fit_logistic(X: np.ndarray, codes: np.ndarray) -> Linear:
    """`LogisticRegression(C=1, class_weight="balanced")`, by Newton's method."""
    design, weights = np.column_stack([X, np.ones(len(X))]), balanced_weights(codes)
    penalty = np.diag(np.append(np.ones(X.shape[1]), 1e-9))

    def fit(is_case: np.ndarray) -> np.ndarray:
        beta = np.zeros(len(penalty))
        for _ in range(50):
            chance = expit(design @ beta)
            gradient = (weights * (chance - is_case)) @ design + penalty @ beta
            step = np.linalg.solve((design.T * (weights * chance * (1 - chance))) @ design + penalty, gradient)
            beta -= step
            # Convergence is quadratic: what is left after a step this small is about 1e-6.
            if step @ step < 1e-6:
                break
        return beta

    return _each_against_rest(fit, codes)
