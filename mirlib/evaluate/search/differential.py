"""Differential expression: one linear model a miRNA."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.multitest import multipletests

from mirlib.evaluate.search.study import Study

COLUMNS = ["miRNA", "class", "log2 fold change", "low", "high", "t", "p", "q"]


def is_paired(study: Study) -> bool:
    """Whether at least half of the patients gave samples of more than one class."""
    return bool((pd.Series(study.codes).groupby(study.patients).nunique() > 1).mean() >= 0.5)


def differential_expression(study: Study, covariates: pd.DataFrame | None = None) -> pd.DataFrame:
    """Each class against the control, by least squares on the normalised log2 values; smallest p first.

    A patient's samples of one class are averaged, and those that lack a covariate are left out. In a paired
    study each patient has an intercept, so only differences within patients count. `low` and `high` are the 95%
    interval, and `q` is Benjamini and Hochberg's adjusted p over all rows. A class that the covariates
    determine fully cannot be told from them and has no rows.
    """
    values, n_cases = study.log_values, len(study.classes) - 1
    given = np.empty((len(values), 0)) if covariates is None else covariates.to_numpy()
    design = np.hstack([np.eye(n_cases + 1)[study.codes, 1:], given])
    table = pd.DataFrame(np.hstack([design, values])).groupby([study.patients, study.codes]).mean().dropna()
    # Centring within a block has the effect of an intercept for it, without a column for each patient.
    blocks = table.groupby(table.index.get_level_values(0) if is_paired(study) else np.zeros(len(table)))
    X, Y = np.hsplit((table - blocks.transform("mean")).to_numpy(copy=True), [design.shape[1]])
    X[:, n_cases:] /= np.maximum(np.abs(X[:, n_cases:]).max(axis=0, initial=0), 1)
    rank = np.linalg.matrix_rank(X) if len(X) else 0
    freedom = len(X) - blocks.ngroups - rank
    estimable = [k for k in range(n_cases) if rank and _rank_without(X, k) < rank]
    if freedom < 1 or not estimable:
        return pd.DataFrame(columns=COLUMNS)

    # All miRNAs share the design, so one fit serves them all.
    fit = OLS(Y, X).fit()
    coefficients = fit.params.reshape(X.shape[1], -1)
    variance = np.maximum(((Y - X @ coefficients) ** 2).sum(axis=0) / freedom, 1e-18)
    parts = []
    for k in estimable:
        change, error = coefficients[k], np.sqrt(variance * fit.normalized_cov_params[k, k])
        reach, t = stats.t.ppf(0.975, freedom) * error, change / error
        columns = (values.columns, study.classes[k + 1], change, change - reach, change + reach, t)
        parts.append(pd.DataFrame(dict(zip(COLUMNS, (*columns, 2 * stats.t.sf(np.abs(t), freedom)), strict=False))))
    result = pd.concat(parts)
    result["q"] = multipletests(result["p"], method="fdr_bh")[1]
    return result.sort_values("p", kind="stable", ignore_index=True)


def _rank_without(X: np.ndarray, column: int) -> int:
    return int(np.linalg.matrix_rank(X * (np.arange(X.shape[1]) != column)))
