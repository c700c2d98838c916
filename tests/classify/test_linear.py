import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.utils.class_weight import compute_sample_weight

from mirlib.classify.calibration import calibration_slope
from mirlib.classify.linear import fit_estimator, fit_linear_svm, fit_logistic
from mirlib.errors import InputError


@pytest.mark.parametrize("sizes", [(30, 12), (25, 12, 6), (400, 150)])
@pytest.mark.parametrize("shift", [0, 1, 20])
@pytest.mark.parametrize(
    ("fit", "peer", "tolerance"),
    [
        (fit_logistic, LogisticRegression(solver="newton-cholesky", tol=1e-12), 1e-4),
        (fit_linear_svm, LinearSVC(C=1 / 4, intercept_scaling=300, tol=1e-12, dual=False), 1e-3),
    ],
)
def test_coefficients_match_scikit_learn(sizes, shift, fit, peer, tolerance):
    codes = np.repeat(range(len(sizes)), sizes)
    X = np.random.default_rng(0).normal(size=(len(codes), 4)) + shift * np.eye(4)[codes]
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    weights, intercepts = fit(X, codes)
    peer.fit(X, codes == codes[-1], sample_weight=compute_sample_weight("balanced", codes))
    np.testing.assert_allclose([*weights[-1], intercepts[-1]], [*peer.coef_[0], *peer.intercept_], atol=tolerance)


def test_calibration_undoes_overconfidence():
    rng = np.random.default_rng(0)
    log_odds = rng.normal(0, 2, 5000)
    codes = (rng.random(5000) < expit(log_odds)).astype(int)
    assert calibration_slope(np.column_stack([0 * log_odds, 4 * log_odds]), codes) == pytest.approx(0.25, rel=0.06)


def test_calibration_is_neither_certain_nor_reversed():
    codes = np.repeat([0, 1], 8)
    assert expit(calibration_slope(np.eye(2)[codes], codes)) == pytest.approx(9 / 10)
    assert expit(calibration_slope(np.eye(2)[codes], codes, balanced=False)) == pytest.approx(17 / 18)
    assert 0 < calibration_slope(np.eye(2)[1 - codes], codes) < 0.01


@given(st.integers(0, 10_000), st.integers(2, 40), st.integers(1, 30), st.sampled_from([0, 1, 10]))
def test_the_svm_reaches_its_optimum_on_heavy_tails(seed, n_cases, size, shift):
    codes = np.repeat([0, 1], [5, n_cases])
    X = np.random.default_rng(seed).standard_t(2, (len(codes), size)) + shift * codes[:, None]
    X, signs = (X - X.mean(axis=0)) / X.std(axis=0), 2 * codes - 1
    (_, weights), (_, intercept) = fit_linear_svm(X, codes)
    misses = np.maximum(1 - signs * (X @ weights + intercept), 0)
    pull = 2 * compute_sample_weight("balanced", codes) / size * signs * misses
    np.testing.assert_allclose([*(pull @ X), pull.sum()], [*weights, 0], atol=0.02)


def test_any_linear_estimator_gives_its_weights_and_others_are_refused():
    X, codes = np.random.default_rng(0).normal(size=(60, 4)), np.arange(60) % 3
    model = make_pipeline(MinMaxScaler(), LogisticRegression())
    weights, intercepts = fit_estimator(model, X, codes)
    np.testing.assert_allclose(X @ weights.T + intercepts, model.fit(X, codes).decision_function(X))
    # With three classes, SVC's coefficients have the right shape but are those of pairs of classes.
    for other in (SVC(), SVC(kernel="linear"), RandomForestClassifier(3)):
        with pytest.raises(InputError, match="linear"):
            fit_estimator(other, X, codes)


def test_a_batch_is_calibrated_member_by_member():
    codes = np.arange(60) % 3
    scores = np.random.default_rng(0).normal(size=(4, 60, 3)) + np.arange(4)[:, None, None] * np.eye(3)[codes]
    alone = [calibration_slope(member, codes) for member in scores]
    np.testing.assert_allclose(calibration_slope(scores, codes), alone, rtol=1e-3)
