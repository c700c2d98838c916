from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import GroupKFold, KFold, LeaveOneOut, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import mirlib as ml


def noise(seed=0, sizes=(30, 15, 10)):
    y = np.repeat(list("cab")[: len(sizes)], sizes)
    return np.random.default_rng(seed).normal((y == "a")[:, None], size=(len(y), 3)), y


@given(st.integers(0, 1000))
def test_each_round_equals_scikit_learn(seed):
    X, y = noise(seed)
    folds = ml.evaluate.stratified_folds(y, 5, 2, seed=seed)
    held = ml.evaluate.cross_predict(GaussianNB(), X, y, folds)
    chances = [cross_val_predict(GaussianNB(), X, y, cv=cv, method="predict_proba") for cv in (folds[:5], folds[5:])]
    calls = np.array(list("abc"))[np.argmax(chances, axis=2)]
    np.testing.assert_allclose(held.scores, np.stack(chances, axis=1))
    assert held.table()["call"].tolist() == calls.ravel().tolist()
    assert held.table().query("split == 7").index.tolist() == folds[7][1].tolist()
    assert held.accuracy == pytest.approx((calls == y).mean())
    assert held.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(np.tile(y, 2), calls.ravel()))
    assert held.auc == pytest.approx(np.mean([metrics.roc_auc_score(y, p, multi_class="ovr") for p in chances]))
    np.testing.assert_allclose(2 * held.confusion, metrics.confusion_matrix(np.tile(y, 2), calls.ravel()))


def test_decision_values_of_two_classes_and_a_splitter():
    X, y = noise(sizes=(12, 10))
    held = ml.evaluate.cross_predict(SVC(), X, y == "a", LeaveOneOut())
    expected = cross_val_predict(SVC(), X, y == "a", cv=LeaveOneOut(), method="decision_function")
    np.testing.assert_allclose(held.scores[:, 0, 1], expected)
    assert held.summary()["AUC"] == pytest.approx(metrics.roc_auc_score(y == "a", expected))
    assert held.interval[0] < held.balanced_accuracy < held.interval[1]


def test_a_class_that_training_lacks_shifts_no_other_score():
    X, y = noise()
    held = ml.evaluate.cross_predict(GaussianNB(), X, y, [(y != "a", y == "a")])
    np.testing.assert_allclose(
        held.scores[y == "a", 0, 1:], GaussianNB().fit(X[y != "a"], y[y != "a"]).predict_proba(X[y == "a"])
    )
    assert held.balanced_accuracy == 0 and (held.codes[y != "a"] == -1).all()


class Abstainer(DummyClassifier):
    def predict(self, X):
        return np.where(X[:, 0] > 0, "a", "unknown")


def test_an_abstention_counts_as_wrong():
    X, y = noise()
    held = ml.evaluate.cross_predict(Abstainer(), X, y, method="predict")
    assert held.accuracy == pytest.approx(((X[:, 0] > 0) & (y == "a")).mean())
    assert held.confusion["unknown"].sum() == (held.table()["call"] == "unknown").sum() == (X[:, 0] <= 0).sum()


@pytest.mark.filterwarnings("ignore:The groups parameter")
def test_patients_stay_on_one_side_or_the_splits_are_refused():
    cohort = ml.datasets.simulate_cohort({"a": 20, "b": 20}, 30)
    cohort = replace(cohort, samples=cohort.samples.assign(patient=np.arange(40) // 2))
    for cv in (5, GroupKFold(4)):
        held = ml.evaluate.cross_predict(GaussianNB(), cohort, cv=cv)
        assert all(set(train // 2).isdisjoint(test // 2) for train, test in held.splits)
    with pytest.raises(ml.InputError, match="each patient, on one side"):
        ml.evaluate.cross_predict(GaussianNB(), cohort, cv=KFold(5, shuffle=True, random_state=0))


def test_labels_are_joined_by_id_and_none_may_be_missing():
    X, y = noise()
    frame = pd.DataFrame(X, [f"s{n}" for n in range(len(y))])
    labels = pd.Series(y, frame.index)
    assert ml.evaluate.cross_predict(GaussianNB(), frame, labels[::-1]).truth.equals(labels)
    with pytest.raises(ml.InputError, match="no label: s3"):
        ml.evaluate.cross_predict(GaussianNB(), frame, labels.mask(labels.index == "s3"))


def test_selection_inside_the_folds_finds_nothing_in_noise():
    X, y = np.random.default_rng(0).normal(size=(60, 3000)), np.arange(60) % 2
    model = make_pipeline(ml.select.TTestSelector(10), ml.classify.PCALDA())
    held = ml.evaluate.cross_predict(model, X, y, keep=lambda fitted, _: fitted[0].get_support())
    assert held.balanced_accuracy < 0.7
    assert (held.kept[0] == ml.select.TTestSelector(10).fit(X[held.splits[0][0]], y[held.splits[0][0]]).support_).all()


class Tuner(DummyClassifier):
    def fit(self, X, y, groups=None):
        self.groups_ = groups
        return super().fit(X, y)


def test_a_step_that_tunes_itself_learns_its_training_patients():
    X, y = noise()
    model, patients = make_pipeline("passthrough", Tuner()), np.arange(len(y)) // 5
    held = ml.evaluate.cross_predict(model, X, y, 2, patients, keep=lambda fitted, _: fitted[-1].groups_)
    assert held.kept[1].tolist() == patients[held.splits[1][0]].tolist()
