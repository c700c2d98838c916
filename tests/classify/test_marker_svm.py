import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import LeaveOneGroupOut
from sklearn.svm import SVC

from mirlib.classify.marker_svm import single_marker_decisions

IS_CASE = np.arange(18) < 11
FOLDS = {"samples": np.arange(18), "patients": np.r_[0:11, 0:5, 11:13]}


def by_svc(X, folds, cost):
    decisions = np.empty(len(X))
    for train, test in LeaveOneGroupOut().split(X, groups=folds):
        y = IS_CASE[train]
        svm = SVC(kernel="linear", C=cost, class_weight="balanced", tol=1e-9).fit(X[train], y)
        scores, intercept = X @ svm.coef_[0], svm.intercept_[0]
        if np.allclose(np.abs(svm.dual_coef_).sum(), cost * len(y)):
            # With every sample at its bound, a range of intercepts is optimal. Rounding can push libsvm to an end.
            intercept = -(scores[train][y].max() + scores[train][~y].min()) / 2
        decisions[test] = scores[test] + intercept
    return decisions


@pytest.mark.parametrize("folds", FOLDS.values(), ids=FOLDS)
@pytest.mark.parametrize("cost", [0.3, 5])
def test_decisions_equal_those_of_svc(folds, cost):
    X = np.random.default_rng(0).normal(size=(18, 5)) + np.outer(IS_CASE, [-8, -1.5, 1, 2, 6]) + 50
    X[:, 3] = X[:, 3].round()
    expected = np.column_stack([by_svc(x[:, None] - 50, folds, cost) for x in X.T])
    assert single_marker_decisions(X, IS_CASE, folds, cost) == pytest.approx(expected, abs=1e-4)


@given(st.lists(st.integers(-5, 5), min_size=18, max_size=18))
def test_neither_the_marker_s_sign_nor_the_order_of_samples_matters(values):
    X, folds = np.array(values, dtype=float)[:, None], FOLDS["samples"]
    decisions = single_marker_decisions(X, IS_CASE, folds)
    assert single_marker_decisions(-X, IS_CASE, folds) == pytest.approx(decisions, abs=1e-9)
    assert single_marker_decisions(X[::-1], ~IS_CASE[::-1], folds)[::-1] == pytest.approx(-decisions, abs=1e-9)


def test_a_constant_marker_decides_nothing():
    assert not single_marker_decisions(np.ones((18, 1)), IS_CASE, FOLDS["samples"]).any()
