import numpy as np
import pandas as pd
import pytest

from mirlib.datasets.simulate import simulate_cohort
from mirlib.datasets.user import load_cohort
from mirlib.errors import InputError


def simulated(scale):
    return simulate_cohort({"case": 4, "control": 4}, scale=scale).values


def titled(tmp_path, title, values):
    (tmp_path / "table.csv").write_text(f"{title}\n{values.to_csv()}")
    return load_cohort(tmp_path / "table.csv")


@pytest.mark.parametrize("n_samples", [1, 8])
@pytest.mark.parametrize("scale", ["counts", "rpm", "log_rpm", "intensity"])
def test_values_that_show_their_scale(scale, n_samples):
    cohort = load_cohort(simulated(scale)[:n_samples])
    assert cohort.scale == scale
    assert any(note.startswith(f"The scale is {scale}, because") for note in cohort.provenance.notes)


@pytest.mark.parametrize("seed", range(10))
def test_a_range_alone_never_decides(seed):
    ct = simulate_cohort({"case": 4, "control": 4}, n_features=150, scale="ct", seed=seed).values
    ct = ct.filter(like="hsa-").dropna(axis=1)
    delta = ct - np.random.default_rng(seed).uniform(15, 25)
    for values in (ct, delta, -delta, 40 - ct):
        with pytest.raises(InputError, match=r"in doubt.*Pass `scale`.*ct \(Ct or dCt"):
            load_cohort(values)
    with pytest.raises(InputError, match="in doubt"):
        load_cohort(delta, expected_scale="log")
    np.testing.assert_array_equal(load_cohort(delta, scale="Ct").values, delta)
    assert load_cohort(ct, expected_scale="ct").scale == "ct"


@pytest.mark.parametrize(
    ("title", "shift", "scale"),
    [
        ("Raw Cq", 20, "ct"),
        ("ΔCt against U6", 0, "ct"),
        ("Copies per µl", 20, "intensity"),
        ("2^-ΔΔCt", 0, "intensity"),
        ("2^(-ddCt)", 0, "intensity"),
        ("RMA, log2", 0, "log"),
        ("-ΔCt", 0, None),
        ("40-Ct", 10, None),
        ("Normalised Ct", 0, None),
        ("log2 of dCt", 0, None),
        ("dCt = Ct(U6) - Ct(target)", 0, None),
        ("Relative expression by the ΔCt method", 0, None),
        ("ln copies", 0, None),
        ("log2 fold change", 0, "log"),
        ("Second run", 20, None),
        ("CT-guided biopsies", 10, None),
    ],
)
def test_a_title_is_evidence(tmp_path, title, shift, scale):
    values = pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (6, 5)) + shift, list("uvwxyz")).add_prefix("miR-1")
    if scale:
        assert titled(tmp_path, title, values).scale == scale
    else:
        with pytest.raises(InputError, match="in doubt"):
            titled(tmp_path, title, values)


@pytest.mark.parametrize(("scale", "logarithm"), [("log2", np.log2), ("log10", np.log10), ("ln", np.log)])
def test_other_logarithms_become_log2(scale, logarithm):
    linear = simulated("counts") + 1
    cohort = load_cohort(logarithm(linear), scale=scale)
    assert cohort.scale == "log"
    np.testing.assert_allclose(cohort.values, np.log2(linear))


def test_part_of_a_table_of_rpm_where_sequencing_is_expected():
    assert load_cohort(simulated("rpm").iloc[:, 8:40], expected_scale="rpm").scale == "rpm"
    assert load_cohort(simulated("intensity"), expected_scale="rpm").scale == "intensity"


@pytest.mark.parametrize("reference", [0, 25])
def test_one_mistyped_ct_does_not_turn_the_table_linear(reference):
    ct = simulated("ct").fillna(40) - reference
    ct.iloc[0, 0] = 2531
    with pytest.raises(InputError, match="in doubt"):
        load_cohort(ct)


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
    assert cohort.not_run.to_numpy().tolist() == [[False, True, False], [False, False, False]]
    assert list(load_cohort(frame, keep_controls=True).values) == list(cells)


@pytest.mark.parametrize("code", [-9, -99, -999, 99, 9999])
def test_a_code_is_never_a_ct(code):
    frame = pd.DataFrame({"miR-21": [25.5, code], "miR-16": [30.5, 31.5]}, ["a", "b"])
    np.testing.assert_array_equal(load_cohort(frame, scale="ct").values, [[25.5, 30.5], [np.nan, 31.5]])
    if code != -9:
        with pytest.raises(InputError, match="far smaller"):
            load_cohort(frame, scale="log")


def test_skewed_ratios_of_many_genes_are_not_taken_for_logarithms():
    ratios = pd.DataFrame(np.random.default_rng(0).lognormal(0, 0.7, (6, 1200))).add_prefix("ZNF")
    with pytest.raises(InputError, match="may be linear or logarithms"):
        load_cohort(ratios)


def test_a_reference_s_own_delta_ct_of_zero_is_no_code():
    frame = pd.DataFrame({"miR-16": 0.0, "miR-21": [6.5, 7.5], "miR-1": [11.5, 9.5]}, ["a", "b"])
    np.testing.assert_array_equal(load_cohort(frame, scale="ct").values, frame)
