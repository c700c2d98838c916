"""The linear SVM's primal problem, for many samples and few features."""

import numpy as np


def solve_primal(X: np.ndarray, signs: np.ndarray, upper: np.ndarray) -> np.ndarray:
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
