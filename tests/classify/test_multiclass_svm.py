import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from mirlib.classify import multiclass_svm
from mirlib.classify.multiclass_svm import LinearSVM, gram_matrix, predict_from_gram
from mirlib.solvers.newton import solve_stiff_dual
from mirlib.solvers.smo import solve_dual


def overlapping(seed, n=240, p=12, n_classes=4):
    rng = np.random.default_rng(seed)
    codes = rng.integers(n_classes, size=n)
    return rng.normal(size=(n_classes, p))[codes] * 0.6 + rng.normal(size=(n, p)), codes


def test_passes_the_estimator_checks():
    check_estimator(LinearSVM(), on_skip=None)


@pytest.mark.parametrize("by_working_sets", [False, True])
def test_both_routes_find_libsvm_s_planes(by_working_sets, monkeypatch):
    if by_working_sets:
        monkeypatch.setattr(multiclass_svm, "_GRAM_SAMPLES", 0)
        monkeypatch.setattr(multiclass_svm, "_CHUNK", 10)
    values, codes = overlapping(0)
    ours, peer = LinearSVM(0.5).fit(values, codes), SVC(kernel="linear", C=0.5, tol=1e-6).fit(values, codes)
    assert ours.coef_ == pytest.approx(peer.coef_, abs=5e-3)
    assert ours.intercept_ == pytest.approx(peer.intercept_, abs=5e-3)
    assert (ours.predict(values) == peer.predict(values)).all()


@pytest.mark.parametrize(("kernel", "theirs"), [("linear", "linear"), ("polynomial", "poly"), ("radial", "rbf")])
def test_a_shared_gram_matrix_gives_libsvm_s_calls(kernel, theirs):
    values, codes = overlapping(1)
    train = np.flatnonzero(codes != 1)[:100]  # a class that training lacks must not shift the others' codes
    peer = SVC(kernel=theirs, gamma=1 / (12 * values.var())).fit(values[train], codes[train])
    assert (predict_from_gram(gram_matrix(values, kernel), codes, train) == peer.predict(values)).all()


@given(seed=st.integers(0, 1000), p=st.sampled_from([5, 100]))
def test_newton_steps_close_the_duality_gap_on_unscaled_data(seed, p):
    values, codes = overlapping(seed, 80, p, 2)
    values *= np.geomspace(1, 1e4, p)
    gram, signs, alpha = values @ values.T, 2.0 * codes - 1, np.zeros(80)
    intercept, converged = solve_stiff_dual(gram, np.arange(80), signs, np.ones(80), alpha, 1e-3)
    plane = (alpha * signs) @ values
    gap = plane @ plane + np.maximum(0, 1 - signs * (values @ plane + intercept)).sum() - alpha.sum()
    assert converged
    assert alpha.min() >= 0 and alpha.max() <= 1 and abs(alpha @ signs) < 1e-6
    assert gap < 80 * 1e-3


def test_smo_alone_does_not_finish_such_a_problem():
    values, codes = overlapping(0, 80, 5, 2)
    values *= np.geomspace(1, 1e4, 5)
    steps = solve_dual(values @ values.T, np.arange(80), 2.0 * codes - 1, np.ones(80), np.zeros(80), 1e-3, 50_000)[1]
    assert steps == 50_000
