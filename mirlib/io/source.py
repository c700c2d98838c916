"""Open whatever the user points at: a table, workbook, folder, archive, cart, GEO file, DataFrame or AnnData."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from mirlib.errors import InputError, listed, unknown_name
from mirlib.io import files, frames, gdc, geo
from mirlib.io import vocabulary as words
from mirlib.io.folders import join_files
from mirlib.io.formats import read_known
from mirlib.io.grid import Grid, read_grids
from mirlib.io.matrix import Known, Matrix, NoValuesError
from mirlib.io.samples import read_sheet
from mirlib.io.wide import read_wide

_TABLE = re.compile(
    r"(?!(.*/)?(manifest|readme|filelist|GPL\d))(?!__macosx).*\.(txt|tsv|csv|tab|gct|cct|rcc|grouped|mirna|idxstats|counts?|xlsx?)(\.\w{2,3})?",
    re.IGNORECASE,
)
# Among a run's many tables, these hold the values.
_PREFERRED = (
    r".*((miRNA|\b)mature_sense\.(txt|grouped)|miR\.Counts\.csv|\bmirtop\.tsv|\.rcc"
    r"|(Well|Cq) Results?(_\d)?\.\w+)(\.gz)?"
)


def locate(given: object) -> tuple[Path, str]:
    """The file or folder that the user named, and the sheet or platform after a `#`."""
    if not isinstance(given, str | Path) or not str(given).strip():
        raise InputError(f"Expected a file, a GEO accession or a DataFrame, and got {given!r:.60}.")
    path, part = Path(given).expanduser().absolute(), ""
    with files.reading(path):
        if not path.exists() and "#" in path.name:
            name, _, part = path.name.rpartition("#")
            path = path.with_name(name or "#")
        path.stat()
    return path, part


def read_sheets(given: object) -> dict[str, pd.DataFrame]:
    """Each table of a file as text under its header, by name."""
    if isinstance(given, pd.Series):
        given = given.to_frame(given.name or "label")
    if isinstance(given, pd.DataFrame):
        return {"the DataFrame": read_sheet(frames.frame_grid(given, "the DataFrame"))}
    path, part = locate(given)
    name, content = path.name, b""
    if files.is_archive(path):
        name, content = next(files.members(path, _TABLE.fullmatch), (name, b""))
    content = content or files.read_bytes(path)
    if content.startswith(b"PAR1"):
        return {name: read_sheets(frames.read_parquet(content, name))["the DataFrame"]}
    if geo.is_geo(content):
        return {name: geo.parse_series(files.decode(content, name), name, part).samples.reset_index(names="accession")}
    grids = _chosen(read_grids(content, name), part)
    sheets = _small_sheets(grids) if len(grids) > 1 else {grids[0].name: read_sheet(grids[0])}
    if any({*gdc.SHEET_COLUMNS} <= {*sheet} for sheet in sheets.values()):
        return {name: gdc.read_sample_sheet(path).drop(columns="file_name").reset_index()}
    return sheets


def read_matrix(given: Any, known: Known, gdc_sheet: Path | None = None) -> Matrix:
    """The values of any input. A GDC cart's files are named by `gdc_sheet`, or else by the sheet beside it."""
    if isinstance(given, pd.DataFrame):
        return _from_frame(given, "the DataFrame", known)
    if all(hasattr(given, key) for key in ("X", "obs", "var_names")):
        return frames.anndata_matrix(given.X, given.obs, given.var_names)
    path, part = locate(given)
    if not files.is_archive(path):
        matrix = _from_bytes(files.read_bytes(path), path.name, known, part, path.parent)
    elif (tables := _tables(path)) is not None:
        matrix = _from_files(tables, path, known)
    else:
        gdc_sheet = gdc_sheet or gdc.find_sample_sheet(path)
        cart = gdc.read_cart(path, gdc_sheet)
        matrix = Matrix(cart.values, cart.samples, [*cart.provenance.notes], "a GDC cart", "counts")
        # A cart's folder goes by its manifest, which its files were checked against.
        matrix.files = [*path.glob(gdc.MANIFEST), *filter(None, [gdc_sheet])]
    matrix.files = [path] * path.is_file() + matrix.files
    return matrix


def _from_frame(frame: pd.DataFrame, name: str, known: Known) -> Matrix:
    if frame.size > files.MAX_CELLS:
        raise files.too_large(name, files.MAX_CELLS, "cells")
    return frames.read_frame(frame, known) or _from_grids([frames.frame_grid(frame, name)], known)


def _from_bytes(content: bytes, name: str, known: Known, part: str, folder: Path) -> Matrix:
    if content.startswith(b"PAR1"):
        return _from_frame(frames.read_parquet(content, name), name, known)
    if content.startswith(b"\x89HDF"):
        return frames.read_h5ad(content, name)
    if geo.is_geo(content):
        return geo.series_values(geo.parse_series(files.decode(content, name), name, part), folder)
    return _from_grids(read_grids(content, name), known, part)


def _from_grids(grids: list[Grid], known: Known, part: str = "") -> Matrix:
    """The values are on the sheet that has a known format, else on the first with miRNA names, else the largest."""
    ranked = sorted(_chosen(grids, part), key=lambda grid: 0 if _has_names(grid) else 1 + 1 / grid.codes.size)
    found = read_known(ranked, known)
    while not found:
        grid = ranked.pop(0)
        try:
            found = read_wide(grid, known), grid
        except NoValuesError:
            if not ranked:
                raise
    matrix, grid = found
    others = [other for other in grids if other is not grid]
    matrix.note(f"The values are those of {grid.name}. Other sheets", [other.name for other in others])
    matrix.sheets = _small_sheets(others) if not matrix.lists_wells else {}
    matrix.title += f" {grid.name.partition('#')[2]}"
    return matrix


def _chosen(grids: list[Grid], part: str) -> list[Grid]:
    by_sheet = {grid.name.partition("#")[2]: grid for grid in grids}
    chosen = [grid for sheet, grid in by_sheet.items() if not part or sheet.casefold() == part.casefold()]
    if not chosen:
        raise unknown_name("sheet", part, by_sheet)
    return chosen


def _has_names(grid: Grid) -> bool:
    return bool(grid.like(words.FEATURE).sum() >= max(2, 0.2 * min(grid.codes.shape)))


def _small_sheets(grids: Iterable[Grid]) -> dict[str, pd.DataFrame]:
    """Those of a workbook's sheets that may be the sample sheet, and are not more tables of values."""
    return {grid.name: read_sheet(grid) for grid in grids if not _has_names(grid) and grid.codes.size < 1_000_000}


def _tables(path: Path) -> dict[str, bytes] | None:
    """The tables in a folder or an archive, or None for a GDC cart."""
    found, total = {}, 0
    for name, content in files.members(path, _TABLE.fullmatch):
        if name.endswith(gdc.MIRNAS + gdc.ISOFORMS):
            return None
        found[name], total = content, total + len(content)
        files.check_size(path.name, total, files.MAX_ARCHIVE_BYTES)
    preferred = [name for name in found if words.means(name, _PREFERRED)]
    return {name: found[name] for name in sorted(preferred or found)}


def _from_files(tables: dict[str, bytes], path: Path, known: Known) -> Matrix:
    """The files of a folder or an archive, which hold a sample or a plate each."""
    parts: dict[str, Matrix] = {}
    sheets: dict[str, pd.DataFrame] = {}
    for name, content in tables.items():
        try:
            parts[name] = _from_bytes(content, name.rpartition("/")[2], known, "", path.parent)
        except NoValuesError:
            # A sample's file must not go missing in silence, so only a sample sheet or two may have no values.
            grids = read_grids(content, name)
            if len(sheets) > 1 or any(grid.like(words.FEATURE).any() for grid in grids):
                raise
            sheets |= _small_sheets(grids)
    if len({part.format for part in parts.values()}) != 1:
        held = listed(f"{name} ({parts[name].format if name in parts else 'no values'})" for name in tables)
        raise InputError(f"{path.name} must hold tables of one format, and holds: {held or 'none'}. Pass one file.")
    matrix = join_files(parts, known) if len(parts) > 1 else next(iter(parts.values()))
    matrix.sheets |= sheets
    matrix.note("Files without values", sheets)
    matrix.files += [base / name for base in (path.parent, path) for name in tables if path.is_dir()]
    return matrix
