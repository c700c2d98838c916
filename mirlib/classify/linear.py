"""Linear classifiers on bare arrays, for loops that fit many thousands of small panels.

Each takes standardised features and the classes as 0 ... K - 1, weighs the classes equally, and returns
weights (classes by features) and intercepts. The class with the highest score is the call.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, softmax

from mirlib.classify.pca_lda import fit_discriminant
from mirlib.classify.smo import solve_dual

Linear = tuple[np.ndarray, np.ndarray]

# The dual's time grows with the square of the samples. Past this many, the primal is quicker.
_MOST_FOR_GRAM = 300


def balanced_weights(codes: np.ndarray) -> np.ndarray:
    """Sample weights with mean 1 and the same sum in every class."""
    sizes = np.bincount(codes)
    return len(codes) / (np.count_nonzero(sizes) * sizes[codes])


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
        return _each_against_rest(lambda is_case: _primal_svm(X, 2.0 * is_case - 1, upper), codes)
    gram, rows = X @ X.T, np.arange(len(X))

    def fit(is_case: np.ndarray) -> np.ndarray:
        signs, alpha = 2.0 * is_case - 1, np.zeros(len(X))
        intercept, _ = solve_dual(gram, rows, signs, upper, alpha)
        return np.append((alpha * signs) @ X, intercept)

    return _each_against_rest(fit, codes)


def _primal_svm(X: np.ndarray, signs: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """Weights and intercept by a primal-dual interior-point method, whose steps are linear in the samples.

    It minimises `|w|^2 / 2 + upper @ hinge` with `margin + hinge - 1 = slack`, while the products
    `alpha * slack` and `(upper - alpha) * hinge` are driven to 0.
    """
    design = signs[:, None] * np.column_stack([X, np.ones(len(X))])
    penalty = np.diag(np.append(np.ones(X.shape[1]), 0))
    beta = np.zeros(len(penalty))
    positive = np.stack([upper / 2, upper / 2, np.ones(len(X)), np.full(len(X), 2.0)])
    for _ in range(100):
        alpha, room, slack, hinge = positive
        gap = alpha @ slack + room @ hinge
        if gap < 1e-7 * upper.sum():
            break
        target = 0.05 * gap / len(X)
        weights = 1 / (hinge / room + slack / alpha)
        wanted = weights * (1 - design @ beta + target / alpha - target / room)
        step = np.linalg.solve(penalty + (design.T * weights) @ design, (alpha + wanted) @ design - penalty @ beta)
        rise = wanted - weights * (design @ step)
        moves = np.stack([rise, -rise, (target - slack * rise) / alpha - slack, (target + hinge * rise) / room - hinge])
        length = 0.99 / max(0.99, (-moves / positive).max())
        beta += length * step
        positive += length * moves
    return beta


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


def calibration_slope(scores: np.ndarray, codes: np.ndarray) -> float:
    """The t > 0 for which `softmax(t * scores)` fits held-out classes best, the classes weighing equally.

    `scores` is samples by classes, with any leading axes of repeats. No call changes. As in Platt's scaling,
    the target for a class of n is (n + 1) / (n + 2), so that perfect separation does not give certainty.
    """
    n_classes, weights = scores.shape[-1], balanced_weights(codes)[:, None]
    doubt = 1 / (np.bincount(codes)[codes, None] + 2)
    targets = np.where(codes[:, None] == np.arange(n_classes), 1 - doubt, doubt / (n_classes - 1))
    scores = scores - scores.mean(axis=-1, keepdims=True)

    def gradient(log_slope: float) -> float:
        return float((weights * (softmax(np.exp(log_slope) * scores, axis=-1) - targets) * scores).sum())

    low, high = np.log(np.array([1e-3, 1e2]) / max(scores.std(), 1e-12))
    if gradient(low) >= 0 or gradient(high) <= 0:
        return float(np.exp(low if gradient(low) >= 0 else high))
    return float(np.exp(brentq(gradient, low, high)))
