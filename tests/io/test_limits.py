import gzip
import io
import tarfile
import zipfile

import openpyxl
import pytest

from mirlib.datasets.user import load_cohort
from mirlib.errors import InputError
from mirlib.io import files
from mirlib.io.gmt import read_gmt


def test_a_gzip_bomb_is_not_unpacked_to_its_end(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 3_000_000)
    # The damaged end would give another message if it were reached.
    (tmp_path / "bomb.gz").write_bytes(gzip.compress(b"0" * 10**7) * 1000 + b"\x1f\x8bbroken")
    with pytest.raises(InputError, match="past the limit of 3 MB"):
        load_cohort(tmp_path / "bomb.gz")


def test_an_archive_is_refused_by_its_stated_size(tmp_path):
    member = tarfile.TarInfo("counts.txt")
    member.size = 5 * 10**9
    (tmp_path / "bomb.tar.gz").write_bytes(gzip.compress(member.tobuf() + bytes(2048)))
    with pytest.raises(InputError, match="past the limit"):
        load_cohort(tmp_path / "bomb.tar.gz")


def test_one_long_line_cannot_widen_many_short_ones(tmp_path):
    (tmp_path / "ragged.csv").write_text("a," * 100_000 + "\n" + "a,1\n" * 1000)
    with pytest.raises(InputError, match="40,000,000 cells"):
        load_cohort(tmp_path / "ragged.csv")


def test_a_far_cell_in_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "mirna", 1
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match="40,000,000 cells"):
        load_cohort(tmp_path / "far.xlsx")


@pytest.mark.parametrize(
    "parts",
    [
        {"xl/worksheets/sheet1.xml": " " * 4_000_000},
        {"xl/worksheets/sheet1.xml": '<c t="s"/>' * 10_000, "xl/sharedStrings.xml": "a" * 10**6},
    ],
)
def test_a_workbook_that_swells(tmp_path, monkeypatch, parts):
    monkeypatch.setattr(files, "MAX_BYTES", 3_000_000)
    with zipfile.ZipFile(tmp_path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        for name, text in {"[Content_Types].xml": "", "xl/workbook.xml": "", **parts}.items():
            book.writestr(name, text)
    with pytest.raises(InputError, match="past the limit"):
        load_cohort(tmp_path / "bomb.xlsx")


def test_cut_files_are_named_as_such(tmp_path):
    stream = io.BytesIO()
    openpyxl.Workbook().save(stream)
    for content in (gzip.compress(b"mirna,a\n" * 500)[:-9], stream.getvalue()[:900]):
        (tmp_path / "cut").write_bytes(content)
        with pytest.raises(InputError, match="damaged or cut short"):
            load_cohort(tmp_path / "cut")


def test_gmt(tmp_path):
    (tmp_path / "sets.gmt").write_bytes(b"one\t\tA,1.0\tB\tA\t\r\n\r\nempty\turl\ntwo\turl\tC\none\t\tD\n")
    assert read_gmt(tmp_path / "sets.gmt") == {"one": ["A", "B", "D"], "two": ["C"]}
    (tmp_path / "sets.gmt").write_text("one,A,B\n")
    with pytest.raises(InputError, match="holds no sets"):
        read_gmt(tmp_path / "sets.gmt")
