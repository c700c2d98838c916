import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from mirlib.classify.lasso import FRACTIONS, LassoClassifier
from mirlib.classify.pca_lda import PCALDA, fit_discriminant
from mirlib.classify.radial_svm import RadialSVM
from mirlib.errors import InputError
from mirlib.solvers.lars import lasso_path
from tests import r_answers

CLASSIFIERS = [PCALDA(), RadialSVM(), LassoClassifier()]


def two_classes(n=30, p=8, seed=0):
    is_case = np.arange(n) % 3 == 0
    return np.random.default_rng(seed).normal(size=(n, p)) + 1.5 * is_case[:, None] * (np.arange(p) < 3), is_case


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("classifier", CLASSIFIERS, ids=repr)
def test_estimator_checks(classifier):
    check_estimator(classifier)


@pytest.mark.parametrize("case", r_answers.cases("lda"))
def test_lda_posteriors_match_mass(case):
    for k, expected in enumerate(case["posterior"], start=1):
        np.testing.assert_allclose(PCALDA(k).fit(case["x"], case["y"]).predict_proba(case["x"]), expected, atol=1e-8)
    left_out = softmax(fit_discriminant(case["x"], case["y"]).leave_one_out(), axis=1)
    np.testing.assert_allclose(left_out.transpose(2, 0, 1), case["left_out"], atol=1e-8)


def test_svm_decisions_match_e1071():
    (case,) = r_answers.cases("svm")
    decisions = RadialSVM().fit(case["x"], case["y"]).decision_function(case["new"])
    np.testing.assert_allclose(decisions, case["decision"], atol=1e-4)


@pytest.mark.parametrize("case", r_answers.cases("lasso"))
def test_lasso_path_matches_lars(case):
    path, fractions = lasso_path(case["x"], case["y"].astype(float)), np.arange(11) / 10
    np.testing.assert_allclose(path.coefficients(fractions), case["coefficients"], atol=1e-7)
    np.testing.assert_allclose(path.predict(case["new"], fractions), case["predicted"], atol=1e-7)


@given(st.integers(5, 30), st.integers(1, 60), st.integers(0, 999), st.booleans())
def test_every_knot_is_a_lasso_solution_even_with_tied_sparse_counts(n, p, seed, sparse):
    X, is_case = two_classes(n, p, seed)
    path = lasso_path(X := np.floor(X.clip(0)) if sparse else X, is_case.astype(float))
    columns = (X - path.centre) / path.length
    slopes = (is_case - is_case.mean() - path.knots @ columns.T) @ columns
    penalty = abs(slopes).max(axis=1, keepdims=True)
    used = abs(path.knots) > 1e-9
    np.testing.assert_allclose(slopes[used], (np.sign(path.knots) * penalty)[used], atol=1e-7)
    assert penalty[-1] < 1e-7


@pytest.mark.parametrize(
    ("classifier", "tolerance"), [(PCALDA(8), 1e-8), (RadialSVM(2), 2e-3), (LassoClassifier(0.3), 1e-8)]
)
def test_leave_one_out_equals_the_plain_loop(classifier, tolerance):
    # With every component kept, it makes no difference that PCA saw the left-out sample.
    X, is_case = two_classes()
    expected = cross_val_predict(classifier, X, is_case, cv=LeaveOneOut(), method="decision_function")
    scores = classifier.leave_one_out(pd.DataFrame(X), np.where(is_case, "tumour", "normal"))
    np.testing.assert_allclose(scores.squeeze(), expected, atol=tolerance)


@given(st.integers(6, 25), st.integers(1, 12), st.integers(0, 999))
def test_the_svm_s_leave_one_out_equals_libsvm_even_where_one_sample_alone_detects_a_feature(n, p, seed):
    X, is_case = two_classes(n, p, seed)
    X = np.c_[X + 1000, np.arange(n) == 1]
    for i, ours in enumerate(RadialSVM(4).leave_one_out(X, is_case).squeeze()):
        rest = np.arange(n) != i
        spread = X[rest].std(axis=0, ddof=1)
        scaled = (X - X.mean(axis=0)) / np.where(spread > 0, spread, np.inf)
        peer = SVC(C=4, gamma=1 / (p + 1), class_weight="balanced", tol=1e-6).fit(scaled[rest], is_case[rest])
        # With no sample on the margin the intercept is not unique.
        if (abs(peer.dual_coef_[0]) < 4 * peer.class_weight_[1 * is_case[rest][peer.support_]] - 1e-3).any():
            assert ours == pytest.approx(peer.decision_function(scaled[[i]])[0], abs=0.01)


@pytest.mark.parametrize("cost", [0.05, 0.3])
def test_a_weak_svm_finds_nothing_in_noise(cost):
    # Every sample ends on its bound. Rounding must not then let the left-out label set the intercept.
    X, is_case = np.random.default_rng(0).normal(size=(40, 10)), np.arange(40) < 20
    assert 0.3 < ((RadialSVM(cost).leave_one_out(X, is_case).squeeze() > 0) == is_case).mean() < 0.7


@pytest.mark.parametrize("classifier", CLASSIFIERS, ids=repr)
def test_leave_one_out_refuses_three_classes_and_gaps(classifier):
    X, is_case = two_classes()
    with pytest.raises(InputError, match="the classes are: 0, 1, 2"):
        classifier.leave_one_out(X, np.arange(30) % 3)
    with pytest.raises(ValueError, match="NaN"):
        classifier.leave_one_out(np.where(X > 2, np.nan, X), is_case)


def test_lasso_panels_are_those_of_each_refit():
    X, is_case = two_classes()
    expected = [LassoClassifier(0.3).fit(X[rest], is_case[rest]).coef_[0] != 0 for rest in ~np.eye(30, dtype=bool)]
    assert (LassoClassifier().leave_one_out(X, is_case, return_panels=True)[1][:, 30] == expected).all()


def test_lda_keeps_components_until_the_informative_one():
    X, is_case = two_classes(60)
    X = X[:, 3:] * [30, 10, 0.1, 0.1, 0.1]
    X[:, 2] += 3 * is_case
    assert PCALDA().fit(X, is_case).n_components_ == 3


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("classifier", CLASSIFIERS, ids=repr)
def test_a_constant_feature_a_wide_matrix_and_a_class_of_five(classifier):
    X, is_case = two_classes(15, 40)
    X[:, :20] += 3 * is_case[:, None]
    X[:, 30] = 0.1
    assert (classifier.fit(X[:12], is_case[:12]).predict(X[12:]) == is_case[12:]).all()
    assert np.isfinite(classifier.leave_one_out(X, is_case)).all(axis=None)
    assert np.isfinite(classifier.fit(np.ones((15, 3)), is_case).decision_function(X[:, :3])).all()


@pytest.mark.parametrize("unit", [1, 1e-6])
def test_lda_ignores_the_rounding_between_twin_features(unit):
    X, is_case = two_classes()
    twins = np.c_[X, X[:, 0] + 1e-5 * is_case] * unit
    assert PCALDA(9).fit(twins, is_case).n_components_ == 8


def test_the_lasso_s_fraction_has_the_best_balanced_accuracy_and_not_the_best_plain_one():
    is_case, fold = np.arange(60) >= 50, np.arange(60) % 5
    X = np.random.default_rng(0).normal(0.4 * is_case[:, None], 1, (60, 25))
    hits = np.empty((60, len(FRACTIONS)))
    for test in (fold == k for k in range(5)):
        calls = lasso_path(X[~test], 1.0 * is_case[~test]).predict(X[test], FRACTIONS) > 0.5
        hits[test] = calls == is_case[test, None]
    balanced = (hits[is_case].mean(axis=0) + hits[~is_case].mean(axis=0)).round(9)
    assert LassoClassifier().fit(X, is_case).fraction_ == FRACTIONS[balanced.argmax()]
    assert balanced.argmax() != hits.sum(axis=0).argmax()


def test_replicates_on_both_sides_do_not_choose_the_lasso_s_fraction():
    X, is_case = np.random.default_rng(0).normal(size=(30, 200)), np.arange(30) % 2 == 0
    twice = np.arange(60) // 2
    alone = LassoClassifier().fit(X, is_case).fraction_
    assert LassoClassifier().fit(X[twice], is_case[twice], groups=twice).fraction_ == alone
    assert LassoClassifier().fit(X[twice], is_case[twice]).fraction_ != alone
