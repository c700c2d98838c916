from dataclasses import replace
from itertools import cycle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_selection import SelectFpr, SelectKBest
from sklearn.linear_model import LogisticRegression, enet_path
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mirlib as ml
from mirlib.datasets.simulate import simulate_cohort
from mirlib.errors import InputError
from mirlib.evaluate import design_study, nested_cv, nested_performance, permutation_test, plan_search
from mirlib.evaluate.search import permutation
from mirlib.evaluate.search.candidates import SELECTORS
from mirlib.evaluate.splits import shuffled_labels
from mirlib.select.elastic_net import ElasticNetSelector
from tests.benchmarks.tasks.nested_cv import agrees, plain_loop

QUICK = {"selectors": ["t-test"], "classifiers": ["SVM"]}


def searched(cohort, n_repeats=1, patients=None, **options):
    if patients is not None:
        cohort = replace(cohort, samples=cohort.samples.assign(patient=patients))
    study = design_study(cohort)
    return nested_cv(study, plan_search(study, **options), n_repeats)


def panel_of(result):
    steps, names = result.final.normalization, result.study.cohort.values.columns
    return set(names[steps.features]), set(names[steps.reference])


def test_the_fast_search_equals_the_plain_loop():
    result = searched(simulate_cohort({"case": 30, "control": 20}, 120, effect=0.5))
    assert len(result.search.candidates) == 51
    for fold in (0, 3):
        assert agrees(result, fold, plain_loop(result.study, result.search, result.repeats[0].folds, fold))


def test_a_held_out_fold_has_no_say_in_its_own_model_calibration_or_threshold():
    before = searched(simulate_cohort({"case": 20, "control": 20}, 60), specificity=0.8)
    study, folds = before.study, before.repeats[0].folds
    witness, *changed = np.flatnonzero(folds == 0)
    values = study.cohort.values.copy()
    values.iloc[changed] = values.iloc[changed, ::-1].to_numpy()
    with np.errstate(divide="ignore"):
        altered = replace(study, cohort=study.cohort.with_values(values), levels=np.log2(values.to_numpy(float)))
    after = nested_cv(altered, before.search, 1)
    old, new = (np.delete(each.repeats[0].probabilities, changed, axis=1) for each in (before, after))
    np.testing.assert_allclose(old[0], new[0])
    assert not np.allclose(old[1], new[1])
    assert nested_performance(before).codes[witness] == nested_performance(after).codes[witness]


def test_scikit_learn_estimators_give_what_their_pipeline_gives():
    cohort = simulate_cohort({"case": 25, "control": 15}, 80, effect=0.8)
    result = searched(cohort, selectors=SelectKBest(k=4), classifiers=LogisticRegression(C=1e6, tol=1e-10))
    steps = SelectKBest(k=4), StandardScaler(), LogisticRegression(C=1e6, tol=1e-10, class_weight="balanced")
    model = make_pipeline(result.study.normalizer, *steps)
    plain = ml.evaluate.cross_predict(model, cohort, result.study.codes, result.splits)
    held = nested_performance(result)
    assert isinstance(held, ml.evaluate.HeldOut) and list(held.classes) == ["control", "case"]
    np.testing.assert_array_equal(held.codes, plain.codes)


def test_estimators_mix_with_names_and_may_select_nothing():
    cohort = simulate_cohort({"case": 15, "control": 15}, 60, effect=1)
    selectors = [ml.select.TTestSelector(5), "t-test", SelectFpr(alpha=1e-3)]
    result = searched(cohort, selectors=selectors, classifiers=["logistic", LogisticRegression(tol=1e-9)])
    scores = result.comparison().query("size == 5 and not selector.str.contains('Fpr')")["Brier score"]
    assert len(scores) == 4 and np.ptp(scores) < 1e-3


def test_the_elastic_net_enters_features_as_scikit_learn_does():
    rng = np.random.default_rng(0)
    X = StandardScaler().fit_transform(rng.normal(size=(50, 30)) + rng.normal(size=(50, 1)))
    y = X[:, :4].sum(axis=1) + rng.normal(size=50) > 0
    X = X * np.sqrt(49 / 50)
    for penalty in (0.2, 0.1, 0.03):
        path = enet_path(X, y - y.mean(), l1_ratio=penalty / (penalty + 0.3), alphas=[penalty + 0.3], tol=1e-10)[1]
        active = path[:, 0] != 0
        assert active.any() and (ElasticNetSelector(int(active.sum())).fit(X, y).get_support() == active).all()


def test_noise_scores_chance_although_the_best_candidate_looks_better():
    results = [searched(simulate_cohort({"case": 40, "control": 40}, 100, effect=0, seed=seed)) for seed in range(12)]
    assert np.mean([nested_performance(result).balanced_accuracy for result in results]) == pytest.approx(0.5, abs=0.04)
    assert np.mean([result.comparison()["balanced accuracy"].max() for result in results]) > 0.56


def test_noise_is_rarely_significant_and_stops_early():
    cohorts = [simulate_cohort({"case": 15, "control": 15}, 40, effect=0, seed=seed) for seed in range(12)]
    tests = [permutation_test(searched(cohort, panel_size=5, **QUICK)) for cohort in cohorts]
    assert sum(test.p < 0.05 for test in tests) <= 2
    assert np.median([len(test.null) for test in tests]) < 99
    assert all(len(test.null) == 99 for test in tests if test.p < 0.1)


@pytest.mark.parametrize("scale", ["counts", "ct", "intensity"])
def test_planted_markers_are_found_in_every_class(scale):
    cohort = simulate_cohort({"a": 15, "b": 15, "control": 15}, 100, scale, n_markers=4, effect=2.5)
    result = searched(cohort, panel_size=8)
    assert nested_performance(result).balanced_accuracy > 0.9
    assert result.recommended.size == 8
    table = result.comparison()
    assert table["chosen"].sum() == pytest.approx(1) == table.loc[table["size"] == 8, "chosen"].sum()
    assert table["stability"].between(0, 1).all()


@pytest.mark.parametrize(("size", "paired"), [(25, False), (25, True), (8, False)])
def test_a_real_signal_is_significant(size, paired):
    cohort = simulate_cohort({"case": size, "control": size}, 40, effect=3)
    test = permutation_test(searched(cohort, 1, np.arange(2 * size) % size if paired else None, panel_size=3, **QUICK))
    assert test.p <= 0.02
    assert test.null.mean() == pytest.approx(0.5, abs=0.05)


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
    assert np.isfinite(nested_performance(result).scores).all()
    assert result.comparison()["balanced accuracy"].max() == 1


def test_each_relabelling_gets_the_whole_search(monkeypatch):
    cohort = simulate_cohort({"case": 15, "control": 15}, 40, effect=0.6)
    result = searched(cohort, selectors=["PCA", "t-test"], classifiers=["SVM"])
    labellings = cycle([np.arange(30) % 2, result.study.codes])
    monkeypatch.setattr(permutation, "shuffled_labels", lambda *_: next(labellings))
    test = permutation_test(result)
    np.testing.assert_allclose(test.null[1::2], test.observed)


def test_each_class_gets_its_share_of_a_panel():
    cohort = simulate_cohort({"a": 20, "b": 20, "control": 20}, 100, "log", effect=0)
    values = cohort.values.copy()
    values.iloc[:20, 50:70] += 10
    values.iloc[20:40, 80] += 2.5
    assert values.columns[80] in panel_of(searched(cohort.with_values(values), panel_size=3, **QUICK))[0]


def test_a_table_of_genes_is_shortlisted_without_losing_its_markers():
    cohort = simulate_cohort({"case": 15, "control": 15}, 5000, "log", n_markers=5, effect=4)
    assert panel_of(searched(cohort, panel_size=5, **QUICK))[0] == set(cohort.provenance.planted["case"])


@pytest.mark.parametrize(("aim", "row"), [("specificity", "control"), ("sensitivity", "case")])
def test_the_threshold_reaches_its_aim_on_held_out_and_new_samples(aim, row):
    cohort = simulate_cohort({"case": 600, "control": 600}, 60, "log", effect=0.4)
    result = searched(cohort.take(np.arange(1200) % 3 == 0), 2, **{aim: 0.95}, **QUICK)
    assert nested_performance(result).recall[row].mean() == pytest.approx(0.95, abs=0.02)
    new = cohort.take((np.arange(1200) % 3 > 0) & (cohort.labels == row))
    calls = ml.models.lock_panel(result, 0.01).predict(new)["prediction"]
    assert (calls[calls != "unknown"] == row).mean() == pytest.approx(0.95, abs=0.035)


@pytest.mark.parametrize("limit", [2, 5, 12, 30])
def test_max_assays_counts_the_reference(limit):
    result = searched(simulate_cohort({"case": 25, "control": 25}, 150, effect=0.6), max_assays=limit, **QUICK)
    panel, reference = panel_of(result)
    assert reference and max(each.size for each in result.search.candidates) + len(reference) <= limit
    assert len(panel | reference) <= limit


def test_a_given_panel_is_kept_whole_and_out_of_the_reference():
    cohort = simulate_cohort({"case": 20, "control": 20}, 100, effect=2)
    own = [*cohort.provenance.planted["case"][:2], design_study(cohort).reference[0]]
    result = searched(cohort, panel=", ".join(name.upper() for name in own), max_assays=5)
    panel, reference = panel_of(result)
    assert panel == set(own) and len(reference) == 2 and not panel & reference
    assert nested_performance(result).auc > 0.9


def test_only_what_is_measurable_enters_a_panel_for_another_assay():
    cohort = simulate_cohort({"case": 15, "control": 15}, 120, "log", effect=2)
    result = searched(cohort, measurable=cohort.values.columns[::2])
    panel, reference = panel_of(result)
    assert result.recommended[:2] == ("t-test", 30)
    assert reference and panel | reference <= set(cohort.values.columns[::2])


def two_sites(n_cases):
    """Noise in two laboratories, each with its own offsets."""
    rng, cohorts = np.random.default_rng(0), {}
    for name, n in zip("AB", n_cases, strict=True):
        labels = pd.DataFrame({"label": np.where(np.arange(60) < n, "case", "control")})
        values = pd.DataFrame(rng.normal(8, 1, (60, 20)) + rng.normal(0, 2, 20)).add_prefix("miR-")
        cohorts[name] = ml.Cohort(values, labels, "log")
    return cohorts


def test_an_effect_that_agrees_beats_a_larger_one_in_one_cohort():
    cohorts = two_sites((30, 30))
    cohorts["A"].values.iloc[:30, :2] += [8, 1.3]
    cohorts["B"].values.iloc[:30, 1] += 1.3
    pooled = ml.evaluate.pool_cohorts(cohorts)
    assert panel_of(searched(pooled, panel_size=1, **QUICK))[0] == {"miR-0"}
    assert panel_of(searched(pooled, panel_size=1, site="site", **QUICK))[0] == {"miR-1"}


def test_a_cohort_with_more_cases_does_not_pass_for_a_signal():
    pooled = ml.evaluate.pool_cohorts(two_sites((50, 10)))
    assert permutation_test(searched(pooled, panel_size=5, **QUICK)).p == 0.01
    assert permutation_test(searched(pooled, panel_size=5, site="site", **QUICK)).p > 0.05


def test_cohorts_on_different_scales_are_pooled_as_log_levels():
    labels = pd.DataFrame({"label": ["Tumour", "normal", "normal"]})
    reads = ml.Cohort(pd.DataFrame({"a": [8, 0, 4], "b": [1, 2, 2]}), labels, "counts")
    cycles = ml.Cohort(pd.DataFrame({"c": [1, 1, 1], "a": [30, 25, np.nan]}), labels.map(str.upper), "ct")
    pooled = ml.evaluate.pool_cohorts({"reads": reads, "qPCR": cycles})
    assert pooled.scale == "log" and pooled.values.to_dict("list") == {"a": [3, 1, 2, 10, 15, 9]}
    assert set(pooled.labels) == {"Tumour", "normal"} and pooled.samples["site"].iloc[-1] == "qPCR"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"panel_size": 2.5}, "whole number"),
        ({"panel_size": 50}, "room for 1 to 32"),
        ({"panel_size": 5, "max_assays": 5}, "No panel fits"),
        ({"selectors": "laso"}, "mean 'lasso'"),
        ({"classifiers": []}, "classifier"),
        ({"specificity": 95}, "between 0 and 1"),
        ({"specificity": 0.9, "sensitivity": 0.9}, "either"),
        ({"panel": "miR-99999"}, "miR-99999"),
        ({"site": "label"}, "all of the classes"),
        ({"site": "centre"}, "centre"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        searched(simulate_cohort({"case": 5, "control": 5}, 40, "log"), **options)
