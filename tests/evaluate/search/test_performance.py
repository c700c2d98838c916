from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, roc_auc_score
from statsmodels.stats.proportion import proportion_confint

import mirlib as ml
from mirlib.evaluate.search.performance import Performance


def nested(sizes, **options):
    study = ml.evaluate.design_study(ml.datasets.simulate_cohort(sizes, 60, **options))
    return ml.evaluate.nested_performance(
        ml.evaluate.nested_cv(study, ml.evaluate.plan_search(study, None, "t-test", "SVM"), 1)
    )


def stated(log_odds, is_case):
    chance = expit(log_odds)
    return Performance.of(["well", "ill"], is_case.astype(int), np.arange(len(chance)), np.c_[1 - chance, chance][None])


def test_several_classes_match_scikit_learn():
    rng = np.random.default_rng(0)
    probabilities = rng.dirichlet(np.ones(3), 3000)
    codes = rng.multinomial(1, probabilities).argmax(axis=1)
    performance = Performance.of(list("cab"), codes, np.arange(3000), probabilities[None])
    assert performance.auc == pytest.approx(roc_auc_score(codes, probabilities, multi_class="ovr"))
    assert performance.brier_score == pytest.approx(brier_score_loss(codes, probabilities, scale_by_half=True))
    assert performance.by_class()["recall"].mean() == pytest.approx(performance.balanced_accuracy)
    assert performance.calibration_slope == pytest.approx(1, abs=0.1)


def test_the_brier_score_and_slope_are_the_usual_ones():
    rng = np.random.default_rng(0)
    log_odds = rng.normal(-1, 2, 500)
    is_case = rng.random(500) < expit(log_odds)
    too_sure = stated(2 * log_odds, is_case)
    assert too_sure.brier_score == pytest.approx(brier_score_loss(is_case, expit(2 * log_odds)))
    slope = sm.Logit(is_case, sm.add_constant(2 * log_odds)).fit(disp=0).params[1]
    assert too_sure.calibration_slope == pytest.approx(slope, abs=0.002)


def test_a_shift_that_rounds_every_probability_to_one_keeps_the_ranking():
    odds = np.array([50.0, 51, 52, 53])
    abroad = Performance.of(
        ["well", "ill"], np.array([0, 0, 1, 1]), np.arange(4), np.c_[expit(-odds), expit(odds)][None]
    )
    assert abroad.auc == 1 and abroad.balanced_accuracy == 0.5


def test_the_calibration_curve_matches_scikit_learn_and_weighs_the_classes_equally():
    def curve(performance):
        figure = ml.plots.roc_and_calibration({"": performance})
        plt.close(figure)
        return figure.axes[1].lines[0].get_xydata().T[::-1]

    odds, is_case = np.random.default_rng(0).normal(size=200), np.arange(200) % 2 == 1
    np.testing.assert_allclose(curve(stated(odds, is_case)), calibration_curve(is_case, expit(odds)))
    np.testing.assert_allclose(curve(stated(np.zeros(40), np.arange(40) < 4)), 0.5)


def test_a_recall_s_interval_counts_patients():
    codes = np.arange(40) // 20
    table = Performance.of(list("ab"), codes, np.arange(40) // 4, np.eye(2)[None, codes]).by_class()
    assert table["low"].tolist() == pytest.approx([proportion_confint(5, 5, method="wilson")[0]] * 2)


def test_the_panel_adds_to_a_useless_covariate_and_not_to_a_perfect_one():
    held = nested({"case": 30, "control": 30}, effect=1.5)
    noise = np.random.default_rng(0).normal(size=60)
    # Without its splits it stands for a second cohort.
    for cohort in (held, replace(held, splits=(), kept=())):
        useless, perfect = (
            cohort.added_value((noise + shift * (held.truth == "case")).to_frame()) for shift in (0, 50)
        )
        assert useless.loc["gain from the panel", "low"] > 0.2
        assert perfect.loc["covariates alone", "AUC"] == 1
        assert perfect.loc["gain from the panel", "high"] <= 0


def test_many_idle_covariates_score_chance():
    held = nested({"case": 20, "control": 20})
    idle = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 30)), held.truth.index)
    assert held.added_value(idle).loc["covariates alone", "AUC"] < 0.75


def test_gaps_in_a_covariate_do_not_flatter_the_panel():
    held = nested({"case": 30, "control": 30}, effect=1.5)
    age = pd.DataFrame(np.arange(60.0), held.truth.index)
    assert held.added_value(age.mask(age % 3 == 0)).loc["covariates alone", "AUC"] > 0.99
    with pytest.raises(ml.InputError, match="no sample with all"):
        held.added_value(age[held.truth == "case"])
