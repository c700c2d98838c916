"""Open whatever the user points at: a table, workbook, archive, cart, series matrix or DataFrame."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from mirlib.errors import InputError, listed, unknown_name
from mirlib.io import files, gdc, geo
from mirlib.io.grid import Grid, read_grids, text_grid
from mirlib.io.matrix import read_matrix
from mirlib.io.samples import read_sheet
from mirlib.io.vocabulary import FEATURE, are_mirnas
from mirlib.io.wide import Matrix, NoValuesError

_TABLE = r"(?i)(?!(.*/)?(manifest|readme))(?!__macosx).*\.(txt|tsv|csv|gct|cct|xlsx?)(\.gz)?"


@dataclass(eq=False)
class Source:
    """One input, read at most once. `sheet` picks a workbook's sheet, and `platform` names a series' probes."""

    name: str
    path: Path | None = None
    frame: pd.DataFrame | None = None
    sheet: str = ""
    platform: Path | None = None
    used: list[Path] = field(default_factory=list)

    @classmethod
    def of(cls, given: object) -> "Source":
        if isinstance(given, pd.Series):
            given = given.to_frame(given.name or "label")
        if isinstance(given, pd.DataFrame):
            return cls("the DataFrame", frame=given)
        if not isinstance(given, str | Path) or not str(given).strip():
            raise InputError(f"Expected a file, a GEO accession or a DataFrame, and got {given!r:.60}.")
        path, sheet = Path(given).expanduser(), ""
        with files.reading(given):
            if not path.exists() and "#" in path.name:
                name, _, sheet = path.name.rpartition("#")
                path = path.with_name(name or "#")
            path.stat()
        return cls(path.absolute().name, path, sheet=sheet, used=[path] * path.is_file())

    @cached_property
    def _tables(self) -> dict[str, bytes] | None:
        """The tables in an archive or folder, as far as needed to tell that there is one; None for a cart."""
        if self.path is None or not files.is_archive(self.path):
            return {}
        found: dict[str, bytes] = {}
        for name, content in files.members(self.path, re.compile(_TABLE).fullmatch):
            if name.endswith(".quantification.txt"):
                return None
            found[name.rpartition("/")[2]] = content if not found else b""
        if len(found) != 1:
            raise InputError(
                f"{self.name} is not a GDC cart, and holds {len(found)} tables ({listed(found, 4) or 'none'}). "
                "Pass one file with all the samples."
            )
        return found

    @property
    def is_cart(self) -> bool:
        return self._tables is None

    @cached_property
    def _content(self) -> geo.Series | list[Grid]:
        if self.frame is not None:
            if self.frame.size > files.MAX_CELLS:
                raise files.too_large(self.name, files.MAX_CELLS, "cells")
            # The library keeps samples in rows, so that is the reading where nothing speaks against it.
            is_plain = not any(self.frame.index.names) and len(self.frame) < 3 * self.frame.shape[1] + 2
            is_plain &= self.frame.index.nlevels == self.frame.columns.nlevels == 1 and not isinstance(
                self.frame.index, pd.RangeIndex
            )
            return [text_grid(self.frame.to_csv(index_label="sample" if is_plain else None), self.name, ",")]
        name, content = next(iter((self._tables or {}).items()), (self.name, b""))
        content = content or files.read_bytes(str(self.path))
        if re.search(rb"!\0?S\0?a\0?m\0?p\0?l\0?e\0?_\0?g\0?e\0?o\0?_", content[:5_000_000]):
            return geo.parse_series(files.decode(content, name), name)
        if content.startswith((b"^", b"!Platform")):
            raise InputError(f"{name} is a GEO SOFT file. Pass the series matrix or the series' accession.")
        grids = read_grids(content, name)
        if not self.sheet:
            return grids
        by_sheet = {grid.name.removeprefix(f"{name}#"): grid for grid in grids}
        chosen = [grid for sheet, grid in by_sheet.items() if sheet.casefold() == self.sheet.casefold()]
        if not chosen:
            raise unknown_name("sheet", self.sheet, by_sheet)
        return chosen

    @property
    def series(self) -> geo.Series | None:
        return self._content if not self.is_cart and isinstance(self._content, geo.Series) else None

    def sheets(self) -> dict[str, pd.DataFrame]:
        """Each table read as a sample sheet, by name."""
        if isinstance(self._content, geo.Series):
            return {self.name: self._content.samples.reset_index(names="accession")}
        sheets = {grid.name: read_sheet(grid) for grid in self._content if _is_small(grid) or len(self._content) == 1}
        if self.path and any({"File ID", "File Name", "Case ID"} <= {*sheet} for sheet in sheets.values()):
            return {self.name: gdc.read_sample_sheet(self.path).drop(columns="file_name").reset_index()}
        return sheets

    def matrix(self, ids: Collection[str] = (), annotations: Collection[str] = ()) -> tuple[Matrix, str]:
        """The values, and the name of the sheet that held them: the first with miRNA names, else the largest."""
        if isinstance(self._content, geo.Series):
            return self._series_matrix(self._content), self.name
        grids = sorted(self._content, key=lambda grid: 0 if _has_names(grid) else 1 + 1 / grid.codes.size)
        for grid in grids:
            try:
                matrix = read_matrix(grid, ids, annotations)
            except NoValuesError:
                if grid is grids[-1]:
                    raise
            else:
                break
        if others := [other.name for other in grids if other is not grid]:
            matrix.notes.insert(0, f"The values are those of {grid.name}. Other sheets: {listed(others)}.")
        return matrix, grid.name

    def _series_matrix(self, series: geo.Series) -> Matrix:
        if series.values.empty:
            names = listed(url.rpartition("/")[2] for url in series.about.get("supplementary_file", []))
            raise NoValuesError(
                f"{self.name} has an empty table. Pass a supplementary file ({names or 'it lists none'}) as "
                "`matrix`, and this file as `samples`."
            )
        values, notes = series.values, ["A GEO series matrix, with samples in columns."]
        if (platform := self.missing_platform) and self.path:
            table = self.platform or next(iter(sorted(self.path.parent.glob(f"{platform}.*"))), None)
            names = geo.read_platform(table).reindex(values.columns) if table else pd.Series()
            if table and names.notna().any():
                self.used.append(table)
                values = values.loc[:, names.notna()].set_axis(pd.Index(names.dropna().to_numpy()), axis=1)
                notes.append(f"Probes are named from {table.name}; {names.isna().sum()} with no name are left out.")
            elif table is None:
                notes.append(f"Probe ids are kept. To name them, put {platform}.soft.gz beside this file.")
        kinds = " ".join([*series.about.get("type", []), *series.about.get("sample_data_processing", [])])
        return Matrix(values, series.samples, notes, is_qpcr=bool(re.search(r"RT-PCR|Ct\b", kinds)))

    @property
    def missing_platform(self) -> str | None:
        """The platform of a series whose probes do not go by miRNA names."""
        if self.series is None or self.series.values.empty:
            return None
        platform = self.series.about.get("sample_platform_id", [""])[0]
        has_names = are_mirnas(self.series.values.columns)
        return platform if re.fullmatch(r"GPL\d+", platform) and not has_names else None

    def paths(self) -> list[Path]:
        """The files that were read. A cart's folder goes by its manifest, which its files were checked against."""
        return [*self.used, *(self.path.glob(gdc.MANIFEST) if self.path and self.path.is_dir() else [])]


def _has_names(grid: Grid) -> bool:
    return bool(grid.like(FEATURE)[grid.codes].sum() >= max(2, 0.2 * min(grid.codes.shape)))


def _is_small(grid: Grid) -> bool:
    """Whether a workbook's sheet may be the sample sheet, and is not one more table of values."""
    return not _has_names(grid) and grid.codes.size < 1_000_000


def read_sheets(given: object) -> dict[str, pd.DataFrame]:
    """Each table of a file as text under its header, by name."""
    return Source.of(given).sheets()
