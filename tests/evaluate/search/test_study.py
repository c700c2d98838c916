from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from mirlib.datasets.simulate import simulate_cohort
from mirlib.errors import InputError
from mirlib.evaluate.search.confounding import confounders, confounding_warning, covariate_matrix
from mirlib.evaluate.search.differential import differential_expression
from mirlib.evaluate.search.quality import sample_quality
from mirlib.evaluate.search.study import design_study
from mirlib.names import MirBase

COHORT = simulate_cohort({"case": 20, "control": 20}, 100, effect=1.5)
IS_CASE = (COHORT.labels == "case").to_numpy()
NOISE = np.random.default_rng(0).normal(size=40)


def with_columns(cohort=COHORT, **columns):
    return replace(cohort, samples=cohort.samples.assign(**columns))


@pytest.mark.parametrize(
    ("case", "control", "classes"),
    [
        (None, None, ("HC", "CD", "UC")),
        (" cd", "hc", ("HC", "CD")),
        ("UC,CD", "HC", ("HC", "UC", "CD")),
        (None, "UC", ("UC", "HC", "CD")),
    ],
)
def test_classes_come_control_first_and_a_tiny_one_is_left_out(case, control, classes):
    study = design_study(simulate_cohort({"CD": 6, "HC": 6, "UC": 6, "rare": 2}, 40), case, control)
    assert study.classes == classes
    assert [classes[code] for code in study.codes] == study.cohort.labels.tolist()
    assert any("rare" in note for note in study.notes) == (case is None)


@pytest.mark.parametrize(
    ("cohort", "options", "message"),
    [
        (COHORT.with_labels("case"), {}, "holds only: case"),
        (COHORT.take(np.arange(40) < 23), {}, "control has 3"),
        (with_columns(patient=np.arange(40) // 10), {}, "case has 2"),
        (with_columns(label=[f"s{i}" for i in range(40)]), {}, "40 classes"),
        (COHORT, {"case": "case", "control": "Case"}, "cannot be both"),
        (COHORT.with_values(COHORT.values.mul(np.arange(40) > 0, axis=0)), {}, "Nothing was detected.*sim0-0001"),
        (COHORT.with_values(COHORT.values * 0 + 7), {}, "No miRNA both varies"),
        (simulate_cohort({"a": 2600, "b": 2600}, 3), {}, "at most 5,000 samples"),
    ],
)
def test_what_cannot_be_validated_is_refused(cohort, options, message):
    with pytest.raises(InputError, match=message):
        design_study(cohort, **options)


def test_a_sample_that_was_entered_twice_is_one_patient():
    values = COHORT.values.copy()
    values.iloc[5] = values.iloc[2] * 2
    study = design_study(COHORT.with_values(values))
    assert study.patients[5] == study.patients[2]
    assert len(set(study.patients)) == 39
    assert design_study(COHORT).duplicates.empty


def test_quality_finds_the_failed_and_the_haemolysed_sample():
    values = COHORT.values.copy()
    values.iloc[3] = np.random.default_rng(0).permutation(values.iloc[3])
    values.loc["sim0-0008", "hsa-miR-451a"] = 256 * values.loc["sim0-0008", "hsa-miR-23a-3p"]
    study = design_study(COHORT.with_values(values))
    table = sample_quality(study.cohort, study.log_values, MirBase())
    assert table.index[table["outlier"]].tolist() == ["sim0-0004"]
    assert table.loc["sim0-0008", "haemolysis"] == pytest.approx(8)
    assert table["depth"].tolist() == values.sum(axis=1).tolist()


def test_confounders_are_found_and_innocent_columns_are_not():
    plate = np.where(IS_CASE, np.resize([1, 3], 40), 2)
    columns = {"age": 70 - 30 * IS_CASE + NOISE, "plate": plate, "weight": NOISE, "source": COHORT.labels + "_plasma"}
    table = confounders(with_columns(**columns, barcode=COHORT.values.index)).set_index("column")
    assert table["confounded"].to_dict() == {"age": True, "plate": True, "weight": False, "batch": False}
    assert table.loc[["age", "plate"], "AUC"].tolist() == [1, 1]
    assert "age (AUC 1.000" in confounding_warning(table.reset_index())
    assert confounding_warning(confounders(COHORT)) == ""


def test_differential_expression_matches_a_formula_fit_with_covariates():
    study = design_study(with_columns(age=np.append(NOISE[1:] + IS_CASE[1:], np.nan)))
    table = differential_expression(study, covariate_matrix(study, "Age, batch")).set_index("miRNA")
    fit = smf.ols(
        "x ~ case + age + batch", study.cohort.samples.assign(x=study.log_values["hsa-miR-16"], case=study.codes)
    ).fit()
    expected = [fit.params["case"], *fit.conf_int().loc["case"], fit.pvalues["case"]]
    np.testing.assert_allclose(
        table.loc["hsa-miR-16", ["log2 fold change", "low", "high", "p"]].astype(float), expected
    )
    np.testing.assert_allclose(table["q"], stats.false_discovery_control(table["p"]))
    assert set(table.index[:10]) == set(COHORT.provenance.planted["case"])


def test_paired_samples_give_the_paired_t_test_and_repeats_are_averaged():
    paired = design_study(with_columns(patient=np.arange(40) % 20))
    expected = pd.Series(
        stats.ttest_rel(paired.log_values[:20], paired.log_values[20:]).pvalue, paired.log_values.columns
    )
    np.testing.assert_allclose(differential_expression(paired).set_index("miRNA")["p"][expected.index], expected)

    repeated = design_study(with_columns(patient=np.arange(40) // 2))
    means = repeated.log_values.groupby(repeated.patients).mean()
    np.testing.assert_allclose(
        differential_expression(repeated)["p"], np.sort(stats.ttest_ind(means[:10], means[10:]).pvalue)
    )


def test_a_class_that_is_its_own_batch_has_no_estimate():
    study = design_study(with_columns(site=np.where(IS_CASE, "here", "there")))
    assert differential_expression(study, covariate_matrix(study, ["site"])).empty


def test_a_confounder_s_p_counts_patients_and_is_corrected_for_the_columns_tested():
    age = (NOISE + IS_CASE)[::2]
    table = confounders(with_columns(patient=np.arange(40) // 2, age=age.repeat(2), weight=NOISE)).set_index("column")
    assert len(table) == 3
    assert table.loc["age", "p"] == pytest.approx(3 * stats.kruskal(age[:10], age[10:]).pvalue)
