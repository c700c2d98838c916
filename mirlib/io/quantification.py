"""Many GDC quantification files to one table of read counts."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
from numba import njit
from pyarrow import csv

from mirlib.errors import InputError

_HEADER = b"miRNA_ID\tread_count\t"
_TAB, _NEWLINE, _ZERO = b"\t\n0"


def count_table(contents: Iterable[tuple[str, bytes]]) -> pd.DataFrame:
    """A row for each (id, content), in the order of the ids. A miRNA that a file lacks is NaN.

    Files of one miRBase release list the same names. So the first is parsed in full, and the rest are only
    scanned against its names.
    """
    releases: dict[bytes, dict[str, np.ndarray]] = {}
    for file_id, content in contents:
        for names, rows in releases.items():
            counts = np.empty_like(next(iter(rows.values())))
            if content.startswith(_HEADER) and _scan(content, names, counts):
                break
        else:
            names, counts = _parse(content, file_id)
        releases.setdefault(names, {})[file_id] = counts
    tables = []
    for names, rows in releases.items():
        ids = sorted(rows)
        values = np.array([rows[file_id] for file_id in ids], dtype=float)
        tables.append(pd.DataFrame(values, ids, names.decode().split("\t")[:-1], copy=False))
    return pd.concat(tables).sort_index() if tables else pd.DataFrame()


def _parse(content: bytes, file_id: str) -> tuple[bytes, np.ndarray]:
    """The names, each with its tab, and the counts."""
    types = {"miRNA_ID": pa.string(), "read_count": pa.uint32()}
    try:
        names, counts = csv.read_csv(
            pa.BufferReader(content),
            parse_options=csv.ParseOptions(delimiter="\t", quote_char=False),
            convert_options=csv.ConvertOptions(include_columns=list(types), column_types=types, null_values=[]),
        ).columns
    except pa.ArrowException as error:
        raise InputError(f"{file_id} is not a whole quantification file: {error}.") from error
    if not 0 < len(names) == len(names.unique()):
        raise InputError(f"{file_id} does not list each miRNA once.")
    return "".join(f"{name}\t" for name in names.to_pylist()).encode(), counts.to_numpy()


@njit(cache=True, nogil=True)
def _scan(content: bytes, names: bytes, counts: np.ndarray) -> bool:
    """Fill `counts`, if the lines below the header begin with exactly these names and a whole number."""
    # Unsigned positions spare each look-up its check for a negative index.
    one, end = np.uint64(1), np.uint64(len(content))
    at = letter = np.uint64(0)
    if content[len(content) - 1] != _NEWLINE:
        return False
    # The final newline ends every loop below before it can pass the end.
    for row in range(len(counts) + 1):
        while content[at] != _NEWLINE:
            at += one
        at += one
        if at == end or row == len(counts):
            return bool(at == end) and row == len(counts)
        while content[at] == names[letter] and names[letter] != _TAB:
            at, letter = at + one, letter + one
        if content[at] != names[letter]:
            return False
        at, letter = at + one, letter + one
        start, count = at, 0
        while _ZERO <= content[at] <= _ZERO + 9:
            at, count = at + one, 10 * count + content[at] - _ZERO
        if content[at] != _TAB or not 0 < at - start < 10:
            return False
        counts[row] = count
    return False
