"""Unsupervised feature filtering by SVD entropy (Varshavsky et al. 2006, Bioinformatics 22:e507)."""

from typing import Any

import numpy as np
from scipy.special import entr

from mirlib.select.base import RankingSelector

# The trapezoid rule in log t. Its error is about exp(-2 pi^2 / step), and the tails fall as exp(-|log t|).
_STEP = 0.7
_NODES = np.exp(np.arange(-32, 28, _STEP))


def entropy_contributions(X: np.ndarray) -> np.ndarray:
    r"""Each feature's :math:`\Delta H_i = H - H_i`, from one eigendecomposition.

    :math:`H = -\sum_j \rho_j \log \rho_j / \log N` is the entropy of the normalised squared singular values
    of the N features, and :math:`H_i` the same without feature i. Dropping a feature turns the eigenvalues
    :math:`\lambda` of the samples' Gram matrix into those, :math:`\mu`, of :math:`\Lambda - z z^T`. They need
    not be found: with :math:`f(x) = x - x \log x`, the matrix determinant lemma gives

    .. math:: \sum f(\mu_j) - \sum f(\lambda_j) = \int_0^\infty
        \log\Big(1 - \sum_j \frac{z_j^2}{\lambda_j + t}\Big) + \frac{|z|^2}{1 + t} \, dt.
    """
    n_samples, n_features = X.shape
    total = np.linalg.norm(X)
    if n_features < 2 or total == 0:
        return np.zeros(n_features)
    unit = X / total
    if n_samples <= n_features:
        eigenvalues, vectors = np.linalg.eigh(unit @ unit.T)
        z_squared = (unit.T @ vectors) ** 2
    else:
        eigenvalues, vectors = np.linalg.eigh(unit.T @ unit)
        z_squared = vectors**2 * eigenvalues.clip(0)
    eigenvalues = eigenvalues.clip(0)
    shares = z_squared.sum(axis=1)
    logs = z_squared @ (-1 / (eigenvalues[:, None] + _NODES))
    np.log1p(np.maximum(logs, 1e-16 - 1, out=logs), out=logs)
    integral = _STEP * (logs @ _NODES + shares * (_NODES / (1 + _NODES)).sum())
    entropy, rest = entr(eigenvalues).sum(), np.maximum(1 - shares, 1e-12)
    without = np.where(rest > 1e-12, (entropy + integral + shares) / rest + np.log(rest), 0)
    return (entropy - without) / np.log(n_features)


class UFFSelector(RankingSelector):
    """Keep the features whose removal most lowers the entropy of the singular values. Labels are not used.

    This is unsupervised feature filtering (Varshavsky et al. 2006, Bioinformatics 22:e507).

    Parameters
    ----------
    n_features
        How many features to keep.
    """

    uses_labels = False

    def score_features(self, X: np.ndarray, y: Any = None) -> np.ndarray:
        return entropy_contributions(X)
