"""GEO's series matrix files and platform tables."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from mirlib.errors import InputError
from mirlib.io.files import read_text
from mirlib.io.grid import Grid, text_grid
from mirlib.io.numbers import to_numbers

# A sequencer is a platform with no table.
NO_PROBES = "!Platform_data_row_count = 0"
_FIELDS = {"title": "title", "source_name_ch1": "source", "description": "description"}
_NAME_COLUMNS = ["mirna_id", "mirna_id_list", "mirna", "gene symbol", "gene_symbol", "symbol", "ilmn_gene", "orf"]


@dataclass(frozen=True, eq=False)
class Series:
    """A series matrix. `about` holds the `!Series_` lines, and the samples' platform and data processing."""

    values: pd.DataFrame
    samples: pd.DataFrame
    about: dict[str, list[str]]


def is_series(text: str) -> bool:
    return "!Sample_geo_accession" in text


def read_series_matrix(path: Path | str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The values (samples by probes; no columns if the table is empty) and the sample table.

    The sample table is text: `title`, `source`, `description`, and a column for each characteristic.
    """
    series = parse_series(read_text(path), Path(path).name)
    return series.values, series.samples


def parse_series(text: str, name: str) -> Series:
    if not is_series(text):
        raise InputError(f"{name} is not a GEO series matrix: it has no !Sample_geo_accession line.")
    head, table = _split(text, name, "series_matrix")
    grid = text_grid(head, name, "\t")
    lines = [(key, cells) for key, *cells in grid.text(grid.codes).tolist()]
    ids = [cell for cell in dict(lines)["!Sample_geo_accession"] if cell]
    about: dict[str, list[str]] = defaultdict(list)
    records: list[dict[str, list[str]]] = [defaultdict(list) for _ in ids]
    for key, cells in lines:
        field = key.partition("_")[2]
        if key.startswith("!Series_"):
            about[field].append(cells[0])
        elif field in ("platform_id", "data_processing"):
            about[f"sample_{field}"].append(cells[0])
        elif field in _FIELDS or field.startswith("characteristics"):
            # Each cell is read by its own key, since rows shift where a sample lacks a characteristic.
            for record, cell in zip(records, cells, strict=False):
                column, value = (_FIELDS[field], cell) if field in _FIELDS else _characteristic(cell, field)
                if value and value not in record[column]:
                    record[column].append(value)
    samples = pd.DataFrame(
        [{column: "; ".join(values) for column, values in record.items()} for record in records],
        index=pd.Index(ids, name="sample"),
        dtype="str",
    )
    values = _values(table) if len(table.codes) else pd.DataFrame(index=samples.index)
    if sorted(values.index) != sorted(ids):
        raise InputError(f"{name}: the table's samples are not those of its !Sample_geo_accession line.")
    return Series(values.loc[samples.index], samples, dict(about))


def _characteristic(cell: str, field: str) -> tuple[str, str]:
    key, colon, value = cell.partition(":")
    column, value = (key.strip(), value.strip()) if colon and key else ("characteristics", cell)
    return f"{column} (channel 2)" if field.endswith("ch2") else column, value


def _split(text: str, name: str, kind: str) -> tuple[str, Grid]:
    """The text above a file's table, and the table."""
    begin, end = (re.search(rf"!{kind}_table_{edge}[^\r\n]*", text) for edge in ("begin", "end"))
    if begin is None or end is None:
        raise InputError(f"{name} has no !{kind}_table_end line, so it is cut short or holds no table.")
    head = text[: begin.start()].rstrip('"')
    return head, text_grid(text[begin.end() : end.start()].rstrip('"'), name, "\t", head.count("\n") + 1)


def _values(table: Grid) -> pd.DataFrame:
    ids, probes = table.text(table.codes[0, 1:]), table.text(table.codes[1:, 0])
    numbers = to_numbers(
        table.words,
        table.codes[1:, 1:],
        "\t",
        lambda row, column: f"{table.name}, line {table.lines[row + 1]}, sample {ids[column]}",
    )
    return pd.DataFrame(numbers.T, pd.Index(ids, name="sample", dtype="str"), pd.Index(probes, dtype="str"))


def read_platform(path: Path | str) -> pd.Series:
    """Each probe's miRNA name or gene symbol, from a platform's SOFT or annot file. Empty if it has none."""
    text = read_text(path)
    if NO_PROBES in text:
        return pd.Series(dtype="str")
    table = _split(text, Path(path).name, "platform")[1]
    columns = [column.casefold() for column in table.text(table.codes[:1].ravel())]
    column = next((columns.index(name) for name in [*_NAME_COLUMNS, "gene_assignment"] if name in columns), 0)
    if not column:
        return pd.Series(dtype="str")
    names = pd.Series(table.text(table.codes[1:, column]), table.text(table.codes[1:, 0]), dtype="str")
    if columns[column] == "gene_assignment":
        names = names.str.extract(r" // (\S+)", expand=False).fillna("")
    names = names.str.replace(r"\s*(///?|,)\s*", "/", regex=True)
    return names[~names.isin(["", "---"]) & ~names.index.duplicated()]
