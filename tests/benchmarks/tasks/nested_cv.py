"""Notebook 06's comparison, against the same search written with `Pipeline` and `GridSearchCV`."""

import tempfile

import numpy as np
from joblib import cpu_count, parallel_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

from mirlib.classify.pca_lda import PCALDA
from mirlib.datasets.simulate import simulate_cohort
from mirlib.evaluate.search.candidates import FIXED, SELECTORS, plan_search
from mirlib.evaluate.search.nested import draw_folds, nested_cv
from mirlib.evaluate.search.study import design_study
from mirlib.names import MirBase
from mirlib.preprocess.reference import Assay
from mirlib.preprocess.scales import zscore_samples
from mirlib.select.panel import FixedSelector
from mirlib.select.pca import PCASelector
from tests.benchmarks.harness import Contest, Peer


class Normalise(TransformerMixin, BaseEstimator):
    def __init__(self, min_share=0.2):
        self.min_share = min_share

    def fit(self, X, y=None):
        everything = np.ones(X.shape[1], dtype=bool)
        self.steps_ = Assay(X, "counts", everything, everything, None).learn(min_share=self.min_share)
        return self

    def transform(self, X):
        return self.steps_.log_values(X)


class LinearPCASelector(PCASelector):
    def fit(self, X, y=None):
        return super().fit(zscore_samples(2**X))


class Standardise(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.mean_, self.sd_ = X.mean(axis=0), X.std(axis=0, ddof=1)
        return self

    def transform(self, X):
        return (X - self.mean_) / self.sd_


def grid_search(study, search, folds, fold, memory=None):
    """One outer fold, the plain way: the winning candidate and its calls.

    It suits two classes of counts that fill the folds evenly, so that the mean over folds is the pooled figure.
    """
    grid = []
    for selector, size, classifier in search.candidates:
        select = (
            FixedSelector(search.fixed)
            if selector == FIXED
            else (SELECTORS | {"PCA": LinearPCASelector})[selector](size)
        )
        classify = {
            "logistic": LogisticRegression(class_weight="balanced", solver="newton-cholesky", tol=1e-8),
            "PCA-LDA": PCALDA(),
            "SVM": SVC(kernel="linear", C=1 / size, class_weight="balanced"),
        }[classifier]
        grid.append({"select": [select], "classify": [classify]})
    X, y, train = study.assay.levels, study.codes, folds != fold
    normalise = Normalise(np.bincount(y).min() / len(y) / 2)
    steps = [("normalise", normalise), ("select", None), ("scale", Standardise()), ("classify", PCALDA())]
    model = GridSearchCV(
        Pipeline(steps, memory=memory),
        grid,
        scoring="balanced_accuracy",
        cv=PredefinedSplit(folds[train]),
        refit=lambda results: int(results["mean_test_score"].round(12).argmax()),
        error_score="raise",
    ).fit(X[train], y[train])
    return search.candidates[model.best_index_], model.predict(X[~train])


def _search(scale):
    study = design_study(simulate_cohort({"case": 150 * scale, "control": 100 * scale}, 2000, effect=0.4))
    return study, plan_search(study, MirBase())


def contest():
    study, search = _search(1)
    folds = draw_folds(study.codes, study.patients, np.random.default_rng(0))

    def peer(cached):
        with tempfile.TemporaryDirectory() as folder, parallel_config("threading", n_jobs=cpu_count()):
            return grid_search(study, search, folds, 0, folder if cached else None)

    def agrees(ours, theirs):
        (repeat,), (winner, calls) = ours.repeats, theirs
        return repeat.winners[0] == winner and np.array_equal(repeat.probabilities[folds == 0].argmax(axis=1), calls)

    return Contest(
        f"{len(search.candidates)} candidates in 5 x 4 nested folds, 250 x 2,000 simulated counts",
        lambda: nested_cv(study, search, 1),
        [
            Peer("Pipeline + GridSearchCV", lambda: peer(False), 1 / 5, agrees),
            Peer("Pipeline(memory) + GridSearchCV", lambda: peer(True), 1 / 5, agrees),
        ],
    )


def workload(scale):
    study, search = _search(scale)
    return lambda: nested_cv(study, search, 1)
