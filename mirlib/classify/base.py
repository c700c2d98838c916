"""What the classifiers share."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from mirlib.errors import InputError, listed


def class_codes(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each sample's position among them."""
    check_classification_targets(y)
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise InputError(f"A classifier needs two classes, but the labels hold one class: {listed(classes)}.")
    return classes, codes


def cases_among(y: Any) -> np.ndarray:
    """True for the later of exactly two classes, in sorted order."""
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) != 2:
        raise InputError(f"Only binary classification is supported, and the classes are: {listed(classes)}.")
    return codes == 1


class TwoClassClassifier(ClassifierMixin, BaseEstimator):
    """A classifier whose `decision_function` is positive for the later of two classes, the case."""

    def _training_data(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        X, y = validate_data(self, X, y, dtype=np.float64)
        self.classes_ = class_codes(y)[0]
        return X, cases_among(y)

    def predict(self, X: Any) -> np.ndarray:
        """The class of each row of `X`."""
        is_case = self.decision_function(X) > 0
        return self.classes_[is_case.astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def balanced_weights(codes: np.ndarray) -> np.ndarray:
    """Sample weights with mean 1 and the same sum in every class."""
    codes = np.asarray(codes, dtype=np.intp)
    sizes = np.bincount(codes)
    return len(codes) / (np.count_nonzero(sizes) * sizes[codes])
