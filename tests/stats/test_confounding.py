from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import mirlib as ml
from mirlib.stats.confounding import covariate_matrix
from tests.no_effect import designs

COHORT = designs.plain(0)
IS_CASE = designs.is_case(COHORT)
NOISE = np.random.default_rng(0).normal(size=40)
DAYS = pd.Series(pd.Timestamp("2019-11-20") + pd.to_timedelta(3 * np.arange(40), "D"), COHORT.values.index)


def table(cohort=COHORT, **columns):
    return ml.stats.confounders(designs.changed(cohort, **columns)).set_index("column")


def flagged(cohort=COHORT, **columns):
    return set(table(cohort, **columns).query("confounded").index)


@pytest.mark.parametrize(
    "column",
    [
        [f"lot {number // 2}" for number in range(40)],
        np.arange(40) // 5 * 2 % 8 + ~IS_CASE,
        DAYS,
        *(DAYS.dt.strftime(form) for form in ("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%b %d, %Y")),
        [f"{8 + minute // 6:02d}:{minute % 6}0" for minute in range(40)],
        np.where(IS_CASE, "1-5", "6-10"),
        DAYS.dt.strftime("%Y-%m-%dT09:30:00"),
        np.where(IS_CASE, "case hospital", "blood bank"),
        np.where(IS_CASE, "case clinic", "control clinic"),
        np.where(IS_CASE, "yes", "no"),
        [f"{age} years" for age in range(30, 70)],
        np.where(np.arange(40) % 4, np.arange(30, 70).astype(str), "unknown"),
        [f"{weight},5" for weight in range(30, 70)],
    ],
)
def test_a_column_that_determines_the_class_is_flagged_however_it_is_written(column):
    assert table(other=column, weight=NOISE).query("confounded")["AUC"].to_dict() == {"other": 1}


def test_a_heading_that_only_sounds_like_the_label_is_flagged():
    columns = {"sample type": np.where(IS_CASE, "serum", "plasma"), "treatment group": IS_CASE, "state": IS_CASE}
    assert flagged(**columns) == set(columns)


def test_a_class_that_was_run_between_two_lots_of_the_other_is_flagged():
    assert flagged(order=(np.arange(40) + 10) % 40) == {"order"}


def test_a_perfect_split_is_flagged_in_the_smallest_cohort_among_many_columns():
    cohort = COHORT.take(np.isin(np.arange(40), [0, 1, 2, 20, 21, 22]))
    innocent = {f"column {k}": [k, 0, 9, 1, 10, k] for k in range(12)}
    assert flagged(cohort, batch=list("AAABBB"), **innocent) == {"batch"}


def test_only_the_label_itself_identifiers_and_constants_have_no_row():
    copies = {"again": COHORT.labels.str.upper(), "source": COHORT.labels + "_plasma", "is_case": IS_CASE * 1}
    found = table(**copies, diagnosis=np.where(IS_CASE, "HCC", "well"), tube=COHORT.values.index, kit="A", bmi=NOISE)
    assert found.query("source == 'sample sheet'").index.tolist() == ["bmi"]


def test_figures_count_patients_and_match_scipy():
    age, sex = (NOISE + 2 * IS_CASE)[::2], np.resize(["f", "m"], 20)
    found = table(patient=np.arange(40) // 2, age=age.repeat(2), sex=sex.repeat(2))
    assert found.loc["age", "p"] == pytest.approx(2 * stats.kruskal(age[:10], age[10:]).pvalue)
    assert found.loc["age", "AUC"] == pytest.approx(roc_auc_score(IS_CASE[::2], age))
    assert found.loc["age", "q"] == pytest.approx(2 * found.loc["age", "p"])
    assert found.loc["sex", ["AUC", "p"]].tolist() == [0.5, 1]


def test_innocent_columns_are_seldom_flagged():
    rng = np.random.default_rng(0)
    columns = {f"number {k}": rng.normal(size=40) for k in range(20)}
    found = table(**columns, **{f"batch {k}": rng.integers(2 + k, size=40) for k in range(20)})
    assert len(found) > 40
    assert (found["p"] < 0.05).sum() <= 4
    assert not found["confounded"].any()


@pytest.mark.parametrize(
    ("design", "measure"),
    [
        (designs.depth, "depth"),
        (designs.depth, "detected"),
        (designs.haemolysis, "haemolysis"),
        (designs.rna_input, "RNA input"),
        (designs.u6_and_spike_ins, "endogenous controls"),
    ],
)
def test_what_the_assay_records_is_tested_unasked(design, measure):
    cohort = design(0)
    assert measure in flagged(cohort)
    assert covariate_matrix(cohort, measure).columns.tolist() == [measure]


def test_haemolysis_is_seen_without_its_partner():
    cohort = designs.haemolysis(0)
    assert "miR-451a" in flagged(cohort.with_values(cohort.values.drop(columns="hsa-miR-23a-3p")))


def test_a_batch_is_flagged_even_if_each_holds_one_patient():
    assert flagged(patient=np.arange(40) // 2, batch=np.arange(40) // 2) == {"batch"}


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (1, "does not vary"),
        (np.where(IS_CASE, NOISE, np.nan), "missing for most samples of control"),
        (COHORT.values.index, "text with 40 different values"),
    ],
)
def test_a_covariate_that_cannot_serve_is_refused(column, message):
    cohort = replace(COHORT, samples=COHORT.samples.assign(other=column))
    with pytest.raises(ml.InputError, match=message):
        covariate_matrix(cohort, "Other")
    with pytest.raises(ml.InputError, match="Did you mean 'other'"):
        covariate_matrix(cohort, "others")
