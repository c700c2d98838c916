import numpy as np
import pandas as pd
import pytest

import mirlib as ml


def labelled(labels, times=5):
    sheet = pd.DataFrame({"label": np.repeat(np.array(labels, dtype=object), times)})
    return ml.Cohort(sheet[[]].assign(x=1.0), sheet, "log")


@pytest.mark.parametrize(
    ("case", "control"),
    [
        ("cancer", "non-cancer"),
        ("Tumour", "Non_tumour tissue"),
        ("HCC", "noncancerous liver"),
        ("CD", "HC"),
        ("abnormal", "normal"),
        ("not normal", "Normal"),
        ("unhealthy", "Healthy donor"),
        ("poorly controlled", "age-matched controls"),
        ("Primary Tumor", "Solid Tissue Normal"),
        ("relapse", "disease-free"),
        ("1", "0"),
        ("+", "-"),
        ("yes", "no"),
    ],
)
def test_a_plain_control_comes_first_in_either_order(case, control):
    for labels in ([case, control], [control, case]):
        assert ml.stats.choose_classes(labelled(labels))[1] == [control, case]


@pytest.mark.parametrize(
    "labels",
    [
        ["A", "B"],
        ["1", "2"],
        ["survivor", "non-survivor"],
        ["small cell", "non-small cell"],
        ["basal", "normal-like"],
        ["luminal", "triple negative"],
        ["benign", "healthy", "cancer"],
    ],
)
def test_a_control_that_is_not_plain_is_asked_for(labels):
    with pytest.raises(ml.InputError, match="Say which class is the `control`"):
        ml.stats.choose_classes(labelled(labels), needs_control=None)
    assert ml.stats.choose_classes(labelled(labels), control=labels[1])[1][0] == labels[1]
    assert len(ml.stats.choose_classes(labelled(labels), needs_control=False)[1]) == len(labels)


def test_subtypes_need_no_control():
    assert ml.stats.choose_classes(labelled(["basal", "luminal", "HER2"]), needs_control=None)[1][0] == "basal"


@pytest.mark.parametrize(
    ("case", "control", "classes"),
    [
        (None, "None", ["HC", "CD", "UC"]),
        (" cd", "hc", ["HC", "CD"]),
        ("UC,CD", "HC", ["HC", "UC", "CD"]),
        (None, "UC", ["UC", "CD", "HC"]),
    ],
)
def test_a_small_class_that_was_not_named_is_left_out(case, control, classes):
    cohort, found = ml.stats.choose_classes(labelled(["CD", "HC", "UC", "rare"], [6, 6, 6, 2]), case, control, 4)
    assert found == classes
    assert set(cohort.labels) == set(classes)
    assert any("rare" in note for note in cohort.provenance.notes) == (case is None)


@pytest.mark.parametrize(
    ("labels", "times"),
    [
        ([str(months) for months in range(1, 13)], 8),
        ([f"{k / 7:.2f}" for k in range(40)], 1),
        ([f"{months} months" for months in range(9)], 5),
        ([f"{days}+" for days in range(9)], 5),
        (["0", "60", *map(str, range(1, 30))], [20, 20] + [1] * 29),
        ([f"person {k}" for k in range(40)], 1),
    ],
)
def test_a_measurement_is_not_cut_into_classes(labels, times):
    with pytest.raises(ml.InputError, match="no regression or survival model"):
        ml.stats.choose_classes(labelled(labels, times), min_patients=4)


def test_grades_are_classes():
    assert ml.stats.choose_classes(labelled(list("6789")), control=6)[1] == list("6789")
