"""Linear SVMs on the trichotomy of TCGA's 27 classes, over random 40% training sets.

The peers take the features, as people call them. Most of the gain is from sharing one Gram matrix among the splits,
which `SVC(kernel="precomputed")` can do too.
"""

import warnings

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC, LinearSVC

from mirlib.datasets import tcga
from mirlib.datasets.simulate import simulate_cohort
from mirlib.evaluate.multiclass import svm_calls
from mirlib.evaluate.splits import share_splits
from mirlib.preprocess.discretize import trichotomy
from mirlib.preprocess.scales import to_rpm
from tests.benchmarks.harness import REAL, Contest, Peer

N_SPLITS = 30


def levels_and_labels(scale):
    """Each further copy of a sample takes a random half of its miRNAs from another sample of its class."""
    if REAL:
        cohort = tcga.classes_of_2014(tcga.tcga_samples())
    else:
        cohort = simulate_cohort({f"class {n}": 351 for n in range(27)}, 1881, n_markers=100, marker_pool=1881)
    levels, codes = trichotomy(to_rpm(cohort).values), pd.factorize(cohort.labels, sort=True)[0]
    rng, copies = np.random.default_rng(0), [levels]
    for _ in range(scale - 1):
        partner = np.empty_like(codes)
        partner[np.argsort(codes)] = np.argsort(codes + rng.random(len(codes)))
        copies.append(np.where(rng.integers(2, size=levels.shape, dtype=bool), levels, levels[partner]))
    return np.vstack(copies), pd.Series(np.tile(codes, scale))


def workload(scale):
    """One split at either size. The larger is solved on working sets, with no Gram matrix of all samples."""
    levels, labels = levels_and_labels(scale)
    splits = share_splits(labels, 0.4)
    return lambda: svm_calls(levels, labels, splits)


def contest():
    levels, labels = levels_and_labels(1)
    splits = share_splits(labels, 0.4, N_SPLITS)
    train, test = splits[0]

    def first_split(estimator):
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return estimator.fit(levels[train], labels[train]).predict(levels[test])

    def agrees(ours, theirs):
        # Both stop at a tolerance of 0.001, so a vote that hangs on less may fall either way.
        return (ours.codes[test, 0] != theirs).mean() < 1e-3

    peers = [
        Peer("SVC", lambda: first_split(SVC(kernel="linear")), 1 / N_SPLITS, agrees),
        Peer("LinearSVC", lambda: first_split(LinearSVC(random_state=0)), 1 / N_SPLITS),
    ]
    work = f"{N_SPLITS} splits of {len(labels):,} samples x {levels.shape[1]:,} miRNAs (the two sizes: one split each)"
    return Contest(work, lambda: svm_calls(levels, labels, splits), peers)
