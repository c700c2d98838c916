from dataclasses import replace
from itertools import cycle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import proportion_confint

from mirlib.datasets.simulate import simulate_cohort
from mirlib.errors import InputError
from mirlib.evaluate.search import permutation
from mirlib.evaluate.search.candidates import SELECTORS, TrainingSet, plan_search
from mirlib.evaluate.search.confounding import added_value, covariate_matrix
from mirlib.evaluate.search.nested import held_out, nested_cv
from mirlib.evaluate.search.performance import Performance, candidate_table, nested_performance, ridge_baseline
from mirlib.evaluate.search.permutation import permutation_test
from mirlib.evaluate.search.study import design_study
from mirlib.evaluate.splits import shuffled_labels
from mirlib.names import MirBase
from tests.benchmarks.tasks.nested_cv import grid_search

QUICK = {"selectors": ["t-test"], "classifiers": ["SVM"]}


def searched(cohort, n_repeats=1, patients=None, **options):
    if patients is not None:
        cohort = replace(cohort, samples=cohort.samples.assign(patient=patients))
    study = design_study(cohort)
    return nested_cv(study, plan_search(study, MirBase(), **options), n_repeats)


def test_the_fast_search_equals_grid_search():
    result = searched(simulate_cohort({"case": 30, "control": 20}, 80, effect=0.5))
    (repeat,) = result.repeats
    assert len(result.search.candidates) == 39
    for fold in (0, 3):
        winner, calls = grid_search(result.study, result.search, repeat.folds, fold)
        assert repeat.winners[fold] == winner
        np.testing.assert_array_equal(repeat.probabilities[repeat.folds == fold].argmax(axis=1), calls)


def test_a_held_out_fold_has_no_say_in_its_own_model():
    result = searched(simulate_cohort({"case": 20, "control": 20}, 60))
    study, folds = result.study, result.repeats[0].folds
    levels, changed = study.assay.levels.copy(), np.flatnonzero(folds == 0)[1:]
    levels[changed] = levels[changed, ::-1]
    altered = replace(study, assay=replace(study.assay, levels=levels))
    before = held_out(study, result.search, folds, [study.codes])[0]
    after = held_out(altered, result.search, folds, [np.where(folds == 0, 1 - study.codes, study.codes)])[0]
    np.testing.assert_allclose(np.delete(before[0], changed, axis=0), np.delete(after[0], changed, axis=0))
    assert not np.allclose(before[1], after[1])


def test_noise_scores_chance_although_the_best_candidate_looks_better():
    results = [searched(simulate_cohort({"case": 40, "control": 40}, 100, effect=0, seed=seed)) for seed in range(20)]
    assert np.mean([nested_performance(result).balanced_accuracy for result in results]) == pytest.approx(0.5, abs=0.03)
    assert np.mean([result.accuracies.max() for result in results]) > 0.56


def test_noise_is_rarely_significant_and_stops_early():
    cohorts = [simulate_cohort({"case": 15, "control": 15}, 40, effect=0, seed=seed) for seed in range(20)]
    tests = [permutation_test(searched(cohort, panel_size=5, **QUICK)) for cohort in cohorts]
    assert sum(test.p < 0.05 for test in tests) <= 3
    assert np.median([len(test.null) for test in tests]) < 99
    assert all(len(test.null) == 99 for test in tests if test.p < 0.1)


@pytest.mark.parametrize("scale", ["counts", "ct", "intensity"])
def test_planted_markers_are_found_in_every_class(scale):
    cohort = simulate_cohort({"a": 15, "b": 15, "control": 15}, 100, scale, n_markers=4, effect=2.5)
    result = searched(cohort, panel_size=8)
    assert nested_performance(result).balanced_accuracy > 0.9
    assert ridge_baseline(result) > 0.8
    assert result.recommended.size == 8
    table = candidate_table(result)
    assert table["chosen"].sum() == pytest.approx(1) == table.loc[table["size"] == 8, "chosen"].sum()
    assert table.loc[table["selector"] == "fixed panel", "stability"].tolist() == [1, 1, 1]


@pytest.mark.parametrize(("size", "paired"), [(25, False), (25, True), (8, False)])
def test_a_real_signal_is_significant(size, paired):
    cohort = simulate_cohort({"case": size, "control": size}, 40, effect=3)
    test = permutation_test(searched(cohort, 1, np.arange(2 * size) % size if paired else None, panel_size=3, **QUICK))
    assert test.p <= 0.02
    assert test.null.mean() == pytest.approx(0.5, abs=0.05)


def test_repeated_visits_do_not_pass_for_a_signal():
    people = simulate_cohort({"case": 15, "control": 15}, 200, "log", effect=0)
    rows = np.repeat(np.arange(30), 4)
    values = people.values.iloc[rows].reset_index(drop=True) + np.random.default_rng(0).normal(0, 0.2, (120, 200))
    visits = replace(people, values=values, samples=people.samples.iloc[rows].reset_index(drop=True))
    assert nested_performance(searched(visits, **QUICK)).balanced_accuracy > 0.7
    assert permutation_test(searched(visits, 1, rows, **QUICK)).p > 0.05


@given(st.integers(0, 1000))
def test_shuffling_respects_patients_pairs_and_folds(seed):
    patients = np.repeat(np.arange(18), [2] * 6 + [1, 2, 3] * 4)
    codes = np.where(patients < 6, np.arange(36) % 2, patients // 2 % 2)
    shuffled = shuffled_labels(codes, patients, patients % 2, np.random.default_rng(seed))
    before, after = (pd.Series(each).groupby(patients).mean() for each in (codes, shuffled))
    assert (after[:6] == 0.5).all()
    assert after[6:].isin([0, 1]).all()
    assert after.groupby(after.index % 2).sum().tolist() == before.groupby(before.index % 2).sum().tolist()


def test_the_smallest_cohort_with_gaps_runs_with_every_selector():
    cohort = simulate_cohort({"case": 4, "control": 4}, 40, "log", effect=6)
    gaps = np.random.default_rng(0).random(cohort.values.shape) < 0.05
    result = searched(cohort.with_values(cohort.values.mask(gaps)), selectors=list(SELECTORS))
    assert np.isfinite(result.probabilities).all()
    assert candidate_table(result)["balanced accuracy"].max() == 1


def test_each_class_gets_its_share_of_a_panel():
    cohort = simulate_cohort({"a": 20, "b": 20, "control": 20}, 100, "log", effect=0)
    values = cohort.values.copy()
    values.iloc[:20, 50:70] += 10
    values.iloc[20:40, 80] += 2.5
    study = design_study(cohort.with_values(values))
    search = plan_search(study, MirBase(), panel_size=3, **QUICK)
    assert 80 in TrainingSet(study, np.arange(60)).fit(study.codes, search.eligible)[0].features


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"panel_size": 2.5}, "from 1 to 40"),
        ({"selectors": "laso"}, "mean 'lasso'"),
        ({"classifiers": []}, "classifier"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        searched(simulate_cohort({"case": 5, "control": 5}, 40, "log"), **options)


def test_the_panel_adds_to_a_useless_covariate_and_not_to_a_perfect_one():
    result = searched(simulate_cohort({"case": 30, "control": 30}, 60, effect=1.5), **QUICK)
    noise = np.random.default_rng(0).normal(size=60)
    useless, perfect = (added_value(result, pd.DataFrame(noise + shift * result.study.codes)) for shift in (0, 50))
    assert useless.loc["gain from the panel", "low"] > 0.2
    assert perfect.loc["covariates alone", "AUC"] == 1
    assert perfect.loc["gain from the panel", "high"] <= 0


def test_performance_of_several_classes_matches_scikit_learn():
    rng = np.random.default_rng(0)
    probabilities = rng.dirichlet(np.ones(3), 3000)
    codes = rng.multinomial(1, probabilities).argmax(axis=1)
    performance = Performance("abc", codes, np.arange(3000), probabilities[None])
    assert performance.auc == pytest.approx(roc_auc_score(codes, probabilities, multi_class="ovr"))
    assert performance.by_class()["recall"].mean() == pytest.approx(performance.balanced_accuracy)
    calibration = performance.calibration()
    np.testing.assert_allclose(calibration["observed"], calibration["predicted"], atol=0.08)


def test_a_held_out_fold_has_no_say_in_its_own_calibration():
    before = searched(simulate_cohort({"case": 20, "control": 20}, 60), **QUICK)
    study, (witness, *changed) = before.study, np.flatnonzero(before.repeats[0].folds == 0)
    levels = study.assay.levels.copy()
    levels[changed] = levels[changed[::-1]]
    after = nested_cv(replace(study, assay=replace(study.assay, levels=levels)), before.search, 1)
    np.testing.assert_allclose(after.probabilities[0, witness], before.probabilities[0, witness])


def test_each_relabelling_gets_the_whole_search(monkeypatch):
    cohort = simulate_cohort({"case": 15, "control": 15}, 40, effect=0.6)
    result = searched(cohort, selectors=["PCA", "t-test"], classifiers=["SVM"])
    labellings = cycle([np.arange(30) % 2, result.study.codes])
    monkeypatch.setattr(permutation, "shuffled_labels", lambda *_: next(labellings))
    test = permutation_test(result)
    np.testing.assert_allclose(test.null[1::2], test.observed)


def test_many_idle_covariates_score_chance():
    result = searched(simulate_cohort({"case": 20, "control": 20}, 40), **QUICK)
    idle = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 30)))
    assert added_value(result, idle).loc["covariates alone", "AUC"] < 0.75


def test_a_recall_s_interval_counts_patients():
    codes = np.arange(40) // 20
    table = Performance("ab", codes, np.arange(40) // 4, np.eye(2)[None, codes]).by_class()
    assert table["low"].tolist() == pytest.approx([proportion_confint(5, 5, method="wilson")[0]] * 2)


def test_calibration_weighs_the_classes_equally():
    codes = (np.arange(40) < 4).astype(int)
    guessing = Performance("ab", codes, np.arange(40), np.full((1, 40, 2), 0.5))
    assert guessing.calibration()["observed"].tolist() == pytest.approx([0.5])


def test_gaps_in_a_covariate_do_not_flatter_the_panel():
    cohort = simulate_cohort({"case": 30, "control": 30}, 60, effect=1.5)
    age = pd.Series(np.arange(60.0), cohort.values.index)
    cohort = replace(cohort, samples=cohort.samples.assign(age=age.mask(age % 3 == 0), stage=age.mask(age > 32)))
    result = searched(cohort, **QUICK)
    assert added_value(result, covariate_matrix(result.study, "age")).loc["covariates alone", "AUC"] > 0.99
    with pytest.raises(InputError, match="'stage' is missing for most samples of control"):
        covariate_matrix(result.study, "stage")


def test_a_sample_without_its_reference_is_left_out_by_name():
    cohort = simulate_cohort({"abnormal": 10, "normal": 10}, 12, "ct")
    study = design_study(cohort.with_values(cohort.values.assign(U6=[np.nan] + [20.0] * 19)))
    assert study.classes == ("normal", "abnormal") and len(study.codes) == 19 and "sim0-0001" in study.notes[0]
    assert "not normalised" in design_study(cohort).notes[0]
