"""Carts of miRNA quantification files from the Genomic Data Commons, and their sample sheets."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from mirlib.cohort import Cohort, Provenance
from mirlib.errors import InputError, listed
from mirlib.io import files
from mirlib.io.formats import read_known
from mirlib.io.grid import read_grids
from mirlib.io.matrix import Known
from mirlib.io.samples import read_sheet

MANIFEST = "MANIFEST.txt"
MIRNAS = ("mirnas.quantification.txt", "mirna.quantification.txt")
ISOFORMS = ("isoforms.quantification.txt", "isoform.quantification.txt")
_COLUMNS = {"Sample ID": "barcode", "Project ID": "project", "Case ID": "patient", "Sample Type": "sample_type"}
SHEET_COLUMNS = ["File ID", "File Name", "Sample ID", "Project ID", "Case ID"]
_BARCODE_TYPES = {
    "01": "Primary Tumor",
    "02": "Recurrent Tumor",
    "03": "Primary Blood Derived Cancer - Peripheral Blood",
    "05": "Additional - New Primary",
    "06": "Metastatic",
    "07": "Additional Metastatic",
    "10": "Blood Derived Normal",
    "11": "Solid Tissue Normal",
}
_DESCRIPTORS = {"Primary": "01", "Recurrence": "02", "New Primary": "05", "Metastatic": "06"}


def cart_files(path: Path, complete: bool = False, kind: tuple[str, ...] = MIRNAS) -> Iterator[tuple[str, bytes]]:
    """The id and content of each file of a kind. All are compared with the manifest's MD5s at the end.

    With `complete`, the manifest must be there and so must every file that it lists.
    """
    found: dict[str, str] = {}
    expected: dict[str, str] = {}
    for name, content in files.members(path, lambda name: name.endswith((*kind, MANIFEST))):
        if name.endswith(MANIFEST):
            rows = (line.split("\t") for line in files.decode(content, name).splitlines())
            expected |= {row[0]: row[2] for row in rows if len(row) > 2 and row[1].endswith(kind)}
            continue
        folder, _, file = name.rpartition("/")
        folder = folder.rpartition("/")[2]
        # The GDC puts each file in a folder named by its id. A file moved out of it goes by its own name.
        file_id = folder if re.fullmatch(r"[0-9a-f-]{36}", folder) else file
        if file_id in found:
            raise InputError(f"{path.name} holds {file_id} twice. Remove one copy.")
        found[file_id] = hashlib.md5(content, usedforsecurity=False).hexdigest()
        yield file_id, content
    bad = [key for key, md5 in expected.items() if found.get(key, None if complete else md5) != md5]
    if complete and not expected:
        raise InputError(f"{path.name} has no {MANIFEST} to check its files against.")
    if bad:
        raise InputError(
            f"In {path.name}, these files are missing or differ from the manifest's MD5: {listed(bad)}. "
            "Download them again."
        )


def read_counts(path: Path) -> pd.DataFrame:
    """Read counts, a row for each file in the order of their ids. A miRNA that a file lacks is NaN.

    A cart that has only isoform files gives the sums of each mature miRNA's isoforms.
    """
    # Imported here, so that reading any other kind of file does not wait for numba.
    from mirlib.io.quantification import count_table

    if not (counts := count_table(cart_files(path))).empty:
        return counts
    contents = cart_files(path, kind=ISOFORMS)
    rows = {name: read_known(read_grids(content, name), Known()) for name, content in contents}
    if not rows or None in rows.values():
        raise InputError(
            f"{path.name} holds no whole *.mirnas.quantification.txt or *.isoforms.quantification.txt files."
        )
    return (
        pd.DataFrame({name: found[0].values.iloc[0] for name, found in rows.items() if found}).T.fillna(0).sort_index()
    )


def read_sample_sheet(path: Path | str) -> pd.DataFrame:
    """A sheet of the old or the current layout, by file id: file_name, barcode, project, patient, sample_type."""
    name = Path(path).name
    sheet = read_sheet(read_grids(files.read_bytes(path), name)[0])
    if lacking := [column for column in SHEET_COLUMNS if column not in sheet]:
        raise InputError(f"{name} is not a GDC sample sheet: it lacks the columns {listed(lacking)}.")
    sheet = sheet.drop_duplicates("File ID").set_index("File ID").rename_axis("file_id")
    # A file of pooled samples repeats each entry: "Primary Tumor, Primary Tumor".
    sheet = sheet.map(lambda cell: ", ".join(dict.fromkeys(cell.split(", "))), na_action="ignore")
    sheet = sheet.rename(columns={"File Name": "file_name", **_COLUMNS}).astype("str")
    sheet["sample_type"] = _sample_types(sheet)
    return sheet.drop(columns=["Data Category", "Data Type"], errors="ignore")


def _sample_types(sheet: pd.DataFrame) -> pd.Series:
    """The deprecated sample type: as given, or from a TCGA barcode, or from the columns that replaced it."""
    known = sheet.reindex(columns=["sample_type", "Tissue Type", "Tumor Descriptor"]).astype("str")
    described = known["Tumor Descriptor"].map(_DESCRIPTORS).mask(known["Tissue Type"] == "Normal", "11")
    code = sheet["barcode"].str.extract(r"^TCGA-\w\w-\w{4}-(\d\d)", expand=False).fillna(described.astype("str"))
    derived = code.map(_BARCODE_TYPES).astype("str").fillna(known["Tissue Type"])
    return known["sample_type"].fillna(derived)


def find_sample_sheet(cart: Path) -> Path | None:
    """The one sample sheet in a cart's folder, or else beside the cart."""
    for folder in (cart, cart.absolute().parent):
        if len(sheets := list(folder.glob("*sample_sheet*.tsv"))) == 1:
            return sheets[0]
    return None


def read_cart(path: Path | str, sample_sheet: Path | str | None = None) -> Cohort:
    """The read counts of a cart, which is a folder or an archive, in the order of the files' ids.

    With a sample sheet, samples go by their barcode, and have `file_id`, `barcode`, `project`, `patient` and
    `sample_type`. Where a barcode has several files, the start of the file's id is added to it.
    """
    path = Path(path)
    sheet = None if sample_sheet is None else read_sample_sheet(sample_sheet)
    counts = read_counts(path)
    samples, notes = pd.DataFrame(index=counts.index), []
    if sheet is not None:
        by_name = dict(zip(sheet["file_name"], sheet.index, strict=True))
        file_ids = pd.Index([by_name.get(key, key) for key in counts.index], name="file_id")
        if len(unlisted := file_ids.difference(sheet.index)):
            raise InputError(
                f"{Path(str(sample_sheet)).name} does not list these files of the cart: {listed(unlisted)}. "
                "Pass the sample sheet that was downloaded with it as `samples`."
            )
        if len(absent := sheet.index.difference(file_ids)):
            notes.append(f"In the sample sheet but not in the cart: {listed(sheet.loc[absent, 'barcode'])}.")
        samples = sheet.loc[file_ids].reset_index().drop(columns="file_name")
        barcodes = samples["barcode"]
        samples.index = barcodes.mask(barcodes.duplicated(keep=False), barcodes + "_" + samples["file_id"].str[:8])
    samples = samples.rename_axis("sample")
    return Cohort(counts.set_axis(samples.index), samples, "counts", Provenance(path.name, notes=tuple(notes)))
