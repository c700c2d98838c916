"""A leave-one-out SVM for each marker alone."""

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC

import mirlib as ml
from mirlib.classify.marker_svm import single_marker_decisions
from mirlib.preprocess.scales import standardized
from tests.benchmarks.harness import REAL, Contest, Peer

MARKERS, PEER_MARKERS = 1000, 25
# 104 tumours and 17 normals, as in the paper. At this cost a tumour's weight is 1.
IS_CASE, COST = np.arange(121) < 104, 2 * 104 / 121


def _data(scale):
    if REAL and scale == 1:
        breast = ml.datasets.pancreas.other_cancer("breast")["mRNA"]
        X = np.vstack([breast.with_labels("tumour").values[:104], breast.with_labels("normal").values[:17]])
        return standardized(X[:, :MARKERS])
    size = MARKERS * scale
    cohort = ml.datasets.simulate_cohort({"tumour": 104, "normal": 17}, size, "log", size // 5, 1.5, marker_pool=size)
    return standardized(cohort.values.to_numpy())


def workload(scale):
    X = _data(scale)
    return lambda: single_marker_decisions(X, IS_CASE, np.arange(len(X)), COST)


def _by_svc(X):
    """One SVC refitted, with no cloning and no checks, on weights worked out once. The line is read off by hand."""
    svm, decisions = SVC(kernel="linear", C=COST), np.empty(X.shape)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for left_out in range(len(X)):
            rest, y = np.delete(X, left_out, axis=0), np.delete(IS_CASE, left_out).astype(int)
            weights = len(y) / (2 * np.bincount(y)[y])
            for marker in range(X.shape[1]):
                svm.fit(rest[:, [marker]], y, weights)
                decisions[left_out, marker] = svm.coef_[0, 0] * X[left_out, marker] + svm.intercept_[0]
    return decisions


def _agrees(ours, theirs):
    # Where every sample is a support vector the intercept is not unique, and rounding decides libsvm's.
    return np.mean(np.abs(ours[:, :PEER_MARKERS] - theirs) < 0.01) > 0.98


def contest():
    X = _data(1)
    peer = Peer("a bare loop over SVC", lambda: _by_svc(X[:, :PEER_MARKERS]), PEER_MARKERS / MARKERS, _agrees)
    return Contest("leave-one-out SVM, 1,000 markers x 121 samples", workload(1), [peer])
