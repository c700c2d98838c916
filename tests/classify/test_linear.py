import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight

from mirlib.classify.calibration import calibration_slope
from mirlib.classify.linear import fit_linear_svm, fit_logistic


@pytest.mark.parametrize("sizes", [(30, 12), (25, 12, 6), (400, 150)])
@pytest.mark.parametrize("shift", [0, 1, 20])
@pytest.mark.parametrize(
    ("fit", "peer", "tolerance"),
    [
        (fit_logistic, LogisticRegression(solver="newton-cholesky", tol=1e-12), 1e-4),
        (fit_linear_svm, SVC(kernel="linear", C=1 / 4, tol=1e-8), 5e-3),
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
    assert 0 < calibration_slope(np.eye(2)[1 - codes], codes) < 0.01
