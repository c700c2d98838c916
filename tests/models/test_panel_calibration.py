from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mirlib as ml
from mirlib.cohort import SCALES
from mirlib.models.panel_calibration import class_codes, held_out_scores, local_rule, local_threshold
from tests.models.panels import HOME, SECOND, elsewhere, laboratory, search
from tests.models.test_panel import FROZEN


@pytest.fixture(scope="module")
def model():
    return ml.models.lock_panel(search(HOME, panel_size=10), 0.01)


def split(cohort, n_controls, n_cases):
    known = cohort.labels.groupby(cohort.labels).cumcount() < np.where(cohort.labels == "control", n_controls, n_cases)
    return cohort.take(known), cohort.take(~known)


def accuracy(model, cohort):
    return (model.predict(cohort)["prediction"].to_numpy() == cohort.labels).groupby(cohort.labels).mean().mean()


def relabelled(cohort, labels):
    return replace(cohort, samples=cohort.samples.assign(label=labels))


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("sizes", [(5, 5), (10, 0)])
def test_a_few_local_samples_move_a_panel_to_any_scale(model, scale, sizes, tmp_path):
    known, new = split(elsewhere(SECOND, scale), *sizes)
    model.calibrate(known).save(tmp_path / "local.json")
    local = ml.models.PanelModel.load(tmp_path / "local.json")
    assert accuracy(model, new) == 0
    assert accuracy(local, new) > 0.88
    assert local.predict(new.values.iloc[[7]])["probability"][0] == pytest.approx(local.predict(new)["probability"][7])
    assert (local.calibration.auc is None) == (sizes[1] == 0)


def test_offsets_and_gain_leave_no_trace(model):
    one = elsewhere(SECOND, "log", gain=1)
    other = one.with_values(0.4 * one.values + np.random.default_rng(1).normal(0, 3, one.values.shape[1]))
    first, second = (model.calibrate(split(each, 5, 5)[0]).predict(each)["probability_case"] for each in (one, other))
    np.testing.assert_allclose(first, second)


def test_a_qpcr_plate_of_most_of_the_panel_and_u6_is_enough(model):
    ct, names = elsewhere(SECOND, "ct", gain=1), [name for name, _ in model.mirnas[:7]]
    plate = ct.with_values(ct.values[names].assign(RNU6B=ct.values[[name for name, _ in model.reference]].mean(axis=1)))
    known, new = split(plate, 5, 5)
    local = model.calibrate(known)
    assert [name for name, _ in local.reference + local.mirnas] == ["RNU6B", *names]
    assert accuracy(local, new) > 0.9
    for cycles in (-8, 8):
        spoilt = local.predict(new.values.assign(RNU6B=new.values["RNU6B"] + cycles))
        assert (spoilt["prediction"] == "unknown").all()
    with pytest.raises(ml.InputError, match="no reference"):
        model.calibrate(known.with_values(known.values[names]))
    with pytest.raises(ml.InputError, match=f"lacks these miRNAs of the panel: {names[4]}"):
        model.calibrate(known.with_values(known.values.drop(columns=names[4:])))


def test_an_undetected_well_counts_as_faint_and_one_never_run_gives_no_call(model):
    known, new = split(elsewhere(SECOND, "ct"), 5, 5)
    values = new.values.iloc[:2].assign(**{model.mirnas[0].name: np.nan})
    two = replace(new.take(values.index), values=values, skipped=values.isna().iloc[:1])
    assert model.calibrate(known).predict(two)["prediction"].tolist() == ["unknown", "case"]


def test_cases_far_beyond_the_local_controls_are_still_called(model):
    known, new = split(elsewhere(SECOND, "ct"), 10, 0)
    values = new.values[[name for name, _ in model.mirnas + model.reference]].copy()
    values.loc[new.labels == "case", model.table().index] -= 8 * np.sign(model.effects[1])
    assert accuracy(model.calibrate(known.with_values(known.values[values.columns])), new.with_values(values)) > 0.9


@pytest.mark.parametrize("sizes", [(5, 5), (10, 0)])
def test_one_wild_value_does_not_make_a_control_a_sure_case(model, sizes):
    known, new = split(elsewhere(SECOND, "log"), *sizes)
    local, controls = model.calibrate(known), new.with_labels("control").values
    for (name, _), weight in zip(local.mirnas, local.coefficients[1], strict=True):
        calls = local.predict(controls.assign(**{name: controls[name] + 15 * np.sign(weight)}))
        assert (calls["probability_case"] < 0.9).all()


def test_a_bounded_value_does_not_hide_a_case_from_a_strict_threshold():
    known, new = split(elsewhere(SECOND, "log"), 4, 0)
    local = ml.models.lock_panel(search(HOME, panel_size=1, specificity=0.99), 0.01).calibrate(known)
    name, cases = local.mirnas[0].name, new.with_labels("case").values
    calls = local.predict(cases.assign(**{name: cases[name] + 15 * np.sign(local.coefficients[1, 0])}))
    assert (calls["prediction"] == "unknown").all()
    assert calls["note"].str.contains("one extreme value").all()


def test_a_calibrated_model_abstains_in_a_third_laboratory(model):
    local = model.calibrate(split(elsewhere(SECOND, "log"), 5, 5)[0])
    assert (local.predict(elsewhere(SECOND, "log", seed=1))["prediction"] == "unknown").all()


def test_swapped_labels_or_a_misread_ct_give_no_calls(model):
    known, new = split(elsewhere(SECOND, "ct"), 5, 5)
    for wrong in (relabelled(known, known.labels[::-1].to_numpy()), replace(known, scale="log")):
        local = model.calibrate(wrong)
        assert "reverse separation" in local.calibration.doubt
        assert (local.predict(replace(new, scale=wrong.scale))["prediction"] == "unknown").all()


def test_without_a_shared_signal_nearly_every_calibration_says_so(model):
    noise = elsewhere(laboratory({"case": 60, "control": 60}, effect=0, seed=1)[0], "log")
    validation = ml.models.validate_panel(model, HOME, noise, local=[(5, 5)])
    assert validation.comparison["warned"].iloc[1] >= 0.8
    assert any("no separation" in note for note in validation.notes)


def test_three_classes_move_with_controls_alone_or_with_some_of_the_others():
    home, second = laboratory({"early": 50, "late": 50, "control": 50})
    model, abroad = ml.models.lock_panel(search(home, panel_size=16), 0.01), elsewhere(second, "ct")
    known, new = split(abroad, 8, 4)
    for used in (known, known.with_labels("control", "late"), known.with_labels("control")):
        assert accuracy(model.calibrate(used), new) > 0.85


def test_a_format_1_model_can_be_calibrated():
    model = ml.models.PanelModel.load(FROZEN / "panel_format_1_trained.json")
    sizes = {"early": 30, "late": 30, "control": 30}
    people = ml.datasets.simulate_cohort(sizes, 40, n_markers=4, effect=1.5, marker_pool=20, site=2)
    known, new = split(elsewhere(people, "log"), 6, 6)
    assert accuracy(model.calibrate(known), new) > 0.75


def test_failed_repeated_and_foreign_samples_do_not_calibrate(model):
    known = split(elsewhere(SECOND, "counts"), 6, 2)[0]
    values = known.values.copy()
    values.iloc[-1] = 0
    sheet = known.samples.assign(patient=[0, 1, 2, 2, 3, 4, 5, 6])
    assert model.calibrate(replace(known, values=values, samples=sheet)).calibration.samples == {"control": 4}
    with pytest.raises(ml.InputError, match=r"3 controls or more.*control is the control.*labels are: sick 8"):
        model.calibrate(relabelled(known, "sick"))


@pytest.mark.parametrize(
    ("classes", "labels", "codes"),
    [
        (["normal", "tumour"], ["Normal ", "Tumor", "TUMOURS", "non-tumor"], [0, 1, 1, -1]),
        (["HC", "CD"], ["healthy", "cd", "UC", None], [0, 1, -1, -1]),
        (["HC", "CD"], ["healthy", "symptomatic controls", "CD"], [-1, -1, 1]),
        (["UC", "CD"], ["healthy", "Controls", "case"], [-1, 0, 1]),
        (["0", "1"], [0.0, 1.0, -1.0], [0, 1, -1]),
        (["ER-", "ER+"], ["er-", "ER +", "ER"], [0, 1, -1]),
    ],
)
def test_classes_are_found_as_people_write_them(classes, labels, codes):
    assert class_codes(pd.Series(labels), classes).tolist() == codes


@pytest.mark.parametrize(("n_controls", "n_cases"), [(10, 0), (5, 5)])
@pytest.mark.parametrize("point", [{}, {"specificity": 0.9}])
def test_the_stated_specificity_and_its_interval_are_honest(n_controls, n_cases, point):
    rng, codes, effects = (
        np.random.default_rng(0),
        np.repeat([0, 1], [n_controls, n_cases]),
        np.outer([0, 1], [0.6] * 20),
    )
    stated, true = [], []
    for _ in range(100):
        x = rng.normal(size=(len(codes), 20)) + effects[codes]
        weights, intercepts, _ = local_rule(x, codes, effects, np.ones(20), 0.9)
        threshold, interval = local_threshold(held_out_scores(x, codes, effects, np.ones(20), 0.9), codes, point)
        scores = rng.normal(size=(2000, 20)) @ weights[1] + intercepts[1]
        stated.append(interval)
        true.append((1 / (1 + np.exp(-scores)) <= (threshold or 0.5)).mean())
    expected, low, high = np.transpose(stated)
    assert np.mean((low <= true) & (true <= high)) >= 0.88
    assert -0.05 < np.mean(true) - point.get("specificity", expected.mean()) < 0.08


@given(st.integers(0, 1000), st.integers(3, 12), st.sampled_from([0, 3, 9]), st.integers(1, 8))
def test_any_local_samples_give_a_finite_rule_that_passes_the_average_control(seed, n_controls, n_cases, size):
    rng, codes = np.random.default_rng(seed), np.repeat([0, 1], [n_controls, n_cases])
    x, effects = rng.normal(size=(len(codes), size)), np.outer([0, 1], rng.normal(size=size))
    weights, intercepts, _ = local_rule(x, codes, effects, np.ones(size), rng.random())
    assert np.isfinite(weights).all()
    assert (weights @ x[codes == 0].mean(axis=0) + intercepts).argmax() == 0


def test_validation_never_scores_a_patient_who_calibrated(model, monkeypatch):
    abroad, calibrate, predict = elsewhere(SECOND, "log"), type(model).calibrate, type(model).predict
    paired, used = replace(abroad, samples=abroad.samples.assign(patient=[*range(40)] * 2)), []
    monkeypatch.setattr(type(model), "calibrate", lambda m, c, *a: used.append(set(c.patients)) or calibrate(m, c))
    monkeypatch.setattr(type(model), "predict", lambda m, c, *a: used.append(set(c.patients)) or predict(m, c, *a))
    table = ml.models.validate_panel(model, HOME, paired, local=[(5, 5), (39, 0)], n_draws=3).comparison
    assert len(used) == 7
    assert all(known.isdisjoint(scored) for known, scored in zip(used[1::2], used[2::2], strict=True))
    assert table["balanced accuracy"].round().to_dict() == {"locked": 0, "calibrated on 5 controls and 5 cases": 1}
