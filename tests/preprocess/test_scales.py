import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.utils.estimator_checks import check_estimator

from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.preprocess.median_of_ratios import MedianOfRatios
from mirlib.preprocess.scales import log_expression, to_rpm, zscore_samples


def cohort_of(rows, scale):
    values = pd.DataFrame(rows, dtype=float).rename(index="s{}".format)
    return Cohort(values, values[[]], scale)


def test_zscores_match_scipy_and_keep_missing_values():
    values = pd.DataFrame([[1, 5, np.nan, 9], [0.1, 0.1, 0.1, np.nan], [3, 1, 2, 8]], index=list("abc"))
    scores = zscore_samples(values)
    expected = stats.zscore(values.loc[["a", "c"]], axis=1, ddof=1, nan_policy="omit")
    np.testing.assert_allclose(scores.loc[["a", "c"]], expected)
    np.testing.assert_array_equal(scores.loc["b"], [0, 0, 0, np.nan])


def test_rpm_from_counts_and_back_from_logs():
    counts = cohort_of([[1, 3, np.nan], [5, 5, 0]], "counts")
    expected = [[250e3, 750e3, np.nan], [500e3, 500e3, 0]]
    np.testing.assert_allclose(to_rpm(counts).values, expected)
    np.testing.assert_allclose(to_rpm(log_expression(counts)).values, expected)


@pytest.mark.parametrize(("scale", "message"), [("log", "needs reads per million"), ("counts", "no reads: s1")])
def test_rpm_is_refused_where_it_has_no_meaning(scale, message):
    with pytest.raises(InputError, match=message):
        to_rpm(cohort_of([[1, 2], [0, 0]], scale))


def test_log_expression_rises_with_abundance():
    assert log_expression(cohort_of([[30, 20]], "ct")).values.iloc[0].tolist() == [10, 20]
    assert log_expression(cohort_of([[-4, 7]], "intensity")).values.iloc[0].tolist() == [0, 3]


def test_median_of_ratios_ignores_a_dominant_feature():
    counts = np.outer([0.5, 1, 2], [10, 20, 30, 40, 50])
    counts[2, 0] *= 1000
    np.testing.assert_allclose(MedianOfRatios().fit_transform(counts)[:, 1:], [[20, 30, 40, 50]] * 3)


def test_median_of_ratios_is_an_estimator():
    check_estimator(MedianOfRatios(), on_skip=None)
