"""The steps of the funnel, as notebook 04 defines them."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mirlib as ml
from tests.integrate.test_screen import cohort_of
from tests.notebooks.in_process import definitions, function

Blocks = ml.integrate.Blocks


@pytest.fixture(scope="module")
def steps(tmp_path_factory):
    return definitions("04", tmp_path_factory.mktemp("04"), "def random_genes")


def markers(steps, validation):
    design = steps.final_design._replace(validation=validation)
    return [*steps.funnel(steps.listed_pairs(design), design).values()][-1]


def turned(blocks):
    return Blocks(blocks.name, {block: cohort.with_values(-cohort.values) for block, cohort in blocks.items()})


def test_planted_pairs_are_recovered(steps):
    truth = steps.final_design.discovery["mRNA"].provenance.planted
    planted = {(mirna, gene) for mirna, genes in truth.items() for gene in genes}
    found = set(markers(steps, steps.final_design.validation)[["mirna", "gene"]].itertuples(index=False, name=None))
    assert len(found & planted) >= 0.7 * len(planted) and len(found - planted) <= 1


def test_measured_mirnas_must_keep_their_direction_in_every_cohort_and_estimated_ones_in_one(steps):
    measured, estimated, _ = steps.final_design.validation
    assert markers(steps, [measured, turned(measured)]).empty and markers(steps, [turned(estimated)]).empty
    assert len(markers(steps, [measured])) > 30 and len(markers(steps, [estimated, turned(estimated)])) > 30


def test_a_small_cohort_needs_a_significant_correlation(steps):
    mirnas, genes = (cohort_of(np.random.default_rng(n).normal(size=(12, n)), 6) for n in (400, 1))
    r, p = stats.pearsonr(mirnas.values.to_numpy(), genes.values.to_numpy())
    paired = Blocks("two", {"miRNA": mirnas, "mRNA": genes})
    assert np.array_equal(r < steps.r_limit(paired), (r < 0) & (p < 0.05))
    lenient = function("04", "r_limit", np=np, stats=stats, alpha=0.2, max_r=0)
    assert np.array_equal(r < lenient(paired), (r < 0) & (p < 0.2))


def test_the_estimate_is_the_mean_of_the_targets_predictions_on_any_platform(steps):
    values = np.random.default_rng(0).normal(size=(10, 2))
    links = pd.DataFrame({"mirna": "m", "gene": ["0", "1", "not measured"], "r": [-0.4, -0.8, -0.9]})
    estimated = steps.with_estimated_mirnas(Blocks("genes", {"mRNA": cohort_of(values * [3, 50] + 7, 5)}), links)
    np.testing.assert_allclose(estimated["miRNA"].values["m"], stats.zscore(values, ddof=1) @ [-0.4, -0.8] / 2)


def test_random_genes_keep_the_network_s_shape(steps):
    random = steps.random_genes(steps.listed, np.random.default_rng(0))
    assert sorted(random["gene"].value_counts()) == sorted(steps.listed["gene"].value_counts())
    assert (random["gene"].astype(str) == steps.listed["gene"].astype(str)).mean() < 0.01


def test_a_gene_that_moves_with_its_mirna_is_no_marker(steps):
    rising = np.random.default_rng(0).normal(size=30) + 10 * (np.arange(30) < 15)
    tables = {"miRNA": pd.DataFrame({"m": rising}), "mRNA": pd.DataFrame({"with": rising, "against": -rising})}
    blocks = Blocks("two genes", {block: cohort_of(table, 15) for block, table in tables.items()})
    pairs = pd.DataFrame({"mirna": "m", "gene": ["with", "against"], "r": -0.9})
    left = steps.discover(pairs, steps.Design(blocks, blocks, []))
    assert len(left["significant"]) == 2 and left["opposite directions"]["gene"].tolist() == ["against"]


@pytest.mark.parametrize(("n_genes", "n_left"), [(12, 12), (13, 0)])
def test_p_is_corrected_for_the_markers_of_its_kind(steps, n_genes, n_left):
    # A perfect marker of 5 against 5 has p = 1 / 252.
    rising = np.repeat([1.0, 0.0], 5)[:, None]
    blocks = Blocks("ten", {"miRNA": cohort_of(rising, 5), "mRNA": cohort_of(-rising.repeat(n_genes, axis=1), 5)})
    pairs = pd.DataFrame({"mirna": "0", "gene": blocks["mRNA"].values.columns, "r": -1.0})
    assert len(steps.discover(pairs, steps.Design(blocks, blocks, []))["significant"]) == n_left


def test_the_best_pair_in_noise_looks_good_only_with_leakage(tmp_path):
    rng, ids = np.random.default_rng(0), [f"s{number}" for number in range(40)]
    mirnas, genes = (pd.DataFrame(rng.normal(8, 1, (40, 150)), ids).add_prefix(stem) for stem in ("hsa-miR-", "G"))
    pd.MultiIndex.from_product([mirnas, genes], names=["miRNA", "gene"]).to_frame().to_csv(
        tmp_path / "t.csv", index=False
    )
    sheet = pd.DataFrame({"label": ["tumour", "normal"] * 20}, ids)
    own = {"matrix": mirnas, "mrna_matrix": genes, "samples": sheet, "scale": "log", "mrna_scale": "log"}
    offline = {"targets": tmp_path / "t.csv", "gene_sets": None, "other_cancers": []}
    steps = definitions("04", tmp_path, "def accuracies", **own, **offline)
    assert steps.best["chosen on all patients"].mean() > 0.63 and steps.best["leak-free"].mean() < 0.58
    seen = steps.without(ids[:8])
    assert seen.correlation.shared.tolist() == seen.discovery.shared.tolist() == ids[8:]
