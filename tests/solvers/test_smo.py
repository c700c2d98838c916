import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.svm import SVC

from mirlib.solvers.smo import solve_dual


def problem(seed, n=40, p=5):
    rng = np.random.default_rng(seed)
    signs = np.where(np.arange(n) % 3 == 0, 1.0, -1.0)
    values = rng.normal(size=(n, p)) + 0.5 * signs[:, None]
    return values @ values.T, signs, rng.uniform(0.5, 2, n)


def decisions(gram, rows, signs, upper, alpha):
    intercept, _ = solve_dual(gram, rows, signs, upper, alpha, 1e-8, 10**7)
    return gram[:, rows] @ (alpha * signs) + intercept


@settings(max_examples=25, deadline=None, derandomize=True)
@given(seed=st.integers(0, 1000), cost=st.sampled_from([1e-3, 0.1, 1.0, 10.0]))
def test_agrees_with_libsvm_on_a_weighted_subset(seed, cost):
    gram, signs, weights = problem(seed)
    rows = np.random.default_rng(seed).permutation(40)[:30]
    peer = SVC(kernel="precomputed", C=cost, tol=1e-8)
    peer.fit(gram[np.ix_(rows, rows)], signs[rows], sample_weight=weights[rows])
    ours = decisions(gram, rows, signs[rows], cost * weights[rows], np.zeros(30))
    assert ours == pytest.approx(peer.decision_function(gram[:, rows]), abs=1e-3)


@pytest.mark.parametrize("cost", [1e-3, 1.0])
def test_a_warm_start_with_a_zero_bound_equals_a_refit_without_the_sample(cost):
    gram, signs, _ = problem(0)
    rows, solution = np.arange(40), np.zeros(40)
    decisions(gram, rows, signs, np.full(40, cost), solution)
    for left_out in rows:
        kept = np.delete(rows, left_out)
        warm = decisions(gram, rows, signs, cost * (rows != left_out), solution.copy())
        cold = decisions(gram, kept, signs[kept], np.full(39, cost), np.zeros(39))
        assert warm == pytest.approx(cold, abs=1e-5)


def test_identical_samples_of_both_classes_end_at_their_bounds():
    alpha = np.zeros(4)
    signs = np.array([1.0, 1.0, -1.0, -1.0])
    assert decisions(np.ones((4, 4)), np.arange(4), signs, np.ones(4), alpha) == pytest.approx(0)
    assert alpha == pytest.approx(1)


def test_running_out_of_steps_is_reported():
    gram, signs, weights = problem(0)
    assert solve_dual(gram, np.arange(40), signs, weights, np.zeros(40), 1e-8, 3)[1] == 3
