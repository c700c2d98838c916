"""The detector's calls at 20 feature counts, with the compress matrix that needs the l1 solver.

The literal matrix needs none, so timing it against a solver would say nothing.
"""

import numpy as np
from sklearn.linear_model import lars_path
from sklearn.preprocessing import MinMaxScaler

import mirlib as ml
from tests.benchmarks.harness import REAL, Contest, Peer

COUNTS = np.arange(6, 121, 6)


def _data(scale):
    """60 training samples, as in the paper, and the rest to test."""
    if REAL and scale == 1:
        cohort = ml.datasets.gbm.tcga_gbm().joined()
    else:
        cohort = ml.datasets.simulate_cohort(dict.fromkeys("abcd", 40), 2183 * scale, "log", n_markers=40)
    X, y = cohort.values.to_numpy(), cohort.labels.to_numpy(str)
    ((train, test),) = ml.evaluate.share_splits(y, 60 / len(y))
    return X[train], y[train], X[test]


def workload(scale):
    X, y, new = _data(scale)
    detector = ml.classify.CompressedSensingDetector(COUNTS[-1], "indirect")
    return lambda: detector.fit(X, y).staged_predict(new, COUNTS)


def _one_fit(X, y, new):
    """One l1 path for each feature of the largest count. The first rows of that matrix serve the smaller counts."""
    scaler, classes = MinMaxScaler().fit(X), np.unique(y)
    scaled, rows = np.asfortranarray(scaler.transform(X)), []
    for feature in np.argsort(-ml.select.CharacteristicSelector().fit(X, y).scores_, kind="stable")[: COUNTS[-1]]:
        others = scaled.copy(order="F")
        others[:, feature] = 0
        # lars_path stops at a penalty of 1e-7, so the signal is scaled up to let it reach the path's end.
        path = lars_path(others, 1e4 * scaled[:, feature], method="lasso", copy_X=False, return_path=False)
        rows.append(path[2] / 1e4)
    matrix, calls = np.array(rows), []
    gaps = np.array([(scaler.transform(new) - scaled[y == label].mean(axis=0)) @ matrix.T for label in classes])
    for count in COUNTS:
        precision, part = np.linalg.inv(matrix[:count] @ matrix[:count].T), gaps[:, :, :count]
        calls.append(classes[(part @ precision * part).sum(axis=2).argmin(axis=0)])
    return np.column_stack(calls)


def contest():
    data = _data(1)
    peer = Peer("lars_path, one fit for all counts", lambda: _one_fit(*data), agrees=np.array_equal)
    return Contest("20 feature counts up to 120, 2,183 features x 60 samples", workload(1), [peer])
