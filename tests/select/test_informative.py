import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

from mirlib.datasets.simulate import simulate_cohort
from mirlib.preprocess.discretize import trichotomy
from mirlib.select.informative import InformativeSelector, informativeness


def test_passes_the_estimator_checks():
    check_estimator(InformativeSelector(2), on_skip=None)


def test_scores_by_hand_and_classes_count_equally():
    levels = np.array([[2, 0, 0], [2, 0, 1], [2, 0, 0], [2, 0, 1], [2, 2, 1]])
    table = informativeness(levels, list("aaaab"), pd.Index(["flat", "switch", "half"]))
    assert list(table.index) == ["switch", "half", "flat"]
    assert table.to_numpy() == pytest.approx(np.array([[0.5, 0, 0.5, 1], [0.25, 0.25, 0, 0.5], [0, 0, 0, 0]]))


def test_finds_planted_markers():
    # Not RPM, in which a planted rise pushes every other miRNA down.
    cohort = simulate_cohort({"a": 60, "b": 60}, 200, "log", n_markers=30, effect=5, marker_pool=200)
    levels = pd.DataFrame(trichotomy(2**cohort.values), columns=cohort.values.columns)
    chosen = InformativeSelector(8).fit(levels, cohort.labels).get_feature_names_out()
    assert set(chosen) <= set(cohort.provenance.planted["a"])
