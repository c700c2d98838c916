import hashlib
import io
import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirlib.datasets.user import load_cohort
from mirlib.errors import InputError
from mirlib.io.gdc import read_cart, read_sample_sheet
from mirlib.io.quantification import count_table

HEADER = "miRNA_ID\tread_count\treads_per_million_miRNA_mapped\tcross-mapped\n"
IDS = [f"{digit * 8}-0000-0000-0000-000000000000" for digit in "abc"]
BARCODES = ["TCGA-AA-0001-01A", "TCGA-AA-0001-11A", "TCGA-AA-0001-01A"]
COUNTS = [{"hsa-mir-1": 1, "hsa-mir-2": 2}, {"hsa-mir-2": 4, "hsa-mir-1": 3}, {"hsa-mir-1": 5}]
SHEET = "File ID\tFile Name\tProject ID\tCase ID\tSample ID\tTissue Type\tTumor Descriptor\n"


@pytest.fixture
def cart(tmp_path):
    manifest, sheet = "id\tfilename\tmd5\n", ""
    for file_id, barcode, counts in zip(IDS, BARCODES, COUNTS, strict=True):
        text = HEADER + "".join(f"{name}\t{count}\t0.5\tN\n" for name, count in counts.items())
        path = tmp_path / "cart" / file_id / f"{file_id[0]}.mirbase21.mirnas.quantification.txt"
        path.parent.mkdir(parents=True)
        path.write_bytes(text.encode())
        (path.parent / "annotations.txt").write_text("id\tnotes\n")
        manifest += f"{file_id}\t{file_id}/{path.name}\t{hashlib.md5(text.encode()).hexdigest()}\n"
        sheet = f"{file_id}\t{path.name}\tTCGA-COAD\tTCGA-AA-0001\t{barcode}\t\t\n" + sheet
    (tmp_path / "cart" / "MANIFEST.txt").write_text(manifest)
    (tmp_path / "gdc_sample_sheet.2026-01-01.tsv").write_text(SHEET + sheet)
    return tmp_path / "cart"


@pytest.mark.parametrize("packing", [None, "gztar", "xztar", "zip"])
def test_a_cart_finds_its_sheet(cart, packing):
    cohort = load_cohort(shutil.make_archive(cart, packing, cart) if packing else cart, label="sample type")
    np.testing.assert_array_equal(cohort.values, [[1, 2], [3, 4], [5, np.nan]])
    assert list(cohort.values.index) == ["TCGA-AA-0001-01A_aaaaaaaa", BARCODES[1], "TCGA-AA-0001-01A_cccccccc"]
    assert list(cohort.labels) == ["Primary Tumor", "Solid Tissue Normal", "Primary Tumor"]
    assert set(cohort.patients) == {"TCGA-AA-0001"}


def test_a_clinical_sheet_by_patient(cart, tmp_path):
    (tmp_path / "clinical.csv").write_text("bcr,stage\nTCGA-AA-0002,I\nTCGA-AA-0001,II\n")
    cohort = load_cohort(cart, tmp_path / "clinical.csv", label="stage")
    assert list(cohort.labels) == ["II"] * 3


def test_a_changed_file_is_caught(cart):
    path = next(cart.glob("b*/b*"))
    path.write_bytes(path.read_bytes().replace(b"\t4\t", b"\t9\t"))
    with pytest.raises(InputError, match=f"MD5: {IDS[1]}"):
        read_cart(cart)


def test_one_file_is_one_sample(cart):
    cohort = load_cohort(next(cart.glob("b*/b*")))
    assert cohort.values.to_dict("index") == {"b": COUNTS[1]}
    assert cohort.scale == "counts"


def test_the_current_sheet_layout_outside_tcga(tmp_path):
    rows = ["1\ta\tCPTAC-3\tC1, C1\tS1, S2\tTumor, Tumor\tMetastatic", "2\tb\tCPTAC-3\tC2\tS3\tNormal\tNot Applicable"]
    (tmp_path / "sheet.tsv").write_text(SHEET + "\n".join(rows))
    sheet = read_sample_sheet(tmp_path / "sheet.tsv")
    assert list(sheet["sample_type"]) == ["Metastatic", "Solid Tissue Normal"]
    assert list(sheet["patient"]) == ["C1", "C2"]


NAMES = st.sampled_from([["a", "ab"], ["ab", "a"], ["a", "a1"], ["a"], ["a", "ab", "c"]])


@given(st.lists(st.tuples(NAMES, st.integers(0, 4 * 10**9), st.sampled_from(["\n", "\r\n"])), min_size=1, max_size=9))
def test_the_scan_equals_pandas(files):
    texts = {
        str(number): (HEADER + "".join(f"{name}\t{count // 1000**row}\t0.5\tN{end}" for row, name in enumerate(names)))
        for number, (names, count, end) in enumerate(files)
    }
    plain = {key: pd.read_csv(io.StringIO(text), sep="\t", index_col=0)["read_count"] for key, text in texts.items()}
    table = count_table((key, text.encode()) for key, text in texts.items())
    pd.testing.assert_frame_equal(table, pd.DataFrame(plain, dtype=float).T, check_like=True, check_names=False)


@pytest.mark.parametrize("last", ["b\t1", "b\t1.5\t0\tN\n", "b\t\t0\tN\n", "a\t1\t0\tN\n"])
def test_the_scan_passes_no_broken_file(last):
    first = HEADER + "a\t1\t0\tN\n"
    with pytest.raises(InputError, match="second"):
        count_table([("first", f"{first}b\t2\t0\tN\n".encode()), ("second", (first + last).encode())])
