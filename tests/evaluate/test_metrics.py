from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from mirlib.evaluate import metrics


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.integers(0, 1000))
def test_batched_auc_matches_scikit_learn_with_ties_and_gaps(seed):
    rng = np.random.default_rng(seed)
    case, scores = np.arange(30) < 12, rng.integers(0, 6, (30, 3)).astype(float)
    scores[rng.choice(30, 5), 0] = np.nan
    expected = [roc_auc_score(case[~np.isnan(s)], s[~np.isnan(s)]) for s in scores.T]
    np.testing.assert_allclose(metrics.auc(case, scores), expected)


def test_auc_interval_is_delongs():
    case = np.arange(40) < 15
    scores = np.round(np.random.default_rng(0).normal(case), 1)
    wins = (np.sign(scores[case][:, None] - scores[~case]) + 1) / 2
    area, variance = wins.mean(), wins.mean(1).var(ddof=1) / 15 + wins.mean(0).var(ddof=1) / 25
    expected = expit(logit(area) + np.array([-1, 1]) * 1.959964 * np.sqrt(variance) / (area * (1 - area)))
    np.testing.assert_allclose(metrics.auc_interval(case, scores), expected, rtol=1e-6)
    copies = np.tile(np.arange(40), 4)
    np.testing.assert_allclose(metrics.auc_interval(case[copies], scores[copies], copies), expected, rtol=1e-6)


def test_perfect_separation_of_few_samples_is_still_uncertain():
    low, high = metrics.auc_interval([0, 0, 0, 1, 1, 1], range(6))
    assert low < 0.5
    assert high == pytest.approx(1)


def test_balanced_accuracy_matches_scikit_learn():
    calls = np.random.default_rng(0).choice(list("abc"), (50, 3), p=[0.6, 0.3, 0.1])
    expected = [balanced_accuracy_score(calls[:, 0], column) for column in calls.T]
    np.testing.assert_allclose(metrics.balanced_accuracy(calls[:, 0], calls), expected)


def test_empirical_p_counts_ties_and_is_never_zero():
    assert metrics.empirical_p(0.1 + 0.2, [0.3, 0.1, 0.2]) == 0.5
    assert metrics.empirical_p([9, 0], np.ones((99, 2))).tolist() == [0.01, 1]


def test_the_interval_covers_the_true_mean_recall():
    rng, sizes = np.random.default_rng(0), np.array([12, 60])
    low, high = np.transpose(
        [metrics.mean_recall_interval(rng.binomial(sizes, [0.7, 0.9]) / sizes, sizes) for _ in range(1000)]
    )
    assert 0.93 < ((low < 0.8) & (high > 0.8)).mean() < 0.98


@given(st.integers(2, 8), st.integers(1, 19), st.integers(0, 999))
def test_nogueira_is_kunchevas_mean_overlap_for_panels_of_one_size(n_runs, k, seed):
    masks = np.random.default_rng(seed).random((n_runs, 20)).argsort(axis=1) < k
    overlap = np.mean([(a & b).sum() for a, b in combinations(masks, 2)])
    assert metrics.nogueira_index(masks) == pytest.approx((overlap - k**2 / 20) / (k - k**2 / 20))
