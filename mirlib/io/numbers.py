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
# The numbers that instruments and people write for a well that never rose. Of these, `CODES` cannot be a dCt.
CODES = (99, -99, 999, -999, 9999, -9999)
NO_SIGNAL = (*CODES, 0, -1, -9)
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

    def refuse(culprits: np.ndarray, problem: str) -> None:
        if culprits.any():
            position = np.unravel_index(np.isin(codes, rest[culprits]).argmax(), codes.shape)
            raise InputError(f"{place(*position)}: '{words.iloc[codes[position]][:60]}' {problem}")

    used, numbers = np.zeros(len(words), dtype=bool), np.full(len(words), np.nan)
    used[codes] = True
    # Most distinct numbers of a large table can be read in only one way, and are not looked at again.
    is_plain = used & matches(words, r"-?\d{1,99}(\.(\d{1,2}|\d{4,}))?")
    numbers[is_plain] = words[is_plain].astype("float64[pyarrow]").to_numpy(float)
    if not len(rest := np.flatnonzero(used & ~is_plain)):
        return numbers[codes]
    plain, others = words[is_plain], words.iloc[rest]
    point, comma = matches(others, _POINT), matches(others, _COMMA)
    refuse(
        ~point & ~comma & ~matches(others, NO_VALUE),
        "is not a number. Correct it, or leave the cell empty if nothing was measured.",
    )
    refuse(
        matches(others, r"-?\d+(\.\d{3}){3,}"),
        "looks like a number whose decimal point a spreadsheet lost. Use the original file.",
    )
    has_point, has_comma = (point & comma & others.str.contains(mark, regex=False).to_numpy(bool) for mark in ".,")
    is_comma = comma & ~point
    if marks := "." * bool(has_point.any()) + "," * bool(has_comma.any()):
        only_point = (point & ~comma).any() or plain.str.contains(".", regex=False).any()
        mark = _decimal_mark(only_point, is_comma.any(), marks, matches(plain, r"[1-9]\d{0,2}").sum(), delimiter)
        refuse(
            (has_comma if "," in marks else has_point) & (mark is None),
            "may have a decimal mark or a thousands separator. "
            "Save the table as xlsx, or with decimal points and no thousands separators.",
        )
        is_comma |= comma & (mark == ",")
    numbers[rest[point & ~is_comma]] = _floats(others[point & ~is_comma], ".")
    numbers[rest[is_comma]] = _floats(others[is_comma], ",")
    refuse(np.isinf(numbers[rest]), "is too large to be a measurement.")
    numbers[rest[matches(others, _UNDETERMINED)]], numbers[rest[matches(others, _UNDETECTED)]] = np.inf, -np.inf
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
