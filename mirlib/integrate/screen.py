"""How well each marker alone tells cases from controls."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from mirlib.classify.marker_svm import single_marker_decisions
from mirlib.cohort import Cohort, patient_codes
from mirlib.errors import InputError
from mirlib.evaluate.metrics import auc, balanced_accuracy
from mirlib.integrate.enrichment import hypergeometric_tail
from mirlib.parallel import parallel_map
from mirlib.preprocess.scales import standardized

TUMOUR, NORMAL = "tumour", "normal"
SCORES = ["ba", "auc", "p", "shift"]
_PERMUTATIONS, _MARKERS_AT_ONCE = 10**6, 500


def screen_markers(cohort: Cohort, features: Iterable[str] | None = None, case: object = TUMOUR) -> pd.DataFrame:
    """Leave-one-patient-out scores of a class-weighted linear SVM on each standardised feature alone.

    A sample's weight is 1 in the larger class, and the ratio of the class sizes in the smaller. A patient's
    repeated samples of one class are averaged.

    Parameters
    ----------
    cohort
        Labelled samples on a log scale, without missing values.
    features
        The features to score; by default all. Those that the cohort lacks are left out.
    case
        The label of the cases. All other samples are controls.

    Returns
    -------
    One row a feature. `ba` is the balanced accuracy, and `auc` that of the pooled held-out decision values. `p`
    is what (b + 1) / (B + 1) comes to on average when b of B = 10^6 permutations of the labels match the fixed
    calls as well; b / B is a hypergeometric tail. `shift` is cases minus controls, in standard deviations.
    """
    values = cohort.values
    if features is not None:
        values = values.iloc[:, np.setdiff1d(values.columns.get_indexer(pd.Index(features)), -1)]
    if values.empty:
        return pd.DataFrame(index=values.columns, columns=SCORES, dtype=float)
    key = 2 * patient_codes(cohort.patients, len(values)) + (cohort.labels == cohort.find_label(case)).to_numpy()
    if len(np.unique(key)) < len(key):
        values, key = values.groupby(key).mean(), np.unique(key)
    is_case = key % 2 == 1
    if min(is_case.sum(), (~is_case).sum()) < 2 or np.isnan(values.to_numpy(float)).any():
        raise InputError(f"{cohort.provenance.name} needs two patients in each class, and no missing values.")
    # At this cost, balanced class weights come to 1 in the larger class.
    cost = 2 * max(is_case.mean(), 1 - is_case.mean())

    def screen(start: int) -> pd.DataFrame:
        part = values.iloc[:, start : start + _MARKERS_AT_ONCE]
        X = standardized(part.to_numpy(float))
        decisions = single_marker_decisions(X, is_case, key // 2, cost)
        calls = decisions > 0
        tail = hypergeometric_tail(calls[is_case].sum(axis=0), len(calls), calls.sum(axis=0), int(is_case.sum()))
        scores = {
            "ba": balanced_accuracy(is_case, calls),
            "auc": auc(is_case, decisions),
            "p": (_PERMUTATIONS * tail + 1) / (_PERMUTATIONS + 1),
            "shift": X[is_case].mean(axis=0) - X[~is_case].mean(axis=0),
        }
        return pd.DataFrame(scores, part.columns)

    return pd.concat(parallel_map(screen, range(0, values.shape[1], _MARKERS_AT_ONCE), "Screening markers"))
