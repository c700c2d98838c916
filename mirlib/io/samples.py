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
from mirlib.io.matrix import Known, Matrix
from mirlib.io.numbers import MISSING, is_number, matches, to_numbers
from mirlib.io.vocabulary import loose, means

_ENDINGS = r"bam|sam|txt|fastq|fq|gz|rcc|cel|sorted|trimmed|counts?|raw|reads|umis|mature|rma|dabg|signal|c[tq]"
_ID_HEADER = f"{words.SAMPLE_HEADER}|{words.PATIENT_HEADER}|{words.ROW_NUMBER}|id(_ref)?"
_NOT_AN_ID = rf"{words.DATE}|\d+[.,]\d*[1-9]"
# Ever looser spellings of an id. Each pairs only the ids that are left, and only one with one.
_SPELLINGS: list[Callable[[str], str]] = [
    loose,
    lambda name: re.sub(rf"^x(?=\d)|^sample |^.*/|( ({_ENDINGS}))+$", "", loose(name)),
    lambda name: re.sub(r"^x?0*(\d+)( 0)?$", r"\1", loose(name)),
]


def text_table(cells: np.ndarray, columns: Iterable[str], index: pd.Index | None = None) -> pd.DataFrame:
    """A table of text, NaN where empty. A repeated column name gets a number."""
    seen: Counter[str] = Counter()
    names = []
    for name in columns:
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    rows = range(len(cells)) if index is None else index
    return pd.DataFrame(np.where(cells == "", np.nan, cells), rows, pd.Index(names, dtype="str"), dtype="str")


def read_sheet(grid: Grid) -> pd.DataFrame:
    cells = grid.split_title()[1].text()
    is_header = (cells == cells[0]).all(axis=1)
    return text_table(cells[~is_header], cells[0]).drop_duplicates(ignore_index=True)


def id_line(facts: pd.DataFrame, known: Known, has_header: bool = False) -> str | None:
    """Which of the facts that a matrix holds about its samples is their id. With `has_header`, the first may be."""

    def merit(name: str) -> tuple[bool, ...]:
        cells = facts[name].dropna()
        is_counter = bool(matches(cells, r"\d{1,4}").all())
        is_known = 2 * known.is_id(cells).sum() > len(facts) and not (is_counter and means(name, words.ROW_NUMBER))
        is_unique = len(cells) == len(facts) and cells[~matches(cells, words.BLANK)].is_unique
        is_headed = is_unique and not is_counter and means(name, words.SAMPLE_HEADER)
        return is_known, is_headed, is_unique, not is_counter, is_counter and name != ""

    def may_be_ids(name: str) -> bool:
        n_distinct = facts[name].nunique()
        if known.is_column([name])[0] or means(name, words.LABEL_HEADER):
            return n_distinct >= max(len(facts), 3)
        cells = facts[name].dropna()
        is_text = not (is_number(cells) | matches(cells, MISSING)).all() or known.is_id(facts[name]).all()
        is_first = has_header and (name == facts.columns[0] or means(name, words.FEATURE_HEADER))
        return bool(is_first or means(name, _ID_HEADER) or (is_text and 2 * n_distinct > len(facts)))

    return max(filter(may_be_ids, facts.columns[:200]), key=merit, default=None) if len(facts) else None


def _pair(ids: Iterable[str], others: Iterable[str]) -> dict[str, str]:
    """Each id's spelling among the others."""
    left, right = set(ids), set(others)
    pairs = {name: name for name in left & right}
    left, right = left - right, right - left
    for spell in _SPELLINGS:
        ours, theirs = (_unique_spellings(names, spell) for names in (left, right))
        pairs |= {name: theirs[key] for key, name in ours.items() if key in theirs}
        left, right = left - pairs.keys(), right - set(pairs.values())
    # A TCGA barcode begins with its sample's and its patient's, and a sheet may list either.
    shorter = {loose(name): name for name in right if name[:4].upper() == "TCGA"}
    for name in left if shorter else ():
        barcode = loose(re.sub(words.TCGA_UNIT, "", name))
        if found := next((shorter[barcode[:n]] for n in (28, 16, 15, 12) if barcode[:n] in shorter), None):
            pairs[name] = found
    return pairs


def _unique_spellings(names: set[str], spell: Callable[[str], str]) -> dict[str, str]:
    spelt = [(spell(name), name) for name in names]
    counts = Counter(key for key, _ in spelt)
    return {key: name for key, name in spelt if counts[key] == 1}


def _id_column(ids: Sequence[str], sheet: pd.DataFrame) -> tuple[str, dict[str, str]]:
    """The sheet's column that holds most of these ids, and their spellings in it."""
    named = [column for column in sheet if means(column, f"{words.SAMPLE_HEADER}|id")]
    is_plain = any({*ids} <= {*sheet[column].tolist()} for column in named)
    pairs = {column: _pair(ids, sheet[column].dropna().tolist()) for column in (named if is_plain else sheet)}
    if named and "" in sheet and {*sheet[""]} == {*map(str, range(len(sheet)))}:
        # A DataFrame's default index gives only positions, where the sheet has ids of its own.
        pairs[""] = {}
    # Numbered samples also match row numbers and ages, so there a column headed as an id comes first.
    is_numbered = all(name.isdigit() for name in ids)
    merits = {
        column: (is_numbered and column in named and bool(found), len(found), column in named, column != "")
        for column, found in pairs.items()
    }
    column = max(merits, key=merits.__getitem__, default="")
    tied = (other for other in merits if other != column and merits[other] == merits[column])
    rivals = [other for other in tied if [*map(loose, sheet[other])] != [*map(loose, sheet[column])]]
    if rivals and len(pairs[column]) == len(ids) > 1:
        raise InputError(
            f"The sample sheet's columns '{column}' and '{rivals[0]}' both hold the matrix's sample ids, in different "
            "orders. Head the right one 'sample', and the other something else."
        )
    return column, pairs.get(column, {})


def join(matrix: Matrix, sheets: dict[str, pd.DataFrame], required: bool, listed_only: bool) -> None:
    """Add the columns of the sheet that fits best to the matrix's samples, matched by id and never by position."""
    samples = matrix.samples
    # A sheet may know the samples by their other id: a GEO title, or the name typed into the instrument.
    others = samples.loc[:, matches(samples.columns, f"{words.SAMPLE_HEADER}|title|file name")]
    spellings = [samples.index.tolist(), *(ids.tolist() for _, ids in others.items() if ids.nunique() == len(ids))]
    fits = [(name, ids, *_id_column(ids, sheet)) for name, sheet in sheets.items() for ids in spellings]
    # Numbers match by chance, so the other ids count only under a heading that says what they are.
    fits = [
        fit for fit in fits if fit[1] is spellings[0] or not fit[1][0].isdigit() or means(fit[2], words.SAMPLE_HEADER)
    ]
    name, ids, column, pairs = max(
        fits, key=lambda fit: (len(fit[3]), fit[2] in others and others[fit[2]].tolist() == fit[1])
    )
    if not required and 2 * len(pairs) < len(ids):
        return matrix.note("Not used, for lack of the matrix's sample ids", sheets)
    sheet = sheets[name]
    if not pairs:
        raise InputError(
            f"No column of {name} holds the matrix's sample ids ({listed(ids, 4)}). "
            f"Its columns are: {listed(sheet.columns, 20)}. Add a header line and a column with these ids."
        )
    counts, paired = Counter(sheet[column].dropna().tolist()), {*pairs.values()}
    unused = [entry for entry in counts if entry not in paired]
    if repeated := [entry for entry in counts if counts[entry] > 1 and entry in paired]:
        raise InputError(f"These sample ids repeat in {name}, with different entries: {listed(repeated)}.")
    if (lacking := [sample for sample in ids if sample not in pairs]) and not listed_only:
        only_there = f" Only in {name}: {listed(unused)}." if unused else ""
        raise InputError(
            f"These samples are in the matrix but not in {name}: {listed(lacking)}.{only_there} "
            "Correct the ids, or list them with an empty label to leave them out."
        )
    matrix.notes.append(f"Joined to {name} by its column '{column}'.")
    respelt = [f"{ours} = {theirs}" for ours, theirs in sorted(pairs.items()) if ours != theirs]
    matrix.note("Ids matched in another spelling", respelt[:3])
    matrix.note(f"In {name} but not in the matrix", unused)
    matrix.note(f"Left out, because {name} does not list them", lacking)
    places = {entry: place for place, entry in enumerate(sheet[column].tolist())}
    rows = np.array([places[pairs[sample]] for sample in ids if sample in pairs])
    is_listed = np.array([sample in pairs for sample in ids])
    kept = [heading for heading in sheet if heading and (heading != column or means(column, words.PATIENT_HEADER))]
    columns = {heading: sheet[heading].array[rows] for heading in kept}
    columns |= {heading: samples[heading].array[is_listed] for heading in samples if heading not in kept}
    matrix.samples = pd.DataFrame(columns, samples.index[is_listed], pd.Index(columns, dtype="str"))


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
    entries = column.to_numpy(object, na_value="")
    is_missing = matches(entries, MISSING) & ~((entries == "-") & ("+" in entries))
    text = {entry: re.sub(r"^(\d+)\.0+$", r"\1", entry) for entry in {*entries[~is_missing]}}
    spellings: dict[str, str] = {}
    same = {}
    for entry, _ in Counter(sorted(map(text.__getitem__, entries[~is_missing]))).most_common():
        key = label_key(unicodedata.normalize("NFKC", entry).rstrip("."))
        same[entry] = spellings.setdefault(key, " ".join(entry.split()))
    return pd.Series([same.get(text.get(entry, "")) for entry in entries], column.index, "str", column.name)


def typed(column: pd.Series, is_used: bool = False) -> pd.Series:
    """Numbers where the entries are, and else categories. Codes such as 007 stay text.

    A stray word among numbers is refused if the analysis uses the column.
    """
    cells = pd.Series(
        [unicodedata.normalize("NFKC", cell) for cell in column.to_numpy(object, na_value="")], dtype="str"
    )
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


def _patient_column(samples: pd.DataFrame, label: str | None, labels: pd.Series | None) -> str | None:
    """The column that names the people: by its heading, or because it ties samples into many small sets of one class.

    A batch, a date or a clinical number is never taken for it, whatever its heading says of the patient.
    """
    found = {}
    for name, column in samples.items():
        is_headed = means(name, words.PATIENT_HEADER)
        rest = re.sub(r"(?i)case[ _.-]?id", "", words.worded(str(name)))
        is_other = name == label or means(rest, rf"{words.BATCH}|{words.CLINICAL}|.* (of|per) .*")
        if is_other or matches(column, _NOT_AN_ID).any():
            continue
        # A yes/no column headed "patient" is no list of people.
        if is_headed and column.nunique() > min(2, len(samples) // 3):
            found[str(name)] = (True, means(name, ".*(id|no|nr|number|code)"), 0)
        elif (
            labels is not None and max(8, len(labels) / 5) <= column.count() - column.nunique() <= 5 * column.nunique()
        ):
            is_many = labels.nunique() > 1 and column.groupby(labels).nunique().min() >= 5
            if is_many and labels.groupby(column).nunique().max() == 1 and not matches(column, words.BATCH).any():
                found[str(name)] = (False, False, column.nunique())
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
    table = {role: categories(samples[column]) for role, column in roles.items()}
    barcodes = samples.index.str.extract(r"(?i)(?:^|_)(TCGA\W\w\w\W\w{4})\W", expand=False)
    labelled = None if barcodes.notna().all() else table.get("label")
    if (person := _patient_column(samples, roles.get("label"), labelled) if group is None else group) is not None:
        roles["patient"] = find_column(samples, person)
        table["patient"] = categories(samples[roles["patient"]]).fillna(samples.index.to_series())
        if group is None and not means(person, words.PATIENT_HEADER):
            # Batches of one class look the same, so the column also stays for the check of confounders.
            table[f"{person} (patient or batch)"] = categories(samples[roles["patient"]])
            notes.append(f"'{person}' may name people or batches of one class. If people, pass it as `group`.")
    elif barcodes.notna().all():
        table["patient"] = pd.Series(barcodes, samples.index)
        notes.append("The patient is the start of the TCGA barcode.")
    if len(set(roles.values())) < len(roles):
        raise InputError(f"`label` and `group` both name '{label}'. `group` is the column that names the person.")
    notes += [f"The {role} is the column '{column}'." for role, column in roles.items()]
    others = {
        f"{name} (unused)" if name in ("label", "patient", "sample") else name: typed(
            samples[name], loose(name) in map(loose, covariates)
        )
        for name in samples
        if name not in roles.values()
    }
    return pd.DataFrame(table | others, samples.index)
