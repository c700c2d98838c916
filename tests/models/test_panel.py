import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import mirlib as ml
from mirlib.names import HISTORY_COLUMNS, MirBase
from mirlib.preprocess.scales import log_expression, to_rpm
from tests.models.panels import HOME, SECOND, elsewhere, search

FROZEN = Path(__file__).parent / "frozen"
ROUND_NUMBERS = FROZEN / "panel_format_1.json"
PanelModel = ml.models.PanelModel


@pytest.fixture(scope="module")
def result():
    return search(HOME, panel_size=5)


@pytest.fixture(scope="module")
def model(result):
    return ml.models.lock_panel(result, 0.01)


def one_sample(values):
    return pd.DataFrame(values, index=["new"], dtype=float)


def test_a_format_1_file_opens_and_follows_the_documented_formula():
    counts = {"hsa-miR-425": 30, "hsa-miR-15b": 14, "hsa-miR-16": 512, "hsa-miR-92a": 2048, "hsa-miR-191": 9999}
    row = PanelModel.load(ROUND_NUMBERS).predict(one_sample(counts)).iloc[0]
    # The median ratio to the reference is 2, so x = log2(30 / 2 + 1) = 4 and log2(14 / 2 + 1) = 3.
    log_odds = 1.5 * (4 - 3) / 0.5 - 0.5 * (3 - 5) / 2 - 0.25
    assert row["probability"] == pytest.approx(1 / (1 + np.exp(-log_odds)))
    assert row[["sample", "prediction", "best_guess"]].tolist() == ["new", "case", "case"]
    assert "SIMULATED" in row["note"]
    assert row["distance"] == pytest.approx(np.sqrt((2**2 + 1**2) / 2))
    assert PanelModel.load(ROUND_NUMBERS).table()["weight for case"].tolist() == [1.5, -0.5]


@pytest.mark.parametrize("name", ["panel_format_1_trained", "panel_format_2", "panel_format_2_calibrated"])
def test_a_stored_model_gives_the_answers_of_the_release_that_wrote_it(name, tmp_path):
    samples, answers = pd.read_csv(FROZEN / "panel_samples.csv", index_col=0), pd.read_csv(FROZEN / f"{name}.csv")
    PanelModel.load(FROZEN / f"{name}.json").save(tmp_path / "again.json")
    for path in (FROZEN / f"{name}.json", tmp_path / "again.json"):
        pd.testing.assert_frame_equal(PanelModel.load(path).predict(samples)[answers.columns], answers, atol=1e-8)


def test_a_renamed_mirna_is_found_by_accession_and_its_old_name_is_not_trusted():
    history = [
        ("v8", "MI0001448", "hsa-mir-425", "MIMAT0001343", "hsa-miR-425"),
        ("v14", "MI0001448", "hsa-mir-425", "MIMAT0003393", "hsa-miR-425"),
        ("v22", "MI0001448", "hsa-mir-425", "MIMAT0003393", "hsa-miR-425-5p"),
        ("v8", "MI0000001", "hsa-mir-1", "MIMAT0000001", "hsa-miR-1-old"),
        ("v22", "MI0000070", "hsa-mir-16-1", "MIMAT0000069", "hsa-miR-16-5p"),
    ]
    mirbase, model = MirBase(pd.DataFrame(history, columns=HISTORY_COLUMNS)), PanelModel.load(ROUND_NUMBERS)
    rest = {"hsa-miR-15b": 14, "hsa-miR-92a": 2048, "hsa-miR-191": 9999, "MIMAT0000069": 512}
    renamed = model.predict(one_sample({"hsa-miR-425-5p": 30} | rest), mirbase)
    assert renamed["probability"][0] == pytest.approx(1 / (1 + np.exp(-3.25)))
    with pytest.raises(ml.InputError, match="panel: hsa-miR-425"):
        model.predict(one_sample({"hsa-miR-425": 30, "hsa-miR-1-old": 1} | rest), mirbase)


def test_a_saved_panel_holds_for_new_people_at_home(model, tmp_path):
    model.save(tmp_path / "model.json")
    calls = PanelModel.load(tmp_path / "model.json").predict(SECOND.values)
    pd.testing.assert_frame_equal(calls, model.predict(SECOND))
    assert set(model.table().index) <= set(HOME.provenance.planted["case"])
    assert (calls["prediction"] == SECOND.labels.to_numpy()).mean() > 0.9
    assert (calls["prediction"] == "unknown").mean() <= 0.03


def test_a_sample_needs_only_its_own_panel_and_reference(model):
    together = model.predict(SECOND)
    needed = SECOND.values[[name for name, _ in model.mirnas + model.reference]]
    pd.testing.assert_frame_equal(model.predict(SECOND.values.iloc[[29]]), together.iloc[[29]].reset_index(drop=True))
    pd.testing.assert_frame_equal(model.predict(needed).iloc[:, :6], together.iloc[:, :6])
    pd.testing.assert_frame_equal(model.predict(log_expression(SECOND)), together)


def test_missing_mirnas_are_refused_by_name(model):
    with pytest.raises(ml.InputError, match=f"panel: {model.mirnas[1].name}"):
        model.predict(SECOND.values.drop(columns=model.mirnas[1].name))
    with pytest.raises(ml.InputError, match=f"at least half.*{model.reference[0].name}"):
        model.predict(SECOND.values[model.table().index])


def test_doubtful_samples_are_unknown(model):
    values, panel = SECOND.values.iloc[:4].copy(), list(model.table().index)
    values.iloc[0, values.columns.get_loc(panel[0])] = np.nan
    values.iloc[1] = 0
    values.loc[values.index[2], panel] *= 1000
    table = model.predict(values)
    assert table["prediction"].tolist() == ["unknown"] * 3 + ["case"]
    assert table["best_guess"].isin(model.classes).all()
    for note, reason in zip(table["note"], [panel[0], "reference", "unlike", "SIMULATED"], strict=True):
        assert reason in note


def test_another_laboratory_is_recognised_even_where_the_panel_looks_ordinary(model):
    abroad, own = elsewhere(SECOND, "counts").values, [name for name, _ in model.mirnas + model.reference]
    calls = model.predict(abroad.assign(**SECOND.values[own]))
    assert (calls["distance"] < model.farthest).all()
    assert (calls["prediction"] == "unknown").all()
    assert calls["note"].str.contains("mirlib calibrate").all()


def test_another_assay_gets_no_call(model):
    calls = model.predict(np.log2(SECOND.values + 1), scale="log")
    assert (calls["prediction"] == "unknown").all()
    assert calls["note"].str.contains("scale counts, not log: run `mirlib calibrate`").all()


def test_a_model_of_several_sites_knows_each_and_no_other():
    first, second, third = (elsewhere(cohort, "counts", seed) for seed, cohort in enumerate([HOME, SECOND, SECOND]))
    model = ml.models.lock_panel(
        search(ml.evaluate.pool_cohorts({"a": first, "b": second}), site="site", panel_size=5), 0.01
    )
    assert [(model.predict(each)["prediction"] == "unknown").mean() > 0.5 for each in (first, second, third)] == [
        0,
        0,
        1,
    ]


def test_the_stored_threshold_decides_the_call(model, tmp_path):
    replace(model, threshold=0.999, operating_point={"specificity": 0.99}).save(tmp_path / "strict.json")
    calls = PanelModel.load(tmp_path / "strict.json").predict(SECOND).query("prediction != 'unknown'")
    assert ((calls["prediction"] == "case") == (calls["probability_case"] > 0.999)).all()
    held_back = calls.query("prediction != best_guess")
    assert len(held_back)
    assert held_back["probability"].equals(held_back["probability_control"])


def test_the_locked_panel_is_the_one_that_the_search_fitted(model, result):
    final = result.final
    scores = final.normalization.standardized(result.study.levels) @ final.weights.T + final.intercepts
    np.testing.assert_allclose(model.predict(HOME)["probability_case"], softmax(scores, axis=1)[:, 1])


def damaged(part):
    """The document with one part removed or spoilt, at any depth."""
    if isinstance(part, dict):
        for key in part.keys() - {"use", "operating_point"}:
            yield {name: value for name, value in part.items() if name != key}
            yield from (part | {key: spoilt} for spoilt in damaged(part[key]))
    elif isinstance(part, list) and part:
        yield from ([spoilt, *part[1:]] for spoilt in damaged(part[0]))
    elif isinstance(part, float):
        yield "x"


@pytest.mark.parametrize("name", ["panel_format_1", "panel_format_2", "panel_format_2_calibrated"])
def test_a_damaged_file_is_refused(name, tmp_path):
    text = (FROZEN / f"{name}.json").read_text()
    whole = json.loads(text)
    versions = [
        json.dumps(each)
        for each in damaged(whole)
        if each.get("calibration", {}).get("local") == whole.get("calibration", {}).get("local")
    ]
    for version in [text[:200], text.replace('"sd": ', '"sd": -'), *versions]:
        (tmp_path / "model.json").write_text(version)
        with pytest.raises(ml.InputError):
            PanelModel.load(tmp_path / "model.json")


def test_training_samples_cannot_validate_on_any_scale(model):
    values = SECOND.values.copy()
    values.iloc[0] = HOME.values.iloc[0]
    validation = ml.models.validate_panel(model, HOME, SECOND.with_values(values), local=[])
    assert validation.predictions.index.equals(values.index[1:])
    assert values.index[0] in validation.notes[0]
    again = to_rpm(HOME)
    with pytest.raises(ml.InputError, match=f"not independent: {len(again.values)}"):
        ml.models.validate_panel(model, HOME, again.with_values(again.values.round(2)))


def test_another_sample_of_a_training_patient_cannot_validate(model):
    first, second = (
        replace(cohort, samples=cohort.samples.assign(patient=start + np.arange(len(cohort.values))))
        for cohort, start in ((HOME, 0), (SECOND, len(HOME.values) - 2))
    )
    assert ml.models.validate_panel(model, first, second, local=[]).predictions.index.equals(SECOND.values.index[2:])


def test_a_class_that_training_left_out_is_scored(model):
    labels = SECOND.labels.mask((SECOND.labels == "case") & (np.arange(len(SECOND.values)) % 2 == 0), "mimic")
    validation = ml.models.validate_panel(model, HOME, replace(SECOND, samples=labels.to_frame()), local=[])
    aucs = validation.by_class["AUC of the cases against it"]
    assert aucs["control"] > 0.95
    assert aucs["mimic"] < 0.7
    assert validation.by_class.loc["mimic", "called case"] > 0.8
    assert "mimic" not in set(validation.cohort.labels)
