from pathlib import Path

import pandas as pd
import pytest

from mirlib.cli import main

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
        (MODEL, "new.csv", "would overwrite"),
        (MODEL, ".", "not a folder"),
        ("new.csv", "calls.csv", "not a JSON file"),
        ("tissue", "calls.csv", "too small"),
    ],
)
def test_mistakes_are_refused_and_nothing_is_written(model, out, message, capsys):
    assert main(["predict", model, "new.csv", "--out", out]) == 2
    assert message in capsys.readouterr().err
    assert [path.read_text() for path in Path().iterdir()] == [COUNTS]
