"""Any wide table, read strictly: its orientation, its features' names and its samples' ids."""

from collections import Counter

import numpy as np
import pandas as pd

from mirlib.errors import InputError, listed
from mirlib.io import vocabulary as words
from mirlib.io.blocks import refuse_blocks
from mirlib.io.columns import cell_kinds, lone_sample, read_samples
from mirlib.io.doubts import set_aside_measures, settle_doubtful_samples
from mirlib.io.features import are_features, set_aside_unlike_genes
from mirlib.io.grid import Grid
from mirlib.io.matrix import Known, Matrix, NoValuesError
from mirlib.io.numbers import MISSING, matches
from mirlib.io.repeats import refuse_long
from mirlib.io.samples import id_line, text_table
from mirlib.io.vocabulary import means
from mirlib.names import is_control

_ABOUT_SAMPLES = f"{words.LABEL_HEADER}|{words.SAMPLE_HEADER}"
_FIRST_OF_A_LIST = f"({words.GENE_SYMBOL})|{words.SMALL_RNA}"


def read_wide(grid: Grid, known: Known) -> Matrix:
    title, grid = grid.split_title()
    is_turned, reason = _samples_in_rows(grid, known)
    grid = grid.turn() if is_turned else grid
    name_column = _name_column(grid)
    names, others = grid.text(columns=name_column), np.arange(grid.codes.shape[1]) != name_column
    # R writes its row names first, under no heading, in whatever order the rows were sorted.
    others[0] &= grid.turned or grid.codes[0, 0] > 0 or not grid.codes[0, name_column]
    is_named = matches(names, words.FEATURE)
    is_named &= is_named.mean() >= 0.2 or words.are_mirnas(names)
    is_number, is_text = cell_kinds(grid)
    is_below_header = np.arange(len(names)) > 0
    body = is_named if is_named.any() else is_below_header
    columns = others & (is_text[body].sum(axis=0) <= is_number[body].sum(axis=0))
    n_numbers, n_texts = is_number[:, columns].sum(axis=1), is_text[:, columns].sum(axis=1)
    is_numeric = n_texts <= n_numbers
    # The first line is the header, unless this is a bare list of genes and their counts.
    is_numeric[0] &= (
        is_turned or is_control(names[0]) or (columns.sum() == 1 and matches(names[:1], _FIRST_OF_A_LIST)[0])
    )
    is_feature = are_features(names, is_numeric | is_named, known) & (is_named | (n_numbers > 0))

    # The other lines describe the samples, unless they are empty, units or totals.
    is_void = grid.like(f"{MISSING}|{words.UNIT}")[:, columns].all(axis=1) & (is_turned | is_below_header)
    is_nameless = matches(names, MISSING) & is_feature.cumsum().astype(bool)
    about = np.flatnonzero(~is_feature & ~is_void & ~is_nameless & ~matches(names, words.SUMMARY))
    if not is_turned and is_numeric[about].sum() > 25:
        # So many lines of numbers under unknown names are other RNAs, and no facts.
        about = about[~is_numeric[about] | known.is_column(names[about]) | matches(names[about], words.NOT_A_GENE)]
    facts = text_table(grid.text(about).T, names[about])
    n_facts = (~known.is_column(names[about])).sum()
    is_sheet = _are_clinical(names[is_feature], n_facts, is_turned) or others.sum() > 3 * columns.sum()
    if not (is_feature.any() and columns.any()) or (is_sheet and not is_named.any()):
        raise NoValuesError(
            f"{grid.name} holds no table of expression values, or too few to tell from clinical numbers. "
            "Keep only ids and values in the matrix, with genes in rows, and pass a sample sheet as `samples`."
        )
    if not is_named.any():
        _refuse_false_names(names[is_feature], grid.name)
    refuse_blocks(grid, name_column, is_feature, columns, title)
    ids, facts = _take_ids(grid, facts, columns, known, has_header=not is_turned and 0 in about)
    cells = grid.take(is_feature, others)
    matrix = read_samples(cells, names[is_feature], ids[others], facts[others], known)
    matrix.notes.insert(0, f"Samples are in {'rows' if is_turned else 'columns'}, judged by {reason}.")
    matrix.note("Read as a title, and not as labels", [" ".join(title.split())])
    matrix.note("Read as facts about the samples", facts.columns)
    is_lost = ~is_feature & (n_numbers > 0) & ~np.isin(np.arange(len(names)), about)
    matrix.note("Not read as features", [name or "values with no name" for name in names[is_lost]])
    if is_turned:
        set_aside_measures(matrix, known)
    else:
        headings = ids if len({*ids}) > 1 else grid.text(0)
        refuse_long(cells, headings[others], matrix)
        settle_doubtful_samples(matrix, ids[columns], known, grid.name)
    units = grid.text(np.flatnonzero(is_void)[:3], slice(-1, None)).ravel()
    matrix.title += " ".join(["", title, names[0], *units])
    matrix.unit += words.worded(" ".join(units))
    set_aside_unlike_genes(matrix, names if is_turned else ())
    return matrix


def _are_clinical(names: np.ndarray, n_facts: int, are_columns: bool) -> bool:
    """Whether a few numbers are those of a sample sheet. Most genes' names have a digit or are in capitals."""
    if matches(names, r"([A-Z]{2,}\d|[A-Z]\d+[A-Z])\S*").sum() >= 3:
        return False
    are_words = matches(names, r"[^a-z]+|.*\d.*").sum() < max(2, len(names) / 3)
    return len(names) < min(10, 3 * n_facts - 3) or bool(are_columns and are_words and len(names) < 30)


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
    if grid.turned:
        return ids, facts.drop(columns=corner)
    labels = [name for name in corner if facts[name][columns].nunique() < max(3, columns.sum())]
    return ids, facts if "label" in facts else facts.rename(columns=dict.fromkeys(labels[:1], "label"))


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
    # The names may follow a column of row numbers, and then are text that seldom repeats.
    first = int(width > 2 and not top[0] and 2 * len({*grid.codes[:, 1][~grid.numeric[grid.codes[:, 1]]]}) > height)
    if means(top[first], words.FEATURE_HEADER):
        return False, f"the heading '{top[first]}'"
    if (known.is_column(top) | matches(top, words.LABEL_HEADER))[1:].any():
        return True, "a column of labels"
    if height > 4 and (known.is_column(left) | matches(left, _ABOUT_SAMPLES))[left != top[0]].any():
        return False, "a line of labels or ids"
    # `sample` may also head the line of ids, above a list of genes.
    is_list = height > max(1000, 3 * width) and words.n_stems(left) > 300
    is_list |= words.are_symbols(left) > words.are_symbols(top)
    is_headed = matches(top[:3], f"{_ABOUT_SAMPLES}|{words.PATIENT_HEADER}")
    is_headed[1:] &= ~grid.numeric[grid.codes[-1, 1:3]]
    if not is_list and (known.is_column(top)[0] or is_headed.any()):
        return True, f"the heading '{top[is_headed.argmax()]}'"
    # Samples are numbered under a few stems (S1, S2), which genes are not.
    few, many = (words.n_stems(ids[1:]) for ids in sorted((top, left), key=len))
    if max(height, width) < 3 * min(height, width) or (max(height, width) < 1000 and not few <= 4 < many):
        raise NoValuesError(
            f"Nothing in {grid.name} shows whether its rows are samples or features. "
            "Head its first column 'sample' or 'gene', or pass the sample sheet as `samples`."
        )
    return height < width, "the table's shape. If that is wrong, head the first column 'sample' or 'gene'"


def _name_column(grid: Grid) -> int:
    counts = grid.like(words.FEATURE).sum(axis=0)
    spelt_out = grid.like(words.SPELT_OUT_MIRNA).sum(axis=0)
    if counts.max() >= max(0.2 * (len(grid.codes) - 1), 1) or (grid.turned and spelt_out.any()):
        # Names are wanted before accessions, and mature miRNAs (miR, -5p) before their precursors.
        best, mature = np.flatnonzero(counts >= 0.8 * counts.max()), grid.like(r".*(miR|-[35]p).*").sum(axis=0)
        return int(max(best, key=lambda column: (mature[column], spelt_out[column], counts[column])))
    is_number, is_text = cell_kinds(grid.take(slice(1, None), slice(2)))
    corner = grid.text(0)[0]
    if grid.turned or ((is_text[:, 0].any() or not is_number.any()) and not means(corner, words.WELL)):
        return 0
    if means(corner, f"{words.ROW_NUMBER}|{words.WELL}") and 2 * is_text[:, -1].sum() > len(is_text):
        return 1
    if not means(corner, f"{words.ROW_NUMBER}|{words.FEATURE_HEADER}|{words.SAMPLE_HEADER}|(.*[ _])?id|entrez.*|name"):
        raise NoValuesError(
            f"{grid.name} has no feature names: its first column, '{corner}', holds numbers or wells. "
            "Add the names, or head that column 'gene' if the numbers are ids."
        )
    return 0


def _refuse_false_names(names: np.ndarray, file: str) -> None:
    is_class = max(Counter(names).values()) > max(4, len(names) / 2)
    if is_class or matches(names, r"-?\d*[.,]\d+").mean() > 0.5:
        raise InputError(
            f"{listed(pd.unique(names), 5)} in {file} are not the names of features. "
            "Give each feature a name, and put the names before any class or chromosome."
        )
