from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mirlib.cohort import Cohort
from mirlib.datasets.annotation import load_targets
from mirlib.datasets.paired import load_study
from mirlib.integrate import controls, funnel
from mirlib.integrate.assays import Assays, IntegrationStudy
from mirlib.integrate.imputation import estimate_mirnas
from mirlib.integrate.markers import fates
from mirlib.integrate.screen import screen_markers, svm_cost
from mirlib.integrate.targets import anticorrelated_share, correlate_pairs, match_targets, random_targets
from mirlib.names import MirBase

LIMITS = funnel.Thresholds()


@pytest.fixture(scope="module")
def study():
    return load_study({}, None, [], [], MirBase(), demo=True)


@pytest.fixture(scope="module")
def measured(study):
    targets = match_targets(load_targets(demo=True), study.discovery.mirnas.values.columns, MirBase())
    return funnel.measured_pairs(targets, study)


@pytest.fixture(scope="module")
def pairs(study, measured):
    return funnel.discover(funnel.anticorrelated(measured, LIMITS), study.discovery, LIMITS)


def cohort_of(values, n_tumours, **columns):
    labels = np.where(np.arange(len(values)) < n_tumours, "tumour", "normal")
    return Cohort(pd.DataFrame(values).rename(columns=str), pd.DataFrame({"label": labels, **columns}), "log")


def test_the_union_keeps_each_pair_s_sources_and_the_cohort_s_spelling():
    rows = [("hsa-miR-1", "A", "y"), ("hsa-miR-1", "B", "y"), ("hsa-miR-1", "A", "x"), ("hsa-miR-2", "A", "x")]
    table = pd.DataFrame(rows, columns=["mirna", "gene", "source"])
    assert match_targets(table, ["miR_1", "miR-7"], MirBase()).to_numpy().tolist() == [
        ["miR_1", "A", "x+y"],
        ["miR_1", "B", "y"],
    ]


def test_correlations_equal_scipy_s_whatever_the_order_of_samples():
    mirnas, genes = (pd.DataFrame(np.random.default_rng(n).normal(size=(25, n))) for n in (140, 3))
    every = pd.MultiIndex.from_product([mirnas, [0, 1, 2, 99]], names=["mirna", "gene"]).to_frame(index=False)
    found = correlate_pairs(every, mirnas, genes[::-1])
    r, p = stats.pearsonr(mirnas[found["mirna"]].to_numpy(), genes[found["gene"]].to_numpy())
    assert len(found) == 420 and found["r"].to_numpy() == pytest.approx(r) and found["p"].to_numpy() == pytest.approx(p)
    assert anticorrelated_share(mirnas, genes, -0.3, 0.05) == np.mean((r < -0.3) & (p < 0.05)) > 0


def test_random_targets_keep_the_network_s_shape(measured):
    random = random_targets(measured, pd.Index(measured["gene"].unique()), np.random.default_rng(0))
    assert sorted(random["gene"].value_counts()) == sorted(measured["gene"].value_counts())
    assert (random["gene"] == measured["gene"]).mean() < 0.01


def test_the_class_weights_are_the_paper_s():
    is_case = np.arange(121) < 104
    assert svm_cost(is_case) * 121 / (2 * np.array([104, 17])) == pytest.approx([1, 6.117647])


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


def test_planted_pairs_are_recovered(study, pairs):
    planted = {(mirna, gene) for mirna, genes in study.discovery.genes.provenance.planted.items() for gene in genes}
    markers = funnel.survivors(funnel.validate(pairs, study.validation, LIMITS))
    found = set(zip(markers["mirna"], markers["gene"], strict=True))
    assert len(found & planted) >= 0.7 * len(planted) and len(found - planted) <= 1


def test_a_marker_that_turns_round_fails_validation(study, pairs):
    for assays in study.validation[:2]:
        turned = assays.apply(lambda cohort: cohort.with_values(-cohort.values))
        assert len(funnel.survivors(funnel.validate(pairs, [assays], LIMITS))) > 30
        assert funnel.survivors(funnel.validate(pairs, [turned], LIMITS)).empty


def test_both_controls_find_next_to_nothing(study, measured):
    left = controls.control_funnels(measured, study, LIMITS, 3).iloc[:, -1]
    assert left["shuffled labels"].max() == 0 and left["random genes"].max() <= 5


def test_the_estimate_follows_the_mirna_on_any_platform(study, measured):
    links, (mirnas, genes) = funnel.anticorrelated(measured, LIMITS), study.estimation.paired()
    estimate = estimate_mirnas(links, genes).values
    assert estimate.corrwith(mirnas.values.iloc[:, :40]).min() > 0.6
    rescaled = genes.with_values(genes.values * np.arange(1, genes.values.shape[1] + 1) + 7)
    assert estimate_mirnas(links, rescaled).values.to_numpy() == pytest.approx(estimate.to_numpy())


def test_the_best_pair_in_noise_looks_good_only_with_leakage():
    rng = np.random.default_rng(0)
    noise = Assays("noise", *(cohort_of(rng.normal(size=(40, 150)), 20) for _ in range(2)))
    every = pd.MultiIndex.from_product([noise.mirnas.values] * 2, names=["mirna", "gene"]).to_frame(index=False)
    best = controls.best_pair_accuracy(every, IntegrationStudy(noise, noise), LIMITS, 2)
    assert best["apparent"].mean() > 0.65 and best["leak_free"].mean() < 0.58


def test_fates_name_the_last_step(study, measured, pairs):
    marker, scores = next(iter(study.discovery.genes.provenance.planted)), screen_markers(study.discovery.mirnas)
    table = fates([marker, "hsa-miR-9999"], scores, measured, pairs, MirBase())
    assert table["last step passed"].tolist() == [funnel.OPPOSITE, "not detected"]


def test_thresholds_are_checked():
    with pytest.raises(ValueError, match="between -1 and 0"):
        replace(LIMITS, max_r=0.3)
