from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import recall_score
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.svm import SVC

from mirlib.datasets import tcga
from mirlib.datasets.simulate import simulate_cohort
from mirlib.errors import InputError
from mirlib.evaluate.classes import comparable_part
from mirlib.evaluate.multiclass import Calls, estimator_calls, recall_summary, svm_calls, vote_calls
from mirlib.evaluate.similarity import class_cosines, sample_cosines
from mirlib.evaluate.splits import share_splits, site_folds
from mirlib.preprocess.discretize import trichotomy


def three_classes(effect):
    cohort = simulate_cohort({"c": 50, "a": 30, "b": 40}, 150, "rpm", 20, effect, marker_pool=150)
    return trichotomy(cohort.values), cohort.labels


@pytest.mark.parametrize("n_splits", [1, 8])
def test_either_route_equals_the_plain_loop(n_splits):
    levels, labels = three_classes(1)
    splits = share_splits(labels, 0.4, n_splits)
    ours = svm_calls(levels, labels, splits)
    assert (ours.codes == estimator_calls(SVC(kernel="linear"), levels, labels, splits).codes).all()
    train, test = splits[-1]
    called = SVC(kernel="linear").fit(levels[train], labels.iloc[train]).predict(levels[test])
    assert ours.recall.iloc[-1].to_numpy() == pytest.approx(recall_score(labels.iloc[test], called, average=None))


def test_the_vote_finds_what_was_planted_and_nothing_else():
    for effect, low, high in ((4, 0.95, 1), (0, 0.2, 0.45)):
        levels, labels = three_classes(effect)
        vote, voters = vote_calls([levels, levels % 2], labels, 4)
        assert low <= vote.mean_recall <= high
        assert voters.codes.shape == (120, 40) and ((vote.codes >= 0).sum(axis=0) == 48).all()


def test_errors_by_hand():
    truth = pd.Series(["KIRC", "KIRP", "LGG", "normal kidney"])
    calls = Calls(truth, np.array([[1, 1], [1, -1], [0, 2], [0, 3]]))
    assert calls.recall.mean().tolist() == [0, 1, 0.5, 0.5]
    assert recall_summary({"x": calls}, "name").loc["x", ["mean recall", "median", "runs"]].tolist() == [0.5, 0.5, 2]
    assert calls.sample_errors()["error rate"].tolist() == [1, 0, 0.5, 0.5]
    assert calls.confused_pairs(1) == [("KIRC", "KIRP")]
    assert calls.errors(tcga.REGIONS, tcga.IS_TUMOUR).set_index("truth")["kind"].to_dict() == {
        "KIRC": "same or adjacent organ",
        "LGG": "unrelated",
        "normal kidney": "same organ, wrong state",
    }
    assert set(calls.errors({}, {})["kind"]) == {"unrelated"}


def test_class_cosines_are_the_means_of_the_pairs():
    cohort = simulate_cohort({"a": 6, "b": 4}, 30)
    pairs, means = cosine_similarity(cohort.values), class_cosines(cohort.values, cohort.labels)
    assert means.loc["a", "b"] == pytest.approx(pairs[:6, 6:].mean())
    assert means.loc["b", "b"] == pytest.approx(pairs[6:, 6:][np.triu_indices(4, 1)].mean())
    assert list(sample_cosines(cohort.values, cohort.labels, most=3).index) == list("aaabbb")


def test_site_folds_share_no_site_and_skip_a_class_of_one_site():
    cohort = tcga.classes_of_2014(tcga.tcga_samples(demo=True))
    sites = cohort.samples["site"].mask(cohort.labels == "ACC", "only")
    folds = site_folds(replace(cohort, samples=cohort.samples.assign(site=sites)))
    assert all(set(sites.iloc[train]).isdisjoint(sites.iloc[test]) for train, test in folds)
    assert set(cohort.labels) - {label for _, test in folds for label in cohort.labels.iloc[test]} == {"ACC"}
    with pytest.raises(InputError, match="tied to it"):
        site_folds(cohort.with_labels("ACC", "LGG"), "label")


def test_small_classes_and_gaps_are_left_out_and_named():
    cohort = simulate_cohort({"a": 6, "b": 5, "tiny": 2}, 20)
    values = cohort.values.copy()
    values.iloc[0, 0] = values.iloc[-1, 1] = np.nan
    part = comparable_part(cohort.with_values(values))
    assert part.values.shape == (11, 19)
    assert "tiny" in part.provenance.notes[0] and values.columns[0] in part.provenance.notes[1]
    with pytest.raises(InputError, match="a 6, tiny 2"):
        comparable_part(cohort.with_labels("a", "tiny"))


def test_site_folds_test_no_patient_who_also_gave_a_sample_at_a_training_site():
    cohort, patients = simulate_cohort({"a": 12, "b": 12}, 20), np.r_[0, 0, 2:24]
    folds = site_folds(replace(cohort, samples=cohort.samples.assign(site=np.arange(24) % 3, patient=patients)))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(2, 24))
