import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import GaussianNB

from mirlib.errors import InputError
from mirlib.evaluate.splits import out_of_fold, share_splits, stratified_folds

LABELS = np.repeat(["a", "b", "c"], [30, 15, 5])


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.integers(0, 1000))
def test_no_patient_is_on_both_sides(seed):
    groups = np.random.default_rng(seed).integers(0, 25, 50)
    for train, test in stratified_folds(LABELS, 4, 2, groups, seed) + share_splits(LABELS, 0.4, 2, groups, seed):
        assert sorted([*train, *test]) == list(range(50))
        assert not set(groups[train]) & set(groups[test])


def test_splits_keep_the_class_shares_and_differ_between_repeats():
    folds = stratified_folds(LABELS, 5, 2)
    assert {"".join(LABELS[test]) for _, test in folds} == {"aaaaaabbbc"}
    assert len({tuple(test) for _, test in folds}) == 10
    assert {"".join(LABELS[train]) for train, _ in share_splits(LABELS, 0.2, 3)} == {"aaaaaabbbc"}


def test_samples_without_a_patient_id_are_not_one_patient():
    assert [len(test) for _, test in stratified_folds(LABELS, groups=[None] * 50)] == [10] * 5


def test_too_many_folds_are_refused():
    with pytest.raises(InputError, match="5 folds cannot be made from 3"):
        stratified_folds(LABELS, groups=LABELS)


def test_out_of_fold_matches_scikit_learn():
    X, folds = np.random.default_rng(0).normal(size=(50, 3)), stratified_folds(LABELS, 5, 2)
    ours = out_of_fold(GaussianNB(), X, LABELS, folds, "predict_proba")
    expected = cross_val_predict(GaussianNB(), X, LABELS, cv=folds[5:], method="predict_proba")
    np.testing.assert_allclose(ours[:, 1], expected)
