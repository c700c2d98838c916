"""Each miRNA's contribution to the SVD entropy."""

import numpy as np
from scipy.special import entr

from mirlib.datasets import blood
from mirlib.datasets.simulate import simulate_cohort
from mirlib.preprocess.scales import zscore_samples
from mirlib.select.uff import entropy_contributions
from tests.benchmarks.harness import REAL, Contest, Peer


def lung_cancer(scale):
    """Values and cases of lung cancer against controls, with `scale` times the miRNAs."""
    sizes = {"lung cancer": 32, "control": 70}
    cohort = blood.gse31568() if REAL and scale == 1 else simulate_cohort(sizes, 863 * scale, "intensity")
    cohort = cohort.with_labels(*sizes)
    return zscore_samples(cohort.values.to_numpy()), (cohort.labels != "control").to_numpy()


def workload(scale):
    X, _ = lung_cancer(scale)
    return lambda: entropy_contributions(X)


def _by_svd(X):
    def entropy(matrix):
        squares = np.linalg.svd(matrix.T, compute_uv=False) ** 2
        return entr(squares / squares.sum()).sum() / np.log(X.shape[1])

    return entropy(X) - np.array([entropy(np.delete(X, j, axis=1)) for j in range(X.shape[1])])


def contest():
    X, _ = lung_cancer(1)
    peer = Peer("one SVD a miRNA", lambda: _by_svd(X), agrees=lambda a, b: np.allclose(a, b, rtol=0, atol=1e-10))
    return Contest("863 miRNAs x 102 samples", workload(1), [peer])
