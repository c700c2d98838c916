from pathlib import Path

import pandas as pd
import pytest

import mirlib as ml
from mirlib.cli import main
from tests.models.panels import HOME, SECOND, elsewhere, search

MODEL = str(Path(__file__).parents[1] / "models" / "frozen" / "panel_format_1.json")
COUNTS = "miRNA,=1+1\nhsa-miR-425,30\nhsa-miR-15b,14\nhsa-miR-16,512\nhsa-miR-92a,2048\nhsa-miR-191,9999\n"


@pytest.fixture(autouse=True)
def counts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("new.csv").write_text(COUNTS)


def test_one_sample_is_predicted_offline(capsys):
    assert main(["predict", MODEL, "new.csv", "--out", "calls.csv"]) == 0
    calls = pd.read_csv("calls.csv")
    assert list(calls)[:4] == ["sample", "prediction", "probability", "best_guess"]
    assert calls.loc[0, ["sample", "prediction"]].tolist() == ["'=1+1", "case"]
    assert "SIMULATED" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("model", "out", "message"),
    [
        (MODEL, "new.csv", "is an input"),
        (MODEL, ".", "would be overwritten"),
        ("new.csv", "calls.csv", "not a JSON file"),
        ("tissue", "calls.csv", "too small"),
    ],
)
def test_mistakes_are_refused_and_nothing_is_written(model, out, message, capsys):
    assert main(["predict", model, "new.csv", "--out", out]) == 2
    assert message in capsys.readouterr().err
    assert [path.read_text() for path in Path().iterdir()] == [COUNTS]


def test_tumours_is_refused_for_a_panel(capsys):
    assert main(["predict", MODEL, "new.csv", "--tumours", "--out", "calls.csv"]) == 2
    assert "is a panel" in capsys.readouterr().err


@pytest.fixture
def abroad():
    ml.models.lock_panel(search(HOME, panel_size=10), 0.01).save("model.json")
    cohort = elsewhere(SECOND, "ct")
    cohort.values.T.rename_axis("miRNA").round(2).to_csv("theirs.csv")
    return cohort.labels


def calibrate(labels, *more, out="local.json"):
    pd.DataFrame({"age": 50, "Diagnosis": labels}).to_csv("known.csv")
    return main(
        ["calibrate", "model.json", "theirs.csv", "--samples", "known.csv", "--scale", "ct", "--out", out, *more]
    )


@pytest.mark.parametrize(
    ("rows", "options", "said"),
    [(slice(35, 45), ["--label", "diagnosis"], "expected direction"), (slice(70, 80), [], "Controls alone")],
)
def test_a_sequencing_panel_moves_to_qpcr(abroad, rows, options, said, capsys):
    assert main(["predict", "model.json", "theirs.csv", "--scale", "ct", "--out", "locked.csv"]) == 0
    assert "run `mirlib calibrate`" in capsys.readouterr().out
    assert calibrate(abroad[rows].replace({"control": "Healthy", "case": "Cases"}), *options) == 0
    printed = capsys.readouterr().out
    assert said in printed
    assert "95% interval" in printed
    assert main(["predict", "local.json", "theirs.csv", "--out", "calls.csv"]) == 0
    calls = pd.read_csv("calls.csv", index_col="sample")["prediction"].drop(abroad[rows].index)
    assert (calls == abroad[calls.index]).mean() > 0.88


def test_a_doubtful_scale_is_the_model_s_own_and_a_wrong_guess_gives_no_calls(abroad):
    logs = elsewhere(SECOND, "log")
    ml.models.PanelModel.load("model.json").calibrate(logs.take(abroad[35:45].index)).save("local.json")
    for values, unknown in ((logs.values, 0), (15 - logs.values, 1)):
        values.T.rename_axis("miRNA").to_csv("next.csv")
        assert main(["predict", "local.json", "next.csv", "--out", "calls.csv"]) == 0
        assert (pd.read_csv("calls.csv")["prediction"] == "unknown").mean() == unknown


def test_calibration_says_what_is_wrong(abroad, capsys):
    assert calibrate(abroad[35:45].replace({"control": "case", "case": "control"})) == 0
    assert "reverse separation" in capsys.readouterr().out
    assert calibrate(abroad[:5]) == 2
    assert "controls or more" in capsys.readouterr().err
    assert calibrate(abroad[35:45].replace({"control": "A", "case": "B"})) == 2
    assert "--label" in capsys.readouterr().err
    assert calibrate(abroad[35:45], out="model.json") == 2
    assert "is an input" in capsys.readouterr().err


@pytest.mark.parametrize("spelt", [{"control": "healthy", "case": "HCC"}, {"control": "yes", "case": "no"}])
def test_labels_that_are_not_understood_are_asked_about(abroad, spelt, capsys):
    assert calibrate(abroad[35:45].replace(spelt)) == 2
    assert "none of the model's classes" in capsys.readouterr().err
    assert not Path("local.json").exists()


def test_delta_ct_calibrates_as_advised_and_the_classes_are_found_beside_other_columns(abroad):
    model, ct = ml.models.PanelModel.load("model.json"), pd.read_csv("theirs.csv", index_col=0).T
    delta = ct[model.table().index].sub(ct[[name for name, _ in model.reference]].mean(axis=1), axis=0)
    delta.assign(U6=20).T.to_csv("delta.csv")
    pd.DataFrame({"smoker": "no", "tissue": abroad[35:45]}).to_csv("known.csv")
    assert main(["calibrate", "model.json", "delta.csv", "--samples", "known.csv", "--scale", "ct", "--out", "m"]) == 0
    assert main(["predict", "m", "delta.csv", "--scale", "ct", "--out", "calls.csv"]) == 0
    assert (pd.read_csv("calls.csv", index_col="sample")["prediction"] == abroad).mean() > 0.88
