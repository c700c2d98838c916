import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirlib.datasets.simulate import simulate_cohort
from mirlib.errors import InputError
from mirlib.preprocess.reference import Assay
from mirlib.preprocess.scales import log_levels

SIZES = {"case": 15, "control": 15}


@given(st.sampled_from(["counts", "rpm", "log_rpm", "intensity", "ct", "log"]), st.floats(-3, 3))
def test_the_amount_of_rna_makes_no_difference(scale, log_amount):
    assay = Assay.of(simulate_cohort(SIZES, 60, scale))
    steps = assay.learn()
    expected = steps.standardized(assay.levels)
    np.testing.assert_allclose(steps.standardized(assay.levels + log_amount), expected, atol=1e-9)
    np.testing.assert_allclose(expected.std(axis=0, ddof=1), 1)


def test_nothing_is_learned_from_other_rows():
    cohort = simulate_cohort(SIZES, 60, "intensity")
    among, alone = Assay.of(cohort).learn(np.arange(20)), Assay.of(cohort.take(np.arange(30) < 20)).learn()
    for name, learned in vars(alone).items():
        np.testing.assert_allclose(getattr(among, name), learned)


def test_markers_stay_out_of_the_reference():
    cohort = simulate_cohort(SIZES, 60, "log", effect=3)
    reference = cohort.values.columns[Assay.of(cohort).learn().reference]
    assert len(reference) == 20
    assert not set(reference) & set(cohort.provenance.planted["case"])


def test_a_small_qpcr_table_gives_delta_ct_against_its_control():
    cohort = simulate_cohort(SIZES, scale="log", features=["U6", "miR-21", "miR-16"])
    ct = 40 - cohort.values.clip(lower=1)
    ct.iloc[:2, 2] = [np.nan, 40]
    assay = Assay.of(cohort.with_values(ct, "ct"))
    values = assay.learn().log_values(assay.levels)
    assert values.shape == (30, 2)
    assert np.ptp(values[:, 0] + ct["miR-21"] - ct["U6"]) < 1e-9
    np.testing.assert_allclose(values[:2, 1], values[2:, 1].min() - 1)


def test_a_small_table_without_controls_is_left_as_it_is():
    cohort = simulate_cohort(SIZES, 5, "log")
    np.testing.assert_allclose(Assay.of(cohort).learn().log_values(log_levels(cohort)), cohort.values)


def test_a_named_reference_is_used_and_is_no_candidate():
    cohort = simulate_cohort(SIZES, 60, "ct")
    steps = Assay.of(cohort, ["hsa-miR-16"]).learn()
    assert steps.reference.tolist() == [2]
    assert 2 not in steps.features
    with pytest.raises(InputError, match="Did you mean 'hsa-miR-16'"):
        Assay.of(cohort, ["hsa-miR16"])


def test_a_candidate_needs_five_reads_in_enough_samples():
    cohort = simulate_cohort(SIZES, 60)
    often, seldom = (np.where(np.arange(30) < n, 5, 4) for n in (6, 5))
    features = (
        Assay.of(cohort.with_values(cohort.values.assign(often=often, seldom=seldom))).learn(min_share=0.2).features
    )
    assert 60 in features and 61 not in features


def test_an_array_s_offset_is_the_size_of_its_noise():
    cohort = simulate_cohort(SIZES, 60, "intensity")
    values = cohort.values.clip(lower=0.25)
    assert Assay.of(cohort.with_values(values)).learn().offset == 0.25
    values.iloc[:3, -1] = [-2, -7, -90]
    assert Assay.of(cohort.with_values(values)).learn().offset == 7
