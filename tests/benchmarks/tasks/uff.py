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


def _by_eigvalsh(X):
    def entropy(gram):
        squares = np.linalg.eigvalsh(gram).clip(0)
        return entr(squares / squares.sum()).sum() / np.log(X.shape[1])

    gram = X @ X.T
    return entropy(gram) - np.array([entropy(gram - np.outer(feature, feature)) for feature in X.T])


def _agrees(ours, theirs):
    return np.allclose(ours, theirs, rtol=0, atol=1e-10)


def contest():
    X, _ = lung_cancer(1)
    peer = Peer("eigvalsh of the downdated Gram matrix", lambda: _by_eigvalsh(X), agrees=_agrees)
    return Contest("863 miRNAs x 102 samples", workload(1), [peer])
