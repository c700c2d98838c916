import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

from mirlib.cohort import Cohort
from mirlib.datasets.simulate import simulate_cohort
from mirlib.errors import InputError
from mirlib.evaluate.search.candidates import TrainingSet, plan_search
from mirlib.evaluate.search.nested import nested_cv
from mirlib.evaluate.search.study import design_study
from mirlib.models.panel import PanelModel
from mirlib.models.panel_training import lock_panel
from mirlib.models.panel_validation import validate_panel
from mirlib.names import HISTORY_COLUMNS, MirBase
from mirlib.preprocess.scales import log_expression, to_rpm

FROZEN = Path(__file__).parent / "frozen" / "panel_format_1.json"
SPELLING = MirBase()
FIRST, SECOND = (simulate_cohort({"case": 25, "control": 25}, 80, effect=1.5, site=site) for site in (0, 1))


@pytest.fixture(scope="module")
def result():
    study = design_study(FIRST)
    return nested_cv(study, plan_search(study, SPELLING, panel_size=5), 1)


@pytest.fixture(scope="module")
def model(result):
    return lock_panel(result, 0.01, SPELLING)


def one_sample(values, scale="counts"):
    values = pd.DataFrame(values, index=["new"], dtype=float)
    return Cohort(values, values[[]], scale)


def test_a_format_1_file_opens_and_follows_the_documented_formula():
    counts = {"hsa-miR-425": 30, "hsa-miR-15b": 14, "hsa-miR-16": 512, "hsa-miR-92a": 2048, "hsa-miR-191": 9999}
    row = PanelModel.load(FROZEN).predict(one_sample(counts), SPELLING).iloc[0]
    # The median ratio to the reference is 2, so x = log2(30 / 2 + 1) = 4 and log2(14 / 2 + 1) = 3.
    log_odds = 1.5 * (4 - 3) / 0.5 - 0.5 * (3 - 5) / 2 - 0.25
    assert row["probability"] == pytest.approx(1 / (1 + np.exp(-log_odds)))
    assert row[["sample", "prediction", "best_guess"]].tolist() == ["new", "case", "case"]
    assert "SIMULATED" in row["note"]
    assert row["distance"] == pytest.approx(np.sqrt((2**2 + 1**2) / 2))
    assert PanelModel.load(FROZEN).table()["weight for case"].tolist() == [1.5, -0.5]


def test_a_renamed_mirna_is_found_by_accession_and_its_old_name_is_not_trusted():
    others = [("v22", "MI0000070", "hsa-mir-16-1", "MIMAT0000069", "hsa-miR-16-5p")]
    history = [
        ("v8", "MI0001448", "hsa-mir-425", "MIMAT0001343", "hsa-miR-425"),
        ("v14", "MI0001448", "hsa-mir-425", "MIMAT0003393", "hsa-miR-425"),
        ("v22", "MI0001448", "hsa-mir-425", "MIMAT0003393", "hsa-miR-425-5p"),
        ("v8", "MI0000001", "hsa-mir-1", "MIMAT0000001", "hsa-miR-1-old"),
    ]
    mirbase, model = MirBase(pd.DataFrame(history + others, columns=HISTORY_COLUMNS)), PanelModel.load(FROZEN)
    rest = {"hsa-miR-15b": 14, "hsa-miR-92a": 2048, "hsa-miR-191": 9999, "MIMAT0000069": 512}
    renamed = model.predict(one_sample({"hsa-miR-425-5p": 30} | rest), mirbase)
    assert renamed["probability"][0] == pytest.approx(1 / (1 + np.exp(-3.25)))
    with pytest.raises(InputError, match="panel: hsa-miR-425"):
        model.predict(one_sample({"hsa-miR-425": 30, "hsa-miR-1-old": 1} | rest), mirbase)


def test_a_saved_panel_holds_in_a_second_cohort(model, result, tmp_path):
    model.save(tmp_path / "model.json")
    loaded = PanelModel.load(tmp_path / "model.json")
    pd.testing.assert_frame_equal(loaded.predict(SECOND, SPELLING), model.predict(SECOND, SPELLING))
    assert set(loaded.table().index) <= set(FIRST.provenance.planted["case"])
    assert validate_panel(loaded, result.study, SECOND, SPELLING).performance.balanced_accuracy > 0.9


def test_a_sample_needs_only_its_own_panel_and_reference(model):
    together = model.predict(SECOND, SPELLING)
    needed = sorted({mirna.name for mirna in model.mirnas + model.reference})
    alone = model.predict(SECOND.with_values(SECOND.values[needed]).take(["sim1-0030"]), SPELLING)
    pd.testing.assert_frame_equal(alone, together.iloc[[29]].reset_index(drop=True))
    pd.testing.assert_frame_equal(model.predict(log_expression(SECOND), SPELLING), together)


def test_missing_mirnas_and_another_assay_are_refused_by_name(model):
    with pytest.raises(InputError, match=f"panel: {model.mirnas[1].name}"):
        model.predict(SECOND.with_values(SECOND.values.drop(columns=model.mirnas[1].name)), SPELLING)
    with pytest.raises(InputError, match=f"at least half.*{model.reference[0].name}"):
        model.predict(SECOND.with_values(SECOND.values[list(model.table().index)]), SPELLING)
    with pytest.raises(InputError, match="trained on the scale 'counts'"):
        model.predict(replace(SECOND, scale="ct"), SPELLING)


def test_doubtful_samples_are_unknown(model):
    values, panel = SECOND.values.iloc[:4].copy(), list(model.table().index)
    values.loc["sim1-0001", panel[0]] = np.nan
    values.loc["sim1-0002"] = 0
    values.loc["sim1-0003", panel] *= 1000
    table = model.predict(SECOND.take(values.index).with_values(values), SPELLING)
    assert table["prediction"].tolist() == ["unknown"] * 3 + ["case"]
    assert table["best_guess"].isin(model.classes).all()
    for note, reason in zip(table["note"], [panel[0], "reference", "unlike", "SIMULATED"], strict=True):
        assert reason in note


def test_a_shift_between_laboratories_gives_unknown_and_not_a_confident_error(model, result):
    assert (model.predict(SECOND, SPELLING)["prediction"] != "unknown").all()
    factors = 2 ** (3 * np.sign(model.table()["weight for case"]))
    shifted = SECOND.with_values(SECOND.values * factors.reindex(SECOND.values.columns, fill_value=1))
    validation = validate_panel(model, result.study, shifted, SPELLING)
    assert validation.performance.balanced_accuracy == 0.5
    assert "threshold did not carry over" in validation.notes[0]
    assert (validation.predictions["prediction"] == "unknown").mean() > 0.6


def test_training_samples_cannot_validate(model, result):
    values = SECOND.values.copy()
    values.iloc[0] = FIRST.values.iloc[0]
    validation = validate_panel(model, result.study, SECOND.with_values(values), SPELLING)
    assert len(validation.predictions) == 49
    assert "sim1-0001" in validation.notes[0]
    with pytest.raises(InputError, match="not independent"):
        validate_panel(model, result.study, FIRST, SPELLING)


def damaged_documents():
    whole = json.loads(FROZEN.read_text())
    for key in whole.keys() - {"use"}:
        yield {name: value for name, value in whole.items() if name != key}
        yield whole | {key: None}
    for change in ({"sd": 0}, {"mean": None}, {"coefficients": [1]}, {"fill": "x"}):
        yield whole | {"mirnas": [whole["mirnas"][0] | change]}
    yield whole | {"training": whole["training"] | {"permutation_p": "0.01"}}


def test_a_damaged_file_is_refused(tmp_path):
    for text in [FROZEN.read_text()[:200], *map(json.dumps, damaged_documents())]:
        (tmp_path / "model.json").write_text(text)
        with pytest.raises(InputError):
            PanelModel.load(tmp_path / "model.json")


def test_the_locked_panel_is_the_fitted_one_times_a_positive_slope(model, result):
    training = TrainingSet(result.study, np.arange(50), result.search.fixed)
    scores = training.fit(result.study.codes, [result.recommended])[0].scores(training.X)
    slopes = logit(model.predict(FIRST, SPELLING)["probability_case"]) / (scores[:, 1] - scores[:, 0])
    np.testing.assert_allclose(slopes, abs(slopes[0]), rtol=1e-6)


def test_another_sample_of_a_training_patient_cannot_validate(model, result):
    first, second = (
        replace(cohort, samples=cohort.samples.assign(patient=start + np.arange(50)))
        for cohort, start in ((FIRST, 0), (SECOND, 48))
    )
    validation = validate_panel(model, replace(result.study, cohort=first), second, SPELLING)
    assert validation.predictions.index.equals(SECOND.values.index[2:])


def test_the_training_samples_on_another_scale_are_no_validation(result, model):
    again = to_rpm(FIRST)
    with pytest.raises(InputError, match="not independent: 50"):
        validate_panel(model, result.study, again.with_values(again.values.round(2)), SPELLING)
