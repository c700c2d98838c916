"""Which columns of numbers are samples by their headings, and not measures, counters or the same samples again."""

import re
from os.path import commonprefix

import numpy as np
import pandas as pd

from mirlib.errors import InputError, listed
from mirlib.io import vocabulary as words
from mirlib.io.grid import ABSENT, Grid
from mirlib.io.matrix import Known, Matrix, NoValuesError
from mirlib.io.numbers import NO_VALUE, matches
from mirlib.io.vocabulary import means

_ENDINGS = r"txt|tsv|csv|tab|out|xlsx?|gz|bz2|xz|rcc|idxstats|counts?|mirbase\d+|mirnas?|isoforms?|quantification"


def lone_sample(name: str) -> str:
    """The id of a file's only sample: the file's name, without its endings."""
    return re.sub(rf"(\.({_ENDINGS}))*(#.*)?$", "", name.rpartition("/")[2], count=1, flags=re.IGNORECASE)


def read_samples(grid: Grid, names: np.ndarray, ids: np.ndarray, facts: pd.DataFrame, known: Known) -> Matrix:
    """The samples among the columns of a grid whose rows are the features `names`. `facts` has a row a column."""
    is_number, is_text = cell_kinds(grid)
    # A file's only sample goes by the file's name, whatever that may mean as a heading.
    if (ids == lone_sample(grid.name)).all():
        known = Known(frozenset(map(words.loose, ids)))
    # A sample with some text among its numbers is kept, so that the text is refused by name.
    is_sample = is_number.any(axis=0) & (is_text.sum(axis=0) <= 10 * is_number.sum(axis=0))
    is_sample &= ~matches(ids, f"{words.SUMMARY}|{words.BLANK}") | known.is_id(ids)
    headings = ids
    if grid.turned:
        # Among numbered ids, `SD` is nobody's initials.
        is_sample &= ~matches(ids, words.FOOTER) | known.is_id(ids) | (matches(ids, r".*\d.*").mean() < 0.5)
    else:
        is_sample, ids = _one_column_each(grid, ids, is_sample, known)
    if not is_sample.any():
        raise NoValuesError(
            f"No column of {grid.name} is a sample. Its columns are: {listed(headings, 20)}. "
            "Give each sample one column of plain numbers, headed by its id alone."
        )
    if len(nameless := np.flatnonzero(is_sample & (ids == ""))):
        place = grid.place(int(is_number[:, nameless[0]].argmax()), nameless[0])
        raise InputError(f"{place} has a value with no sample id. Add the id, or remove the extra cell.")
    cells, index = grid.take(columns=is_sample), pd.Index(ids[is_sample], name="sample", dtype="str")
    _refuse_short_lines(cells)
    numbers = cells.numbers(lambda row, column: f"{names[row]} in sample {index[column]}")
    values = pd.DataFrame(numbers.T, index, pd.Index(names, dtype="str"), copy=False)
    matrix = Matrix(values, facts[is_sample].set_axis(values.index).dropna(axis=1, how="all"))
    matrix.note("Not read as samples", headings[~pd.Index(headings).isin(headings[is_sample])])
    # What all the headings begin or end with, such as `log2` or `-dCt`, is evidence of the scale.
    kept = headings[is_sample].tolist()
    start, end = (commonprefix([heading[::step] for heading in kept])[::step] for step in (1, -1))  # noqa: RUF071
    matrix.title = f"{start} {end}"
    matrix.unit = words.worded(start) if len(index) == 1 and index[0] != start else ""
    variants = pd.DataFrame(grid.codes[:, matches(headings, words.ISOMIR_HEADER)]).assign(name=names)
    matrix.has_isomirs = len(variants.drop_duplicates()) > 1.2 * len(set(names))
    return matrix


def cell_kinds(grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """Which cells are numbers, and which are text that does not stand for a missing number."""
    is_number = grid.numeric[grid.codes]
    return is_number, ~is_number & ~grid.like(NO_VALUE)


def _one_column_each(
    grid: Grid, headings: np.ndarray, is_numeric: np.ndarray, known: Known
) -> tuple[np.ndarray, np.ndarray]:
    """Which columns are samples and not measures, counters or the same samples again, and the ids of all columns."""
    plain = [words.worded(heading.replace("AVG_Signal", "Signal")) for heading in headings]
    is_measure = matches(plain, words.MEASURE) | matches(headings, r"(?i)#|%.*|unnamed: \d+|\.\.\.1")
    if (is_numeric & matches(plain, r".*(mean|avg|average|fc|fold|\bcor(r|relation)?\b|p ?val|padj|fdr).*")).any():
        is_measure |= matches(plain, words.SHORT_STATISTIC)
    is_value, is_suspect = is_numeric & matches(plain, words.LONE_VALUE), matches(plain, words.MEASURE_AMONG_SAMPLES)
    is_measure |= is_value | is_suspect & (is_value.any() or (is_numeric & ~is_measure & ~is_suspect).sum() >= 2)
    is_measure &= ~matches(headings, words.RAW_FILE)
    numeric = np.flatnonzero(is_numeric)
    for column in {*numeric[:5], *numeric[-1:]}:
        is_measure[column] |= _is_counter(grid, column, headings[column])
    stems = np.array([*map(words.without_unit, headings)], dtype=object)
    # SD may be stable disease, but not where the same id comes without it.
    bases = [words.without_unit(re.sub(r"(?i)[ _.](sd|sem?)$", "", heading)) for heading in headings]
    is_measure |= (stems != bases) & pd.Index(bases).isin(stems[stems != ""])
    is_sample = is_numeric & (~is_measure | known.is_id(headings))
    rank = np.array([words.unit_rank(heading) for heading in headings])
    if not is_sample.any():
        # The only sample of a file is in the column that is headed as its value. Beside a test, that is a group's.
        is_value &= (rank == rank[is_value].min(initial=len(words.UNITS))) & ~matches(plain, words.COMPARISON).any()
        return is_value & (is_value.sum() == 1), np.where(is_value, lone_sample(grid.name), headings)
    n_headings = pd.Series(headings[is_sample]).groupby(stems[is_sample]).nunique()
    is_twice = is_sample & (n_headings.reindex(stems).to_numpy() > 1) & ~(known.is_id(headings) & (stems != headings))
    is_first = rank == rank[is_twice].min(initial=len(words.UNITS))
    return is_sample & (~is_twice | is_first), np.where(is_twice, stems, headings)


def _is_counter(grid: Grid, column: int, heading: str) -> bool:
    """Row numbers are whole, and leave no gap in any order. With gaps, they must rise and have a heading that fits."""
    if len(np.unique(grid.codes[:, column])) < len(grid.codes):
        return False
    cells = pd.to_numeric(grid.text(columns=column), errors="coerce")
    if cells.dtype.kind != "i":
        return False
    is_headed = means(heading, f"{words.ROW_NUMBER}|x") and (np.diff(cells) > 0).all()
    return bool(is_headed or np.ptp(cells) + 1 == len(cells) >= 8)


def _refuse_short_lines(grid: Grid) -> None:
    codes = grid.codes
    # Some programs drop the empty cells at a line's end. Then no line ends in one, but some hold one.
    is_trimmed = (codes == 0).any() and not ((codes[-1] if grid.turned else codes[:, -1]) == 0).any()
    if (codes == ABSENT).any() and not is_trimmed:
        raise InputError(
            f"{grid.place(*np.argwhere(codes == ABSENT)[0])} has fewer cells than the header. "
            "The file may be cut short; otherwise write NA for each missing value."
        )
