"""SVM-RFE on 40 bootstrap samples, dropping a fifth of the remaining miRNAs in each round."""

import numpy as np
from sklearn.feature_selection import RFE
from sklearn.svm import SVC

from mirlib.preprocess.scales import standardized
from mirlib.select.rfe import RFESelector, bootstrap_counts
from tests.benchmarks.harness import Contest, Peer
from tests.benchmarks.tasks.uff import lung_cancer


def workload(scale):
    X, is_case = lung_cancer(scale)
    return lambda: -RFESelector(10, n_bootstraps=40).fit(X, is_case).scores_


def _bootstraps(X, is_case):
    scaled = standardized(X)
    for count in bootstrap_counts(is_case, 40, seed=0):
        yield scaled[count > 0], is_case[count > 0], count[count > 0]


def _by_svc(X, is_case):
    """The same rounds as ours, which scikit-learn's RFE cannot make: its step does not shrink."""
    ranks = []
    for values, y, weight in _bootstraps(X, is_case):
        order, n_alive = np.arange(X.shape[1]), X.shape[1]
        while True:
            svm = SVC(kernel="linear").fit(values[:, order[:n_alive]], y, sample_weight=weight)
            order[:n_alive] = order[np.argsort(-abs(svm.coef_[0]))]
            if n_alive == 10:
                break
            n_alive = max(n_alive - n_alive // 5, 10)
        ranks.append(np.argsort(order) + 1)
    return np.mean(ranks, axis=0)


def _by_rfe(X, is_case):
    """As many fits as ours, with a constant step."""
    rfe = RFE(SVC(kernel="linear"), n_features_to_select=10, step=41)
    return [rfe.fit(values, y, sample_weight=weight).ranking_ for values, y, weight in _bootstraps(X, is_case)]


def _agrees(ours, theirs):
    # libsvm stops at a tolerance of 0.001, so near ties can fall the other way, and later rounds inherit that.
    same_panel = set(np.argsort(ours)[:10]) == set(np.argsort(theirs)[:10])
    return same_panel and np.corrcoef(ours, theirs)[0, 1] > 0.999


def contest():
    X, is_case = lung_cancer(1)
    peers = [
        Peer("scikit-learn RFE", lambda: _by_rfe(X, is_case)),
        Peer("a loop of scikit-learn SVC", lambda: _by_svc(X, is_case), agrees=_agrees),
    ]
    return Contest("40 bootstraps, 863 miRNAs x 102 samples", workload(1), peers)
