"""One simulated laboratory, and others that measure its kind of people differently."""

import numpy as np

import mirlib as ml
from mirlib.preprocess.scales import log_expression


def laboratory(sizes, effect=1.5, seed=0):
    """Two halves of one cohort, which share their batches."""
    whole = ml.datasets.simulate_cohort(sizes, 120, effect=effect, seed=seed, marker_pool=35)
    return whole.take(whole.values.index[::2]), whole.take(whole.values.index[1::2])


HOME, SECOND = laboratory({"case": 80, "control": 80})


def search(cohort, **choices):
    study = ml.evaluate.design_study(cohort, control="control")
    return ml.evaluate.nested_cv(study, ml.evaluate.plan_search(study, None, "t-test", "logistic", **choices), 1)


def elsewhere(cohort, scale, seed=0, gain=0.7):
    """The same people on an assay with its own gain, and its own offset for each miRNA."""
    logs = log_expression(cohort).values
    levels = gain * logs + np.random.default_rng(seed).normal(3, 1.5, logs.shape[1])
    values = {"log": levels, "ct": 38 - levels, "counts": (2**levels).round(), "log_rpm": np.log2(2**levels + 1)}
    return cohort.with_values(values.get(scale, 2**levels), scale)
