"""Notebook 06's comparison, against a scikit-learn loop that normalises and ranks once a fold."""

import numpy as np
from joblib import Parallel, cpu_count, delayed
from scipy.optimize import minimize_scalar
from scipy.special import expit, log_expit
from scipy.stats import ttest_ind, zscore
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression, lars_path, lars_path_gram
from sklearn.svm import LinearSVC
from sklearn.utils.class_weight import compute_sample_weight

import mirlib as ml
from mirlib.evaluate.search.nested import draw_folds
from tests.benchmarks.harness import Contest, Peer


def order_of_entry(path):
    entered = np.flatnonzero(path.any(axis=1))
    return entered[np.argsort((path[entered] != 0).argmax(axis=1))]


def elastic_net(Z, y):
    pool = np.argsort(-np.abs(y @ Z))[:100]
    gram = Z[:, pool].T @ Z[:, pool] + 0.3 * len(Z) * np.eye(len(pool))
    return pool[order_of_entry(lars_path_gram(y @ Z[:, pool], gram, n_samples=len(Z), method="lasso", max_iter=30)[2])]


def fit_and_score(study, search, candidates, train, test):
    """Each candidate's decision values for the `test` samples."""
    values, y = study.cohort.values.to_numpy(float), study.codes[train]
    normalizer = ml.preprocess.ReferenceNormalizer("counts", min_share=study.normalizer.min_share).fit(values[train], y)
    X, unseen = normalizer.transform(values[train]), normalizer.transform(values[test])
    mean, sd = X.mean(axis=0), X.std(axis=0, ddof=1)
    Z, unseen = (X - mean) / sd, (unseen - mean) / sd
    rankers = {
        "PCA": lambda: np.argsort(
            -np.hypot(*PCA(2, svd_solver="covariance_eigh").fit_transform(zscore(2**X, axis=1).T).T)
        ),
        "t-test": lambda: np.argsort(ttest_ind(Z[y == 1], Z[y == 0], equal_var=False).pvalue),
        "lasso": lambda: order_of_entry(lars_path(Z, y - y.mean(), method="lasso", max_iter=30)[2]),
        "elastic net": lambda: elastic_net(Z, y - y.mean()),
        "fixed panel": lambda: np.flatnonzero(
            np.isin(normalizer.normalization_.features, search.selectors["fixed panel"])
        ),
    }
    rankings, scores = {name: rankers[name]() for name in {each.selector for each in candidates}}, []
    for selector, size, classifier in candidates:
        # Two selectors that agree must tie exactly, so that the first one wins.
        panel = np.sort(rankings[selector][:size])
        model = {
            "logistic": LogisticRegression(class_weight="balanced", solver="newton-cholesky", tol=1e-6),
            "PCA-LDA": ml.classify.PCALDA(),
            "SVM": LinearSVC(C=1 / len(panel), class_weight="balanced", intercept_scaling=30, tol=1e-6, dual=False),
        }[classifier]
        scores.append(model.fit(Z[:, panel], y).decision_function(unseen[:, panel]))
    return np.array(scores)


def platt_slope(scores, y, weights):
    sizes = np.bincount(y)
    target = np.where(y == 1, 1 - 1 / (sizes[1] + 2), 1 / (sizes[0] + 2))

    def loss(t):
        return -weights @ (target * log_expit(t * scores) + (1 - target) * log_expit(-t * scores))

    return minimize_scalar(loss, bounds=(0, 50), method="bounded", options={"xatol": 1e-3}).x


def plain_loop(study, search, folds, fold):
    """One outer fold of two classes of counts: the winning candidate, and its probabilities of a case."""
    train, inner = folds != fold, np.zeros((len(search.candidates), len(folds)))
    for k in set(folds) - {fold}:
        inner[:, folds == k] = fit_and_score(study, search, search.candidates, train & (folds != k), folds == k)
    inner, y = inner[:, train], study.codes[train]
    weights = compute_sample_weight("balanced", y)
    slopes = np.array([platt_slope(scores, y, weights) for scores in inner])
    brier = (expit(slopes[:, None] * inner) - y) ** 2 @ weights / len(y)
    best = min(np.flatnonzero(brier <= brier.min() + 0.005), key=lambda k: (search.candidates[k].size, brier[k]))
    winner = search.candidates[best]
    return winner, expit(slopes[best] * fit_and_score(study, search, [winner], train, ~train)[0])


def agrees(result, fold, answer):
    (repeat,), (winner, probabilities) = result.repeats, answer
    ours = repeat.probabilities[fold, repeat.folds == fold, 1]
    return repeat.winners[fold] == winner and np.allclose(ours, probabilities, atol=2e-3)


def _search(scale):
    cohort = ml.datasets.simulate_cohort({"case": 150 * scale, "control": 100 * scale}, 2000, effect=0.4)
    study = ml.evaluate.design_study(cohort)
    return study, ml.evaluate.plan_search(study)


def contest():
    study, search = _search(1)
    folds = draw_folds(study.codes, study.patients, np.random.default_rng(0))

    def peer():
        return Parallel(cpu_count())(delayed(plain_loop)(study, search, folds, fold) for fold in range(5))

    def same(ours, theirs):
        return all(agrees(ours, fold, answer) for fold, answer in enumerate(theirs))

    return Contest(
        f"{len(search.candidates)} candidates in 5 x 4 nested folds, 250 x 2,000 simulated counts",
        lambda: ml.evaluate.nested_cv(study, search, 1),
        [Peer("scikit-learn loop that ranks once a fold", peer, agrees=same)],
    )


def workload(scale):
    study, search = _search(scale)
    return lambda: ml.evaluate.nested_cv(study, search, 1)
