import numpy as np
import pandas as pd
import pytest

from mirlib.cohort import SCALES
from mirlib.datasets.simulate import simulate_cohort
from mirlib.datasets.user import load_cohort
from mirlib.errors import InputError


def simulated(scale):
    return simulate_cohort({"case": 4, "control": 4}, scale=scale).values


@pytest.mark.parametrize("n_samples", [1, 8])
@pytest.mark.parametrize("scale", SCALES)
def test_each_scale_is_inferred_and_shown(scale, n_samples):
    cohort = load_cohort(simulated(scale)[:n_samples])
    assert cohort.scale == scale
    assert any(note.startswith(f"The scale is {scale}, inferred") for note in cohort.provenance.notes)


def test_delta_ct_is_asked_about():
    ct = simulated("ct")
    delta = ct.sub(ct.mean(axis=1), axis=0)
    with pytest.raises(InputError, match=r"in doubt.*Pass `scale`.*ct \(Ct or dCt"):
        load_cohort(delta)
    for settled in (load_cohort(delta, scale="Ct"), load_cohort(delta, expected_scale="ct")):
        assert settled.scale == "ct"
        np.testing.assert_array_equal(settled.values, delta)
    with pytest.raises(InputError, match="in doubt"):
        load_cohort(delta, expected_scale="counts")


@pytest.mark.parametrize("scale", ["rpm", "log_rpm"])
def test_part_of_a_table_where_sequencing_is_expected(scale):
    assert load_cohort(simulated(scale).iloc[:, 8:40], expected_scale="rpm").scale == scale


def test_an_expectation_does_not_overrule_the_values():
    assert load_cohort(simulated("ct"), expected_scale="rpm").scale == "ct"
    assert load_cohort(simulated("intensity"), expected_scale="rpm").scale == "intensity"


@pytest.mark.parametrize(
    ("true", "given", "message"),
    [
        ("log_rpm", "rpm", "look like logarithms"),
        ("counts", "log", "look linear"),
        ("intensity", "counts", "cannot be negative"),
        ("counts", "cuonts", "Did you mean 'counts'"),
    ],
)
def test_an_impossible_scale_is_refused(true, given, message):
    with pytest.raises(InputError, match=message):
        load_cohort(simulated(true), scale=given)


def test_undetected_wells_and_controls():
    cells = {"miR-21": ["25.1", "Undetermined"], "miR-16": [".", "40"], "miR-1": ["0", "31.5"], "U6": ["20", "21"]}
    frame = pd.DataFrame(cells, index=["a", "b"])
    cohort = load_cohort(frame)
    np.testing.assert_array_equal(cohort.values, [[25.1, np.nan, np.nan], [np.nan, np.nan, 31.5]])
    assert list(load_cohort(frame, keep_controls=True).values) == list(cells)
