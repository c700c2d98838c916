from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mirlib.cohort import Cohort
from mirlib.datasets.annotation import target_table
from mirlib.datasets.paired import load_study
from mirlib.integrate import controls, funnel, imputation_errors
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
    targets = match_targets(target_table(demo=True), study.discovery.mirnas.values.columns, MirBase())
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


def test_a_marker_s_p_is_corrected_for_the_markers_of_its_kind(pairs):
    for kind in ("mirna", "gene"):
        expected = np.minimum(pairs[f"{kind}_p"] * pairs[kind].nunique(), 1)
        np.testing.assert_allclose(pairs[f"{kind}_p_bonferroni"], expected)


def test_a_gene_that_moves_with_its_mirna_is_no_marker():
    rising = np.random.default_rng(0).normal(size=30) + 10 * (np.arange(30) < 15)
    tables = pd.DataFrame({"m": rising}), pd.DataFrame({"with": rising, "against": -rising})
    assays = Assays("two genes", *(cohort_of(table, 15) for table in tables))
    found = funnel.discover(pd.DataFrame({"mirna": "m", "gene": ["with", "against"]}), assays, LIMITS)
    assert found["reached"].tolist() == [funnel.SIGNIFICANT, funnel.OPPOSITE]


def test_measured_mirnas_must_hold_in_every_cohort_and_estimated_ones_in_one(study, pairs):
    left = []
    for assays in study.validation[:2]:
        turned = assays.apply(lambda cohort: cohort.with_values(-cohort.values))
        left.append(len(funnel.survivors(funnel.validate(pairs, [assays, turned], LIMITS))))
    assert left[0] == 0 and left[1] > 30


def test_the_estimate_is_the_mean_of_the_targets_predictions():
    genes = cohort_of(np.random.default_rng(0).normal(size=(10, 2)), 5)
    links = pd.DataFrame({"mirna": "m", "gene": ["0", "1", "not measured"], "r": [-0.4, -0.8, -0.9]})
    expected = stats.zscore(genes.values.to_numpy(), ddof=1) @ [-0.4, -0.8] / 2
    np.testing.assert_allclose(estimate_mirnas(links, genes).values["m"], expected)


def correlated_samples(monkeypatch, module):
    """The number of samples behind each table of correlations that `module` asks for."""
    sizes = []

    def counting(pairs, mirnas, genes):
        sizes.append(len(mirnas))
        return correlate_pairs(pairs, mirnas, genes)

    monkeypatch.setattr(module, "correlate_pairs", counting)
    return sizes


def test_held_out_patients_give_no_correlations(study, measured, monkeypatch):
    sizes = correlated_samples(monkeypatch, controls)
    controls.best_pair_accuracy(measured.head(50), IntegrationStudy(study.estimation, study.estimation), LIMITS)
    assert sizes == [80] * 5 + [100]


def test_planted_mirnas_are_estimated_well_in_unseen_patients(study, measured, monkeypatch):
    sizes = correlated_samples(monkeypatch, imputation_errors)
    estimates = imputation_errors.compare_estimators(measured, study.estimation, LIMITS)
    errors = imputation_errors.squared_errors(estimates)["MSE"]
    assert sizes == [50, 50]
    planted = estimates[estimates.index.isin(study.estimation.genes.provenance.planted)]
    assert len(planted) >= 4 and planted["same direction"].all() and planted["regression"].min() > 0.8
    assert errors["constant"] == pytest.approx(estimates["measured"].var(ddof=0))
