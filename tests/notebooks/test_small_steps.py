"""Short functions that the notebooks define."""

import re
from itertools import islice

import numpy as np
import pandas as pd
import pytest

import mirlib as ml
from tests.notebooks.in_process import function


def test_subsamples_keep_patients_whole_and_a_small_class_alive():
    is_case, patients = np.arange(200) < 6, pd.Series(np.arange(200) // 2)
    draws = list(islice(function("01", "subsamples", np=np, pd=pd, seed=0)(is_case, patients), 300))
    for kept, left_out in draws:
        assert kept.sum() == 180 and is_case[kept].sum() >= 3
        assert not set(patients[kept]) & set(patients[left_out])
    assert len({kept.tobytes() for kept, _ in draws}) == 300


def test_random_panels_avoid_the_panel_and_the_undetected_and_match_abundance():
    random_panels, X = function("02", "random_panels", np=np, seed=0), np.tile(np.arange(100.0), (6, 1))
    X[:, :10] = 0
    anywhere, nearby = (random_panels(X, [50, 51, 52], [50, 51, 52, 53], 300, n) for n in (np.inf, 10))
    assert set(anywhere.flat) == set(range(10, 100)) - {50, 51, 52, 53}
    assert abs(nearby - 51).max() <= 9
    assert (np.diff(anywhere) > 0).all()
    assert not len(random_panels(X[:, 50:54], [1, 2], [1, 2], 5, 10))


def test_the_three_levels():
    trichotomy, rpm = function("03", "trichotomy", np=np), np.array([0, 0.1, 10, 30, 30.1, 1e5])
    assert trichotomy(rpm, 30).tolist() == [0, 1, 1, 1, 2, 2]
    assert trichotomy(rpm, 60, floor=10).tolist() == [0, 0, 0, 1, 1, 2]


def test_a_validation_cohort_needs_no_group_and_names_its_own_parameters():
    first = ml.datasets.simulate_cohort({"a": 2, "b": 2}, 20)
    sheet = pd.DataFrame({"y": list("abab"), "who": list("ppqq")}, first.values.index)
    given = {"files": [{"label": "y", "scale": None}], "cohorts": [first], "validation_matrix": first.values}
    read, unlabelled = (
        function("06", "read_second", ml=ml, re=re, validation_scale=None, validation_samples=samples, **given)
        for samples in (sheet, None)
    )
    assert read("Who").patients.tolist() == list("ppqq") and read("other").patients is None
    with pytest.raises(ml.InputError, match="`validation_samples`"):
        unlabelled("who")
