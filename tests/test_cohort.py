import pandas as pd
import pytest

from mirlib.cohort import Cohort
from mirlib.errors import InputError

VALUES = pd.DataFrame({"miR-1": [1.0, 2.0, 3.0]}, index=["a", "b", "c"])
SAMPLES = pd.DataFrame({"label": ["Lung cancer", "control", "other"]}, index=VALUES.index)


def test_labels_match_whatever_their_case_and_spacing():
    kept = Cohort(VALUES, SAMPLES, "log").with_labels("CONTROL", " lung  cancer")
    assert kept.values["miR-1"].tolist() == [1, 2] and kept.labels.tolist() == ["Lung cancer", "control"]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Cohort(VALUES, SAMPLES, "log").with_labels("contrl"), "Did you mean 'control'"),
        (lambda: Cohort(VALUES, SAMPLES[::-1], "log"), "same order"),
        (lambda: Cohort(VALUES.loc[["a", "a"]], SAMPLES.loc[["a", "a"]], "log"), "repeat: a"),
        (lambda: Cohort(VALUES, SAMPLES, "count"), "Did you mean 'counts'"),
        (lambda: Cohort(VALUES, SAMPLES[[]], "log").labels, "no labels"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(InputError, match=message):
        make()
