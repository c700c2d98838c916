"""Text cells to numbers, whichever decimal mark and thousands separator they were saved with."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mirlib.errors import InputError

MISSING = r"(?i)|n\.?a\.?|#?n/a|#nv|<na>|nan|null|missing|\.|[-\x{2013}\x{2014}]+|\?|#(div/0|value|num|ref)!"
# What qPCR instruments write for a well that never rose, and what anyone writes for a value below the limit.
_UNDETERMINED = r"(?i)undet(ermined|\.)?|no ?(ct|cq|amp)|>=? ?[345]\d([.,]0+)?|\*"
_UNDETECTED = r"(?i)undetected|undetectable|not detected|n\.?d\.?|(<|below) ?(lod|loq|dl)|-inf(inity)?"
NO_VALUE = f"{MISSING}|{_UNDETERMINED}|{_UNDETECTED}|none|no call"
# The numbers that some instruments write for a well that never rose.
NO_SIGNAL = (0, -1, 999, -999)
_GAP = r"[ '\x{a0}\x{2009}\x{202f}\x{2019}]"
_POINT, _COMMA = (
    rf"[-+\x{{2212}}]?((\d+|[1-9]\d{{0,2}}(({group}|{_GAP})\d{{3}})+)({mark}\d*)?|{mark}\d+)([eE][-+]?\d+)?"
    for mark, group in ((r"\.", ","), (",", r"\."))
)


def matches(words: Any, pattern: str) -> np.ndarray:
    """Which words the pattern matches whole. A missing word matches nothing."""
    if not len(words):
        return np.zeros(0, dtype=bool)
    found = pc.match_substring_regex(pa.array(words, pa.large_string(), from_pandas=True), f"^(?:{pattern})$")
    return found.to_numpy(zero_copy_only=False).astype(bool)


def is_number(words: pd.Series) -> np.ndarray:
    return matches(words, f"{_POINT}|{_COMMA}")


def to_numbers(words: pd.Series, codes: np.ndarray, delimiter: str, place: Callable[..., str]) -> np.ndarray:
    """The numbers of the cells `codes`; NaN where missing. `place(*position)` names a cell in a message.

    A well that is `Undetermined` is +inf, and any other value that is said to be undetected is -inf.
    `1,234` and `1.234` are read as the table's other numbers show. Where none does, the error says so.
    """

    def refuse(culprits: np.ndarray, problem: str) -> InputError:
        position = np.unravel_index(culprits[codes].argmax(), codes.shape)
        return InputError(f"{place(*position)}: '{words.iloc[codes[position]][:60]}' {problem}")

    used = np.zeros(len(words), dtype=bool)
    used[codes] = True
    # Most distinct numbers of a large table have a point that is plainly decimal, and need no more thought.
    is_plain = used & matches(words, r"-?\d{1,99}\.(\d{1,2}|\d{4,})")
    numbers = np.full(len(words), np.nan)
    if (is_whole := used & matches(words, r"-?\d{1,15}")).sum() == used.sum():
        numbers[is_whole] = words[is_whole].to_numpy(object).astype(float)
        return numbers[codes]
    if is_plain.sum() > 1:
        numbers[is_plain] = words[is_plain].astype("float64[pyarrow]").to_numpy(float)
        # One of them stands in for all below, as evidence of the decimal mark.
        others = np.append(is_plain.argmax(), np.flatnonzero(used & ~is_plain))
        recoded = np.zeros(len(words), dtype=np.int32)
        recoded[others] = np.arange(len(others))
        return np.where(
            is_plain[codes], numbers[codes], to_numbers(words.iloc[others], recoded[codes], delimiter, place)
        )
    point, comma = used & matches(words, _POINT), used & matches(words, _COMMA)
    if (text := used & ~point & ~comma & ~matches(words, NO_VALUE)).any():
        raise refuse(text, "is not a number. Correct it, or leave the cell empty if nothing was measured.")
    if (lost := used & matches(words, r"-?\d+(\.\d{3}){3,}")).any():
        raise refuse(lost, "looks like a number whose decimal point a spreadsheet lost. Use the original file.")
    has_point, has_comma = (words.str.contains(mark, regex=False).to_numpy(bool) for mark in ".,")
    either = point & comma & (has_point | has_comma)
    is_comma = comma & ~point
    if either.any():
        n_whole = int((point & comma & ~either & matches(words, r"[1-9]\d{0,2}")).sum())
        marks = "." * bool(has_point[either].any()) + "," * bool(has_comma[either].any())
        mark = _decimal_mark((point & ~comma).any(), is_comma.any(), marks, n_whole, delimiter)
        if mark is None:
            raise refuse(
                either & has_comma if "," in marks else either,
                "may have a decimal mark or a thousands separator. "
                "Save the table as xlsx, or with decimal points and no thousands separators.",
            )
        is_comma |= either & (mark == ",")
    numbers[point & ~is_comma] = _floats(words[point & ~is_comma], ".")
    numbers[is_comma] = _floats(words[is_comma], ",")
    if np.isinf(numbers).any():
        raise refuse(np.isinf(numbers), "is too large to be a measurement.")
    numbers[matches(words, _UNDETERMINED)], numbers[matches(words, _UNDETECTED)] = np.inf, -np.inf
    return numbers[codes]


def _decimal_mark(only_point: bool, only_comma: bool, marks: str, n_whole: int, delimiter: str) -> str | None:
    """The decimal mark of a table in which numbers with one of `marks` and three digits read either way."""
    if only_point or only_comma:
        return None if only_point and only_comma else "." if only_point else ","
    # Three decimals everywhere leave no bare whole numbers, but counts below a thousand are just that.
    like_counts = n_whole >= 3
    if marks == ".":
        return None if like_counts else "."
    if marks == "," and like_counts:
        return None if delimiter == ";" else "."
    return "," if marks == "," and delimiter == ";" else None


def _floats(words: pd.Series, mark: str) -> np.ndarray:
    plain = words.str.replace("\u2212", "-").str.replace(rf"[^-+\deE{mark}]", "", regex=True)
    return plain.str.replace(",", ".").astype("float64[pyarrow]").to_numpy(float)
