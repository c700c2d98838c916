import numpy as np
import pytest
from scipy import stats

from mirlib.cohort import SCALES
from mirlib.datasets.simulate import simulate_cohort

SIZES = {"case": 60, "control": 40}


def p_values(cohort):
    cases = cohort.labels == "case"
    return stats.mannwhitneyu(cohort.values[cases], cohort.values[~cases], nan_policy="omit").pvalue


@pytest.mark.parametrize("scale", [scale for scale in SCALES if scale != "ct"])
def test_planted_markers_stand_out_on_every_scale(scale):
    cohort = simulate_cohort(SIZES, 120, scale, effect=1.5)
    assert set(cohort.values.columns[np.argsort(p_values(cohort))[:10]]) == set(cohort.provenance.planted["case"])


def test_nothing_stands_out_where_nothing_is_planted():
    cohort = simulate_cohort(SIZES, effect=0)
    assert not cohort.provenance.planted and np.nanmin(p_values(cohort)) > 0.05 / 300


def test_counts_look_like_sequencing():
    values = simulate_cohort(SIZES).values
    assert 0.05 < (values == 0).mean(axis=None) < 0.5
    assert values.sum().nlargest(25).sum() > 0.8 * values.sum(axis=None)


def test_sites_share_their_biology_but_not_their_people():
    first, again, second = (simulate_cohort(SIZES, site=site) for site in (0, 0, 1))
    assert first.values.equals(again.values) and first.provenance.planted == second.provenance.planted
    assert not np.array_equal(first.values, second.values)
