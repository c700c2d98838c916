"""The layout of a wide table: its orientation, sample ids, feature names and facts about the samples."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from mirlib.cohort import Scale
from mirlib.errors import InputError, listed
from mirlib.io import vocabulary as words
from mirlib.io.grid import ABSENT, Grid
from mirlib.io.numbers import MISSING, NO_VALUE, matches, to_numbers
from mirlib.io.samples import text_table
from mirlib.io.vocabulary import loose, means
from mirlib.names import is_control


class NoValuesError(InputError):
    """A table that holds no expression values, such as a sample sheet."""


@dataclass(eq=False)
class Matrix:
    """Values as a file gives them, samples in rows. `scale` is set where the file itself states it."""

    values: pd.DataFrame
    samples: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    scale: Scale | None = None
    is_qpcr: bool = False


class WideTable:
    """A wide table, turned so that its features are in rows."""

    def __init__(self, grid: Grid, known_ids: set[str], annotations: set[str]) -> None:
        self.grid, self.known_ids, self.annotations = grid, known_ids, annotations
        number = grid.numeric
        text, named = ~number & ~grid.like(NO_VALUE), grid.like(words.FEATURE)
        self.turned, reason = self._samples_in_rows(named[grid.codes])
        self.codes = grid.codes.T if self.turned else grid.codes
        self.number, self.text, self.named = number[self.codes], text[self.codes], named[self.codes]
        self.notes = [f"Samples are in {'rows' if self.turned else 'columns'}, judged by {reason}."]

    def _samples_in_rows(self, named: np.ndarray) -> tuple[bool, str]:
        height, width = named.shape
        across, down = named.sum(axis=1).max(), named.sum(axis=0).max()
        across, down = across * (across >= 0.2 * (width - 1)), down * (down >= 0.2 * (height - 1))
        if across and down:
            spelt_out = self.grid.like(words.SPELT_OUT_MIRNA)[self.grid.codes]
            if spelt_out.any():
                across, down = spelt_out.sum(axis=1).max(), spelt_out.sum(axis=0).max()
        if across or down:
            return bool(across > down or (across == down and named[0].any())), "the features' names"
        top, left = self.grid.text(self.grid.codes[0]), self.grid.text(self.grid.codes[:, 0])
        # Numbers such as Entrez ids may equal sample ids by chance, so the shares are compared.
        in_top, in_left = (
            np.mean(
                [loose(cell) in self.known_ids or means(cell, words.PUBLIC_SAMPLE) for cell in cells[1:99]] or [False]
            )
            for cells in (top, left)
        )
        if max(in_top, in_left) > 0.5 and in_top != in_left:
            return bool(in_left > in_top), "the samples' ids"
        if means(top[0], words.FEATURE_HEADER) or (means(top[0], words.CLINICAL) and loose(top[0]) != "id"):
            return not means(top[0], words.FEATURE_HEADER), f"the heading '{top[0]}'"
        if any(loose(cell) in self.annotations or means(cell, words.LABEL_HEADER) for cell in top[1:]):
            return True, "a column of labels"
        if max(height, width) < 3 * min(height, width):
            raise NoValuesError(
                f"Nothing in {self.grid.name} shows whether its rows are samples or features. "
                "Head its first column 'sample' or 'gene', or pass the sample sheet as `samples`."
            )
        return height < width, "the table's shape alone. If that is wrong, head the first column 'sample' or 'gene'"

    def read(self) -> Matrix:
        name_column = self._name_column()
        names = self.grid.text(self.codes[:, name_column])
        is_feature = self.named[:, name_column]
        body = is_feature if is_feature.any() else np.arange(len(names)) > 0
        # A sample with some text among its numbers is kept, so that the text is refused by name.
        columns = self.text[body].sum(axis=0) <= 10 * self.number[body].sum(axis=0)
        columns[name_column] = False
        is_about = self._annotation_rows(names, is_feature, columns)
        id_row = self._id_row(names, is_about, columns)
        ids = self._ids(id_row, names, columns)
        is_value = ~is_about & (is_feature | self.number[:, columns].any(axis=1))
        columns &= self._sample_columns(ids, is_value, name_column)
        self._note("Not read as samples", [name for i, name in enumerate(ids) if not columns[i] and i != name_column])
        is_extra = is_value & ((names == "") | matches(pd.Series(names, dtype="str"), words.SUMMARY))
        self._note("Not read as features", [name or "values with no name" for name in names[is_extra]])
        rows = np.flatnonzero(is_value & ~is_extra)
        n_about, n_other = is_about.sum() - 1, (~columns).sum() - 1
        is_sheet = len(rows) < max(min(10, 3 * n_about), n_about) or n_other > 2 * columns.sum()
        if not (len(rows) and columns.any()) or (is_sheet and not is_feature.any()):
            raise NoValuesError(
                f"{self.grid.name} holds no table of expression values. A sample sheet is passed as `samples`."
            )
        index = pd.Index(ids[columns], name="sample", dtype="str")
        numbers = self._numbers(rows, np.flatnonzero(columns), names, ids)
        values = pd.DataFrame(numbers.T, index, pd.Index(names[rows], dtype="str"), copy=False)
        return Matrix(values, self._facts(is_about, id_row, names, columns).set_axis(index), self.notes)

    def _facts(self, is_about: np.ndarray, id_row: int | None, names: np.ndarray, columns: np.ndarray) -> pd.DataFrame:
        """The rows that describe the samples, without units, totals, row numbers and repeats of the header."""
        is_void = self.grid.like(f"{MISSING}|{words.VALUE_HEADER}")
        rows = [
            row
            for row in map(int, np.flatnonzero(is_about))
            if (
                id_row is None
                or (self.codes[row] != self.codes[id_row])[columns].any()
                or loose(names[row]) in self.annotations
            )
            and not is_void[self.codes[row, columns]].all()
            and not (means(names[row], words.SUMMARY) or self._is_counter(row, names, columns))
        ]
        # A second header line holds the labels, whatever stands in its first cell.
        corner = "" if self.turned else f"|{words.FEATURE_HEADER}"
        titles = [
            "label" if means(name, corner) and loose(name) not in self.annotations else name for name in names[rows]
        ]
        self._note("Read as facts about the samples", titles)
        return text_table(self.grid.text(self.codes[rows][:, columns].T), titles)

    def _note(self, what: str, names: list[str]) -> None:
        if names := [name[:60] for name in dict.fromkeys(names) if name]:
            self.notes.append(f"{what}: {listed(names)}.")

    def _name_column(self) -> int:
        counts = self.named.sum(axis=0)
        if counts.max() >= max(0.2 * (len(self.codes) - 1), 1):
            # Of a mature and a precursor column, the mature names repeat less.
            best = np.flatnonzero(counts >= 0.9 * counts.max())
            return int(max(best, key=lambda column: len(np.unique(self.codes[:, column]))))
        self.named[:] = False
        corner, text = self.grid.text(self.codes[0, :1])[0], self.text[1:].sum(axis=0)
        if len(text) > 2 and not text[0] and 2 * text[1] > len(self.codes) and means(corner, words.ROW_NUMBER):
            return 1
        is_unnamed = not self.turned and not text[0] and self.number[1:, 0].any()
        if is_unnamed and not means(corner, f"{words.ROW_NUMBER}|{words.ABOUT_FEATURE}|{words.SAMPLE_HEADER}|name"):
            raise NoValuesError(
                f"{self.grid.name} has no feature names: its first column, '{corner}', holds numbers. "
                "Add the names, or head that column 'gene' if the numbers are ids."
            )
        return 0

    def _annotation_rows(self, names: np.ndarray, is_feature: np.ndarray, columns: np.ndarray) -> np.ndarray:
        series = pd.Series(names, dtype="str")
        is_about = self.text[:, columns].sum(axis=1) > self.number[:, columns].sum(axis=1)
        is_about |= matches(series, words.CLINICAL)
        is_about[0] = True
        if words.are_mirnas(names):
            # Other numbers before or after the miRNAs (age, CRP, a 0/1 outcome) describe the samples.
            is_rna = matches(series, words.SMALL_RNA) & ~matches(series, words.FEATURE_HEADER)
            is_inside = np.maximum.accumulate(is_rna) & np.maximum.accumulate(is_rna[::-1])[::-1]
            is_inside |= series.map(is_control).to_numpy(bool)
            is_about |= ~is_inside & ((names != "") | (np.arange(len(names)) < is_rna.argmax()))
        return is_about & ~is_feature | series.map(loose).isin(self.annotations).to_numpy(bool)

    def _is_counter(self, row: int, names: np.ndarray, columns: np.ndarray) -> bool:
        """Whether these are the row numbers that pandas and R write."""
        return self.turned and means(names[row], words.ROW_NUMBER) and bool(self.number[row, columns].all())

    def _id_row(self, names: np.ndarray, is_about: np.ndarray, columns: np.ndarray) -> int | None:
        def merit(row: int) -> tuple[float, ...]:
            cells = self.grid.text(self.codes[row, columns])
            distinct = len({*cells} - {""}) / max(len(cells), 1)
            is_known = 2 * len({*map(loose, cells)} & self.known_ids) > len(cells)
            is_counter = self._is_counter(row, names, columns)
            named = means(names[row], words.SAMPLE_HEADER)
            return is_known and not is_counter, named, distinct > 0.8, not is_counter, row == 0, distinct

        headings = f"{words.SAMPLE_HEADER}|id" + ("" if self.turned else f"|{words.FEATURE_HEADER}")

        def may_be_ids(row: int) -> bool:
            is_text = row == 0 or self.text[row, columns].any() or means(names[row], headings)
            is_label = loose(names[row]) in self.annotations or means(names[row], words.LABEL_HEADER)
            return is_text and not (is_label and len({*self.codes[row, columns]}) < max(columns.sum(), 3))

        return max(filter(may_be_ids, map(int, np.flatnonzero(is_about)[:200])), key=merit, default=None)

    def _ids(self, id_row: int | None, names: np.ndarray, columns: np.ndarray) -> np.ndarray:
        ids = np.full(len(columns), "", dtype=object) if id_row is None else self.grid.text(self.codes[id_row])
        if columns.sum() == 1 and means(ids[columns][0], f"|{words.VALUE_HEADER}"):
            ids[columns] = Path(self.grid.name).name.partition(".")[0]
        elif id_row is None and self.turned:
            ids[columns] = [f"line {line}" for line in self.grid.lines[columns]]
        elif id_row is None:
            raise InputError(f"{self.grid.name} has no line of sample ids above its values. Add one.")
        return ids

    def _sample_columns(self, ids: np.ndarray, is_value: np.ndarray, name_column: int) -> np.ndarray:
        has_values = self.number[is_value].any(axis=0)
        headings = pd.Series(ids, dtype="str")
        has_values[: name_column + 1] &= ~matches(headings[: name_column + 1], words.ROW_NUMBER)
        if len(nameless := np.flatnonzero(has_values & (ids == ""))):
            place = self._line(np.flatnonzero(is_value & self.number[:, nameless[0]])[0], nameless[0])
            raise InputError(f"{place} has a value with no sample id. Add the id, or remove the extra cell.")
        is_derived = matches(headings, words.SUMMARY if self.turned else words.ABOUT_FEATURE)
        # SD also stands for stable disease, so it is a statistic only beside a mean.
        is_derived |= matches(headings, "(?i)sd") & matches(headings, words.SUMMARY).any()
        return has_values & ~is_derived

    def _line(self, row: int, column: int) -> str:
        return f"{self.grid.name}, line {self.grid.lines[column if self.turned else row]}"

    def _numbers(self, rows: np.ndarray, columns: np.ndarray, names: np.ndarray, ids: np.ndarray) -> np.ndarray:
        codes = self.codes[np.ix_(rows, columns)]
        # Some programs drop the empty cells at a line's end. Then no line ends in one, but some hold one.
        is_trimmed = (codes == 0).any() and not ((codes[-1] if self.turned else codes[:, -1]) == 0).any()
        if (codes == ABSENT).any() and not is_trimmed:
            row, column = np.argwhere(codes == ABSENT)[0]
            raise InputError(
                f"{self._line(rows[row], columns[column])} has fewer cells than the header. "
                "The file may be cut short; otherwise write NA for each missing value."
            )

        def place(row: int, column: int) -> str:
            return f"{self._line(rows[row], columns[column])}, {names[rows[row]]} in sample {ids[columns[column]]}"

        return to_numbers(self.grid.words, codes, self.grid.delimiter, place)
