"""Linear SVMs on the trichotomy of TCGA's 27 classes, over random 40% training sets.

The peer shares one Gram matrix among the splits, as we do, and hands its blocks to `SVC(kernel="precomputed")`.
"""

import numpy as np
import pandas as pd
from sklearn.svm import SVC

from mirlib.classify.multiclass_svm import LinearSVM
from mirlib.datasets import tcga
from mirlib.datasets.simulate import simulate_cohort
from mirlib.evaluate.held_out import cross_predict
from mirlib.evaluate.splits import share_splits
from mirlib.preprocess.scales import to_rpm
from tests.benchmarks.harness import REAL, Contest, Peer

N_SPLITS = 30


def levels_and_labels(scale):
    """Each further copy of a sample takes a random half of its miRNAs from another sample of its class."""
    if REAL:
        cohort = tcga.classes_of_2014(tcga.tcga_samples())
    else:
        cohort = simulate_cohort({f"class {n}": 351 for n in range(27)}, 1881, n_markers=100, marker_pool=1881)
    levels = np.digitize(to_rpm(cohort).values, [0, 30], right=True).astype(np.int8)
    codes = pd.factorize(cohort.labels, sort=True)[0]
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
    return lambda: cross_predict(LinearSVM(), levels, labels, splits)


def contest():
    levels, labels = levels_and_labels(1)
    splits = share_splits(labels, 0.4, N_SPLITS)

    def precomputed():
        values, codes = levels.astype(np.float32), labels.to_numpy()
        gram, calls = values @ values.T, []
        for train, test in splits:
            block = gram.take(train, axis=1)
            calls.append(SVC(kernel="precomputed").fit(block[train], codes[train]).predict(block[test]))
        return np.concatenate(calls)

    def agrees(ours, theirs):
        # Both stop at a tolerance of 0.001, so a vote that hangs on less may fall either way.
        return (ours.codes.T[ours.codes.T >= 0] != theirs).mean() < 1e-3

    peers = [Peer("SVC on a shared precomputed kernel", precomputed, agrees=agrees)]
    work = f"{N_SPLITS} splits of {len(labels):,} samples x {levels.shape[1]:,} miRNAs (the two sizes: one split each)"
    return Contest(work, lambda: cross_predict(LinearSVM(), levels, labels, splits), peers)
