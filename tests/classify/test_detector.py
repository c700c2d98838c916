import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.stats import multivariate_normal
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, minmax_scale
from sklearn.utils.estimator_checks import check_estimator

from mirlib.classify.detector import CompressedSensingDetector
from mirlib.datasets.simulate import simulate_cohort
from mirlib.errors import InputError
from mirlib.select.characteristics import CharacteristicSelector
from mirlib.solvers.basis_pursuit import compress_matrix

COHORT = simulate_cohort({"a": 20, "b": 24, "c": 16}, 80, "log", n_markers=5, effect=1.5)
X, Y = COHORT.values.to_numpy()[::2], COHORT.labels.to_numpy(str)[::2]
NEW = COHORT.values.to_numpy()[1::2]


@pytest.mark.parametrize("estimator", [CompressedSensingDetector(), CharacteristicSelector(2)], ids=str)
def test_estimator_checks(estimator):
    check_estimator(estimator, on_skip=None)


def test_characteristics_follow_their_definitions():
    scaled = minmax_scale(X)
    spreads = np.array([scaled[k == Y].std(axis=0, ddof=1) for k in "abc"])
    means = np.array([scaled[k == Y].mean(axis=0) for k in "abc"])
    r = np.abs([[np.corrcoef(x, k == Y)[0, 1] for x in X.T] for k in "abc"])
    five = np.column_stack([spreads.mean(0), spreads.std(0), means.std(0), r.mean(0), r.std(0)])
    assert CharacteristicSelector().characteristics(X, Y).to_numpy() == pytest.approx(five / five.max(axis=0))


def test_an_ordinal_label_gives_one_correlation():
    r = np.abs([np.corrcoef(x, ["bca".index(label) for label in Y])[0, 1] for x in X.T])
    table = CharacteristicSelector(order=list("bca")).characteristics(X, Y)
    assert table["MeanCorr"].to_numpy() == pytest.approx(r / r.max()) and not table["StdCorr"].any()
    scores = CharacteristicSelector(order=list("bca")).fit(X, Y).scores_
    assert (
        CompressedSensingDetector(3, order=list("bca")).fit(X, Y).selected_.tolist() == np.argsort(-scores)[:3].tolist()
    )


def test_the_selector_finds_planted_markers_and_skips_constants():
    cohort = simulate_cohort({"case": 30, "control": 30}, 200, "log", n_markers=6, effect=2.5)
    selector = CharacteristicSelector(6).fit(cohort.values.assign(flat=1.0), cohort.labels)
    assert set(selector.get_feature_names_out()) == set(cohort.provenance.planted["case"])


@given(st.integers(0, 1000), st.sampled_from([12, 30]), st.booleans())
def test_homotopy_reaches_the_linear_program_s_minimum(seed, n_features, repeats_a_sample):
    values = np.random.default_rng(seed).random((8, n_features)) * np.linspace(0.3, 3, n_features)
    values[0] = values[int(repeats_a_sample)]
    for feature, row in zip([4, 7], compress_matrix(values, [4, 7]), strict=True):
        allowed, signal = np.delete(values, feature, axis=1), values[:, feature]
        best = linprog(np.ones(2 * allowed.shape[1]), A_eq=np.hstack([allowed, -allowed]), b_eq=signal)
        assert values @ row == pytest.approx(signal, abs=1e-7)
        assert np.abs(row).sum() == pytest.approx(best.fun) and not row[feature]


@pytest.mark.parametrize("compression", ["literal", "indirect"])
def test_posteriors_are_those_of_the_solved_matrix_and_its_gaussian(compression):
    detector = CompressedSensingDetector(6, compression, priors=[1, 2, 5]).fit(X, Y)
    scaler = MinMaxScaler().fit(X)
    P = (
        compress_matrix(scaler.transform(X), detector.selected_)
        if compression == "indirect"
        else np.eye(80)[detector.selected_]
    )
    train, new = scaler.transform(X) @ P.T, scaler.transform(NEW) @ P.T
    means = {k: train[k == Y].mean(axis=0) for k in "abc"}
    residuals = train - np.array([means[k] for k in Y])
    variance = np.trace(residuals @ np.linalg.inv(P @ P.T) @ residuals.T) / (6 * (len(X) - 3))
    joint = np.column_stack([multivariate_normal(means[k], variance * P @ P.T).pdf(new) for k in "abc"]) * [1, 2, 5]
    assert detector.predict_proba(NEW) == pytest.approx(joint / joint.sum(axis=1, keepdims=True), abs=1e-6)


@pytest.mark.parametrize("compression", ["literal", "indirect"])
def test_one_fit_gives_the_calls_of_every_smaller_one(compression):
    counts, settings = [1, 3, 10, 25], {"compression": compression, "priors": [1, 9, 3]}
    refits = [CompressedSensingDetector(count, **settings).fit(X, Y).predict(NEW) for count in counts]
    staged = CompressedSensingDetector(25, **settings).fit(X, Y).staged_predict(NEW, counts)
    assert np.array_equal(staged.T, refits)


def test_uncompressed_is_nearest_centroid_even_where_densities_underflow():
    wide, new = np.tile(X, 40), np.tile(NEW, 40)
    detector = CompressedSensingDetector(compression="none").fit(wide, Y)
    assert not np.exp(detector.exponents(new)).any()
    assert np.array_equal(
        detector.predict(new), make_pipeline(MinMaxScaler(), NearestCentroid()).fit(X, Y).predict(NEW)
    )


def test_utilities_pick_the_best_expected_gain():
    # Calling b pays when the truth is a, so no one is called a.
    utilities = [[1, 0, 0], [2, 1, 0], [0, 0, 1]]
    plain = CompressedSensingDetector(10).fit(X, Y).predict(NEW)
    calls = CompressedSensingDetector(10, utilities=utilities).fit(X, Y).predict(NEW)
    assert (plain == "a").any() and set(calls[plain == "a"]) == {"b"}


@pytest.mark.parametrize(
    "settings", [{"priors": [1, 1]}, {"utilities": [[1]]}, {"compression": "literl"}, {"order": ["a", "b"]}]
)
def test_bad_settings_are_named(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        CompressedSensingDetector(**settings).fit(X, Y)


def test_a_feature_s_score_adds_the_characteristics_with_their_signs():
    X, y = np.random.default_rng(0).normal(size=(30, 8)), np.arange(30) % 3
    mean_std, std_std, std_mean, mean_corr, std_corr = CharacteristicSelector().characteristics(X, y).to_numpy().T
    expected = std_mean + mean_corr - mean_std - std_std - std_corr
    np.testing.assert_allclose(CharacteristicSelector(3).fit(X, y).scores_, expected)
