import numpy as np
import pandas as pd
import pytest

import mirlib as ml
from mirlib.models.panel_features import identify, look_up
from mirlib.names import HISTORY_COLUMNS, MirBase

HISTORY = [
    ("v14", "MI0000077", "hsa-mir-21", "MIMAT0000076", "hsa-miR-21"),
    ("v14", "MI0000077", "hsa-mir-21", "MIMAT0004494", "hsa-miR-21*"),
    ("v22", "MI0000077", "hsa-mir-21", "MIMAT0000076", "hsa-miR-21-5p"),
    ("v22", "MI0000077", "hsa-mir-21", "MIMAT0004494", "hsa-miR-21-3p"),
    ("v22", "MI0000070", "hsa-mir-16-1", "MIMAT0000069", "hsa-miR-16-5p"),
    ("v22", "MI0000115", "hsa-mir-16-2", "MIMAT0000069", "hsa-miR-16-5p"),
    ("v22", "MI0000442", "hsa-mir-122", "MIMAT0000421", "hsa-miR-122-5p"),
]
MIRBASE = MirBase(pd.DataFrame(HISTORY, columns=HISTORY_COLUMNS))


def table(values, scale="counts"):
    values = pd.DataFrame(values, index=["a", "b"], dtype=float)
    return ml.Cohort(values, values[[]], scale)


PRECURSORS = table({"hsa-mir-16-1": 30, "hsa-mir-16-2": 34, "hsa-mir-21": 100, "hsa-mir-122": 50})
MATURE = table({"hsa-miR-21-5p": 20, "hsa-miR-21-3p": 20, "hsa-miR-16-5p": 25, "hsa-miR-122-5p": [37, np.nan]}, "ct")


def test_precursors_and_mature_mirnas_meet_as_families_each_on_its_own_scale():
    counts, ct = ml.models.shared_features([PRECURSORS, MATURE], MIRBASE)
    assert counts.values.loc["a"].to_dict() == {"hsa-mir-16-1/16-2": 64, "hsa-mir-21": 100}
    assert ct.values.loc["a"].to_dict() == {"hsa-mir-16-1/16-2": 25, "hsa-mir-21": 19}
    stored = identify(counts.values.columns, MIRBASE)
    pd.testing.assert_frame_equal(look_up(stored, PRECURSORS, MIRBASE).values, counts.values)
    pd.testing.assert_frame_equal(look_up(stored, MATURE, MIRBASE).values, ct.values)


def test_a_precursor_stands_in_for_its_main_arm_alone():
    found = look_up(identify(MATURE.values.columns, MIRBASE), PRECURSORS, MIRBASE).values
    assert found.loc["a"].to_dict() == {"hsa-miR-21-5p": 100, "hsa-miR-16-5p": 64, "hsa-miR-122-5p": 50}
    one_arm = table({"hsa-miR-21-3p": 9, "hsa-miR-16-5p": 9})
    assert "hsa-miR-21-5p" not in look_up(identify(MATURE.values.columns, MIRBASE), one_arm, MIRBASE).values


def test_an_array_s_background_probes_are_not_measurable():
    cohort = ml.datasets.simulate_cohort({"case": 3, "control": 3}, 40, "log")
    others = {f"hsa-miR-{number}x": 8 for number in range(300)}
    array = table(
        others | dict.fromkeys(cohort.values.columns[:5], 9) | dict.fromkeys(cohort.values.columns[5:], 2), "log"
    )
    (kept,) = ml.models.shared_features([cohort], measurable=array)
    pd.testing.assert_frame_equal(kept.values, cohort.values.iloc[:, :5])


@pytest.mark.parametrize(
    "text",
    [
        None,
        "miR-16\nmiR-92a\nmiR-185\n",
        "assay\nhsa-miR-16\nhsa-miR-92a\nhsa-miR-185",
        "miRNA,s1,s2\nmiR-16,20.5,21.1\nmiR-92a,22.1,23.4\nmiR-185,25.5,24.3\nmiR-191,38.2,Undetermined",
    ],
)
def test_measurable_is_names_or_samples(text, tmp_path):
    given = "miR-16, miR-92a,miR-185" if text is None else tmp_path / "next.csv"
    if text:
        given.write_text(text)
    cohort = ml.datasets.simulate_cohort({"case": 3, "control": 3}, 40)
    (kept,) = ml.models.shared_features([cohort], measurable=ml.datasets.load_measurable(given, "ct"))
    assert list(kept.values) == ["hsa-miR-92a", "hsa-miR-16", "hsa-miR-185"]


def test_nothing_in_common_is_refused():
    with pytest.raises(ml.InputError, match=r"share 0 miRNAs.*TP53"):
        ml.models.shared_features([PRECURSORS], MIRBASE, ["TP53", "MYC"])
    with pytest.raises(ml.InputError, match="`measurable` cannot be read"):
        ml.datasets.load_measurable("no-such-file.csv")
