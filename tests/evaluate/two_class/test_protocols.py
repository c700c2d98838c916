from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mirlib.classify.radial_svm import RadialSVM
from mirlib.cohort import Cohort
from mirlib.datasets.gaussian_trials import gaussian_trial
from mirlib.datasets.simulate import simulate_cohort
from mirlib.errors import InputError
from mirlib.evaluate.classes import control_and_cases
from mirlib.evaluate.metrics import mean_recall_interval
from mirlib.evaluate.two_class.contrast import Contrast
from mirlib.evaluate.two_class.pairs import all_pairs, pair_measures
from mirlib.evaluate.two_class.protocols import TIMINGS, Method
from mirlib.evaluate.two_class.random_panels import draw_panels, panel_accuracies, standing
from mirlib.preprocess.gaps import without_gaps
from mirlib.select.panel import FixedSelector
from mirlib.select.pca import PCASelector
from mirlib.select.ttest import TTestSelector


def noise(n=40, p=500, seed=0):
    X = np.random.default_rng(seed).normal(size=(n, p))
    return Contrast(X, np.arange(n) < n // 2, pd.RangeIndex(p), np.arange(n))


def test_selecting_first_finds_a_biomarker_in_noise_and_nesting_does_not():
    method, draws = Method(TTestSelector()), [noise(seed=seed) for seed in range(8)]
    assert np.mean([method.leave_one_out(draw).accuracy for draw in draws]) > 0.85
    assert np.mean([method.nested(draw, 1)["balanced_accuracy"] for draw in draws]) == pytest.approx(0.5, abs=0.08)


def test_nesting_keeps_a_patient_on_one_side():
    people = noise(30, 10)
    rows = np.repeat(np.arange(30), 4)
    repeated = Contrast(people.X[rows], people.is_case[rows], people.features, rows)
    method = Method(None, RadialSVM(100))
    assert method.nested(replace(repeated, patients=np.arange(120)), 2)["accuracy"] > 0.95
    estimate = method.nested(repeated, 2)
    assert estimate["low"] < 0.5 < estimate["high"]


@pytest.mark.parametrize("timing", TIMINGS)
def test_both_protocols_give_the_classifier_the_same_values(timing):
    cohort = simulate_cohort({"a": 10, "b": 10}, 40, "intensity")
    contrast, method = Contrast.of(cohort, "a", "b"), Method(PCASelector(5), RadialSVM(), timing)
    values = method.pipeline()[:-1].fit_transform(contrast.X, contrast.is_case)
    expected = RadialSVM().leave_one_out(values, contrast.is_case).squeeze()
    np.testing.assert_allclose(method.leave_one_out(contrast).scores, expected, atol=1e-4)
    assert np.allclose(values.mean(axis=1), 0) == (timing == "after")
    assert (values.max() > 1000) == (timing in ("selection", "never"))


def test_the_interval_covers_the_true_mean_recall():
    rng, sizes = np.random.default_rng(0), np.array([12, 60])
    bounds = np.array([mean_recall_interval(rng.binomial(sizes, [0.7, 0.9]) / sizes, sizes) for _ in range(1000)])
    assert 0.93 < ((bounds[:, 0] < 0.8) & (bounds[:, 1] > 0.8)).mean() < 0.98


def test_all_pairs_separates_only_the_class_that_differs():
    cohort = simulate_cohort({"ill": 20, "well": 40}, 60, "log", effect=4)
    cohort = replace(cohort, samples=cohort.samples.assign(label=np.repeat(["ill", "well", "also well"], 20)))
    pairs = all_pairs(cohort, ["well", "ill", "also well"], Method(PCASelector(20)))
    assert pairs.loc[0, ["reference", "case", "tn", "fp", "fn", "tp"]].tolist() == ["well", "ill", 20, 0, 0, 20]
    assert pair_measures(pairs).loc[("well", "also well"), "accuracy"] < 0.75
    assert pairs["n_components"].min() == 2


def test_random_panels_avoid_the_panel_and_the_undetected_and_match_abundance():
    X = np.tile(np.arange(100.0), (6, 1))
    X[:, :10] = 0
    anywhere, nearby = (draw_panels(X, [50, 51, 52], 300, matched, excluded=[53]) for matched in (False, True))
    assert set(anywhere.flat) == set(range(10, 100)) - {50, 51, 52, 53}
    assert abs(nearby - 51).max() <= 9
    assert (np.diff(anywhere) > 0).all()
    assert draw_panels(X[:, 50:54], [1, 2], 5, False).shape == (0, 2)


def test_a_planted_panel_beats_random_ones_and_an_idle_one_does_not():
    trial = gaussian_trial("I", 1.0, 1.0)
    null = panel_accuracies(Method(), trial, draw_panels(trial.X, range(10), 39, False))
    informative, idle = (Method(FixedSelector(range(k, k + 10))).leave_one_out(trial).accuracy for k in (0, 10))
    assert standing(informative, null) == {"median": np.median(null), "percentile": 100, "p": 1 / 40}
    assert standing(idle, null)["p"] > 0.05


@pytest.mark.parametrize(
    ("scale", "first_sample"), [("ct", [7.5, -2.5, -2.5, -2.5]), ("intensity", [20, 30, 30, 0]), ("log", [20, 30, 30])]
)
def test_gaps_follow_the_scale(scale, first_sample):
    values = pd.DataFrame([[20, 30, 30, np.nan, 9], [21, 22, 23, 24, 9]], columns=[*"abcd", "U6"])
    cohort = without_gaps(Cohort(values, pd.DataFrame(index=values.index), scale))
    assert cohort.values.iloc[0].tolist() == first_sample
    assert len(cohort.provenance.notes) == 1


def test_classes_are_found_or_asked_for():
    cohort = simulate_cohort({"CD": 5, "UC": 4, "HC": 500}, 20)
    assert control_and_cases(cohort, "hc") == ("HC", ["CD", "UC"])
    assert control_and_cases(cohort.with_labels("CD", "HC"), case="cd") == ("HC", ["CD"])
    with pytest.raises(InputError, match="which class is the `control`"):
        control_and_cases(cohort)
    for case, message in {"UC": "'UC' has 4", "CD": "limited to 500", "HC": "both 'HC'"}.items():
        with pytest.raises(InputError, match=message):
            Contrast.of(cohort, case, "HC")


def test_the_nested_interval_counts_patients():
    people, rows = noise(20, 5), np.repeat(np.arange(20), 3)
    X = people.X[rows] + 50 * people.is_case[rows, None]
    estimate = Method().nested(Contrast(X, people.is_case[rows], people.features, rows), 1)
    assert (estimate["low"], estimate["high"]) == pytest.approx(mean_recall_interval([1, 1], [10, 10]))


def test_the_measures_of_a_pair():
    pairs = pd.DataFrame([{"reference": "a", "case": "b", "tn": 7, "fp": 3, "fn": 1, "tp": 9}])
    expected = {"accuracy": 0.8, "sensitivity": 0.9, "specificity": 0.7, "precision": 0.75}
    assert pair_measures(pairs).iloc[0].to_dict() == expected


def test_a_tie_with_a_random_panel_counts_half():
    assert standing(0.7, np.array([0.6, 0.7, 0.7, 0.8])) == {"median": 0.7, "percentile": 50, "p": 0.8}
