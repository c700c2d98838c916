"""Delimited text and workbooks to grids of text cells. What the cells mean is decided elsewhere."""

from __future__ import annotations

import csv
import datetime
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from mirlib.errors import InputError
from mirlib.io import files
from mirlib.io.numbers import is_number, matches

_PADDING = " \t\r\n\x1a\xa0\u2009\u200b\u202f\u3000\ufeff"
_OTHER_FORMATS = (b"RDX", b"X\n\0\0", b"%PDF", b"\x89HDF", b"\x89PNG", b"PAR1")
ABSENT = -1


@dataclass(frozen=True, eq=False)
class Grid:
    """A rectangle of cells, each a code into the distinct `words`, so that a word is judged only once.

    Code 0 is an empty cell, and `ABSENT` one that a short line lacks. `lines` are the rows' line numbers, and
    `numeric` says which words are numbers.
    """

    name: str
    words: pd.Series
    codes: np.ndarray
    lines: np.ndarray
    numeric: np.ndarray
    delimiter: str = ""

    def take(self, rows: Any = slice(None), columns: Any = slice(None)) -> Grid:
        return replace(self, codes=self.codes[rows][:, columns], lines=self.lines[rows])

    def like(self, pattern: str) -> np.ndarray:
        """Which words match. Numbers never do, and are most of a large table, so they are not tried."""
        found = np.zeros(len(self.words), dtype=bool)
        found[~self.numeric] = matches(self.words[~self.numeric], pattern)
        return found

    def text(self, codes: np.ndarray) -> np.ndarray:
        """The words of these codes, without the `="007"` or `'007` that keeps them text in a spreadsheet."""
        distinct, positions = np.unique(codes, return_inverse=True)
        words = [re.sub(r"""^="(.*)"$|^'(?=[-=+@\d])""", r"\1", word) for word in self.words.iloc[distinct]]
        return np.array([unicodedata.normalize("NFC", word) for word in words], dtype=object)[positions]


def read_grids(content: bytes, name: str) -> list[Grid]:
    """The one grid of a text file, or a grid for each visible sheet of a workbook, named `file#sheet`."""
    if content.startswith(_OTHER_FORMATS):
        raise InputError(f"{name} is not a table that mirlib reads. Export its values as CSV, TSV or xlsx.")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        grids = list(_sheets(content, name))
    else:
        grids = [text_grid(files.decode(content, name), name)]
    if not any(grid.codes.size for grid in grids):
        raise InputError(f"{name} is empty.")
    return [grid for grid in grids if grid.codes.size]


def text_grid(text: str, name: str, delimiter: str | None = None, first_line: int = 1) -> Grid:
    if max(text.count("\n"), text.count("\r")) > files.MAX_LINES:
        raise files.too_large(name, files.MAX_LINES, "lines")
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    delimiter = delimiter or _delimiter(lines)
    if delimiter == " ":
        lines = [line.strip() for line in lines]
    if text.count(delimiter) > files.MAX_CELLS:
        raise files.too_large(name, files.MAX_CELLS, "cells")
    return _grid(_split(lines, delimiter, name, first_line), name, delimiter)


def _delimiter(lines: list[str]) -> str:
    spread = [line[:5000] for line in lines[:: len(lines) // 200 + 1] if line.strip()]
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in spread if not line.startswith("#")]
    # Commas also stand in numbers and text, so the other marks count for more.
    weights = {"\t": 1000, ";": 2.5, ",": 1, "|": 0.9}
    usual = [mark for mark in weights if sum(mark in line for line in unquoted) >= 0.4 * len(unquoted)]
    return max(usual, key=lambda mark: weights[mark] * "".join(unquoted).count(mark), default=" ")


def _split(lines: list[str], delimiter: str, name: str, line: int) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader((f"{text}\n" for text in lines), delimiter=delimiter, skipinitialspace=True)
    first, width = line, 3
    try:
        for row in reader:
            # A real line break in a cell is not followed by a whole row's delimiters.
            broken = [cell for cell in row if "\n" in cell] if first + reader.line_num > line + 1 else []
            if any(cell.count(delimiter) >= width - 1 or cell.endswith("\n\n") for cell in broken):
                raise csv.Error("a quotation mark is not closed")
            yield line, row
            line, width = first + reader.line_num, max(width, len(row))
    except csv.Error as error:
        raise InputError(f"{name}, line {line} cannot be split into cells: {error}.") from error


def _sheets(content: bytes, name: str) -> Iterator[Grid]:
    if content.startswith(b"PK"):
        _check_workbook(content, name)
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for sheet in workbook.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible:
                cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=True)
                rows = cells.to_python(skip_empty_area=False)
                _unmerge(rows, cells.merged_cell_ranges)
                yield _grid(enumerate(([*map(_cell, row)] for row in rows), 1), f"{name}#{sheet.name}")
    except CalamineError as error:
        raise InputError(f"{name} is not a readable workbook ({error}). Save it again as xlsx.") from error


def _unmerge(rows: list[list[Any]], ranges: list[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    """A label merged over several samples belongs to each. A title, alone in its row, stays one cell."""
    for (top, left), (bottom, right) in ranges:
        value = rows[top][left] if top < len(rows) and left < len(rows[top]) else None
        if isinstance(value, str) and len(rows[top]) - rows[top].count("") > 1:
            for row in rows[top : bottom + 1]:
                row[left : right + 1] = [value] * len(row[left : right + 1])


def _check_workbook(content: bytes, name: str) -> None:
    """Refuse a workbook that unpacks past the limit, or whose far-flung cells would fill the memory."""
    with files.reading(name), zipfile.ZipFile(io.BytesIO(content)) as workbook:
        files.check_size(name, sum(part.file_size for part in workbook.infolist()), files.MAX_BYTES)
        if "xl/workbook.xml" not in workbook.namelist():
            raise InputError(f"{name} is not an xlsx or xls workbook. Save it as xlsx or CSV.")
        cells = longest = references = 0
        for part in workbook.infolist():
            xml, width, height = workbook.read(part), 0, 0
            references += xml.count(b't="s"')
            if part.filename.endswith("sharedStrings.xml"):
                longest = max(map(len, xml.split(b"</si>")))
            for cell in re.finditer(rb' r="([A-Z]{1,7})(\d{1,10})"[^>/]{0,200}>', xml):
                # Base 36 orders column letters rightly; the true number is worked out once, below.
                width, height = max(width, int(cell[1], 36)), max(height, int(cell[2]))
            letters = np.base_repr(width, 36)[::-1]
            cells += height * sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters))
        # Each cell that refers to a shared text gets its own copy.
        files.check_size(name, longest * references, files.MAX_ARCHIVE_BYTES)
        if cells > files.MAX_CELLS:
            raise files.too_large(name, files.MAX_CELLS, "cells, counted from A1 to the last one filled")


def _cell(value: object) -> str:
    if isinstance(value, float):
        # The added zero keeps a true 1.234 from looking like a thousand with its separator.
        return str(int(value)) if value.is_integer() else re.sub(r"\.\d{3}$", r"\g<0>0", repr(value))
    return value.isoformat() if isinstance(value, datetime.date) else str(value)


def _grid(rows: Iterable[tuple[int, list[str]]], name: str, delimiter: str = "") -> Grid:
    chunks, cells, lines, lengths, width = [], [""], [], [], 0
    for line, row in rows:
        if any(row):
            cells += row
            lines.append(line)
            lengths.append(len(row))
            width = max(width, len(row))
        if width * len(lines) > files.MAX_CELLS:
            raise files.too_large(name, files.MAX_CELLS, "cells")
        if len(cells) > 500_000:
            chunks.append(_trimmed(cells))
            cells = []
    encoded = pa.concat_arrays([*chunks, _trimmed(cells)]).dictionary_encode()
    del chunks
    codes = np.full((len(lines), width), ABSENT, dtype=np.int32)
    codes[np.arange(width) < np.array(lengths)[:, None]] = encoded.indices.to_numpy()[1:]
    if delimiter:
        _shift_short_header(codes, lengths)
    words = pd.Series(pa.concat_arrays([encoded.dictionary, pa.array([""])]), dtype="str")
    grid = Grid(name, words, codes, np.array(lines, dtype=int), is_number(words), delimiter)
    return grid.take((codes > 0).any(axis=1), (codes > 0).any(axis=0))


def _trimmed(cells: list[str]) -> pa.Array:
    return pc.utf8_trim(pa.array(cells, pa.string()), _PADDING)


def _shift_short_header(codes: np.ndarray, lengths: list[int]) -> None:
    """R writes no header cell above its row names, which leaves the header one cell short."""
    width = codes.shape[1]
    header = next((row for row, length in enumerate(lengths) if length >= width - 1), len(lengths))
    is_short = set(lengths[header + 1 :]) == {width} and lengths[header] == width - 1
    # Above two columns, a line of one cell is more likely a title.
    if is_short and width > 2 and (codes[:, -1] > 0).any():
        codes[header] = [0, *codes[header, :-1]]
