"""How well each marker alone, or each miRNA-gene pair, tells tumours from normals."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from mirlib.classify.marker_svm import joint_decisions, single_marker_decisions
from mirlib.cohort import Cohort
from mirlib.evaluate.metrics import auc, balanced_accuracy
from mirlib.evaluate.splits import patient_codes
from mirlib.integrate.assays import TUMOUR
from mirlib.integrate.enrichment import hypergeometric_tail
from mirlib.parallel import parallel_map
from mirlib.preprocess.scales import standardized

PERMUTATIONS = 10**6
_MARKERS_AT_ONCE = 1000


def svm_cost(is_case: np.ndarray) -> float:
    """The cost at which balanced class weights come to 1 for the larger class, and the size ratio for the smaller."""
    return 2 * max(is_case.mean(), 1 - is_case.mean())


def _by_patient(cohort: Cohort, values: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Standardised values, which rows are tumours, and their patients. A patient's repeats in a class are averaged."""
    key = 2 * patient_codes(cohort.patients, len(values)) + (cohort.labels == TUMOUR).to_numpy()
    X = values.to_numpy()
    if len(np.unique(key)) < len(key):
        X, key = values.groupby(key).mean().to_numpy(), np.unique(key)
    return standardized(X), key % 2 == 1, key // 2


def _judge(decisions: np.ndarray, is_case: np.ndarray) -> dict[str, np.ndarray]:
    calls = decisions > 0
    tail = hypergeometric_tail(calls[is_case].sum(axis=0), len(calls), calls.sum(axis=0), int(is_case.sum()))
    return {
        "ba": balanced_accuracy(is_case, calls),
        "auc": auc(is_case, decisions),
        "p": (PERMUTATIONS * tail + 1) / (PERMUTATIONS + 1),
    }


def screen_markers(cohort: Cohort, features: Iterable[str] | None = None) -> pd.DataFrame:
    """Leave-one-patient-out accuracy of a class-weighted linear SVM on each feature alone.

    Returns
    -------
    One row for each of `features` that the cohort has. `ba` is the balanced accuracy, and `auc` that of the pooled
    held-out decision values. `p` is what (b + 1) / (B + 1) comes to on average when B = 10^6 permutations of the
    labels meet the fixed calls; b / B is a hypergeometric tail. `shift` is tumours minus normals, in SDs.
    """
    names = cohort.values.columns
    names = names if features is None else names[names.isin(pd.Index(features, dtype="str").unique())]
    if names.empty:
        return pd.DataFrame(index=names, columns=["ba", "auc", "p", "shift"], dtype=float)

    def screen(start: int) -> pd.DataFrame:
        part = names[start : start + _MARKERS_AT_ONCE]
        X, is_case, patients = _by_patient(cohort, cohort.values[part])
        decisions = single_marker_decisions(X, is_case, patients, svm_cost(is_case))
        shift = X[is_case].mean(axis=0) - X[~is_case].mean(axis=0)
        return pd.DataFrame(_judge(decisions, is_case) | {"shift": shift}, part)

    return pd.concat(parallel_map(screen, range(0, len(names), _MARKERS_AT_ONCE), "Screening markers"))


def screen_pairs(pairs: pd.DataFrame, mirnas: Cohort, genes: Cohort) -> pd.DataFrame:
    """`pair_ba`, `pair_auc` and `pair_p` of one SVM on each pair's miRNA and gene, measured in the same samples."""
    if pairs.empty:
        return pd.DataFrame(columns=["pair_ba", "pair_auc", "pair_p"], dtype=float)
    (row, mirna_names), (column, gene_names) = pd.factorize(pairs["mirna"]), pd.factorize(pairs["gene"])
    left, is_case, patients = _by_patient(mirnas, mirnas.values[mirna_names])
    right = _by_patient(mirnas, genes.values.loc[mirnas.values.index, gene_names])[0]

    def decide(pair: int) -> np.ndarray:
        X = np.column_stack([left[:, row[pair]], right[:, column[pair]]])
        return joint_decisions(X, is_case, patients, svm_cost(is_case))

    decisions = np.column_stack(parallel_map(decide, range(len(pairs)), "Screening pairs"))
    return pd.DataFrame(_judge(decisions, is_case), pairs.index).add_prefix("pair_")
