import csv

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirlib.errors import InputError
from mirlib.store import read_document, replacing, write_csv, write_document


def test_a_document_is_strict_json_and_comes_back_whole(tmp_path):
    write_document(tmp_path / "r.json", "results", {"auc": np.float64(0.1), "p": np.nan, "panel": np.array(["µ"])})
    expected = {"format_version": 1, "kind": "results", "auc": 0.1, "p": None, "panel": ["µ"]}
    assert read_document(tmp_path / "r.json", "results") == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format_version": 99, "kind": "panel"}', "Upgrade mirlib"),
        ('{"format_version": 1, "kind": "results"}', "a panel file is needed"),
        ('{"format_version": 1, "ki', "damaged"),
        ("[]", "not written by mirlib"),
    ],
)
def test_other_files_are_refused(text, message, tmp_path):
    (tmp_path / "model.json").write_text(text)
    with pytest.raises(InputError, match=message):
        read_document(tmp_path / "model.json", "panel")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(ZeroDivisionError), replacing(tmp_path / "a") as scratch:
        scratch.write_text("half")
        raise ZeroDivisionError
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@given(st.text('=+-@1a,"', min_size=2, max_size=6))
def test_text_never_becomes_a_formula(tmp_path, text):
    frame = pd.DataFrame({text: [-1.5], "kind": pd.Categorical([text])}, index=pd.Index([text], name="sample"))
    write_csv(frame, tmp_path / "t.csv")
    header, row = csv.reader((tmp_path / "t.csv").read_text().splitlines())
    assert row[1] == "-1.5"
    for cell in (header[1], row[0], row[2]):
        assert cell[0] not in "=+-@" and cell.removeprefix("'") == text
