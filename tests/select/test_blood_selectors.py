import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import entr, logsumexp
from sklearn.decomposition import PCA
from sklearn.linear_model import lars_path
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from mirlib.classify.pca_lda import PCALDA
from mirlib.errors import InputError
from mirlib.names import MirBase
from mirlib.preprocess.scales import standardized
from mirlib.select import gsmmd
from mirlib.select.lasso import LassoSelector
from mirlib.select.panel import AbundanceSelector, FixedSelector, match_panel
from mirlib.select.pca import PCASelector, feature_embedding, outlier_q_values
from mirlib.select.rfe import RFESelector, bootstrap_counts, elimination_ranks
from mirlib.select.sam import SAMSelector, sam_statistics
from mirlib.select.ttest import TTestSelector, welch_test
from mirlib.select.uff import UFFSelector, entropy_contributions
from tests import r_answers

SUPERVISED = [
    TTestSelector(4),
    SAMSelector(4),
    SAMSelector(4, 20),
    LassoSelector(4),
    RFESelector(4),
    RFESelector(4, n_bootstraps=5),
]
ALL = [*SUPERVISED, PCASelector(4), UFFSelector(4), AbundanceSelector(4), gsmmd.GsMMDSelector(4)]
shapes = st.tuples(st.integers(4, 25), st.integers(3, 40), st.integers(0, 999))


def planted(n_cases=25, n_controls=30, n_features=120, effect=2.5):
    """Features 0 and 1 are up in the cases, and 2 and 3 down."""
    X = np.random.default_rng(0).normal(size=(n_cases + n_controls, n_features))
    is_case = np.arange(len(X)) < n_cases
    X[is_case, :4] += effect * np.array([1, 1, -1, -1])
    return X, is_case


def skewed(n, p, seed):
    rng = np.random.default_rng(seed)
    return rng.normal(1, 1, size=(n, p)) * rng.lognormal(0, 1.5, p)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("selector", [*ALL, FixedSelector()], ids=repr)
def test_estimator_checks(selector):
    check_estimator(selector)


@pytest.mark.parametrize("selector", [*SUPERVISED, PCASelector(4, n_components=1)], ids=repr)
def test_planted_features_are_found(selector):
    assert selector.fit(*planted()).get_support(indices=True).tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("selector", SUPERVISED, ids=repr)
def test_each_of_three_classes_gets_its_marker(selector):
    X, y = planted(effect=0)[0], np.arange(55) % 3
    X[:, 5:8] += 4 * (y[:, None] == np.arange(3))
    assert {5, 6, 7} <= set(selector.fit(X, y).get_support(indices=True))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("selector", ALL, ids=repr)
def test_a_constant_feature_a_wide_matrix_and_a_class_of_five(selector):
    X, is_case = planted(n_cases=5)
    X[:, 9] = 0.1
    frame = pd.DataFrame(X).add_prefix("miR-")
    pipeline = make_pipeline(selector, PCALDA()).fit(frame, np.where(is_case, "tumour", "normal"))
    names = pipeline[0].get_feature_names_out()
    assert len(names) == 4
    assert "miR-9" not in names
    assert np.isfinite(pipeline.predict_proba(frame)).all()


@given(shapes)
def test_embedding_is_the_pca_of_the_features(shape):
    X = skewed(*shape)
    np.testing.assert_allclose(abs(feature_embedding(X)[:, ::-1]), abs(PCA(2).fit_transform(X.T)), atol=1e-6)


@pytest.mark.parametrize("shape", [(450, 600), (600, 450)])
def test_a_large_embedding_is_exact_even_in_noise(shape):
    X = np.random.default_rng(0).normal(size=shape)
    exact = PCA(2, svd_solver="full").fit_transform(X.T)
    np.testing.assert_allclose(abs(feature_embedding(X)[:, ::-1]), abs(exact), atol=1e-6)
    assert not feature_embedding(np.ones(shape)).any()


def test_threshold_keeps_what_lies_beyond_it():
    X = skewed(10, 40, 0)
    distances = np.linalg.norm(PCA(2).fit_transform(X.T), axis=1)
    assert (PCASelector(threshold=8).fit(X).support_ == (distances > 8)).all()
    assert PCASelector(threshold=1e9).fit(X).get_support(indices=True) == [distances.argmax()]


def test_data_driven_cut_off_finds_outliers_and_none_in_a_gaussian_cloud():
    cloud = np.random.default_rng(0).normal(size=(1000, 2))
    assert (outlier_q_values(cloud) < 0.01).sum() == 0
    # These inflate the plain variance tenfold, which would hide the nearer ones.
    cloud[:20] = np.linspace(5, 40, 20)[:, None] * (-1) ** np.arange(20)[:, None]
    assert np.flatnonzero(outlier_q_values(cloud) < 0.01).tolist() == list(range(20))


def test_welch_matches_scipy():
    X, is_case = planted(n_cases=7)
    expected = stats.ttest_ind(X[is_case], X[~is_case], equal_var=False)
    np.testing.assert_allclose(welch_test(X, is_case), (expected.statistic, expected.pvalue), rtol=1e-9)


@pytest.mark.parametrize("case", r_answers.cases("sam"))
def test_sam_matches_samr(case):
    d, s0 = sam_statistics(case["x"], case["y"] == 1)
    assert s0 == pytest.approx(case["s0"])
    np.testing.assert_allclose(d, case["d"], atol=1e-8)


def test_sam_s_p_values_pool_the_statistics_of_all_shuffles():
    X, is_case = planted(effect=0.7)
    d, s0 = sam_statistics(X, is_case)
    null = []
    for shuffle in np.random.default_rng(3).permuted([is_case] * 30, axis=1):
        difference = X[shuffle].mean(axis=0) - X[~shuffle].mean(axis=0)
        null.append(difference / (difference / stats.ttest_ind(X[shuffle], X[~shuffle]).statistic + s0))
    reached = (np.abs(null).reshape(-1, 1) >= abs(d)).sum(axis=0)
    np.testing.assert_allclose(-SAMSelector(4, 30, 3).fit(X, is_case).scores_, (reached + 1) / (30 * 120 + 1))


def test_by_p_value_sam_takes_the_first_of_the_features_that_no_shuffle_reaches():
    X, is_case = planted()
    X[is_case, 3] -= 3
    assert SAMSelector(1).fit(X, is_case).get_support(indices=True) == [3]
    assert SAMSelector(1, n_permutations=100).fit(X, is_case).get_support(indices=True) == [0]


def test_lasso_selects_in_the_order_of_entry():
    X, is_case = planted(effect=0.8)
    order = lars_path(standardized(X), is_case - is_case.mean(), method="lasso", max_iter=8)[1]
    assert np.argsort(-LassoSelector(8).fit(X, is_case).scores_)[:8].tolist() == order


@given(shapes)
def test_uff_equals_one_svd_a_feature(shape):
    X = skewed(*shape)

    def entropy(matrix):
        squares = np.linalg.svd(matrix, compute_uv=False) ** 2
        return entr(squares / squares.sum()).sum() / np.log(X.shape[1])

    expected = [entropy(X) - entropy(np.delete(X, j, axis=1)) for j in range(X.shape[1])]
    np.testing.assert_allclose(entropy_contributions(X), expected, atol=1e-7)


@pytest.mark.parametrize(("direction", "expected"), [("up", [0, 1]), ("down", [2, 3])])
def test_gsmmd_tells_the_direction(direction, expected):
    assert gsmmd.GsMMDSelector(2, direction).fit(*planted()).get_support(indices=True).tolist() == expected


def test_gsmmd_recovers_its_model_and_its_densities_are_multivariate_normal():
    rng, is_case = np.random.default_rng(0), np.arange(16) < 7

    def block(n, p, mean, variance, correlation):
        shared, own = rng.normal(size=p), rng.normal(size=(n, p))
        return mean + np.sqrt(variance) * (np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own)

    truth = np.array([(2, 1, 0.2), (-1, 2, 0.1), (0, 1, 0.5), (-2, 0.5, 0.3), (1, 1, 0.1)])
    up, down = (np.vstack([block(7, 600, *truth[b]), block(9, 600, *truth[b + 1])]) for b in (0, 3))
    X = np.hstack([up, block(16, 1800, *truth[2]), down])
    log_joint, (mean, along, across) = gsmmd.fit_mixture(X, is_case)

    sizes = np.array([7, 9, 16, 7, 9])
    shared = (along - across) / sizes
    np.testing.assert_allclose(np.c_[mean, shared + across, shared / (shared + across)], truth, atol=0.1)
    parts = [X[is_case], X[~is_case], X, X[is_case], X[~is_case]]
    density = [
        stats.multivariate_normal(np.full(n, mean[b]), across[b] * np.eye(n) + shared[b]).logpdf(parts[b].T)
        for b, n in enumerate(sizes)
    ]
    log_shares = log_joint.T - np.c_[density[0] + density[1], density[2], density[3] + density[4]]
    np.testing.assert_allclose(log_shares - logsumexp(log_shares[0]), [log_shares[0]] * 3000, atol=1e-8)
    np.testing.assert_allclose(np.exp(log_shares[0]), [0.2, 0.6, 0.2], atol=0.01)


def test_rfe_equals_refitting_libsvm_on_each_bootstrap():
    X, is_case = planted(effect=0.5)
    counts = bootstrap_counts(is_case, 3, seed=0)
    assert (counts[:, is_case].sum(axis=1) == 25).all()
    for count, ranks in zip(counts, elimination_ranks(X, is_case, counts, 5, tol=1e-8), strict=True):
        rows, order, n_alive = np.repeat(np.arange(55), count), np.arange(120), 120
        while True:
            weights = SVC(kernel="linear", tol=1e-8).fit(X[rows][:, order[:n_alive]], is_case[rows]).coef_[0]
            order[:n_alive] = order[np.argsort(-abs(weights))]
            if n_alive == 5:
                break
            n_alive -= max(n_alive // 5, 1)
        assert np.argsort(ranks).tolist() == order.tolist()


def test_fixed_selector_takes_names_and_refuses_an_absent_one():
    frame = pd.DataFrame(np.eye(3), columns=["a", "b", "c"])
    assert FixedSelector(["c", "a"]).fit(frame).get_feature_names_out().tolist() == ["a", "c"]
    with pytest.raises(InputError, match="not in the matrix: d"):
        FixedSelector(["a", "d"]).fit(frame)


def test_the_panel_is_found_under_old_and_new_names_without_mirbase():
    matches = match_panel(["hsa-miR-16-5p", "hsa-miR-92a", "hsa-miR-425-3p"], MirBase())
    found = {name: features for name, features in matches.items() if features}
    assert found == {"hsa-miR-16": ["hsa-miR-16-5p"], "hsa-miR-92a": ["hsa-miR-92a"]}


@pytest.mark.parametrize(
    "selector",
    [PCASelector(0), PCASelector(n_components=0), TTestSelector(2.5), RFESelector(step=1), gsmmd.GsMMDSelector(2, "x")],
    ids=repr,
)
def test_bad_settings_are_refused(selector):
    with pytest.raises(InputError):
        selector.fit(*planted())


def test_of_several_classes_a_feature_scores_by_the_one_that_it_marks_best():
    X, y = np.random.default_rng(0).normal(size=(30, 8)), np.arange(30) % 3
    p = [stats.ttest_ind(X[y == k], X[y != k], equal_var=False).pvalue for k in range(3)]
    np.testing.assert_allclose(TTestSelector(3).fit(X, y).scores_, -np.log10(np.min(p, axis=0)))
