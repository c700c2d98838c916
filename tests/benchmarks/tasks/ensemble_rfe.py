"""SVM-RFE on 40 bootstrap samples, dropping a fifth of the remaining miRNAs in each round."""

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC

from mirlib.preprocess.scales import standardized
from mirlib.select.rfe import RFESelector, bootstrap_counts
from tests.benchmarks.harness import Contest, Peer
from tests.benchmarks.tasks.uff import lung_cancer


def workload(scale):
    X, is_case = lung_cancer(scale)
    return lambda: -RFESelector(10, n_bootstraps=40).fit(X, is_case).scores_


@config_context(assume_finite=True, skip_parameter_validation=True)
def _by_svc(X, is_case):
    """All bootstraps share the first kernel, and each round subtracts the dropped miRNAs from it."""
    scaled, ranks = standardized(X), []
    shared = scaled @ scaled.T
    for count in bootstrap_counts(is_case, 40, seed=0):
        drawn, order, n_alive = np.flatnonzero(count), np.arange(X.shape[1]), X.shape[1]
        kernel, columns = shared[np.ix_(drawn, drawn)], scaled[drawn].T.copy()
        while True:
            svm = SVC(kernel="precomputed").fit(kernel, is_case[drawn], sample_weight=count[drawn])
            pulls, alive = np.bincount(svm.support_, svm.dual_coef_[0], len(drawn)), order[:n_alive]
            alive[:] = alive[np.argsort(-abs(columns[alive] @ pulls))]
            if n_alive == 10:
                break
            n_alive = max(n_alive - n_alive // 5, 10)
            dropped = columns[alive[n_alive:]]
            kernel -= dropped.T @ dropped
        ranks.append(np.argsort(order) + 1)
    return np.mean(ranks, axis=0)


def _agrees(ours, theirs):
    # libsvm stops at a tolerance of 0.001, so near ties can fall the other way, and later rounds inherit that.
    same_panel = set(np.argsort(ours)[:10]) == set(np.argsort(theirs)[:10])
    return same_panel and np.corrcoef(ours, theirs)[0, 1] > 0.999


def contest():
    X, is_case = lung_cancer(1)
    peer = Peer("scikit-learn SVC on a shared precomputed kernel", lambda: _by_svc(X, is_case), agrees=_agrees)
    return Contest("40 bootstraps, 863 miRNAs x 102 samples", workload(1), [peer])
