"""PCA-based unsupervised feature extraction (Taguchi and Murakami 2013, PLoS ONE 8:e66714)."""

from typing import Any

import numpy as np
from scipy import linalg, stats
from scipy.sparse.linalg import eigsh

from mirlib.errors import InputError
from mirlib.select.base import RankingSelector, top_mask


def feature_embedding(X: np.ndarray, n_components: int = 2) -> np.ndarray:
    """Principal component scores of the features, which are the observations here: centred, not scaled.

    Returns
    -------
    Features by components, the weakest component first.
    """
    if not isinstance(n_components, int | np.integer) or n_components < 1:
        raise InputError(f"`n_components` must be a whole number from 1 up, not {n_components}.")
    centred = X - X.mean(axis=1, keepdims=True)
    wide = X.shape[0] <= X.shape[1]
    gram = centred @ centred.T if wide else centred.T @ centred
    if len(gram) > 200 * n_components and gram.any():
        # Lanczos's iteration finds a few components of a large matrix without decomposing all of it.
        variances, vectors = eigsh(gram, n_components, which="LA", v0=np.random.default_rng(0).random(len(gram)))
    else:
        leading = (max(len(gram) - n_components, 0), len(gram) - 1)
        variances, vectors = linalg.eigh(gram, subset_by_index=leading, check_finite=False)
    return centred.T @ vectors if wide else vectors * np.sqrt(variances.clip(0))


def outlier_q_values(embedding: np.ndarray, fdr: float = 0.01, bins: int = 20) -> np.ndarray:
    r"""Benjamini-Hochberg q-values for lying outside a Gaussian cloud, Taguchi's later cut-off.

    :math:`p_i = P(\chi^2_K > \sum_k (u_{ik} / \sigma)^2)`, with each component scaled to unit variance.
    :math:`\sigma` is the point of a grid from 0.01 to 2 at which the p-values of the features that are not
    selected have the flattest histogram. At least half of the features must stay unselected.
    """
    spread = np.sqrt((embedding**2).mean(axis=0))
    squares = ((embedding / np.where(spread > 0, spread, np.inf)) ** 2).sum(axis=1)
    p = stats.chi2.sf(squares / np.geomspace(0.01, 2, 100)[:, None] ** 2, embedding.shape[1])
    q = stats.false_discovery_control(p, axis=1)
    null = q >= fdr
    cells = np.minimum((p * bins).astype(int), bins - 1) + bins * np.arange(len(p))[:, None]
    counts = np.bincount(cells[null], minlength=bins * len(p)).reshape(len(p), bins)
    roughness = counts.std(axis=1) / np.maximum(counts.mean(axis=1), 1 / bins)
    return q[np.argmin(np.where(null.mean(axis=1) >= 0.5, roughness, np.inf))]


class PCASelector(RankingSelector):
    r"""Keep the features farthest from the origin of their own PCA. Labels are not used.

    `scores_` is that distance, :math:`r_i = \sqrt{\sum_k x_{ik}^2}` for the scores :math:`x_{ik}` of feature i
    (Taguchi and Murakami 2013). A cut-off that nothing passes keeps the one farthest feature, so that a
    classifier can follow.

    Parameters
    ----------
    n_features
        How many to keep, unless `threshold` or `fdr` is given.
    n_components
        The dimension of the embedding.
    threshold
        Keep the features farther out than this.
    fdr
        Keep the features that lie outside the Gaussian cloud of the others, at this false discovery rate.
    """

    uses_labels = False

    def __init__(
        self,
        n_features: int = 10,
        n_components: int = 2,
        threshold: float | None = None,
        fdr: float | None = None,
    ) -> None:
        self.n_features = n_features
        self.n_components = n_components
        self.threshold = threshold
        self.fdr = fdr

    def choose(self, X: np.ndarray, y: Any = None) -> tuple[np.ndarray, np.ndarray]:
        if self.threshold is not None and self.fdr is not None:
            raise InputError("Give PCASelector a `threshold` or an `fdr`, not both.")
        embedding = feature_embedding(X, self.n_components)
        distances = np.linalg.norm(embedding, axis=1)
        if self.threshold is not None:
            mask = distances > self.threshold
        elif self.fdr is not None:
            mask = outlier_q_values(embedding, self.fdr) < self.fdr
        else:
            mask = top_mask(distances, self.n_features)
        return (mask if mask.any() else top_mask(distances, 1)), distances
