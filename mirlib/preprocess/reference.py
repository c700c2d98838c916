"""Normalisation by steady reference miRNAs, learned from training samples and then applied to each sample alone."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import fdtri
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from mirlib.cohort import SCALES, Scale
from mirlib.errors import InputError, listed
from mirlib.names import MirBase, control_kind
from mirlib.preprocess.gaps import faintest
from mirlib.preprocess.normalization import Normalization, normalized
from mirlib.preprocess.scales import abundant_ratios, as_levels, median_shift

N_REFERENCE = 20
# In a smaller table most miRNAs were picked because they change, so none can serve as a reference.
FEWEST_FOR_REFERENCE = 30
_REFERENCE_POOL = 100
_FEWEST_READS = 5
_LARGEST_LOG = 128


class ReferenceNormalizer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Turn values on any scale into normalised log2 values without gaps, on which higher means more.

    A sample is shifted by its median log2 ratio to the training average over a few reference assays. That is the
    median of ratios for counts (Anders and Huber 2010, Genome Biology 11:R106) and delta Ct for qPCR. It needs
    no other sample. The output has the candidate markers alone: not the reference, controls such as U6, or miRNAs
    that are constant or seldom detected.

    Parameters
    ----------
    scale
        `counts`, `rpm`, `log_rpm`, `intensity`, `ct` or `log`. `cross_predict` fills it in from a cohort. Without
        it, only a plain array of log2 values is accepted.
    reference
        The assays to normalise by. By default they are abundant miRNAs that vary little and, if `fit` is given
        labels, do not differ by class. A table of under 30 miRNAs, other than counts, uses its endogenous
        controls, or its spike-ins if it has none, and is otherwise taken to be normalised already.
    n_reference
        The most miRNAs to choose as the reference, which never takes over a fifth of the table. With None, all
        well-detected miRNAs serve, and stay in the output.
    min_share
        The share of the training samples that must detect a candidate; for counts, with 5 reads.

    Attributes
    ----------
    normalization_
        What was learned, with the steadiest reference first.
    stability_
        The assays that could have been the reference, best first, with their standard deviation in log2.
    """

    def __init__(
        self,
        scale: Scale | None = None,
        reference: Sequence[str] | str | None = None,
        n_reference: int | None = N_REFERENCE,
        min_share: float = 0.2,
    ) -> None:
        self.scale, self.reference, self.n_reference, self.min_share = scale, reference, n_reference, min_share

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Learn the reference, the candidates and the values that fill their gaps.

        Parameters
        ----------
        X
            Training samples in rows, on `scale`. Controls are known by the names of a DataFrame's columns.
        y
            Their classes, which only keep miRNAs that differ by class out of the reference.
        """
        values = self._validated(X, fitting=True)
        is_log = self.scale is None and not isinstance(X, pd.DataFrame) and np.nanmax(values) < _LARGEST_LOG
        if self.scale not in SCALES and not is_log:
            raise InputError(f"Give ReferenceNormalizer the `scale` of these values: {listed(SCALES)}.")
        self._names = pd.Index(super().get_feature_names_out())
        named = [self.reference] if isinstance(self.reference, str) else list(self.reference or ())
        kinds = np.array([control_kind(name) or "" for name in self._names])
        self._is_fixed = bool(named) or ((kinds == "").sum() < FEWEST_FOR_REFERENCE and self.scale != "counts")
        if named:
            respelt = [
                found for name in named if name not in self._names for found in MirBase().find(name, self._names)
            ]
            self._usable = self._names.isin(named + respelt)
        elif self._is_fixed:
            # A spike-in does not see how much RNA went in, so it never votes beside U6.
            self._usable = kinds == ("endogenous" if "endogenous" in kinds else "spike-in")
        else:
            self._usable = kinds == ""
        self._is_mirna = kinds == ""
        codes = None if y is None else pd.factorize(np.asarray(y))[0]
        levels = as_levels(values, self.scale or "log")
        self.normalization_ = self.learn(values, levels, codes)
        pool, _, spread, _ = _by_stability(levels, self._usable, codes, _REFERENCE_POOL)
        self.stability_ = pd.Series(spread, self._names[pool], name="SD in log2")
        return self

    def transform(self, X: ArrayLike) -> Any:
        """The candidates' normalised log2 values; a DataFrame for a DataFrame.

        Parameters
        ----------
        X
            Samples with the columns that `fit` saw.
        """
        check_is_fitted(self)
        values = self._validated(X, fitting=False)
        logs = self.normalization_.log_values(as_levels(values, self.scale or "log"))
        return pd.DataFrame(logs, X.index, self.get_feature_names_out()) if isinstance(X, pd.DataFrame) else logs

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """The names of the candidates.

        Parameters
        ----------
        input_features
            The names of all columns, if `fit` saw none.
        """
        return super().get_feature_names_out(input_features)[self.normalization_.features]

    def _validated(self, X: ArrayLike, fitting: bool) -> np.ndarray:
        # scikit-learn checks a DataFrame column by column, which for a table of genes takes longer than the fit.
        table = X.to_numpy(float) if isinstance(X, pd.DataFrame) else X
        values = check_array(table, dtype=float, ensure_all_finite="allow-nan", ensure_min_samples=1 + fitting)
        validate_data(self, X, reset=fitting, skip_check_array=True)
        return values

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def learn(
        self,
        values: np.ndarray,
        levels: np.ndarray,
        codes: np.ndarray | None = None,
        n_reference: int | None = None,
        usable: np.ndarray | None = None,
        markers: Sequence[int] = (),
    ) -> Normalization:
        """What `fit` would learn from other samples of the same columns, quickly and without changing this object.

        Parameters
        ----------
        values, levels, codes
            The training samples, their log2 levels, and a number for the class of each. The levels are passed in
            because taking logarithms again in every fold is slow on a table of genes.
        n_reference
            In place of the transformer's own. It does not cut a reference of named assays or of controls.
        usable
            True for the only columns that may be candidates or references.
        markers
            The positions of columns that must not become references.
        """
        size = n_reference or self.n_reference
        usable = np.ones(values.shape[1], dtype=bool) if usable is None else usable
        may_serve = self._usable & usable & ~np.isin(np.arange(len(usable)), markers)
        size = None if self._is_fixed else size and min(size, max((self._usable & usable).sum() // 5, 1))
        pool, means, _, n_level = _by_stability(levels, may_serve, codes, size and max(size, _REFERENCE_POOL))
        # Fewer references are better than some that differ by class, down to half as many.
        size = size and np.clip(n_level, (size + 1) // 2, size)
        reference, means = pool[:size], means[:size]

        limit = np.log2(_FEWEST_READS) if self.scale == "counts" else -np.inf
        detected = (levels > limit - 1e-9).mean(axis=0)
        is_candidate = self._is_mirna & usable & (detected >= self.min_share) & (detected > 0)
        is_candidate[reference] &= not (size or self._is_fixed)
        features, offset = np.flatnonzero(is_candidate), _offset(values, self.scale)

        logs = normalized(levels, features, reference, means, offset)
        known = np.isfinite(logs)
        fill = faintest(logs, "assay")[0] - 1 if self.scale == "ct" else logs.mean(axis=0, where=known)
        np.copyto(logs, fill, where=~known)
        mean, sd = logs.mean(axis=0), logs.std(axis=0, ddof=1)
        if not (sd > 1e-9).any():
            raise InputError(
                f"No miRNA both varies and is detected in {self.min_share:.0%} of the samples. "
                f"Check the matrix, and that its `scale` is {self.scale}."
            )
        learned = Normalization(reference, means, offset, features, fill, mean, sd, ~known.all(axis=0))
        return learned.keeping(np.flatnonzero(sd > 1e-9))


def _offset(values: np.ndarray, scale: Scale | None) -> float:
    """The size of the noise near zero: one read or RPM, or what background subtraction left below zero."""
    if scale != "intensity":
        return float(scale in ("counts", "rpm", "log_rpm"))
    return float(-np.median(values[values < 0]) if (values < 0).any() else values.min(where=values > 0, initial=np.inf))


def _by_stability(
    levels: np.ndarray, usable: np.ndarray, codes: np.ndarray | None, most: int | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """The `most` abundant usable columns that nearly all samples detected, best first; their means and spread.

    Those that are level across the classes (analysis of variance, p > 0.2) come first, in order of spread, and
    their number is returned last. The others follow in order of the evidence against them.
    """
    pool, means, rest = abundant_ratios(levels, usable, most)
    known = np.isfinite(rest)
    rest = np.where(known, rest - median_shift(rest), 0)
    rest -= known * rest.mean(axis=0, where=known)
    total, excess = (rest**2).sum(axis=0), np.ones(len(pool))
    if codes is not None and 1 < len(found := np.unique(codes)) < len(codes):
        members, freedom = codes == found[:, None], (len(found) - 1, len(codes) - len(found))
        between = ((members @ rest) ** 2 / members.sum(axis=1, keepdims=True)).sum(axis=0) / freedom[0]
        within = (total - between * freedom[0]) / freedom[1] + 1e-12
        excess = np.maximum(between / within / fdtri(*freedom, 0.8), 1)
    spread = np.sqrt(total / known.sum(axis=0))
    order = np.lexsort((spread, excess))
    return pool[order], means[order], spread[order], int((excess == 1).sum())
