"""GEO's series matrix files, SOFT files and platform tables."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from mirlib.errors import InputError, listed
from mirlib.io import files
from mirlib.io import vocabulary as words
from mirlib.io.grid import Grid, text_grid
from mirlib.io.matrix import Matrix, NoValuesError
from mirlib.io.numbers import matches
from mirlib.io.samples import text_table

# A sequencer is a platform with no table.
NO_PROBES = "!Platform_data_row_count = 0"
_FIELDS = {"title": "title", "source_name_ch1": "source", "description": "description"}
_NAME_COLUMNS = ["mirna_id", "mirna_id_list", "mirna", "gene symbol", "gene_symbol", "symbol", "ilmn_gene", "orf"]
_METHODS = ["series_type", "data_processing", "hyb_protocol", "scan_protocol", "#value"]
_PCR = r"(?i:RT.?q?PCR|qPCR|real.time PCR|taqman|openarray)|C[tq]\b|(\b|[dΔa])C[TQ]\b"


@dataclass(frozen=True, eq=False)
class Series:
    """A series. `about` holds the `!Series_` lines, as `series_type`, and the first sample's, as `platform_id`."""

    name: str
    samples: pd.DataFrame
    about: dict[str, list[str]]
    # The tables of values as text, each with its first line number: one for all samples, or one for each.
    tables: list[tuple[str, int]]
    platform_text: str = ""

    @property
    def is_empty(self) -> bool:
        return not any("\n" in table.strip() for table, _ in self.tables)

    @property
    def missing_platform(self) -> str | None:
        """The platform, if the probes do not go by miRNA names."""
        probes = re.findall(r'\n"?([^\t"]*)', self.tables[0][0])[1:] if self.tables else []
        platform = self.about.get("platform_id", [""])[0]
        return platform if re.fullmatch(r"GPL\d+", platform) and not words.are_mirnas(probes) else None


def is_geo(content: bytes) -> bool:
    return bool(re.search(rb"!Sample_geo_accession|\^(PLATFORM|SAMPLE) = ", content[:5_000_000].replace(b"\0", b"")))


def read_series_matrix(path: Path | str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The values (samples by probes) and the sample table of a series matrix or a family SOFT file.

    The sample table is text: `title`, `source`, `description`, and a column for each characteristic.
    """
    matrix = series_values(parse_series(files.read_text(path), Path(path).name), Path(path).parent)
    return matrix.values.mask(np.isinf(matrix.values)), matrix.samples


def parse_series(text: str, name: str, platform: str = "") -> Series:
    """A series matrix, or the samples of a SOFT file, which `platform` limits to those on one."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.lstrip().startswith("^"):
        return _parse_soft(text, name, platform.upper())
    head, table = _split(text, name, "series_matrix")
    lines = text_grid(head, name, "\t").text().tolist()
    n_samples = sum(len([*filter(None, cells)]) for key, *cells in lines if key == "!Sample_geo_accession")
    if not n_samples:
        raise InputError(f"{name} is not a GEO series matrix: it has no !Sample_geo_accession line.")
    records = [[(key, cells[place]) for key, *cells in lines] for place in range(n_samples)]
    return _series(name, records, [(table, head.count("\n") + 1)])


def _parse_soft(text: str, name: str, platform: str) -> Series:
    blocks = f"\n{text}".split("\n^")
    fields = [re.findall(r"(?m)^(![^\s]+|#VALUE) = (.*\S|)", block) for block in blocks]
    on_platform = defaultdict(list)
    for block, record in zip(blocks, fields, strict=True):
        if block.startswith("SAMPLE"):
            record.append(("!Sample_geo_accession", block.partition("\n")[0].partition("=")[2].strip()))
            on_platform[dict(record).get("!Sample_platform_id", "")].append((block, record))
    if not on_platform:
        raise InputError(f"{name} describes a platform and no samples. Put it beside the series matrix, and pass that.")
    if platform not in on_platform and (platform or len(on_platform) > 1):
        raise InputError(f"Name one platform of {name}: {listed(f'{name}#{key}' for key in on_platform)}.")
    platform = platform or next(iter(on_platform))
    header = [
        line for block, record in zip(blocks, fields, strict=True) if block.startswith("SERIES") for line in record
    ]
    tables = [
        (_split(block, name, "sample")[1] if "_table_begin" in block else "", 1) for block, _ in on_platform[platform]
    ]
    probes = next((block for block in blocks if re.match(rf"PLATFORM = {re.escape(platform)}\s", block)), "")
    return _series(name, [header + record for _, record in on_platform[platform]], tables, probes)


def _series(name: str, records: list[list[tuple[str, str]]], tables: list[tuple[str, int]], probes: str = "") -> Series:
    about = defaultdict(list)
    for key, cell in records[0]:
        about[key.removeprefix("!Sample_").removeprefix("!").lower()].append(cell)
    ids = pd.Index([dict(record)["!Sample_geo_accession"] for record in records], name="sample")
    return Series(name, pd.DataFrame([*map(_described, records)], ids, dtype="str"), dict(about), tables, probes)


def _described(record: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Each characteristic is read by its own key, since rows shift where a sample lacks one."""
    found = defaultdict(list)
    for key, cell in record:
        field = key.removeprefix("!Sample_")
        if field in _FIELDS:
            found[_FIELDS[field]].append(cell)
        elif field.startswith("characteristics"):
            column, colon, value = map(str.strip, cell.partition(":"))
            column, value = (column, value) if colon and column else ("characteristics", cell)
            found[f"{column} (channel 2)" if field.endswith("ch2") else column].append(value)
    return {column: "; ".join(dict.fromkeys(filter(None, cells))) for column, cells in found.items() if any(cells)}


def _split(text: str, name: str, kind: str) -> tuple[str, str]:
    """The text above a file's table, and the table."""
    begin, end = (re.search(rf"!{kind}_table_{edge}[^\r\n]*", text) for edge in ("begin", "end"))
    if begin is None or end is None:
        raise InputError(f"{name} has no !{kind}_table_end line, so it is cut short or holds no table.")
    return text[: begin.start()].rstrip('"'), text[begin.end() : end.start()].rstrip('"')


def series_values(series: Series, folder: Path) -> Matrix:
    """The values, with the probes named from the file's own platform table or from one in `folder`."""
    if series.is_empty:
        names = listed(url.rpartition("/")[2] for url in series.about.get("series_supplementary_file", []))
        raise NoValuesError(
            f"{series.name} has an empty table. Pass a supplementary file ({names or 'it lists none'}) as "
            "`matrix`, and this file as `samples`."
        )
    grids = [text_grid(table, series.name, "\t", line) for table, line in series.tables]
    values = pd.concat(map(_values, grids, series.samples.index))
    if sorted(values.index) != sorted(series.samples.index):
        raise InputError(f"{series.name}: the table's samples are not those of its !Sample_geo_accession line.")
    matrix = Matrix(values.loc[series.samples.index], series.samples, format="a GEO series")
    methods = [line for key in _METHODS for line in series.about.get(key, [])]
    matrix.is_pcr = bool(re.search(_PCR, " ".join(methods + re.findall("_technology = .*", series.platform_text))))
    # The rest of a protocol may describe earlier steps, so only the base of a logarithm is taken from it.
    protocol = " ".join(line for key in ("data_processing", "#value") for line in series.about.get(key, []))
    matrix.title = " ".join(re.findall(r"(?i)log ?(?:10|2)", protocol)) if re.search("(?i)log ?10", protocol) else ""
    matrix.species = re.sub(r"(\w)\w* (\w\w).*", r"\1\2", series.about.get("organism_ch1", [""])[0]).lower()
    if platform := series.missing_platform:
        text = series.platform_text
        if not text and (beside := sorted(folder.glob(f"{platform}[._-]*"))):
            matrix.files = beside[:1]
            # A platform's family file goes on with every sample that was ever run on it.
            text = files.decode(
                files.read_bytes(beside[0], b"!platform_table_end").rpartition(b"_end")[0] + b"_end", platform
            )
        names = _probe_names(text, platform).reindex(values.columns)
        if names.notna().any():
            matrix.values = matrix.values.loc[:, names.notna()].set_axis(pd.Index(names.dropna().to_numpy()), axis=1)
            matrix.notes.append(
                f"Probes are named from {platform}; {names.isna().sum()} controls and unnamed ones are left out."
            )
        elif not text:
            matrix.notes.append(f"Probe ids are kept. To name them, put {platform}_family.soft.gz beside this file.")
    return matrix


def _values(table: Grid, sample: str) -> pd.DataFrame:
    """A series matrix's table, or the `VALUE` of one sample's."""
    if not table.codes.size:
        return pd.DataFrame(index=pd.Index([sample], dtype="str"))
    if matches(table.words, r"-?\d+(\.\d+){2,}").sum() > len(table.codes) / 10:
        raise InputError(f"A spreadsheet has put thousands points into the numbers of {table.name}. Download it again.")
    header = table.text(0)
    columns = header == "VALUE" if "VALUE" in header else np.arange(len(header)) > 0
    ids = pd.Index([sample] if "VALUE" in header else header[columns], name="sample", dtype="str")
    numbers = table.take(slice(1, None), columns).numbers(lambda _, column: f"sample {ids[column]}")
    return pd.DataFrame(numbers.T, ids, pd.Index(table.text(slice(1, None), 0), dtype="str"))


def _probe_names(text: str, name: str) -> pd.Series:
    """Each probe's miRNA name or gene symbol, from a platform's SOFT or annot file. Empty if it has none."""
    if "!platform_table_begin" not in text:
        return pd.Series(dtype="str")
    cells = text_grid(_split(text, name, "platform")[1].replace('"', ""), name, "\t").text()
    table = text_table(cells[1:, 1:], map(str.casefold, cells[0, 1:]), pd.Index(cells[1:, 0], dtype="str"))
    shares = table.apply(lambda column: matches(column, words.SPELT_OUT_MIRNA).mean())
    headings = [heading for heading in [*_NAME_COLUMNS, "gene_assignment"] if heading in table]
    if shares.max() >= 0.2 and not (headings and shares[headings[0]] >= 0.8 * shares.max()):
        headings = [shares.idxmax()]
    names = table[headings[0]] if headings else pd.Series(dtype="str")
    if headings[:1] == ["gene_assignment"]:
        names = names.str.extract(r" // (\S+)", expand=False)
    names = names.dropna().str.replace(r"\s*(///?|,)\s*", "/", regex=True)
    # A control probe may bear a gene's symbol, and must not be averaged with that gene's own.
    return names[(names != "---") & ~names.index.duplicated() & ~matches(names.index, words.CONTROL_PROBE)]
