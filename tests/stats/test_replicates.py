import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mirlib as ml
from mirlib.stats.replicates import seen_before, with_replicates
from tests.no_effect import designs


def noise(n_people, n_mirnas, times, scatter, seed=0, name="S{}x{}y"):
    rng, person = np.random.default_rng(seed), np.repeat(np.arange(n_people), times)
    ids = [
        name.format(who, copy) for who, copy in zip(person, pd.Series(person).groupby(person).cumcount(), strict=True)
    ]
    values = 25 + rng.normal(size=(n_people, n_mirnas))[person] + rng.normal(0, scatter, (len(person), n_mirnas))
    sheet = pd.DataFrame({"label": np.where(person % 2, "case", "control")}, ids)
    return ml.Cohort(pd.DataFrame(values, ids), sheet, "ct"), person


@given(st.integers(12, 30), st.integers(60, 200), st.integers(1, 6), st.floats(0, 0.5), st.integers(0, 99))
def test_the_people_are_recovered_from_the_values_alone(n_people, n_mirnas, times, scatter, seed):
    cohort, person = noise(n_people, n_mirnas, times, scatter, seed, "{}x{}00")
    np.testing.assert_array_equal(with_replicates(cohort), person)


def test_a_few_replicates_are_found_among_single_samples():
    cohort, person = noise(40, 60, [2, 3] + [1] * 38, 0.3, name="{}x{}00")
    np.testing.assert_array_equal(with_replicates(cohort), person)


@pytest.mark.parametrize("name", ["P{}_rep{}", "P{}.{}", "P{}rep{}"])
def test_ids_settle_it_where_there_are_too_few_mirnas(name):
    cohort, person = noise(20, 2, 3, 0.4, name=name)
    np.testing.assert_array_equal(with_replicates(cohort), person)
    assert len(set(with_replicates(noise(20, 2, 3, 30, name=name)[0]))) == 60


@pytest.mark.parametrize("design", [designs.plain, designs.plates, designs.uneven_batches, designs.four_against_four])
def test_batches_and_classes_are_no_replicates(design):
    for seed in range(5):
        cohort = design(seed, effect=4)
        assert len(set(with_replicates(cohort))) == len(cohort.values)


def test_a_small_class_of_its_own_kind_is_no_replicate():
    cohort, person = noise(5, 100, 4, 0.3)
    assert len(set(with_replicates(designs.changed(cohort, label=person)))) == 20


def test_training_samples_are_recognised_on_another_scale_and_measured_again():
    truth, rng = designs.people(0, 1)
    training = designs.sequenced(truth.take(np.arange(40) < 30), rng)
    again = designs.sequenced(truth.take(np.arange(40) >= 27), rng)
    assert seen_before(ml.preprocess.log_expression(again), training).tolist() == [True] * 3 + [False] * 10
    assert seen_before(ml.preprocess.to_rpm(training), training).all()
    assert not seen_before(again.with_values(again.values.add_prefix("other")), training).any()


@pytest.mark.real
@pytest.mark.parametrize("name", ["gse31568", "alzheimer", "liver_cancer", "breast_cancer", "lung_cancer", "ibd"])
def test_real_people_stay_apart(name):
    cohort = getattr(ml.datasets.blood, name)()
    assert len(set(with_replicates(cohort))) == len(cohort.values)
