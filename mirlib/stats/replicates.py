"""Samples that are one specimen measured again, found from their values against the cohort's own spread."""

import numpy as np
import pandas as pd
from scipy import stats
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist

from mirlib.cohort import SEQUENCING_SCALES, Cohort, Scale
from mirlib.preprocess.scales import abundant_ratios, log_levels, median_shift, standardized
from mirlib.stats.classes import people

_LARGEST_GROUP = 16
# In real cohorts, a gap of ratio r between strangers is about as rare as r to this power.
_REAL_EXPONENT = 6


def with_replicates(cohort: Cohort) -> np.ndarray:
    """A number for each sample's patient, with the patients who share a replicate joined.

    A group that is a whole class is no replicate: a few samples of one tissue are alike as well.
    """
    profiles, numbers = _profiles(log_levels(cohort), cohort.scale), people(cohort).to_numpy(copy=True)
    for group in _tight_groups(profiles) + _named_groups(profiles, cohort.values.index):
        numbers[np.isin(numbers, numbers[group])] = numbers[group[0]]
    is_whole_class = pd.Series(numbers).groupby(cohort.labels.to_numpy()).transform("nunique") == 1
    return pd.factorize(np.where(is_whole_class, -1 - people(cohort), numbers))[0]


def seen_before(cohort: Cohort, earlier: Cohort) -> np.ndarray:
    """True for the samples that are copies or replicates of one in `earlier`, which may be on another scale."""
    shared, n_new = cohort.values.columns.intersection(earlier.values.columns), len(cohort.values)
    levels = np.vstack([log_levels(each.with_values(each.values[shared])) for each in (cohort, earlier)])
    groups = [group for group in _tight_groups(_profiles(levels, cohort.scale)) if max(group) >= n_new]
    return np.isin(np.arange(n_new), [member for group in groups for member in group])


def _profiles(levels: np.ndarray, scale: Scale) -> np.ndarray:
    """Abundant miRNAs, standardised, with the few strongest axes shrunk: classes and batches lie along those."""
    ratios = abundant_ratios(levels)[2]
    # The fainter half of a library is mostly the noise of counting.
    ratios = ratios[:, : np.clip(ratios.shape[1] // 2, 30, 200) if scale in SEQUENCING_SCALES else 200]
    ratios = ratios - median_shift(ratios) * (ratios.shape[1] >= 5)
    if not ratios.size:
        return ratios
    left, sizes, right = np.linalg.svd(standardized(np.nan_to_num(ratios)), full_matrices=False)
    return left * np.minimum(sizes, sizes[min(10, len(levels) // 8, len(sizes) // 2)]) @ right


def _tight_groups(profiles: np.ndarray) -> list[list[int]]:
    """Small clusters whose members are far nearer to each other than to any other sample."""
    n_samples, n_features = profiles.shape
    if min(n_samples, n_features) < 3:
        return []
    tree = linkage(np.nan_to_num(pdist(profiles, "cosine")).clip(0) + 1e-12, "single")
    members, outside = [[sample] for sample in range(n_samples)], np.zeros(2 * n_samples - 1)
    for first, second, height, _ in tree:
        members.append(members[int(first)] + members[int(second)])
        outside[[int(first), int(second)]] = height
    inside, sizes, clusters = tree[:-1, 2], tree[:-1, 3], members[n_samples:-1]
    is_small = sizes <= np.clip(n_samples / 4, 2, _LARGEST_GROUP)
    # With few miRNAs or samples, strangers come close by chance, so the same gap is weaker evidence.
    exponent = np.minimum((sizes - 1) * (min(n_samples, n_features) - 2) / 2, _REAL_EXPONENT)
    chance = np.where(is_small, (inside / outside[n_samples:-1]) ** exponent, 1)
    found, likely = stats.false_discovery_control(chance) < 0.02, chance < 0.2
    # Where most samples have such company, the cohort was measured in replicate, and a weaker gap will do.
    covered = {member for k in np.flatnonzero(likely) for member in clusters[k]}
    if len(covered) >= 0.5 * n_samples + np.sqrt(n_samples):
        found |= is_small & (inside < np.median((inside + 2 * outside[n_samples:-1])[likely]) / 3)
    return [clusters[k] for k in np.flatnonzero(found)]


def _named_groups(profiles: np.ndarray, ids: pd.Index) -> list[list[int]]:
    """Ids that differ in their ending alone, as `P1_a` and `P1_b` do, if the values agree that they go together."""
    stems = ids.astype(str).str.replace(r"(?i)[\W_]+[^\W_]+$|(?<=\d)([a-z]|rep\d)$", "", regex=True)
    groups = [list(rows) for rows in pd.Series(stems).groupby(stems).indices.values() if len(rows) > 1]
    groups = [rows for rows in groups if len(rows) <= min(len(ids) / 4, _LARGEST_GROUP)]
    if not groups or not profiles.size:
        return []
    freedom = sum(len(rows) - 1 for rows in groups)
    ratio = sum(profiles[rows].var(axis=0).sum() * len(rows) for rows in groups) / freedom / profiles.var(axis=0).sum()
    # miRNAs move together, so they count as no more than four independent ones.
    freedom *= min(profiles.shape[1], 4)
    return groups if ratio < 0.6 and stats.chi2.cdf(ratio * freedom, freedom) < 0.001 else []
