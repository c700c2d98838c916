import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mirlib as ml
from tests.no_effect import designs
from tests.r_answers import cases

FIGURES = ["log2 fold change", "low", "high", "t", "p"]


@pytest.mark.parametrize("case", cases("limma"))
def test_the_answers_are_those_of_limma_trend(case):
    values = pd.DataFrame(case["x"].astype(float)).add_prefix("miR-")
    sheet = pd.DataFrame({"label": case["y"].astype(str), "age": case["age"]})
    if case["paired"]:
        sheet["patient"] = sheet.groupby("label").cumcount()
    table = ml.stats.differential_expression(
        ml.Cohort(values, sheet, "log"), "age" * bool(case["age"].any()), screen=False
    )
    rows = pd.MultiIndex.from_product([sheet["label"].unique()[1:], values.columns])
    np.testing.assert_allclose(table.set_index(["class", "miRNA"]).loc[rows, FIGURES], case["answers"], rtol=1e-5)
    assert table.attrs["paired"] == case["paired"]


def test_three_against_three_finds_planted_markers_and_keeps_its_level():
    cohorts = [ml.datasets.simulate_cohort({"case": 3, "control": 3}, effect=3, seed=seed) for seed in range(5)]
    tables = [ml.stats.differential_expression(cohort) for cohort in cohorts]
    rows = pd.concat(
        table.assign(planted=table["miRNA"].isin(cohort.provenance.planted["case"]))
        for table, cohort in zip(tables, cohorts, strict=True)
    )
    assert (rows.query("planted")["q"] < 0.05).mean() > 0.9
    assert 0.02 < (rows.query("not planted")["p"] < 0.05).mean() < 0.08


@given(st.sampled_from(["counts", "rpm", "intensity", "ct", "log"]), st.integers(0, 99))
def test_swapping_the_classes_reverses_every_change(scale, seed):
    cohort = ml.datasets.simulate_cohort({"a": 4, "b": 5}, 40, scale, seed=seed)
    one, other = (
        ml.stats.differential_expression(cohort, control=name, screen=False).set_index("miRNA") for name in "ab"
    )
    np.testing.assert_allclose(one["t"], -other["t"][one.index], atol=1e-8)


def test_replicates_are_averaged_and_named():
    with pytest.warns(UserWarning, match="replicates of one patient"):
        table = ml.stats.differential_expression(designs.triplicates(0))
    assert table["q"].min() > 0.05
    assert (ml.stats.differential_expression(designs.triplicates(0), screen=False)["q"] < 0.05).sum() > 3


def test_a_difference_in_rna_input_changes_no_mirna_where_u6_was_measured():
    table = ml.stats.differential_expression(designs.u6_and_spike_ins(0))
    assert len(table) == 8
    assert table["q"].min() > 0.05


def test_a_class_that_is_its_own_batch_has_no_estimate():
    table = ml.stats.differential_expression(designs.plates(0), ["plate"])
    assert table.empty
    assert table.columns.tolist() == ["miRNA", "class", *FIGURES, "q"]


def test_a_covariate_removes_its_own_effect_in_any_unit():
    cohort = designs.dates(0)
    assert (ml.stats.differential_expression(cohort)["q"] < 0.05).sum() > 5
    assert (ml.stats.differential_expression(cohort, "drawn")["q"] < 0.05).sum() <= 1
    dose = np.append(np.nan, np.random.default_rng(0).normal(size=39))
    small, large = (ml.stats.differential_expression(designs.changed(cohort, x=dose * k), "x") for k in (1e-12, 1e12))
    np.testing.assert_allclose(small["t"], large["t"])
    assert small.attrs["n_samples"] == 39


def test_covariates_that_no_control_has_together_leave_no_estimate():
    row = np.arange(40.0)
    cohort = designs.changed(
        designs.plain(0), a=np.where(row < 30, row % 3, np.nan), b=np.where(row // 10 == 2, np.nan, row % 7)
    )
    cohort.values.iloc[:20, 5] = np.nan
    cohort.values.iloc[20:, 6] = np.nan
    assert ml.stats.differential_expression(cohort, "a, b", screen=False).empty


def test_two_patients_a_class_are_too_few():
    with pytest.raises(ml.InputError, match="At least 3 patients"):
        ml.stats.differential_expression(ml.datasets.simulate_cohort({"case": 2, "control": 3}))
