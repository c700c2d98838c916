import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirlib.errors import InputError
from mirlib.io.numbers import to_numbers


def read(cells, delimiter="\t"):
    return to_numbers(pd.Series(cells, dtype="str"), np.arange(len(cells)), delimiter, lambda row: f"cell {row}")


@pytest.mark.parametrize(
    ("cells", "delimiter", "expected"),
    [
        (["1,5", "1,234", "1.234"], ";", [1.5, 1.234, 1234]),
        (["1.5", "1,234", "1.234"], ",", [1.5, 1234, 1.234]),
        (["1.234.567", "1.234"], ";", [1234567, 1234]),
        (["12", "7", "530", "1,234"], ",", [12, 7, 530, 1234]),
        (["25.123", "31.007", "40"], "\t", [25.123, 31.007, 40]),
        (["25,123", "31,007"], ";", [25.123, 31.007]),
        (["1\xa0234,5", "1'000", "\u22122", "1,5E-3", ",5"], ";", [1234.5, 1000, -2, 0.0015, 0.5]),
        (
            ["", "NA", "null", ".", "Undetermined", "#N/A", ">40", "n.d.", "3"],
            ",",
            [*[np.nan] * 4, np.inf, np.nan, np.inf, -np.inf, 3],
        ),
    ],
)
def test_spellings(cells, delimiter, expected):
    np.testing.assert_array_equal(read(cells, delimiter), expected)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["25,123", "31,007"], "cell 0: '25,123' may have a decimal mark or a thousands"),
        (["12", "7", "530", "1.234"], "cell 3: '1.234' may have"),
        (["1.5", "1,5", "1,234"], "cell 2"),
        (["1", "about 5"], "cell 1: 'about 5' is not a number"),
        (["1", "inf"], "not a number"),
        (["1e999"], "too large"),
        (["6.916.123.457"], "decimal point a spreadsheet lost"),
    ],
)
def test_doubt_and_text_are_refused(cells, message):
    with pytest.raises(InputError, match=message):
        read(cells)


@given(st.lists(st.floats(-1e12, 1e12), min_size=1, max_size=8), st.sampled_from(".,"))
def test_floats_come_back_exactly(numbers, mark):
    cells = [repr(number).replace(".", mark) for number in numbers]
    assert read(cells, ";").tolist() == numbers
