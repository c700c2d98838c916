"""Any wide table, read strictly: its orientation, feature names, sample ids, and the columns that are samples."""

import re
from collections import Counter
from os.path import commonprefix

import numpy as np
import pandas as pd

from mirlib.errors import InputError, listed
from mirlib.io import vocabulary as words
from mirlib.io.features import are_features, set_aside_unlike_genes
from mirlib.io.grid import ABSENT, Grid
from mirlib.io.matrix import Known, Matrix, NoValuesError
from mirlib.io.numbers import MISSING, NO_VALUE, matches
from mirlib.io.samples import id_line, text_table
from mirlib.io.vocabulary import means

_UNIT_IN_HEADING = re.compile(rf"(?<![a-z\d])(?:{words.UNIT})(?![a-z\d])", re.IGNORECASE)
_FIRST_OF_A_LIST = f"({words.GENE_SYMBOL})|{words.SMALL_RNA}"
_ENDINGS = r"(\.(txt|tsv|csv|tab|out|xlsx?|gz|bz2|xz|rcc|counts?|mirbase\d+|mirnas?|isoforms?|quantification))*(#.*)?$"


def lone_sample(name: str) -> str:
    """The id of a file's only sample: the file's name, without its endings."""
    return re.sub(_ENDINGS, "", name.rpartition("/")[2], count=1, flags=re.IGNORECASE)


def read_wide(grid: Grid, known: Known) -> Matrix:
    title, grid = grid.split_title()
    is_turned, reason = _samples_in_rows(grid, known)
    grid = grid.turn() if is_turned else grid
    name_column = _name_column(grid)
    names, others = grid.text(columns=name_column), np.arange(grid.codes.shape[1]) != name_column
    is_named = matches(names, words.FEATURE)
    is_named &= is_named.mean() >= 0.2 or words.are_mirnas(names)
    is_number, is_text = _kinds(grid)
    body = is_named if is_named.any() else np.arange(len(names)) > 0
    columns = others & (is_text[body].sum(axis=0) <= is_number[body].sum(axis=0))
    n_numbers, n_texts = is_number[:, columns].sum(axis=1), is_text[:, columns].sum(axis=1)
    is_numeric = n_texts <= n_numbers
    # The first line is the header, unless this is a bare list of genes and their counts.
    is_numeric[0] &= is_turned or (columns.sum() == 1 and matches(names[:1], _FIRST_OF_A_LIST)[0])
    is_feature = are_features(names, is_numeric | is_named, known) & (is_named | (n_numbers > 0))

    # The other lines describe the samples, unless they are empty, units or totals.
    is_void = grid.like(f"{MISSING}|{words.UNIT}")[:, columns].all(axis=1)
    is_nameless = (names == "") & is_feature.cumsum().astype(bool)
    about = np.flatnonzero(~is_feature & ~is_void & ~is_nameless & ~matches(names, words.SUMMARY))
    if not is_turned and is_numeric[about].sum() > 25:
        # So many lines of numbers under unknown names are other RNAs, and no facts.
        about = about[~is_numeric[about] | known.is_column(names[about]) | matches(names[about], words.NOT_A_GENE)]
    facts = text_table(grid.text(about).T, names[about])
    # A table that names no miRNA, and has few numbers beside its text, is a sample sheet.
    is_sheet = is_feature.sum() < min(10, 3 * len(about) - 3) or others.sum() > 3 * columns.sum()
    if not (is_feature.any() and columns.any()) or (is_sheet and not is_named.any()):
        raise NoValuesError(
            f"{grid.name} holds no table of expression values, or too few to tell from clinical numbers. "
            "Keep only ids and values in the matrix, and pass a sample sheet as `samples`."
        )
    if not is_named.any():
        _refuse_false_names(names[is_feature], grid.name)
    ids, facts = _take_ids(grid, facts, columns, known, has_header=not is_turned and 0 in about)
    matrix = read_samples(grid.take(is_feature, others), names[is_feature], ids[others], facts[others], known)
    matrix.notes.insert(0, f"Samples are in {'rows' if is_turned else 'columns'}, judged by {reason}.")
    matrix.note("Read as facts about the samples", facts.columns)
    is_lost = ~is_feature & (n_numbers > 0) & ~np.isin(np.arange(len(names)), about)
    matrix.note("Not read as features", [name or "values with no name" for name in names[is_lost]])
    if not is_turned:
        _refuse_long(grid.take(is_feature, ~columns & others), ids[~columns & others], matrix)
    units = grid.text(np.flatnonzero(is_void)[:3], slice(-1, None)).ravel()
    matrix.title += " ".join(["", title, names[0], *units])
    set_aside_unlike_genes(matrix)
    return matrix


def _take_ids(
    grid: Grid, facts: pd.DataFrame, columns: np.ndarray, known: Known, has_header: bool
) -> tuple[np.ndarray, pd.DataFrame]:
    """Each column's sample id, and the facts without it. `columns` says which columns hold numbers."""
    heading = id_line(facts[columns], known, has_header)
    if heading is not None:
        ids = facts[heading].fillna("").to_numpy(object)
    elif columns.sum() == 1:
        ids = np.full(len(columns), lone_sample(grid.name), dtype=object)
    elif grid.turned:
        ids = np.array([f"line {line}" for line in grid.lines], dtype=object)
    else:
        raise InputError(f"{grid.name} has no line of sample ids above its values. Add one.")
    # A header that comes again further down says nothing new.
    is_echo = [heading is not None and facts[name][columns].equals(facts[heading][columns]) for name in facts]
    facts = facts.loc[:, ~np.array(is_echo, dtype=bool) | known.is_column(facts.columns)]
    # Row numbers are no facts. A second header line holds the labels, whatever stands in its first cell.
    pattern = words.ROW_NUMBER if grid.turned else f"|{words.FEATURE_HEADER}"
    corner = facts.columns[matches(facts.columns, rf"({pattern})( ?\(\d+\))?") & ~known.is_column(facts.columns)]
    return ids, facts.drop(columns=corner) if grid.turned else facts.rename(columns=dict.fromkeys(corner[:1], "label"))


def read_samples(grid: Grid, names: np.ndarray, ids: np.ndarray, facts: pd.DataFrame, known: Known) -> Matrix:
    """The samples among the columns of a grid whose rows are the features `names`. `facts` has a row a column."""
    is_number, is_text = _kinds(grid)
    # A sample with some text among its numbers is kept, so that the text is refused by name.
    is_sample = is_number.any(axis=0) & (is_text.sum(axis=0) <= 10 * is_number.sum(axis=0))
    is_sample &= ~matches(ids, f"{words.SUMMARY}|{words.BLANK}") | known.is_id(ids)
    headings = ids
    if not grid.turned:
        is_sample, ids = _one_column_each(grid, ids, is_sample, known)
    if not is_sample.any():
        raise NoValuesError(f"No column of {grid.name} is a sample. Its columns are: {listed(headings, 20)}.")
    if len(nameless := np.flatnonzero(is_sample & (ids == ""))):
        place = grid.place(int(is_number[:, nameless[0]].argmax()), nameless[0])
        raise InputError(f"{place} has a value with no sample id. Add the id, or remove the extra cell.")
    cells, index = grid.take(columns=is_sample), pd.Index(ids[is_sample], name="sample", dtype="str")
    _refuse_short_lines(cells)
    numbers = cells.numbers(lambda row, column: f"{names[row]} in sample {index[column]}")
    values = pd.DataFrame(numbers.T, index, pd.Index(names, dtype="str"), copy=False)
    if not grid.turned:
        is_alike = ~_unlike_samples(values.iloc[:, :2000], known, grid.name)
        values, is_sample[is_sample] = values[is_alike], is_alike
    matrix = Matrix(values, facts[is_sample].set_axis(values.index).dropna(axis=1, how="all"))
    matrix.note("Not read as samples", headings[~is_sample])
    # What all the headings begin or end with, such as `log2` or `-dCt`, is evidence of the scale.
    kept = headings[is_sample].tolist()
    start, end = (commonprefix([heading[::step] for heading in kept])[::step] for step in (1, -1))  # noqa: RUF071
    matrix.title = f"{start} {end}"
    variants = pd.DataFrame(grid.codes[:, matches(headings, words.ISOMIR_HEADER)]).assign(name=names)
    matrix.has_isomirs = len(variants.drop_duplicates()) > 1.2 * len(set(names))
    return matrix


def _kinds(grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """Which cells are numbers, and which are text that does not stand for a missing number."""
    is_number = grid.numeric[grid.codes]
    return is_number, ~is_number & ~grid.like(NO_VALUE)


def _samples_in_rows(grid: Grid, known: Known) -> tuple[bool, str]:
    height, width = grid.codes.shape
    for pattern, share in ((words.SPELT_OUT_MIRNA, 0.05), (words.FEATURE, 0.2), (words.CONTROL_PROBE, 0)):
        named = grid.like(pattern)
        across, down = named.sum(axis=1).max(), named.sum(axis=0).max()
        if across and (across >= max(down, share * (width - 1)) or down >= max(across, share * (height - 1))):
            # One name alone heads the values below it, if there are any.
            is_above = (named[:-1] & grid.numeric[grid.codes[1:]]).any() if across == down else across > down
            return bool(is_above), "the features' names"
    top, left = grid.text(0), grid.text(columns=0)
    # Numbers such as Entrez ids may equal sample ids by chance, so the shares are compared.
    in_top, in_left = (known.is_id(ids) | matches(ids, words.PUBLIC_SAMPLE) for ids in (top[1:99], left[1:99]))
    in_top, in_left = (found.sum() / max(len(found), 1) for found in (in_top, in_left))
    if max(in_top, in_left) > 0.5 and in_top != in_left:
        return bool(in_left > in_top), "the samples' ids"
    # `sample` may also head the line of ids, above thousands of names that have no common stem.
    is_many_genes = height > max(1000, 3 * width) and _n_stems(left) > 300
    people = "" if is_many_genes else f"|{words.SAMPLE_HEADER}|{words.PATIENT_HEADER}"
    if means(top[0], words.FEATURE_HEADER + people):
        return not means(top[0], words.FEATURE_HEADER), f"the heading '{top[0]}'"
    if (known.is_column(top) | matches(top, words.LABEL_HEADER)).any():
        return True, "a column of labels"
    # Samples are numbered under a few stems (S1, S2), which genes are not.
    few, many = (_n_stems(ids[1:]) for ids in sorted((top, left), key=len))
    if max(height, width) < 3 * min(height, width) or (max(height, width) < 1000 and not few <= 4 < many):
        raise NoValuesError(
            f"Nothing in {grid.name} shows whether its rows are samples or features. "
            "Head its first column 'sample' or 'gene', or pass the sample sheet as `samples`."
        )
    return height < width, "the table's shape. If that is wrong, head the first column 'sample' or 'gene'"


def _n_stems(names: np.ndarray) -> int:
    return len({re.sub(r"\d+", "", name) for name in names})


def _name_column(grid: Grid) -> int:
    counts = grid.like(words.FEATURE).sum(axis=0)
    spelt_out = grid.like(words.SPELT_OUT_MIRNA).sum(axis=0)
    if counts.max() >= max(0.2 * (len(grid.codes) - 1), 1) or (grid.turned and spelt_out.any()):
        # Names are wanted before accessions, and mature miRNAs (miR, -5p) before their precursors.
        best, mature = np.flatnonzero(counts >= 0.8 * counts.max()), grid.like(r".*(miR|-[35]p).*").sum(axis=0)
        return int(max(best, key=lambda column: (mature[column], spelt_out[column], counts[column])))
    is_number, is_text = _kinds(grid.take(slice(1, None), slice(2)))
    corner = grid.text(0)[0]
    if grid.turned or is_text[:, 0].any() or not is_number.any():
        return 0
    if means(corner, words.ROW_NUMBER) and 2 * is_text[:, -1].sum() > len(is_text):
        return 1
    if not means(corner, f"{words.ROW_NUMBER}|{words.FEATURE_HEADER}|{words.SAMPLE_HEADER}|(.*[ _])?id|entrez.*|name"):
        raise NoValuesError(
            f"{grid.name} has no feature names: its first column, '{corner}', holds numbers. "
            "Add the names, or head that column 'gene' if the numbers are ids."
        )
    return 0


def _one_column_each(
    grid: Grid, headings: np.ndarray, is_numeric: np.ndarray, known: Known
) -> tuple[np.ndarray, np.ndarray]:
    """Which columns are samples and not measures, counters or the same samples again, and the ids of all columns."""
    plain = [words.worded(heading.replace("AVG_Signal", "Signal")) for heading in headings]
    is_measure = matches(plain, words.MEASURE) | matches(headings, r"(?i)#|unnamed: \d+|\.\.\.1")
    if (is_numeric & matches(plain, r".*(mean|avg|average|fc|fold|p ?val|padj|fdr).*")).any():
        is_measure |= matches(plain, words.SHORT_STATISTIC)
    is_value, is_suspect = is_numeric & matches(plain, words.LONE_VALUE), matches(plain, words.MEASURE_AMONG_SAMPLES)
    is_measure |= is_value | is_suspect & (is_value.any() or (is_numeric & ~is_measure & ~is_suspect).sum() >= 2)
    is_measure &= ~matches(headings, words.RAW_FILE)
    # Row numbers are whole, and rise all the way. Three cells do that by chance, so they need a heading that fits.
    for column in np.flatnonzero(is_numeric)[:5]:
        cells = pd.to_numeric(grid.text(slice(50), column), errors="coerce")
        is_rising = cells.dtype.kind == "i" and (np.diff(cells) > 0).all()
        is_counter = is_rising and len(cells) >= 8 and (np.diff(cells) == 1).all()
        is_measure[column] |= is_rising and (is_counter or means(headings[column], f"{words.ROW_NUMBER}|x"))
    is_sample = is_numeric & (~is_measure | known.is_id(headings))
    rank = np.array([_rank(heading) for heading in headings])
    if not is_sample.any():
        # The only sample of a file is in the column that is headed as its value.
        is_value &= rank == rank[is_value].min(initial=len(words.UNITS))
        return is_value & (is_value.sum() == 1), np.where(is_value, lone_sample(grid.name), headings)
    is_vouched = known.is_id(headings) | matches(headings, rf"{words.RAW_FILE}|.*\d.*")
    if is_value.any() and not is_value[is_sample].any() and is_vouched[is_sample].mean() < 0.5:
        raise InputError(
            f"In {grid.name}, '{headings[is_value][0]}' is headed as the values, so {listed(headings[is_sample], 4)} "
            "may be other measures and not samples. Keep only the columns of names and values, or pass `samples`."
        )
    stems = np.array([_UNIT_IN_HEADING.sub("", heading).strip(" _.-:()[]") for heading in headings], dtype=object)
    n_headings = pd.Series(headings[is_sample]).groupby(stems[is_sample]).nunique()
    is_twice = is_sample & (n_headings.reindex(stems).to_numpy() > 1) & ~(known.is_id(headings) & (stems != headings))
    is_first = rank == rank[is_twice].min(initial=len(words.UNITS))
    return is_sample & (~is_twice | is_first), np.where(is_twice, stems, headings)


def _rank(heading: str) -> int:
    """The place in `UNITS` of the least wanted unit in a heading: `normalized counts` are not counts."""
    units = _UNIT_IN_HEADING.findall(heading) or [""]
    return max(
        rank for rank, pattern in enumerate(words.UNITS) for unit in units if re.fullmatch(pattern, unit.lower())
    )


def _unlike_samples(values: pd.DataFrame, known: Known, name: str) -> np.ndarray:
    """Samples resemble each other. This finds the measures and second copies whose headings are not known."""
    ids, n_features = values.index, values.shape[1]
    is_odd = ~ids.str.contains(r"\d") & ~known.is_id(ids)
    is_odd &= (~is_odd).sum() >= 2 and n_features >= 4
    if is_odd.any():
        others, ranks = values[~is_odd], values.rank(axis=1)
        with np.errstate(all="ignore"):
            likeness = ranks.T.corrwith(ranks[~is_odd].median()).fillna(0).to_numpy()
        is_unlike = (likeness < 0.35) & (np.median(likeness[~is_odd]) > 0.7) & (n_features >= 15)
        is_apart = (values.nunique(axis=1) == 1) | (values.median(axis=1) > 10 * others.abs().max(axis=None))
        is_total = [np.isclose(values, total, rtol=0.01).all(axis=1) for total in (others.sum(), others.mean())]
        is_odd &= is_unlike | is_apart.to_numpy() | is_total[0] | is_total[1]
    fractions = (values.where(np.isfinite(values) & (values != 0)) % 1).gt(0).mean(axis=1).to_numpy()
    is_whole, is_not = (fractions == 0) & (values.max(axis=1) > 100).to_numpy() & ~is_odd, (fractions > 0.3) & ~is_odd
    if n_features >= 15 and min(is_whole.sum(), is_not.sum()) >= max(2, len(ids) / 4):
        raise InputError(
            f"In {name}, {listed(ids[is_whole], 3)} hold whole numbers and {listed(ids[is_not], 3)} do not. "
            "If the samples come twice, as counts and normalised, keep the columns of one kind."
        )
    return is_odd


def _refuse_false_names(names: np.ndarray, file: str) -> None:
    is_class = max(Counter(names).values()) > max(4, len(names) / 2)
    if is_class or matches(names, r"-?\d*[.,]\d+").mean() > 0.5:
        raise InputError(
            f"{listed(pd.unique(names), 5)} in {file} are not the names of features. "
            "Give each feature a name, and put the names before any class or chromosome."
        )


def _refuse_long(margins: Grid, headings: np.ndarray, matrix: Matrix) -> None:
    """A column of text names the samples if it is headed so, or if each name comes once with each of its entries."""
    n_lines, n_names = matrix.values.shape[1], matrix.values.columns.nunique()
    sizes = np.array([len({*ids}) for ids in margins.codes.T])
    is_crossed = np.isclose(sizes * n_names, n_lines, rtol=0.3) & (n_names > 1 and len(matrix.values) < 5)
    is_headed = matches(headings, f"{words.SAMPLE_HEADER}|{words.PATIENT_HEADER}") & (n_names < 0.8 * n_lines)
    if is_headed.any() or ((sizes > 1) & is_crossed & (not matrix.has_isomirs)).any():
        raise InputError(
            f"{margins.name} seems to have a line for each sample and feature. "
            "Head those columns 'sample', 'target' and 'value' (or 'Ct'). Fluorescence by cycle is not read."
        )


def _refuse_short_lines(grid: Grid) -> None:
    codes = grid.codes
    # Some programs drop the empty cells at a line's end. Then no line ends in one, but some hold one.
    is_trimmed = (codes == 0).any() and not ((codes[-1] if grid.turned else codes[:, -1]) == 0).any()
    if (codes == ABSENT).any() and not is_trimmed:
        raise InputError(
            f"{grid.place(*np.argwhere(codes == ABSENT)[0])} has fewer cells than the header. "
            "The file may be cut short; otherwise write NA for each missing value."
        )
