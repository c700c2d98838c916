import gzip
import hashlib
import os
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mirlib.datasets.user import load_cohort
from mirlib.errors import InputError
from mirlib.stats.confounding import confounders

IDS = ["007", "Zoë-2", "=1+1", "<script>"]
NAMES = ["hsa-miR-21-5p", "hsa-let-7a#", "MIMAT0000069"]
LABELS = ["case", "control", "control", "case"]
VALUES = pd.DataFrame([[1200.5, 3, 0], [80, np.nan, 7.25], [15, 2, 9], [4000, 1, 6]], IDS, NAMES)
WIDE = VALUES.T.rename_axis("miRNA")
CSV = WIDE.to_csv(lineterminator="\n")
HEADER, BODY = CSV.split("\n", 1)
SHEET = pd.DataFrame({"id": IDS, "diagnosis": LABELS, "age": [50, 61, 47, 58]})[::-1]


@pytest.fixture
def write(tmp_path):
    def write(content, name="matrix.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def assert_same(cohort):
    pd.testing.assert_frame_equal(cohort.values, VALUES, check_names=False)
    assert list(cohort.labels) == LABELS


FORMS = {
    "clean": CSV,
    "gzip": gzip.compress(CSV.encode()),
    "semicolons and decimal commas": WIDE.to_csv(sep=";", decimal=",").encode("cp1252"),
    "utf-16": WIDE.to_csv(sep="\t").encode("utf-16"),
    "bom and old line ends": CSV.replace("\n", "\r").encode("utf-8-sig"),
    "titles and empty rows": f"Run 7, plate 2\n# exported, by, a, lab, tool, v2\n,,,,\n{HEADER}\n\n{BODY}\nEnd\n",
    "R's short header": CSV.removeprefix("miRNA,"),
    "spaces": WIDE.to_csv(sep=" ", na_rep="NA"),
    "samples in rows": VALUES.to_csv(),
    "row numbers": VALUES.rename_axis("name").reset_index().to_csv(),
    "numbered features": WIDE.reset_index().rename_axis("No.").to_csv(),
    "feature annotation and totals": WIDE.assign(Chr=["1", "X", "2"], Length=22, Total=5).to_csv() + "Sum,1,2,3,4,,,\n",
    "units and a repeated header": f"{HEADER}\n,rpm,rpm,rpm,rpm\n{BODY}{HEADER}\n",
    "long": VALUES.rename_axis(index="Sample Name", columns="Target").stack().rename("Value").to_csv(),
    "gct": "#1.2\n3\t4\n" + WIDE.assign(Description="na").iloc[:, [4, 0, 1, 2, 3]].to_csv(sep="\t"),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_cohort(write, form):
    cohort = load_cohort(write(FORMS[form]), write(SHEET.to_csv(index=False), "sheet.csv"), label="Diagnosis")
    assert_same(cohort)
    assert list(cohort.samples["age"]) == [50, 61, 47, 58]


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER}\nID_REF,{','.join(LABELS)}\n{BODY}",
        f",{','.join(LABELS)}\n{CSV}",
        VALUES.assign(group=LABELS).to_csv(),
    ],
)
def test_labels_inside_the_matrix(write, text):
    assert_same(load_cohort(write(text)))


def test_clinical_numbers_never_become_features():
    frame = VALUES.assign(outcome=[1, 0, 0, 1], CRP=[3.5, 1, 2, 9])
    frame.insert(1, "age", [50, 61, 47, 58])
    cohort = load_cohort(frame, label="outcome")
    assert list(cohort.values) == NAMES
    assert list(cohort.labels) == ["1", "0", "0", "1"]
    assert list(cohort.samples["CRP"]) == [3.5, 1, 2, 9]


def test_a_workbook_with_its_labels_on_another_sheet(tmp_path):
    plain = {"=1+1": "S3"}
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        SHEET.replace(plain).to_excel(book, sheet_name="clinical", index=False, startrow=2)
        WIDE.rename(columns=plain).to_excel(book, sheet_name="raw", startrow=1, startcol=1)
        (2 * WIDE).rename(columns=plain).to_excel(book, sheet_name="doubled")
    for suffix, factor in (("", 1), ("#Doubled", 2)):
        cohort = load_cohort(f"{tmp_path / 'book.xlsx'}{suffix}", label="diagnosis")
        np.testing.assert_array_equal(cohort.values, factor * VALUES)
        assert list(cohort.labels) == LABELS
    with pytest.raises(InputError, match="Did you mean 'raw'"):
        load_cohort(f"{tmp_path / 'book.xlsx'}#row")


def test_merged_labels_in_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Title"], [None, "case", None, "control"], ["miRNA", 1, 2, 3, 4], ["miR-21", 500, 1.234, 7, 8]):
        book.active.append(row)
    for cells in ("A1:E1", "B2:C2", "D2:E2"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "book.xlsx")
    cohort = load_cohort(tmp_path / "book.xlsx")
    assert cohort.labels.to_dict() == {"1": "case", "2": "case", "3": "control", "4": "control"}
    assert list(cohort.values["miR-21"]) == [500, 1.234, 7, 8]


@given(st.permutations(range(4)), st.booleans())
def test_the_join_is_by_id(order, turned):
    assert_same(load_cohort(WIDE if turned else VALUES, SHEET.iloc[order]))


def test_ids_and_labels_in_other_spellings():
    values = VALUES.set_axis(["TCGA.AA.0001.01A", "X007", "Sample c1", "b.bam"])
    sheet = pd.DataFrame({"who": ["B", "C1", "7", "TCGA-AA-0001-01"], "class": ["case", "CASE ", "case", "Control"]})
    assert list(load_cohort(values, sheet).labels) == ["Control", "case", "case", "case"]


def test_ids_that_differ_only_by_zeros_stay_apart():
    sheet = pd.DataFrame({"sample": ["7", "07", "007", "70"], "label": list("abcd")})
    assert list(load_cohort(VALUES.set_axis(["007", "7", "70", "07"]), sheet).labels) == list("cadb")


def test_a_counter_never_decides_a_join():
    sheet = pd.DataFrame({"No.": [1, 2, 3, 4], "Patient": [3, 1, 4, 2], "label": list("aabb")})
    values = VALUES.set_axis(["1", "2", "3", "4"])
    with pytest.raises(InputError, match=r"'No\.' and 'Patient' both hold"):
        load_cohort(values, sheet)
    assert list(load_cohort(values, sheet.rename(columns={"Patient": "sample"})).labels) == list("abab")
    with pytest.raises(InputError, match="No column of the DataFrame holds"):
        load_cohort(VALUES.reset_index(drop=True), SHEET.reset_index(drop=True))


def test_a_sorted_sheet_s_old_index_is_no_id():
    table = VALUES.set_axis(range(1001, 1005)).reset_index(names="Unnamed: 0")
    sheet = pd.DataFrame({"sample": range(1001, 1005), "label": list("abcd")}, [2, 0, 3, 1])
    assert list(load_cohort(table, sheet).labels) == list("abcd")


def test_dataframes_as_pandas_leaves_them(write):
    long = VALUES.rename_axis(index="sample", columns="target").stack().to_frame("value")
    for frame in (pd.read_csv(write(VALUES.to_csv()), header=None), pd.read_csv(write(CSV)).T, long):
        assert_same(load_cohort(frame, SHEET))


def test_people_are_grouped_unasked():
    cohort = load_cohort(VALUES, SHEET.assign(**{"Subject ID": ["p1", "P1", "p2", None]}))
    assert list(cohort.patients) == ["007", "p2", "P1", "P1"]


def test_the_ids_may_be_the_people():
    values, sheet = VALUES.rename_axis("patient_id"), SHEET.rename(columns={"id": "patient_id"})
    for cohort in (load_cohort(values, sheet, group="patient_id"), load_cohort(values, group="patient_id")):
        assert list(cohort.patients) == list(cohort.values.index) == IDS


def test_a_dataframe_of_genes_has_its_samples_in_rows():
    assert list(load_cohort(VALUES.set_axis(["TP53", "KRAS", "MYC"], axis=1)).values.index) == IDS


def test_what_is_left_out_is_named(write):
    sheet = pd.concat([SHEET, pd.DataFrame({"id": ["extra"]})]).replace({"diagnosis": {"case": None}})
    path = write(CSV)
    cohort = load_cohort(path, sheet)
    notes = " ".join(cohort.provenance.notes)
    assert list(cohort.values.index) == IDS[1:3]
    assert "not in the matrix: extra" in notes and "lack of a label: 007, <script>" in notes
    assert cohort.provenance.checksums == {"matrix.csv": hashlib.sha256(CSV.encode()).hexdigest()}
    assert len(load_cohort(path, sheet, keep_unlabelled=True).values) == 4


def test_genes(write):
    cohort = load_cohort(write("gene,a,b\nNA,1,2\n1-Mar,3,4\n1-Mar,5,6\nCP,7,8\nTP53,2,2\nTP53,4,600\n"))
    assert cohort.values.to_dict("list") == {"NA": [1, 2], "CP": [7, 8], "TP53": [3, 301]}
    assert any("dates" in note and "1-Mar" in note for note in cohort.provenance.notes)


@pytest.mark.parametrize(
    ("text", "sample"),
    [
        ("miRNA,P9\nmiR-21,500\nmiR-16,7\n", "P9"),
        (",P9\nmiR-21,500\nmiR-16,7\n", "P9"),
        ("sample,miR-21,miR-16\nP9,500,7\n", "P9"),
        ("miR-21,miR-16\n500,7\n", "matrix"),
        ("miRNA,count\nmiR-21,500\nmiR-16,7\n", "matrix"),
        ("miR-21\t500\nmiR-16\t7\n__no_feature\t90\n", "matrix"),
    ],
)
def test_one_sample_alone(write, text, sample):
    assert load_cohort(write(text)).values.to_dict("index") == {sample: {"miR-21": 500, "miR-16": 7}}


def test_a_qpcr_export(write):
    wells = ["A1,s1,miR-21,25,x", "A2,s1,miR-21,26,x", "A3,s1,miR-16,Undetermined,x", "A4,NTC,miR-21,39,"]
    wells += ["B1,s2,miR-21,40,y", "B2,s2,miR-21,30,y", "B3,s2,miR-16,20,y"]
    lines = ["Block Type,96-Well", "", "Well,Sample Name,Target Name,CT,Group", *wells, "Analysis Type,Singleplex"]
    cohort = load_cohort(write("\n".join(lines)))
    np.testing.assert_array_equal(cohort.values, [[25.5, np.nan], [30, 20]])
    assert (cohort.scale, cohort.labels.to_dict()) == ("ct", {"s1": "x", "s2": "y"})


def test_firehose(write):
    lines = ["Hybridization REF" + "\tA" * 2 + "\tB" * 2, "miRNA_ID" + "\tread_count\tcross-mapped" * 2]
    cohort = load_cohort(write("\n".join([*lines, "hsa-mir-21\t5\tN\t600\tY"])))
    assert cohort.values["hsa-mir-21"].to_dict() == {"A": 5, "B": 600}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (HEADER, "no table of expression values"),
        (BODY, "no line of sample ids"),
        ("a,b,c\n" + "1,2,3\n" * 1000, "no feature names"),
        (",a,b\nc,1,2\nd,3,4\n", "whether its rows are samples or features"),
        (CSV.replace("Zoë-2", "007"), "ids repeat in matrix.csv: 007"),
        (CSV.replace("80.0", "8O"), "line 2, hsa-miR-21-5p in sample Zoë-2: '8O' is not a number"),
        (CSV.replace(",,", ",5,")[:-9], "line 4 has fewer cells"),
        (CSV.replace("80.0", "80,5"), "line 2 has a value with no sample id"),
        (CSV.replace("80.0", '"80'), "line 2 cannot be split"),
        (b"RDX3\nX\n", "Export its values"),
    ],
)
def test_bad_matrices(write, text, message):
    with pytest.raises(InputError, match=message):
        load_cohort(write(text))


@pytest.mark.parametrize(
    ("sheet", "options", "message"),
    [
        (SHEET.replace("007", "008"), {}, "in the matrix but not in the DataFrame: 007. Only in the DataFrame: 008"),
        (SHEET.drop(columns="id"), {}, "No column of the DataFrame holds the matrix's sample ids"),
        (pd.concat([SHEET, SHEET[:1].assign(age=1)]), {}, "repeat in the DataFrame.*<script>"),
        (SHEET, {"label": "diagnossis"}, "Did you mean 'diagnosis'"),
        (SHEET, {"label": "diagnosis", "group": "diagnosis"}, "both name"),
        (None, {"label": SHEET["diagnosis"]}, "Pass the labels themselves as `samples`"),
        (None, {"label": "diagnosis"}, "Pass the sample sheet"),
        ("absent.csv", {}, "Cannot open /.*absent.csv"),
    ],
)
def test_bad_sheets(sheet, options, message):
    with pytest.raises(InputError, match=message):
        load_cohort(VALUES, sheet, **options)


def test_the_template_is_marked_as_simulated():
    params = Path(__file__).parents[2] / "notebooks" / "params"
    cohort = load_cohort(params / "template_matrix.csv", params / "template_samples.csv")
    assert (cohort.provenance.kind, cohort.scale) == ("simulated", "counts")
    assert cohort.labels.value_counts().to_dict() == {"case": 15, "control": 15}


@pytest.mark.real
@pytest.mark.parametrize(
    ("name", "shape", "scale"),
    [
        ("GSE31568/GSE31568_raw.txt", (454, 863), "intensity"),
        ("GSE46579/GSE46579_AD_ngs_data_summarized.xls", (70, 503), "counts"),
        ("GSE41922/GSE41922_non-normalized.txt", (54, 275), "ct"),
        ("GSE68951/GSE68951_series_matrix.txt", (215, 1205), "log"),
        ("GSE136569/GSE136569_raw_counts.tsv", (10, 39376), "counts"),
    ],
)
def test_real_files(name, shape, scale):
    cohort = load_cohort(Path(os.environ["MIRLIB_MIRROR"], name))
    assert (cohort.values.shape, cohort.scale) == (shape, scale)


CELLS = [
    "",
    "1",
    "2.5",
    "1,234",
    "-3",
    "NA",
    "miR-21",
    "U6",
    "sample",
    "label",
    "a",
    "b",
    "Target",
    "CT",
    "#x",
    "Total",
]


@settings(max_examples=120)
@given(st.lists(st.lists(st.sampled_from(CELLS), min_size=1, max_size=4), min_size=1, max_size=5), st.booleans())
def test_any_table_gives_a_cohort_or_a_message(tmp_path, rows, as_sheet):
    path = tmp_path / "any.tsv"
    path.write_text("\n".join("\t".join(row) for row in rows))
    try:
        cohort = load_cohort(VALUES[:2].set_axis(["a", "b"]), path) if as_sheet else load_cohort(path)
    except InputError as error:
        assert len(str(error)) > 10
    else:
        assert cohort.values.columns.is_unique and cohort.values.notna().to_numpy().any()


def mirna_table(n_samples=30, n_features=12):
    values = np.random.default_rng(0).integers(100, 9000, (n_samples, n_features))
    return pd.DataFrame(values, [f"s{n}" for n in range(n_samples)]).add_prefix("hsa-miR-1")


@pytest.mark.parametrize("heading", ["maternal_age", "RNA_ng", "snoring", "internal_no"])
def test_clinical_numbers_are_never_features(heading):
    mirnas = mirna_table().assign(**{"novel_chr2_17": 5, "Ct U6": 9})
    clinical = pd.DataFrame({heading: range(30), "pressure": 120}, mirnas.index)
    cohort = load_cohort(pd.concat([clinical, mirnas], axis=1), keep_controls=True)
    assert list(cohort.values) == list(mirnas) and list(cohort.samples) == [heading, "pressure"]


def test_sample_ids_that_look_like_mirnas_do_not_turn_the_table():
    table = mirna_table().set_axis([f"MIR{n}" for n in range(1, 31)])
    assert load_cohort(table).values.shape == load_cohort(table.T).values.shape == (30, 12)


@pytest.mark.parametrize(
    ("heading", "repeats", "n_patients"), [("USUBJID", 3, 10), ("Kennung", 3, 10), ("ward", 15, None)]
)
def test_repeated_patients_are_found_under_any_heading(heading, repeats, n_patients):
    table, people = mirna_table(), np.arange(30) // repeats
    sheet = pd.DataFrame({"label": people % 2, heading: [f"K{n}" for n in people]}, table.index)
    patients = load_cohort(table, sheet).patients
    assert (None if patients is None else patients.nunique()) == n_patients


def test_a_column_that_may_be_a_batch_is_still_checked_as_one():
    table, sets = mirna_table(), np.arange(30) // 3
    sheet = pd.DataFrame({"label": sets % 2, "Charge": [f"K{n}" for n in sets]}, table.index)
    for group, flagged in ((None, ["Charge (patient or batch)"]), ("Charge", [])):
        found = confounders(load_cohort(table, sheet, group=group))
        assert list(found["column"][found["confounded"] & (found["source"] == "sample sheet")]) == flagged


def test_plus_and_minus_are_labels_and_a_whole_number_may_have_a_decimal():
    table = mirna_table(4)
    assert load_cohort(table, pd.DataFrame({"label": list("+-+-")}, table.index)).labels.tolist() == list("+-+-")
    assert load_cohort(table, pd.DataFrame({"label": [1.0, 0, 1, 0]}, table.index)).find_label(1.0) == "1"
