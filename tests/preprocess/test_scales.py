import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.preprocess.gaps import without_gaps
from mirlib.preprocess.scales import log_expression, median_shift, quantile_normalized, to_rpm, zscore_samples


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


@given(
    arrays(float, st.tuples(st.integers(1, 4), st.integers(0, 6)), elements=st.sampled_from([np.nan, -np.inf, 0, 1, 5]))
)
def test_the_median_of_ratios_passes_over_what_is_not_finite(ratios):
    expected = [np.median(row[np.isfinite(row)]) if np.isfinite(row).any() else 0 for row in ratios]
    np.testing.assert_array_equal(median_shift(ratios)[:, 0], expected)


def test_quantile_normalisation_gives_each_sample_the_mean_distribution():
    values = pd.DataFrame([[1, 3, 2], [30, 10, 20], [2, 2, 8]])
    np.testing.assert_allclose(quantile_normalized(values) * 3, [[13, 41, 24], [41, 13, 24], [18.5, 18.5, 41]])


@pytest.mark.parametrize(("rule", "filled"), [("sample", 30), ("assay", 33), ("cohort", 36)])
def test_an_undetected_ct_takes_the_highest_that_the_rule_names(rule, filled):
    cohort = without_gaps(cohort_of([[np.nan, 30, 20], [33, 36, 21]], "ct"), rule)
    np.testing.assert_allclose(cohort.values.iloc[0], np.mean([filled, 30, 20]) - np.array([filled, 30, 20]))


def test_a_blank_intensity_is_zero_and_a_blank_count_is_not_measured():
    rows = [[np.nan, 1, 2, 3], [4, 5, 6, 7]]
    assert without_gaps(cohort_of(rows, "intensity")).values.iloc[0].tolist() == [0, 1, 2, 3]
    assert without_gaps(cohort_of(rows, "counts")).values.columns.tolist() == [1, 2, 3]
    with pytest.raises(InputError, match="Only 2 miRNAs"):
        without_gaps(cohort_of([row[:3] for row in rows], "counts"))
