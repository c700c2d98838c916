import csv
import errno

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirlib.errors import InputError
from mirlib.store import complete, make_way, read_document, replacing, write_csv, write_document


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


def test_a_full_disk_names_the_file(tmp_path):
    with pytest.raises(OSError, match=r"No space left.*/table\.csv'") as caught, replacing(tmp_path / "table.csv"):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert caught.value.filename == str(tmp_path / "table.csv")


def test_an_earlier_document_is_kept_and_any_other_file_is_refused(tmp_path):
    path = tmp_path / "model.json"
    for number in range(3):
        write_document(path, "panel", {"number": number})
    assert [read_document(file, "panel")["number"] for file in sorted(tmp_path.rglob("*.json"))] == [0, 1, 2]
    path.write_text('{"mine": 1}')
    with pytest.raises(InputError, match="exists"):
        write_document(path, "panel", {})
    assert path.read_text() == '{"mine": 1}'


def test_parts_move_together_and_inputs_never_move(tmp_path):
    path, part = tmp_path / "a.csv", tmp_path / "a.npz"
    path.write_text("sample,prediction\n")
    part.touch()
    with pytest.raises(InputError, match="is an input"):
        make_way(path, b"sample,", part, inputs=[tmp_path / "x/../a.npz"])
    make_way(path, b"sample,", part)
    (earlier,) = (tmp_path / "earlier").iterdir()
    assert sorted(file.name for file in earlier.iterdir()) == ["a.csv", "a.npz"]


def test_an_empty_file_is_not_in_the_way_but_an_empty_folder_is(tmp_path):
    with pytest.raises(InputError, match="exists"):
        make_way(tmp_path)
    (tmp_path / "made_by_mktemp").touch()
    write_document(tmp_path / "made_by_mktemp", "panel", {"number": 1})
    assert [read_document(file, "panel")["number"] for file in tmp_path.iterdir()] == [1]


def test_a_missing_part_is_a_message():
    with pytest.raises(InputError, match=r"model\.json is incomplete.*weights"), complete("model.json"):
        {}["weights"]


@given(st.text('=+-@1a,"', min_size=2, max_size=6))
def test_text_never_becomes_a_formula(tmp_path, text):
    frame = pd.DataFrame({text: [-1.5], "kind": pd.Categorical([text])}, index=pd.Index([text], name="sample"))
    write_csv(frame, tmp_path / "t.csv")
    header, row = csv.reader((tmp_path / "t.csv").read_text().splitlines())
    assert row[1] == "-1.5"
    for cell in (header[1], row[0], row[2]):
        assert cell[0] not in "=+-@" and cell.removeprefix("'") == text
