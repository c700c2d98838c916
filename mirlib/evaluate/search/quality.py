"""Checks on the samples themselves, before any label is looked at."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.metrics import euclidean_distances

from mirlib.cohort import Cohort
from mirlib.names import MirBase
from mirlib.preprocess.scales import log_levels

# Blondal et al. 2013 (Methods 59:S1): Ct(miR-23a-3p) - Ct(miR-451a) above 7 means a high risk in serum or plasma.
HAEMOLYSIS_LIMIT = 7
_RED_CELL, _STEADY = ("hsa-miR-451a", "hsa-miR-451"), ("hsa-miR-23a-3p", "hsa-miR-23a")
_OUTLIER_MADS = 5
_TWIN_DISTANCE = 0.15


def sample_quality(cohort: Cohort, log_values: pd.DataFrame, mirbase: MirBase) -> pd.DataFrame:
    """One row a sample.

    `depth` is the number of reads (counts only). `detected` is the number of features detected, and
    `missing share` the share that is blank. `haemolysis` is log2(miR-451a / miR-23a-3p), if both were measured.
    `distance` is the root mean square of the sample's standardised `log_values`; an `outlier` lies more than
    five robust standard deviations above the median of its logarithm.
    """
    levels = pd.DataFrame(log_levels(cohort), cohort.values.index, cohort.values.columns)
    table = pd.DataFrame(index=levels.index.rename("sample"))
    if cohort.scale == "counts":
        table["depth"] = cohort.values.sum(axis=1)
    table["detected"] = np.isfinite(levels).sum(axis=1)
    table["missing share"] = cohort.values.isna().mean(axis=1)
    matches = mirbase.match(_RED_CELL + _STEADY, levels.columns, across_kinds=True)
    red, steady = ([found for name in names for found in matches[name]] for names in (_RED_CELL, _STEADY))
    if red and steady:
        ratio = levels[red[0]] - levels[steady[0]]
        table["haemolysis"] = ratio.where(np.isfinite(ratio))
    table["distance"] = np.sqrt((((log_values - log_values.median()) / log_values.std()) ** 2).mean(axis=1))
    logs = np.log(table["distance"].clip(lower=1e-6))
    table["outlier"] = logs > logs.median() + _OUTLIER_MADS * stats.median_abs_deviation(logs, scale="normal")
    return table


def duplicate_pairs(standardized: pd.DataFrame) -> pd.DataFrame:
    """Pairs of samples that are closer than 0.15 of the median distance between two samples.

    With fewer than 20 features strangers come that close by chance, so only equal samples count.
    """
    distances = euclidean_distances(standardized.to_numpy())
    relative = distances / (np.median(distances) or 1)
    limit = _TWIN_DISTANCE if standardized.shape[1] >= 20 else 1e-6 if standardized.shape[1] >= 3 else 0
    first, second = np.nonzero(np.triu(relative < limit, 1))
    ids = standardized.index
    return pd.DataFrame({"sample": ids[first], "twin": ids[second], "relative distance": relative[first, second]})


def sample_components(log_values: pd.DataFrame) -> pd.DataFrame:
    """The samples' first two principal components, each named with its share of the variance."""
    # The column of zeros gives a one-miRNA table its second axis.
    padded = np.column_stack([log_values, np.zeros(len(log_values))])
    pca = PCA(2, random_state=0).fit(padded)
    names = [f"PC{k} ({share:.0%} of the variance)" for k, share in enumerate(pca.explained_variance_ratio_, 1)]
    return pd.DataFrame(pca.transform(padded), log_values.index, names)
