"""One method under two protocols: the best leave-one-out figure, and an estimate that does not leak."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from mirlib.classify.pca_lda import PCALDA
from mirlib.errors import unknown_name
from mirlib.evaluate.metrics import auc, mean_recall_interval, two_by_two
from mirlib.evaluate.splits import out_of_fold, stratified_folds
from mirlib.evaluate.two_class.contrast import Contrast
from mirlib.preprocess.scales import zscore_samples
from mirlib.select.base import RankingSelector

TIMINGS = ("before", "selection", "after", "never")


@dataclass(frozen=True, eq=False)
class LeaveOneOut:
    """The setting with the best leave-one-out accuracy, and each sample's score there; above 0 calls a case.

    `columns` are the positions of the selected features, best first, and `features` their names.
    """

    contrast: Contrast
    columns: np.ndarray
    setting: Any
    scores: np.ndarray

    @property
    def features(self) -> pd.Index:
        return self.contrast.features[self.columns]

    @property
    def accuracy(self) -> float:
        return float(((self.scores > 0) == self.contrast.is_case).mean())

    def summary(self) -> dict[str, float]:
        """The 2x2 table and what follows from it, the AUC of the pooled scores, and the setting."""
        table = two_by_two(self.contrast.is_case, self.scores > 0)
        return asdict(table) | {
            "precision": table.true_positive / (table.true_positive + table.false_positive or np.nan),
            "balanced_accuracy": (table.sensitivity + table.specificity) / 2,
            "auc": float(auc(self.contrast.is_case, self.scores)),
            "setting": self.setting,
        }


class _OnZScores(RankingSelector):
    def __init__(self, selector: RankingSelector) -> None:
        self.selector = selector

    def choose(self, X: np.ndarray, y: Any) -> tuple[np.ndarray, np.ndarray]:
        return self.selector.choose(zscore_samples(X), y)


@dataclass(frozen=True)
class Method:
    """A selector (None keeps every feature), then a classifier.

    `zscore` says when each sample is scaled to mean 0 and variance 1: "before" the selection, over all features;
    for the "selection" only, so that the classifier gets the values as they were; "after" it, over the selected
    features; or "never".
    """

    selector: RankingSelector | None = None
    classifier: Any = field(default_factory=PCALDA)
    zscore: str = "never"

    def __post_init__(self) -> None:
        if self.zscore not in TIMINGS:
            raise unknown_name("z-score timing", self.zscore, TIMINGS)

    def prepared(self, X: np.ndarray) -> np.ndarray:
        """The values that the classifier's features are taken from."""
        return zscore_samples(X) if self.zscore == "before" else X

    def selector_input(self, X: np.ndarray) -> np.ndarray:
        return zscore_samples(X) if self.zscore == "selection" else self.prepared(X)

    def pipeline(self) -> Pipeline:
        scaler = FunctionTransformer(zscore_samples)
        selector = _OnZScores(self.selector) if self.selector and self.zscore == "selection" else self.selector
        steps = {"before": [scaler, selector], "after": [selector, scaler]}.get(self.zscore, [selector])
        return make_pipeline(*(step for step in steps if step is not None), self.classifier)

    def leave_one_out(self, contrast: Contrast, lowest_setting: float = 0) -> LeaveOneOut:
        """The optimistic protocol: select on all samples, and report the first setting that scores best.

        Only the classifier is refitted, and a patient's other samples stay in its training set. The setting is
        PCA-LDA's number of components or the lasso's fraction.
        """
        X, columns = self.prepared(contrast.X), np.arange(contrast.X.shape[1])
        if self.selector is not None:
            mask, merits = self.selector.choose(self.selector_input(contrast.X), contrast.is_case)
            columns = columns[mask][np.argsort(-merits[mask], kind="stable")]
        X = zscore_samples(X[:, columns]) if self.zscore == "after" else X[:, columns]
        table = self.classifier.leave_one_out(X, contrast.is_case)
        scores, settings = table.to_numpy(), np.asarray(table.columns)
        hits = ((scores > 0) == contrast.is_case[:, None]).sum(axis=0)
        best = np.argmax(np.where(settings >= lowest_setting, hits, -1))
        return LeaveOneOut(contrast, columns, settings[best].item(), scores[:, best])

    def nested(self, contrast: Contrast, n_repeats: int = 5, seed: int = 0) -> dict[str, float]:
        """Repeated five-fold cross-validation by patient, with selection and tuning inside each fold.

        Returns
        -------
        `accuracy`, `auc` and `balanced_accuracy`, each a mean over the repeats, and the last one's 95% interval
        from `low` to `high`.
        """
        is_case = contrast.is_case
        splits = stratified_folds(is_case, 5, n_repeats, contrast.patients, seed)
        scores = out_of_fold(self.pipeline(), contrast.X, is_case, splits, "decision_function")
        hits = (scores > 0) == is_case[:, None]
        recalls = [hits[side].mean() for side in (is_case, ~is_case)]
        low, high = mean_recall_interval(
            recalls, [len(np.unique(contrast.patients[side])) for side in (is_case, ~is_case)]
        )
        area = float(auc(is_case, scores).mean())
        return {"accuracy": hits.mean(), "auc": area, "balanced_accuracy": np.mean(recalls), "low": low, "high": high}
