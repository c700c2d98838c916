"""Columns whose headings name no known measure, but which may still not be samples."""

import re

import numpy as np
import pandas as pd

from mirlib.errors import InputError, listed
from mirlib.io import vocabulary as words
from mirlib.io.matrix import Known, Matrix
from mirlib.io.numbers import matches

# A name with a number in it, other than the base in `log2`.
_NUMBERED = r"(?is)(.*[^g\d]|(.*[^o])?g)?\d.*"
_SUMMARIES = f"{words.LONE_VALUE}|{words.COMPARISON}"


def settle_doubtful_samples(matrix: Matrix, headings: np.ndarray, known: Known, file: str) -> None:
    """Where no tool's format says which of the numeric `headings` are samples, the sheet, names or values must."""
    ids = matrix.values.index
    is_listed, aside = known.is_id(ids), headings[~pd.Index(headings).isin(ids)]
    if is_listed.all() or ids.has_duplicates or (len(ids) == 1 and len(aside) == len(headings)):
        return
    if matrix.samples.columns.empty:
        _refuse_second_copies({*ids[~is_listed]}, file)
        # Ct1 and Ct2 are replicate wells, where CT1 and CT2 may be controls.
        if matches(ids, r"C[tq][ _.]?\d").all():
            _refuse(ids, file)
    values = _some_values(matrix)
    _refuse_two_kinds(values[~is_listed], file)
    is_sure = is_listed | matches(ids, words.PUBLIC_SAMPLE)
    is_out, is_doubtful = _judge_by_values(values, is_sure, not matches(aside, words.ROW_NUMBER).all())
    # Beside a count or a fold change, any other word is as likely a further measure.
    if len(aside) < len(headings) and matches([*map(words.worded, aside)], _SUMMARIES).any():
        is_doubtful |= ~is_sure & ~matches(ids, rf"{_NUMBERED}|.*[ _.-][A-Z]")
    if not is_listed.any():
        _refuse(ids[is_doubtful & ~is_out], file)
    _set_aside(matrix, is_out | is_doubtful)


def set_aside_measures(matrix: Matrix, known: Known) -> None:
    """Where the format or the layout says what the samples are, someone may still have added a total or a mean."""
    is_sure = known.is_id(matrix.values.index) | matches(matrix.values.index, _NUMBERED)
    is_label = matches(matrix.samples.columns, words.LABEL_HEADER) | known.is_column(matrix.samples.columns)
    is_sure |= matrix.samples.loc[:, is_label].notna().to_numpy().any(axis=1)
    if not is_sure.all():
        _set_aside(matrix, _judge_by_values(_some_values(matrix), is_sure, has_measures=False)[0])


def _some_values(matrix: Matrix) -> pd.DataFrame:
    return matrix.values.iloc[:, :: matrix.values.shape[1] // 500 + 1].replace([np.inf, -np.inf], np.nan)


def _set_aside(matrix: Matrix, is_out: np.ndarray) -> None:
    if is_out.any():
        matrix.note("Not read as samples, because they are unlike the others", matrix.values.index[is_out])
        matrix.values, matrix.samples = matrix.values[~is_out], matrix.samples[~is_out]


def _judge_by_values(values: pd.DataFrame, is_sure: np.ndarray, has_measures: bool) -> tuple[np.ndarray, np.ndarray]:
    """Which rows are plainly measures, and which may be.

    Samples rank the features alike, are of one size and are rounded alike. A failed library does not, so a row passes
    if another of its series (`S1`, `S2`) does.
    """
    series, is_word = pd.Series([*map(_series, values.index)], values.index), ~matches(values.index, _NUMBERED)
    # One numbered series has nothing to be unlike.
    is_one_series = series.nunique() == 1 and not is_word.any()
    if is_sure.all() or is_one_series or len(values) < 2 or (n_features := values.shape[1]) < 4:
        return np.zeros(len(values), dtype=bool), np.zeros(len(values), dtype=bool)
    lengths = series.map(series.value_counts()).to_numpy()
    # The samples to compare with are those that are certain, or else the longest series.
    is_model = is_sure if is_sure.sum() >= 2 else lengths == lengths.max()
    size, likeness = values.abs().max(axis=1), _likeness(values, is_model)
    is_flat, fractions = values.nunique(axis=1) == 1, _fractions(values)
    is_mixed = (fractions == 0) if (usual := fractions[is_model].median()) > 0.3 else (fractions > 0.3) & (usual == 0)
    is_apart = (values.abs().median(axis=1) > 10 * size[is_model].max()) | (1000 * size < size[is_model].median())
    is_odd = is_word & (is_apart | (is_flat & ~is_flat.all()))
    if (~is_word).sum() >= 2:
        for total in (values[~is_word].sum(), values[~is_word].mean()):
            is_odd |= is_word & np.isclose(values, total, rtol=0.01).all(axis=1)
    if n_features >= 15 and likeness[is_model].median() > 0.6:
        # A whole class may rank a short panel differently.
        is_odd |= (likeness < 0.4) & ((lengths < 3) | (n_features >= 50))
    is_plain = is_odd & is_word & (not is_word[is_model].any() and is_model.sum() >= 3)
    is_odd |= is_mixed & (n_features >= 15)
    # A bare word must show that it is a sample, if anything in the table is of another kind.
    if n_features >= 8 and (has_measures or is_mixed.any() or size.max() > 20 * size.min() or not is_word.all()):
        is_odd |= is_word & (likeness < 0.4)
    is_odd = (is_odd & ~is_sure & size.notna()).groupby(series).transform("all")
    return (is_odd & is_plain).to_numpy(copy=True), is_odd.to_numpy(copy=True)


def _series(name: str) -> str:
    """What the ids of one series share: their letters, or only their punctuation where they hold several numbers."""
    return re.sub(r"[^\W_]+" if re.search(r"\d\D+\d", name) else r"\d+", "0", name)


def _fractions(values: pd.DataFrame) -> pd.Series:
    """The share of each row's values, other than zeros, that are not whole."""
    return (values % 1 > 0).sum(axis=1) / (values.abs() > 0).sum(axis=1)


def _likeness(values: pd.DataFrame, is_model: np.ndarray) -> pd.Series:
    """How closely each row ranks the features as the other model rows do, or the other way round."""
    ranks = values.rank(axis=1, pct=True)
    own = ranks.sub(ranks.mean(axis=1), axis=0).fillna(0)
    others = own[is_model].sum() - own.mul(is_model, axis=0)
    return ((own * others).sum(axis=1) / np.sqrt((own**2).sum(axis=1) * (others**2).sum(axis=1))).abs().fillna(0)


def _refuse(ids: np.ndarray | pd.Index, file: str) -> None:
    if len(ids):
        raise InputError(
            f"In {file}, {listed(ids, 4)} may be other measures and not samples. "
            "Keep only the columns of names and values, or pass `samples`."
        )


def _refuse_two_kinds(values: pd.DataFrame, file: str) -> None:
    fractions = _fractions(values)
    whole, others = values.index[(fractions == 0) & (values.max(axis=1) > 100)], values.index[fractions > 0.3]
    if values.shape[1] >= 15 and min(len(whole), len(others)) >= max(2, len(values) / 4):
        raise InputError(
            f"In {file}, {listed(whole, 3)} hold whole numbers and {listed(others, 3)} do not. "
            "If the samples come twice, as counts and normalised, keep the columns of one kind."
        )


def _refuse_second_copies(ids: set[str], file: str) -> None:
    """The samples come twice if many ids come again under one prefix or suffix, such as a lane's `_L001`."""
    shortest = min(sorted(ids), key=len, default="")
    for again in sorted(name for name in ids if re.search(rf"(^|[\W_]){re.escape(shortest)}($|[\W_])", name))[:20]:
        before, _, after = again.partition(shortest)
        is_common = sum(before + name + after in ids for name in ids) >= max(2, len(ids) / 4)
        if is_common and ("L00" in after or not words.means(f"{before}{{}}{after}", words.SECOND_SAMPLE)):
            raise InputError(
                f"The samples of {file} seem to come twice, as '{shortest}' and '{again}'. Keep the columns of one "
                "kind. If all are samples, list them in `samples`, or give them ids that are not parts of others."
            )
