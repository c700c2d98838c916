from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mirlib.datasets import tcga
from mirlib.datasets.simulate import simulate_cohort
from mirlib.errors import InputError
from mirlib.evaluate.splits import share_splits, site_folds, stratified_folds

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


def test_site_folds_share_no_site_and_skip_a_class_of_one_site():
    cohort = tcga.classes_of_2014(tcga.tcga_samples(demo=True))
    sites = cohort.samples["site"].mask(cohort.labels == "ACC", "only")
    folds = site_folds(replace(cohort, samples=cohort.samples.assign(site=sites)))
    assert all(set(sites.iloc[train]).isdisjoint(sites.iloc[test]) for train, test in folds)
    assert set(cohort.labels) - {label for _, test in folds for label in cohort.labels.iloc[test]} == {"ACC"}
    with pytest.raises(InputError, match="tied to it"):
        site_folds(cohort.with_labels("ACC", "LGG"), "label")


def test_site_folds_test_no_patient_who_also_gave_a_sample_at_a_training_site():
    cohort, patients = simulate_cohort({"a": 12, "b": 12}, 20), np.r_[0, 0, 2:24]
    folds = site_folds(replace(cohort, samples=cohort.samples.assign(site=np.arange(24) % 3, patient=patients)))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(2, 24))
