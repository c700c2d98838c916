"""Sample sheets: their header, their join to a matrix by id, and their label and patient columns."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd

from mirlib.cohort import label_key
from mirlib.errors import InputError, listed, unknown_name
from mirlib.io import vocabulary as words
from mirlib.io.grid import Grid
from mirlib.io.numbers import MISSING, is_number, matches, to_numbers
from mirlib.io.vocabulary import loose, means

# Ever looser spellings of an id. Each pairs only the ids that are left, and only one with one.
_SPELLINGS: list[Callable[[str], str]] = [
    str,
    loose,
    lambda name: re.sub(r"^x(?=\d)|^sample | (bam|sam|txt|fastq( gz)?)$", "", loose(name)),
    lambda name: re.sub(r"^x?0*(\d+)( 0)?$", r"\1", loose(name)),
]


def from_header(grid: Grid) -> Grid:
    """The grid without the titles above its header, and without comment lines."""
    filled, has_number = grid.codes > 0, grid.numeric[grid.codes].any(axis=1)
    shared = filled.sum(axis=0) >= min(2, len(filled))
    width, counts = shared.sum(), filled[:, shared].sum(axis=1)
    is_comment = grid.like(r"(?s)#(\D.*)?|sep=.?")[grid.codes[:, 0]] & (counts != width)
    # The corner cell may be empty.
    counts += ~filled[:, shared.argmax()]
    rows = np.flatnonzero(~is_comment)
    rows = rows[(counts[rows] >= 0.75 * width).argmax() :] if len(rows) else np.arange(len(filled))
    # A title with commas in it fills some cells, but not as many as the header below.
    while len(rows) > 2 and grid.codes[rows[0], -1] <= 0 and counts[rows[1]] > counts[rows[0]]:
        if has_number[rows[1]]:
            break
        rows = rows[1:]
    return grid.take(rows, filled[rows].any(axis=0))


def text_table(cells: np.ndarray, columns: Iterable[str], index: pd.Index | None = None) -> pd.DataFrame:
    """A table of text, NaN where empty. A repeated column name gets a number."""
    seen: Counter[str] = Counter()
    names = []
    for name in columns:
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    table = pd.DataFrame(cells, index=index, columns=names, dtype="str")
    return table.mask(table == "")


def read_sheet(grid: Grid) -> pd.DataFrame:
    grid = from_header(grid)
    cells = grid.text(grid.codes)
    is_header = (cells == cells[0]).all(axis=1)
    return text_table(cells[~is_header], cells[0]).drop_duplicates(ignore_index=True)


def _pair(ids: Iterable[str], others: Iterable[str]) -> dict[str, str]:
    """Each id's spelling among the others."""
    pairs: dict[str, str] = {}
    left, right = set(ids), set(others)
    for spell in _SPELLINGS:
        ours, theirs = (_unique_spellings(names, spell) for names in (left, right))
        pairs |= {name: theirs[key] for key, name in ours.items() if key in theirs}
        left, right = left - pairs.keys(), right - set(pairs.values())
    # A TCGA barcode begins with its sample's and its patient's, and a sheet may list either.
    shorter = {loose(name): name for name in right if means(name, "tcga.*")}
    for name in left:
        if found := next((shorter[key] for n in (16, 15, 12) if (key := loose(name)[:n]) in shorter), None):
            pairs[name] = found
    return pairs


def _unique_spellings(names: set[str], spell: Callable[[str], str]) -> dict[str, str]:
    spelt = [(spell(name), name) for name in names]
    counts = Counter(key for key, _ in spelt)
    return {key: name for key, name in spelt if counts[key] == 1}


def id_column(ids: Sequence[str], sheet: pd.DataFrame) -> tuple[str, dict[str, str]]:
    """The sheet's column that holds most of these ids, and their spellings in it."""
    pairs = {column: _pair(ids, sheet[column].dropna()) for column in sheet}
    named = [column for column in pairs if means(column, f"{words.SAMPLE_HEADER}|id") and pairs[column]]
    # Numbered samples also match row numbers and ages, so there a column headed as an id comes first.
    candidates = named if named and all(name.isdigit() for name in ids) else list(pairs)
    column = max(candidates, key=lambda name: (len(pairs[name]), name in named, name != ""), default="")
    return column, pairs.get(column, {})


def join(samples: pd.DataFrame, sheet: pd.DataFrame, name: str, notes: list[str]) -> pd.DataFrame:
    """`samples` with the sheet's columns added, matched by id and never by position."""
    ids = list(samples.index)
    column, pairs = id_column(ids, sheet)
    if not pairs:
        raise InputError(
            f"No column of {name} holds the matrix's sample ids ({listed(ids, 4)}). "
            f"Its columns are: {listed(sheet.columns, 20)}. Add a header line and a column with these ids."
        )
    listed_ids = sheet[column].dropna()
    unused = listed_ids[~listed_ids.isin(pairs.values())].unique()
    if len(repeated := listed_ids[listed_ids.duplicated() & listed_ids.isin(pairs.values())].unique()):
        raise InputError(f"These sample ids repeat in {name}, with different entries: {listed(repeated)}.")
    if lacking := [sample for sample in ids if sample not in pairs]:
        only_there = f" Only in {name}: {listed(unused)}." if len(unused) else ""
        raise InputError(
            f"These samples are in the matrix but not in {name}: {listed(lacking)}.{only_there} "
            "Correct the ids, or list them with an empty label to leave them out."
        )
    notes.append(f"Joined to {name} by its column '{column}'.")
    if respelt := [f"{ours} = {theirs}" for ours, theirs in sorted(pairs.items()) if ours != theirs]:
        notes.append(f"Ids matched in another spelling: {listed(respelt, 3)}.")
    if len(unused):
        notes.append(f"In {name} but not in the matrix: {listed(unused)}.")
    rows = (
        sheet.set_index(column, drop=not means(column, words.PATIENT_HEADER))
        .loc[[pairs[sample] for sample in ids]]
        .set_axis(samples.index)
    )
    rows = rows.drop(columns="", errors="ignore")
    return pd.concat([rows, samples.drop(columns=rows.columns, errors="ignore")], axis=1)


def find_column(samples: pd.DataFrame, name: object) -> str:
    """The sample table's own spelling of a column."""
    alike = [column for column in samples if loose(re.sub(r" \(\d+\)$", "", column)) == loose(name)]
    if len(alike) > 1 and not all(samples[alike[0]].equals(samples[other]) for other in alike):
        raise InputError(f"Several columns are named '{name}': {listed(alike)}. Rename all but one.")
    if alike or name in samples:
        return alike[0] if alike else str(name)
    if samples.columns.empty:
        raise InputError(f"The matrix has no column '{name}'. Pass the sample sheet as `samples`.")
    raise unknown_name("column", name, samples.columns)


def categories(column: pd.Series) -> pd.Series:
    """Text in which entries that differ only in case, spaces or a final period share their commonest spelling."""
    # Beside a plus, a minus means negative and not missing.
    is_missing = matches(column.fillna(""), MISSING) & ~(column.eq("-") & column.eq("+").any()).to_numpy(bool)
    text = column.mask(is_missing).str.replace(r"^(\d+)\.0+$", r"\1", regex=True)
    spellings: dict[str, str] = {}
    same = {}
    for entry in text.value_counts().sort_index().sort_values(ascending=False, kind="stable").index:
        key = label_key(unicodedata.normalize("NFKC", entry).rstrip("."))
        same[entry] = spellings.setdefault(key, " ".join(entry.split()))
    return text.map(same).astype("str")


def typed(column: pd.Series, is_used: bool = False) -> pd.Series:
    """Numbers where the entries are, and else categories. Codes such as 007 stay text.

    A stray word among numbers is refused if the analysis uses the column.
    """
    cells = column.fillna("").str.normalize("NFKC").reset_index(drop=True)
    number = is_number(cells)
    text = ~number & ~matches(cells, MISSING)
    is_measure = not text.any() or (is_used and number.sum() > text.sum() and cells[number].nunique() > 5)
    if not number.any() or not is_measure or matches(cells, r"0\d+").any():
        return categories(column)
    try:
        numbers = to_numbers(cells, np.arange(len(cells)), "", lambda row: f"{column.name} of {column.index[row]}")
    except InputError:
        if is_used:
            raise
        return categories(column)
    return pd.Series(numbers, column.index)


def _nested_column(samples: pd.DataFrame, labels: pd.Series) -> str | None:
    """A column that ties samples into many small sets of one class each, as a patient's id does under any heading.

    Splitting such a set would leak, whatever the column means, and keeping it together does no harm.
    """
    found = {}
    for name, column in samples.items():
        classes = labels.groupby(column).nunique()
        n_repeats = column.count() - len(classes)
        is_many = labels.nunique() > 1 and column.groupby(labels).nunique().min() >= 5
        if is_many and classes.max() == 1 and max(8, len(labels) / 5) <= n_repeats <= 10 * len(classes):
            found[str(name)] = len(classes)
    return max(found, key=found.__getitem__, default=None)


def with_roles(
    samples: pd.DataFrame, label: object, group: object, covariates: Sequence[object], notes: list[str]
) -> pd.DataFrame:
    """The sample table with its `label` and `patient` columns, and with numbers as numbers."""
    roles = {}
    labels = [name for name in samples if means(name, words.LABEL_HEADER) and samples[name].notna().any()]
    labels = [name for name in labels if name.casefold() == "label"] or labels
    if label is not None or len(labels) == 1:
        roles["label"] = find_column(samples, labels[0] if label is None else label)
    people = [name for name in samples if means(name, words.PATIENT_HEADER) and name not in roles.values()]
    # A yes/no column headed "patient" is no list of people.
    people = [name for name in people if samples[name].nunique() > min(2, len(samples) // 3)]
    if group is not None or people:
        roles["patient"] = find_column(samples, people[0] if group is None else group)
    if len(set(roles.values())) < len(roles):
        raise InputError(f"`label` and `group` both name '{label}'. `group` is the column that names the person.")
    notes += [f"The {role} is the column '{column}'." for role, column in roles.items()]
    table = pd.DataFrame({role: categories(samples[column]) for role, column in roles.items()}, samples.index)
    barcodes = samples.index.str.extract(r"(?i)^(TCGA\W\w\w\W\w{4})\W", expand=False)
    if "patient" in table:
        table["patient"] = table["patient"].fillna(samples.index.to_series())
    elif barcodes.notna().all():
        table["patient"] = barcodes
        notes.append("The patient is the start of the TCGA barcode.")
    elif "label" in table and (column := _nested_column(samples, table["label"])):
        table["patient"] = samples[column].fillna(samples.index.to_series())
        notes.append(
            f"Samples that share a value of '{column}' always share their class, so they are taken to be one patient. "
            "If another column names the patient, pass it as `group`."
        )
    others = {
        f"{name} (unused)" if name in ("label", "patient", "sample") else name: typed(
            samples[name], loose(name) in map(loose, covariates)
        )
        for name in samples
        if name not in roles.values()
    }
    return pd.concat([table, pd.DataFrame(others, samples.index)], axis=1)
