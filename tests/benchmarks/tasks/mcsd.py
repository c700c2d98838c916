"""The detector's calls at 20 feature counts, with the compress matrix that needs the l1 solver.

The literal matrix needs none, so timing it against a solver would say nothing.
"""

import numpy as np
from sklearn.linear_model import lars_path
from sklearn.preprocessing import MinMaxScaler

from mirlib.bundled import published_table
from mirlib.classify.detector import CompressedSensingDetector
from mirlib.datasets.gbm import tcga_gbm
from mirlib.datasets.simulate import simulate_cohort
from mirlib.evaluate.splits import counted_splits
from mirlib.integrate.blocks import join_blocks
from mirlib.integrate.subtyping import staged_calls
from mirlib.select.characteristics import CharacteristicSelector
from tests.benchmarks.harness import REAL, Contest, Peer

COUNTS = np.arange(6, 121, 6)
# The peer's time is that of its l1 paths, one for each feature of each count.
PEER_COUNTS = COUNTS[[2, 9]]


def _data(scale):
    sizes = published_table("05_table1").set_index("subtype")
    if REAL and scale == 1:
        cohort = join_blocks(tcga_gbm())
    else:
        cohort = simulate_cohort(sizes.sum(axis=1).to_dict(), 2183 * scale, "log", n_markers=40)
    return cohort.values.to_numpy(), cohort.labels.to_numpy(str), counted_splits(cohort.labels, sizes)[0]


def workload(scale):
    X, y, split = _data(scale)
    return lambda: staged_calls(CompressedSensingDetector(compression="indirect"), X, y, split, COUNTS)


def _refit(X, y, split, count):
    train, test = split
    scaled = MinMaxScaler().fit(X[train]).transform(X)
    rows = []
    for feature in CharacteristicSelector(int(count)).fit(X[train], y[train]).get_support(indices=True):
        others = np.array(scaled[train], order="F")
        others[:, feature] = 0
        # lars_path stops at a penalty of 1e-7, so the signal is scaled up to let it reach the path's end.
        path = lars_path(others, 1e4 * scaled[train, feature], method="lasso", copy_X=False, return_path=False)
        rows.append(path[2] / 1e4)
    matrix, classes = np.array(rows), np.unique(y)
    gaps = [(scaled[test] - scaled[train][y[train] == label].mean(axis=0)) @ matrix.T for label in classes]
    precision = np.linalg.inv(matrix @ matrix.T)
    return classes[np.argmin([(gap @ precision * gap).sum(axis=1) for gap in gaps], axis=0)]


def contest():
    X, y, split = _data(1)
    peer = Peer(
        "a refit for each count with lars_path",
        lambda: np.column_stack([_refit(X, y, split, count) for count in PEER_COUNTS]),
        PEER_COUNTS.sum() / COUNTS.sum(),
        lambda ours, theirs: np.array_equal(ours[:, np.isin(COUNTS, PEER_COUNTS)], theirs),
    )
    return Contest("20 feature counts up to 120, 2,183 features x 60 samples", workload(1), [peer])
