import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from mirlib.classify import multiclass_svm
from mirlib.classify.multiclass_svm import LinearSVM
from mirlib.evaluate.held_out import cross_predict
from mirlib.evaluate.splits import share_splits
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


@pytest.mark.parametrize("n_splits", [1, 8])
def test_with_or_without_a_shared_gram_matrix_the_calls_are_libsvm_s(n_splits):
    values, codes = overlapping(1)
    values[:, 0], splits = 3, share_splits(codes, 0.4, n_splits)
    # A class that training lacks must not shift the others' codes.
    splits[0] = splits[0][0][codes[splits[0][0]] != 1], splits[0][1]
    assert (LinearSVM().predict_splits(values, codes, splits) is None) == (n_splits == 1)
    ours, peer = (cross_predict(model, values, codes, splits) for model in (LinearSVM(), SVC(kernel="linear")))
    assert (ours.codes != peer.codes).mean() < 0.002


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
