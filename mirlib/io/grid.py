"""Delimited text and workbooks to grids of text cells. What the cells mean is decided elsewhere."""

from __future__ import annotations

import csv
import datetime
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import clevercsv
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from mirlib.errors import InputError
from mirlib.io import files
from mirlib.io.numbers import is_number, matches, to_numbers

_PADDING = " \t\r\n\x1a\xa0\u2009\u200b\u202f\u3000\ufeff"
_OTHER_FORMATS = (b"RDX", b"X\n\0\0", b"%PDF", b"\x89PNG")
# The characters from which the delimiter is found.
_SAMPLE = 20_000
ABSENT = -1


@dataclass(frozen=True, eq=False)
class Grid:
    """A rectangle of cells, each a code into the distinct `words`, so that a word is judged only once.

    Code 0 is an empty cell, and `ABSENT` one that a short line lacks. `numeric` says which words are numbers.
    `lines` are the line numbers of the rows, or of the columns once the grid is `turned`.
    """

    name: str
    words: pd.Series
    codes: np.ndarray
    lines: np.ndarray
    numeric: np.ndarray
    delimiter: str = ""
    turned: bool = False

    def take(self, rows: Any = slice(None), columns: Any = slice(None)) -> Grid:
        return replace(self, codes=self.codes[rows][:, columns], lines=self.lines[columns if self.turned else rows])

    def turn(self) -> Grid:
        return replace(self, codes=self.codes.T, turned=not self.turned)

    def like(self, pattern: str) -> np.ndarray:
        """Which cells match. Numbers never do, and are most of a large table, so they are not tried."""
        found = np.zeros(len(self.words), dtype=bool)
        found[~self.numeric] = matches(self.words.array[~self.numeric], pattern)
        return found[self.codes] if found.any() else np.broadcast_to(False, self.codes.shape)

    def text(self, rows: Any = slice(None), columns: Any = slice(None)) -> np.ndarray:
        """These cells, without the `="007"` or `'007` that keeps them text in a spreadsheet."""
        distinct, positions = np.unique(self.codes[rows, columns], return_inverse=True)
        words = pc.replace_substring_regex(pa.array(self.words.array[distinct]), r"""^="(.*)"$|^'([-=+@\d])""", r"\1\2")
        return np.array([unicodedata.normalize("NFC", word) for word in words.to_pylist()], dtype=object)[positions]

    def place(self, row: int, column: int) -> str:
        return f"{self.name}, line {self.lines[column if self.turned else row]}"

    def numbers(self, about: Callable[[int, int], str]) -> np.ndarray:
        """The cells as numbers. `about(row, column)` says in a message what a cell should have held."""
        return to_numbers(self.words, self.codes, self.delimiter, lambda *at: f"{self.place(*at)}, {about(*at)}")

    def split_title(self) -> tuple[str, Grid]:
        """The titles and comments above the header, and the table without them."""
        filled, has_number = self.codes > 0, self.numeric[self.codes].any(axis=1)
        shared = filled.sum(axis=0) >= min(2, len(filled))
        width, counts = shared.sum(), filled[:, shared].sum(axis=1)
        is_comment = self.like(r"(?s)#(\D.*)?|sep=.?")[:, 0] & (counts != width)
        # The corner cell may be empty.
        counts += ~filled[:, shared.argmax()]
        rows = np.flatnonzero(~is_comment)
        rows = rows[(counts[rows] >= 0.75 * width).argmax() :] if len(rows) else np.arange(len(filled))
        # A title with commas in it fills some cells, but not as many as the header below.
        while (
            len(rows) > 2 and not filled[rows[0], -1] and counts[rows[1]] > counts[rows[0]] and not has_number[rows[1]]
        ):
            rows = rows[1:]
        return " ".join(self.text(slice(rows[0])).ravel()), self.take(rows, filled[rows].any(axis=0))


def read_grids(content: bytes, name: str) -> list[Grid]:
    """The one grid of a text file, or a grid for each visible sheet of a workbook, named `file#sheet`."""
    if content.startswith(_OTHER_FORMATS):
        raise InputError(f"{name} is not a table that mirlib reads. Export its values as CSV, TSV or xlsx.")
    is_workbook = content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
    grids = list(_sheets(content, name)) if is_workbook else [text_grid(files.decode(content, name), name)]
    if not any(grid.codes.size for grid in grids):
        raise InputError(f"{name} is empty.")
    return [grid for grid in grids if grid.codes.size]


def text_grid(text: str, name: str, delimiter: str = "", first_line: int = 1) -> Grid:
    if max(text.count("\n"), text.count("\r")) > files.MAX_LINES:
        raise files.too_large(name, files.MAX_LINES, "lines")
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    if not delimiter:
        dialect = clevercsv.Detector().detect(text[:_SAMPLE], delimiters=list("\t;,| "))
        delimiter = (dialect and dialect.delimiter) or "\t"
    if text.count(delimiter) > files.MAX_CELLS:
        raise files.too_large(name, files.MAX_CELLS, "cells")
    return _grid(_split(text, delimiter, name, first_line), name, delimiter)


def cell_grid(rows: Iterable[Iterable[object]], name: str) -> Grid:
    """A grid of cells that have types, as those of a workbook or a DataFrame do."""
    return _grid(enumerate(([*map(cell_text, row)] for row in rows), 1), name)


def _split(text: str, delimiter: str, name: str, first: int) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(files.MAX_BYTES)
    # Only a quotation mark that is never closed takes the added NUL into the cell that it opens.
    lines = (f"{line.strip(' ')}\n" for line in [*text.split("\n"), "\0"])
    reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), first
    for row in reader:
        if row and row[-1].endswith("\0\n"):
            raise InputError(f"{name}, line {line} cannot be split into cells: a quotation mark is not closed.")
        yield line, [] if row == ["\0"] else row
        line = first + reader.line_num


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
                yield cell_grid(rows, f"{name}#{sheet.name}")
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


def cell_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        # The added zero keeps a true 1.234 from looking like a thousand with its separator.
        return str(int(value)) if value.is_integer() else re.sub(r"\.\d{3}$", r"\g<0>0", str(value))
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
