from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import balanced_accuracy_score

from mirlib.classify.pca_lda import PCALDA
from mirlib.datasets.gaussian_trials import gaussian_trial
from mirlib.evaluate.two_class.contrast import Contrast
from mirlib.evaluate.two_class.stability import (
    held_out_accuracy,
    mean_frequency,
    nogueira_index,
    stability_test,
    subsamples,
)
from mirlib.select.pca import PCASelector
from mirlib.select.ttest import TTestSelector


@given(st.integers(2, 8), st.integers(1, 19), st.integers(0, 999))
def test_nogueira_is_kunchevas_mean_overlap_for_panels_of_one_size(n_runs, k, seed):
    masks = np.random.default_rng(seed).random((n_runs, 20)).argsort(axis=1) < k
    overlap = np.mean([(a & b).sum() for a, b in combinations(masks, 2)])
    assert nogueira_index(masks) == pytest.approx((overlap - k**2 / 20) / (k - k**2 / 20))


def test_mean_frequency_ignores_features_that_are_never_selected():
    assert mean_frequency(np.array([[1, 1, 0], [1, 0, 0]], dtype=bool)) == 0.75


def test_subsamples_keep_patients_whole_and_a_small_class_alive():
    contrast = replace(gaussian_trial("I", 1, 1), is_case=np.arange(200) < 6, patients=np.arange(200) // 2)
    for kept, left_out in subsamples(contrast, 300):
        assert len(kept) == 180
        assert not set(kept // 2) & set(left_out // 2)
        assert contrast.is_case[kept].sum() >= 3


def test_a_real_signal_is_stable_and_accurate():
    result = stability_test(TTestSelector(), gaussian_trial("I", 2, 1), 20)
    assert (result["always"], result["nogueira"]) == (list(range(10)), 1)
    assert result["nested_accuracy"] > 0.97


def test_pca_is_as_stable_on_shuffled_labels_where_it_predicts_nothing():
    trial = gaussian_trial("I", 3, 3)
    real = stability_test(PCASelector(), trial, 40)
    shuffles = [stability_test(PCASelector(), trial.shuffled(seed), 40) for seed in range(8)]
    assert real["nogueira"] == shuffles[0]["nogueira"] > 0.8
    assert np.mean([shuffled["nested_accuracy"] for shuffled in shuffles]) == pytest.approx(0.5, abs=0.05)


def test_held_out_accuracy_is_that_of_refitting_on_each_subsample():
    X, is_case = np.random.default_rng(0).normal(size=(40, 20)), np.arange(40) < 15
    contrast = Contrast(X, is_case, pd.RangeIndex(20), np.arange(40))
    splits = subsamples(contrast, 20)
    calls = np.concatenate([PCALDA().fit(X[kept], is_case[kept]).predict(X[left]) for kept, left in splits])
    expected = balanced_accuracy_score(np.concatenate([is_case[left] for _, left in splits]), calls)
    assert held_out_accuracy(np.ones((20, 20), bool), contrast, splits) == pytest.approx(expected)
