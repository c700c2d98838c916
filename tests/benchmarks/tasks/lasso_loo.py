"""Leave-one-out predictions of the lasso at 101 fractions."""

import numpy as np

from mirlib.classify.lasso import LassoClassifier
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


def _data(scale):
    cohort = blood.alzheimer() if REAL and scale == 1 else simulate_cohort({"case": 48, "control": 22}, 503 * scale)
    values = cohort.values.loc[:, ~cohort.values.columns.str.endswith("miR-486-5p")]
    return zscore_samples(values.to_numpy()), (cohort.labels != "control").to_numpy()


def workload(scale):
    X, is_case = _data(scale)
    return lambda: LassoClassifier().leave_one_out(X, is_case)


def _agrees(ours, theirs):
    return np.allclose(ours + 0.5, theirs, atol=1e-6)


def contest():
    X, is_case = _data(1)
    tables = {"values": X, "labels": {"y": is_case.astype(int)}}
    # Without the Gram matrix, as lars itself advises for more than 500 features.
    peer = Peer("R lars", lambda: run_r(R, ["lars"], **tables), agrees=_agrees)
    return Contest("70 left-out samples x 101 fractions, 502 miRNAs", workload(1), [peer])
