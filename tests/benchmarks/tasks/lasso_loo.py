"""Leave-one-out predictions of the lasso at 101 fractions."""

import numpy as np
from sklearn.linear_model import lars_path

from mirlib.classify.lasso import FRACTIONS, LassoClassifier
from mirlib.datasets import blood
from mirlib.datasets.simulate import simulate_cohort
from mirlib.preprocess.scales import zscore_samples
from tests.benchmarks.harness import REAL, Contest, Peer, run_r

R = """
x <- as.matrix(values)
t(sapply(seq_len(nrow(x)), function(i) {
  fit <- lars(x[-i, ], labels$y[-i], type = "lasso", use.Gram = FALSE)
  predict(fit, x[i, , drop = FALSE], s = 0:100 / 100, mode = "fraction")$fit
}))
"""
# `lars_path` stops at an absolute penalty of 1e-7. A large response lets it reach the path's end.
GAIN = 1e4


def _data(scale):
    cohort = blood.alzheimer() if REAL and scale == 1 else simulate_cohort({"case": 48, "control": 22}, 503 * scale)
    values = cohort.values.loc[:, ~cohort.values.columns.str.endswith("miR-486-5p")]
    return zscore_samples(values.to_numpy()), (cohort.labels != "control").to_numpy()


def workload(scale):
    X, is_case = _data(scale)
    return lambda: LassoClassifier().leave_one_out(X, is_case)


def _distinct(X):
    """The first of each set of equal columns. Equal columns make `lars_path` stop early."""
    return np.sort(np.unique(X, axis=1, return_index=True)[1])


def _by_lars_path(X, is_case, columns):
    predictions = []
    for rest, kept in zip(~np.eye(len(X), dtype=bool), columns, strict=True):
        centred, mean = (X - X[rest].mean(axis=0))[:, kept], is_case[rest].mean()
        scaled = centred / np.linalg.norm(centred[rest], axis=0)
        knots = lars_path(scaled[rest], GAIN * (is_case[rest] - mean), method="lasso", max_iter=10**4)[2] / GAIN
        norms = np.abs(knots).sum(axis=0)
        predictions.append(mean + np.interp(FRACTIONS * norms[-1], norms, scaled[~rest][0] @ knots))
    return np.array(predictions)


def _agrees(ours, theirs):
    return np.allclose(ours + 0.5, theirs, atol=1e-6)


def contest():
    X, is_case = _data(1)
    tables = {"values": X, "labels": {"y": is_case.astype(int)}}
    columns = [_distinct(X[rest]) for rest in ~np.eye(len(X), dtype=bool)]
    peers = [
        Peer("scikit-learn lars_path", lambda: _by_lars_path(X, is_case, columns), agrees=_agrees),
        # Without the Gram matrix, as lars itself advises for more than 500 features.
        Peer("R lars", lambda: run_r(R, ["lars"], **tables), agrees=_agrees),
    ]
    return Contest("70 left-out samples x 101 fractions, 502 miRNAs", workload(1), peers)
