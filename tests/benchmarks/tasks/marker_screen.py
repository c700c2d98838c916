"""A leave-one-out SVM for each marker alone."""

import numpy as np
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.svm import SVC

from mirlib.classify.marker_svm import single_marker_decisions
from mirlib.datasets.pancreas import other_cancer
from mirlib.datasets.simulate import simulate_cohort
from mirlib.integrate.screen import svm_cost
from mirlib.preprocess.scales import standardized
from tests.benchmarks.harness import REAL, Contest, Peer

MARKERS, PEER_MARKERS = 1000, 25


def _data(scale):
    """104 tumours and 17 normals, as in the paper."""
    if REAL and scale == 1:
        breast = other_cancer("breast").genes
        X = np.vstack([breast.with_labels("tumour").values[:104], breast.with_labels("normal").values[:17]])
        return standardized(X[:, :MARKERS]), np.arange(121) < 104
    size = MARKERS * scale
    cohort = simulate_cohort({"tumour": 104, "normal": 17}, size, "log", size // 5, 1.5, marker_pool=size)
    return standardized(cohort.values.to_numpy()), (cohort.labels == "tumour").to_numpy()


def workload(scale):
    X, is_case = _data(scale)
    return lambda: single_marker_decisions(X, is_case, np.arange(len(X)), svm_cost(is_case))


def _by_svc(X, is_case):
    svm = SVC(kernel="linear", C=svm_cost(is_case), class_weight="balanced")
    return np.column_stack(
        [cross_val_predict(svm, x[:, None], is_case, cv=LeaveOneOut(), method="decision_function") for x in X.T]
    )


def _agrees(ours, theirs):
    # Where every sample is a support vector the intercept is not unique, and rounding decides libsvm's.
    return np.mean(np.abs(ours[:, :PEER_MARKERS] - theirs) < 0.01) > 0.98


def contest():
    X, is_case = _data(1)
    peer = Peer(
        "cross_val_predict with SVC", lambda: _by_svc(X[:, :PEER_MARKERS], is_case), PEER_MARKERS / MARKERS, _agrees
    )
    return Contest("leave-one-out SVM, 1,000 markers x 121 samples", workload(1), [peer])
