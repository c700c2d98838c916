import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.svm import SVC

import mirlib as ml

screen_markers = ml.integrate.screen_markers


def cohort_of(values, n_tumours, **columns):
    labels = np.where(np.arange(len(values)) < n_tumours, "tumour", "normal")
    return ml.Cohort(pd.DataFrame(values).rename(columns=str), pd.DataFrame({"label": labels, **columns}), "log")


def test_scores_are_those_of_an_svc_with_the_paper_s_class_weights():
    is_case = np.arange(40) < 30
    marker = np.random.default_rng(0).normal(size=40) - 1.5 * is_case
    z = (marker - marker.mean()) / marker.std(ddof=1)
    # At C = 1.5, balanced weights are 1 for the 30 tumours and 3 for the 10 normals.
    svm = SVC(kernel="linear", C=1.5, class_weight="balanced", tol=1e-8)
    held = cross_val_predict(svm, z[:, None], is_case, cv=LeaveOneOut(), method="decision_function")
    expected = balanced_accuracy_score(is_case, held > 0), roc_auc_score(is_case, held), z[:30].mean() - z[30:].mean()
    assert screen_markers(cohort_of(marker, 30)).loc["0", ["ba", "auc", "shift"]].tolist() == pytest.approx(expected)
    assert screen_markers(cohort_of(marker, 30), case="Normal")["shift"].item() == pytest.approx(-expected[2])


def test_the_p_value_is_that_of_shuffling_labels_against_the_calls():
    marker = np.r_[np.ones(9), 0, 0, 0, 1, 1, np.zeros(6)]
    scores = screen_markers(cohort_of(marker, 12)).iloc[0]
    shuffled = np.random.default_rng(0).permuted(np.tile(np.arange(20) < 12, (40_000, 1)), axis=1)
    assert scores["ba"] == 0.75
    assert scores["p"] == pytest.approx(np.mean(shuffled @ marker >= 9), abs=0.003)
    assert screen_markers(cohort_of(np.arange(60) // 30 * 1.0, 30))["p"].item() == pytest.approx(1 / (10**6 + 1))


def test_repeated_samples_of_a_patient_count_once():
    values = np.random.default_rng(0).normal(size=(12, 5))
    thrice = cohort_of(values.repeat(3, axis=0), 18, patient=np.arange(36) // 3)
    assert screen_markers(thrice).to_numpy() == pytest.approx(screen_markers(cohort_of(values, 6)).to_numpy())


def test_only_the_features_asked_for_and_measured_are_scored():
    cohort = cohort_of(np.random.default_rng(0).normal(size=(12, 5)), 6)
    assert screen_markers(cohort, ["3", "absent", "1", "3"]).equals(screen_markers(cohort).loc[["1", "3"]])
    assert screen_markers(cohort, []).empty


def test_a_cohort_that_cannot_be_screened_is_refused():
    values = np.random.default_rng(0).normal(size=(12, 2))
    with pytest.raises(ml.InputError, match="two patients"):
        screen_markers(cohort_of(values, 1))
    values[3, 1] = np.nan
    with pytest.raises(ml.InputError, match="missing values"):
        screen_markers(cohort_of(values, 6))
