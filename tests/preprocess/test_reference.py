import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import mirlib as ml
from mirlib.datasets.simulate import simulate_cohort
from mirlib.preprocess.reference import ReferenceNormalizer
from mirlib.preprocess.scales import log_levels

SIZES = {"case": 15, "control": 15}


def fitted(cohort, **options):
    return ReferenceNormalizer(cohort.scale, **options).fit(cohort.values, cohort.labels)


def reference_of(cohort, **options):
    return list(cohort.values.columns[fitted(cohort, **options).normalization_.reference])


@pytest.mark.parametrize("scale", [None, "log", "ct"])
def test_it_is_an_estimator(scale):
    # One check puts values near 100, where no Ct is detected.
    results = check_estimator(ReferenceNormalizer(scale), on_skip=None, on_fail=None)
    failed = [result for result in results if result["status"] == "failed"]
    assert not [result for result in failed if scale != "ct" or "is detected in" not in str(result["exception"])]


def test_cross_predict_gives_a_pipeline_the_cohort_s_scale():
    model = make_pipeline(ReferenceNormalizer(), ml.select.TTestSelector(10), ml.classify.PCALDA())
    cohort = simulate_cohort(SIZES, 100, "ct", effect=2)
    assert ml.evaluate.cross_predict(model, cohort).balanced_accuracy > 0.9
    with pytest.raises(ml.InputError, match="`scale`"):
        model.fit(cohort.values, cohort.labels)


@given(st.sampled_from(["counts", "rpm", "log_rpm", "intensity", "ct", "log"]), st.floats(-3, 3))
def test_the_amount_of_rna_makes_no_difference(scale, log_amount):
    cohort = simulate_cohort(SIZES, 60, scale)
    steps, levels = fitted(cohort).normalization_, log_levels(cohort)
    expected = steps.standardized(levels)
    np.testing.assert_allclose(steps.standardized(levels + log_amount), expected, atol=1e-9)
    np.testing.assert_allclose(expected.std(axis=0, ddof=1), 1)


def test_references_are_level_across_classes_and_are_no_markers():
    cohort = simulate_cohort({"case": 100, "control": 100}, 150, "log", n_markers=50, effect=0.3)
    normalizer, reference = fitted(cohort), reference_of(cohort)
    assert reference == list(normalizer.stability_.index[:20])
    assert not set(reference) & {*cohort.provenance.planted["case"], *normalizer.transform(cohort.values)}


@pytest.mark.real
def test_no_reference_differs_by_class_in_crohn_s_disease():
    cohort = ml.datasets.blood.ibd().with_labels("CD", "HC")
    logs = np.log2(cohort.values[reference_of(cohort)])
    ratios = logs.sub((logs - logs.mean()).median(axis=1), axis=0)
    assert stats.ttest_ind(*(part for _, part in ratios.groupby(cohort.labels))).pvalue.min() > 0.05


def test_a_small_qpcr_table_gives_delta_ct_against_u6_whatever_the_spike_ins_say():
    cohort = simulate_cohort(SIZES, scale="log", features=["U6", "miR-21", "miR-16", "UniSp6", "cel-miR-39", "NTC"])
    ct = 40 - cohort.values.clip(lower=1)
    ct.iloc[:2, 2] = [np.nan, 40]
    values = ReferenceNormalizer("ct").fit_transform(ct)
    assert values.columns.tolist() == ["miR-21", "miR-16"]
    assert np.ptp(values["miR-21"] + ct["miR-21"] - ct["U6"]) < 1e-9
    np.testing.assert_allclose(values["miR-16"][:2], values["miR-16"][2:].min() - 1)
    assert set(reference_of(cohort.with_values(ct.drop(columns="U6"), "ct"))) == {"UniSp6", "cel-miR-39"}


def test_a_small_table_without_controls_is_left_as_it_is():
    cohort = simulate_cohort(SIZES, 5, "log")
    np.testing.assert_allclose(fitted(cohort).transform(cohort.values), cohort.values)


def test_a_named_reference_is_found_under_any_spelling_and_is_no_candidate():
    cohort = simulate_cohort(SIZES, 60, "ct")
    assert reference_of(cohort, reference="mir16") == ["hsa-miR-16"]
    assert "hsa-miR-16" not in fitted(cohort, reference="mir16").get_feature_names_out()
    with pytest.raises(ml.InputError, match="Did you mean"):
        fitted(cohort, reference=["hsa-miR-61"])


def test_a_candidate_needs_five_reads_in_enough_samples():
    cohort = simulate_cohort(SIZES, 60)
    often, seldom = (np.where(np.arange(30) < n, 5, 4) for n in (6, 5))
    names = fitted(cohort.with_values(cohort.values.assign(often=often, seldom=seldom)), n_reference=None)
    assert {"often", "seldom"} & set(names.get_feature_names_out()) == {"often"}


def test_an_array_s_offset_is_the_size_of_its_noise():
    cohort = simulate_cohort(SIZES, 60, "intensity")
    values = cohort.values.clip(lower=0.25)
    assert fitted(cohort.with_values(values)).normalization_.offset == 0.25
    values.iloc[:3, -1] = [-2, -7, -90]
    assert fitted(cohort.with_values(values)).normalization_.offset == 7


def test_nullable_columns_count_as_plain_ones_with_gaps():
    cohort = simulate_cohort(SIZES, 60)
    plain = cohort.values.astype(float)
    plain.iloc[0, 3] = np.nan
    nullable, normalizer = plain.astype("Float64"), ReferenceNormalizer("counts")
    np.testing.assert_array_equal(
        log_levels(cohort.with_values(nullable, "counts")), log_levels(cohort.with_values(plain, "counts"))
    )
    np.testing.assert_allclose(normalizer.fit_transform(nullable), normalizer.fit_transform(plain))
