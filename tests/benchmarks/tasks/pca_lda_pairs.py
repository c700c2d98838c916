"""Selection by PCA and leave-one-out PCA-LDA, for every pair of 15 groups."""

from itertools import combinations

import numpy as np

from mirlib.classify.pca_lda import PCALDA
from mirlib.datasets import blood
from mirlib.datasets.simulate import simulate_cohort
from mirlib.preprocess.scales import zscore_samples
from mirlib.select.pca import PCASelector
from tests.benchmarks.harness import REAL, Contest, Peer, run_r

R = """
x <- as.matrix(values)
combn(unique(labels$label), 2, simplify = FALSE, FUN = function(pair) {
  rows <- labels$label %in% pair
  y <- labels$label[rows]
  far <- order(-rowSums(prcomp(t(x[rows, ]), rank. = 2)$x^2))[1:10]
  scores <- prcomp(x[rows, far])$x
  hits <- sapply(2:10, function(k) sum(lda(scores[, 1:k], y, prior = c(0.5, 0.5), CV = TRUE)$class == y))
  c(which.max(hits) + 1, max(hits))
})
"""


def _cohort(scale):
    sizes = {f"group {number}": 30 for number in range(15)}
    cohort = blood.gse31568() if REAL and scale == 1 else simulate_cohort(sizes, 863 * scale, "intensity")
    return cohort.with_values(zscore_samples(cohort.values))


def _all_pairs(cohort):
    """Notebook 01's protocol: the best number of components from 2 up, and the right calls there."""
    X, (codes, classes) = np.ascontiguousarray(cohort.values), cohort.labels.factorize()
    for first, second in combinations(range(len(classes)), 2):
        rows = (codes == first) | (codes == second)
        values, is_case = X[rows], codes[rows] == second
        odds = PCALDA().leave_one_out(values[:, PCASelector().choose(values)[0]], is_case).to_numpy()
        n_right = ((odds.T[1:] > 0) == is_case).sum(axis=1)
        yield [2 + n_right.argmax(), n_right.max()]


def workload(scale):
    cohort = _cohort(scale)
    return lambda: list(_all_pairs(cohort))


def contest():
    cohort = _cohort(1)
    tables = {"values": cohort.values, "labels": cohort.labels}
    peer = Peer("R prcomp + MASS::lda(CV=TRUE)", lambda: run_r(R, ["MASS"], **tables), agrees=np.array_equal)
    return Contest("105 pairs of groups, 863 miRNAs", workload(1), [peer])
