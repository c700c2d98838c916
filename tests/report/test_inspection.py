import pandas as pd
import pytest

from mirlib.names import HISTORY_COLUMNS, MirBase
from mirlib.report import inspection
from mirlib.report.inspection import describe_file

HISTORY = [
    ["v9", "MI0000001", "hsa-mir-425", "MIMAT0000001", "hsa-miR-425"],
    ["v9", "MI0000002", "hsa-mir-21", "MIMAT0000003", "hsa-miR-21"],
    ["v10", "MI0000001", "hsa-mir-425", "MIMAT0000002", "hsa-miR-425"],
    ["v10", "MI0000002", "hsa-mir-21", "MIMAT0000003", "hsa-miR-21"],
]


@pytest.fixture(autouse=True)
def mirbase(monkeypatch):
    mirbase = MirBase(pd.DataFrame(HISTORY, columns=HISTORY_COLUMNS))
    monkeypatch.setattr(inspection, "load_mirbase", lambda required: mirbase)


def test_all_that_was_understood_is_shown(tmp_path):
    (tmp_path / "m.csv").write_text("id,site,miR-21,miR-425,miR-9999\na\x1b[2J,x,500,,3\nb,x,7,8,9\nc,y,1,2,3\n")
    text = describe_file(tmp_path / "m.csv")
    for part in ("3 samples x 3 features", "Scale: counts", "Missing: 11.1%", "site: x 2, y 1", "Samples are in rows"):
        assert part in text
    assert "1 matched in miRBase (1 mature), 1 ambiguous, 1 unknown" in text
    assert "Unknown: miR-9999" in text and "\x1b" not in text


def test_a_doubtful_scale_is_shown_and_not_raised():
    frame = pd.DataFrame({"miR-21": [-1.5, 2.5], "miR-425": [3.5, 6.5]}, ["a", "b"])
    assert "The scale is in doubt" in describe_file(frame)
    assert "Scale: ct" in describe_file(frame, scale="ct")


def test_a_sample_sheet_is_described_as_one(tmp_path):
    (tmp_path / "s.csv").write_text("sample,diagnosis,age\na,CD,50\nb,cd,61\nc,HC,\n")
    text = describe_file(tmp_path / "s.csv")
    assert "it has 3 rows" in text and "diagnosis: CD 2, HC 1" in text
