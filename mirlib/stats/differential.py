"""Differential expression: one linear model a miRNA, with variances moderated as in limma-trend."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import optimize, special, stats
from scipy.interpolate import CubicSpline

from mirlib.cohort import Cohort
from mirlib.preprocess.reference import ReferenceNormalizer
from mirlib.preprocess.scales import log_levels
from mirlib.stats.classes import as_names, choose_classes, people
from mirlib.stats.confounding import covariate_matrix
from mirlib.stats.quality import screened

FEWEST_PATIENTS = 3


def differential_expression(
    cohort: Cohort,
    covariates: Sequence[str] | str | None = (),
    case: object = None,
    control: object = None,
    reference: Sequence[str] | str | None = None,
    screen: bool = True,
) -> pd.DataFrame:
    """Each class against the control, by moderated t-tests on normalised log2 values. It needs 3 patients a class.

    Each miRNA's variance is drawn towards that of miRNAs of like abundance, as in limma-trend (Smyth 2004, Stat Appl
    Genet Mol Biol 3:3; Law et al. 2014, Genome Biology 15:R29). A patient's samples of one class are averaged. If
    half of the patients or more gave samples of several classes, only differences within patients count.

    Parameters
    ----------
    cohort
        A cohort with labels, on any scale.
    covariates
        Columns of the sample sheet to adjust for. Samples that lack one are left out.
    case, control
        The classes to compare, as in `choose_classes`.
    reference
        Assays to normalise by. By default all well-detected miRNAs serve or, in a small table, its controls.
    screen
        Leave out failed samples and never-run assays, and average replicates, with a warning that names them. Turn
        it off for the cohort of a study, which has been screened.

    Returns
    -------
    One row a miRNA and class, smallest `p` first. `low` and `high` bound the 95% interval of the `log2 fold change`,
    and `q` is Benjamini and Hochberg's adjusted p over all rows. A class that the covariates determine cannot be told
    from them, and has no rows. `attrs` holds `control`, `paired`, `n_samples` and `notes`.
    """
    known_notes, named = len(cohort.provenance.notes), as_names(reference)
    cohort, classes = choose_classes(cohort, case, control, FEWEST_PATIENTS, needs_control=None)
    cohort = screened(cohort, classes, named, FEWEST_PATIENTS) if screen else cohort
    if notes := cohort.provenance.notes[known_notes:]:
        warnings.warn(" ".join(notes), stacklevel=2)
    codes = pd.Index(classes).get_indexer(cohort.labels)
    normalizer = ReferenceNormalizer(cohort.scale, named, None, detection_share(codes)).fit(cohort.values)
    steps = normalizer.normalization_
    # An undetected Ct is a measurement. Any other gap is none, and stays out of its miRNA's fit.
    values = (steps.log_values if cohort.scale == "ct" else steps.unfilled)(log_levels(cohort))
    values[cohort.not_run.to_numpy()[:, steps.features]] = np.nan

    given = covariate_matrix(cohort, covariates)
    design = np.hstack([np.eye(len(classes))[codes, 1:], given / given.std()])
    complete = ~np.isnan(design).any(axis=1)
    units = (
        pd.DataFrame(np.hstack([design, values])[complete])
        .groupby([people(cohort).to_numpy()[complete], codes[complete]])
        .mean()
    )
    patients = units.index.get_level_values(0)
    paired = bool((patients.value_counts() > 1).mean() >= 0.5)
    X, Y = np.hsplit(units.to_numpy(), [design.shape[1]])
    table = moderated_tests(X, Y, patients.to_numpy() * paired, len(classes) - 1)
    table["miRNA"] = normalizer.get_feature_names_out()[table["miRNA"]]
    table["class"] = np.array(classes[1:], dtype=object)[table["class"]]
    table.attrs = {"control": classes[0], "paired": paired, "n_samples": int(complete.sum()), "notes": notes}
    return table


def detection_share(codes: np.ndarray) -> float:
    """The share of samples that must detect a candidate: half of the smallest class, so that it may be its own."""
    return float(np.bincount(codes).min() / len(codes) / 2)


def moderated_tests(X: np.ndarray, Y: np.ndarray, blocks: np.ndarray, n_tested: int) -> pd.DataFrame:
    """limma-trend for the first `n_tested` columns of the design `X`, with an intercept for each of the `blocks`.

    `miRNA` and `class` are positions among the columns of `Y` and of `X`.
    """
    change, unscaled = np.full((2, n_tested, Y.shape[1]), np.nan)
    squares, freedom = np.zeros((2, Y.shape[1]))
    # All miRNAs with the same gaps share a design, so one fit serves them.
    patterns = pd.Series([column.tobytes() for column in np.isfinite(Y).T])
    for columns in patterns.groupby(patterns).indices.values():
        rows = np.isfinite(Y[:, columns[0]])
        # Centring within a block has the effect of an intercept for it, without a column for each patient.
        table = pd.DataFrame(np.hstack([X[rows], Y[np.ix_(rows, columns)]]))
        x, y = np.hsplit((table - table.groupby(blocks[rows]).transform("mean")).to_numpy(), [X.shape[1]])
        inverse = np.linalg.pinv(x, rcond=1e-8)
        # The diagonal of this projection is 1 for a coefficient that the design can tell from the others.
        is_estimable, coefficients = np.einsum("ij,ji->i", inverse, x), inverse @ y
        change[:, columns] = np.where(is_estimable[:n_tested, None] > 1 - 1e-8, coefficients[:n_tested], np.nan)
        unscaled[:, columns] = (inverse[:n_tested] ** 2).sum(axis=1, keepdims=True)
        squares[columns] = ((y - x @ coefficients) ** 2).sum(axis=0)
        freedom[columns] = rows.sum() - len(set(blocks[rows])) - round(is_estimable.sum())

    fitted = np.flatnonzero(freedom > 0)
    variance, total = _moderated(squares[fitted] / freedom[fitted], freedom[fitted], np.nanmean(Y[:, fitted], axis=0))
    classes, at = np.nonzero(np.isfinite(change[:, fitted]))
    estimate, error = change[classes, fitted[at]], np.sqrt(unscaled[classes, fitted[at]] * variance[at])
    reach, p = stats.t.ppf(0.975, total[at]) * error, 2 * stats.t.sf(np.abs(estimate / error), total[at])
    table = pd.DataFrame({"miRNA": fitted[at], "class": classes, "log2 fold change": estimate})
    table = table.assign(low=estimate - reach, high=estimate + reach, t=estimate / error, p=p)
    return table.assign(q=stats.false_discovery_control(p)).sort_values("p", kind="stable", ignore_index=True)


def _moderated(variance: np.ndarray, freedom: np.ndarray, abundance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Posterior variances and their degrees of freedom, from a prior fitted to the moments of the log variances."""
    if (n := len(variance)) < 2:
        return np.maximum(variance, 1e-18), freedom
    logs = (
        np.log(np.maximum(variance, 1e-5 * (np.median(variance) or 1)))
        - special.digamma(freedom / 2)
        + np.log(freedom / 2)
    )
    knots = np.unique(np.quantile(abundance, np.linspace(0, 1, 1 + (n >= 3) + (n >= 6) + (n >= 30))))
    basis = CubicSpline(knots, np.eye(len(knots)), bc_type="natural")(abundance) if len(knots) > 1 else np.ones((n, 1))
    trend = basis @ np.linalg.lstsq(basis, logs)[0]
    spread = ((logs - trend) ** 2).sum() / (n - len(knots)) - special.polygamma(1, freedom / 2).mean()
    # Where the variances differ no more than chance allows, the prior is as good as infinitely strong.
    half = optimize.brentq(lambda x: special.polygamma(1, x) - max(spread, 1e-11), 1e-6, 1e12, rtol=1e-12)
    prior = np.exp(trend + special.digamma(half) - np.log(half))
    return (freedom * variance + 2 * half * prior) / (freedom + 2 * half), np.minimum(freedom + 2 * half, freedom.sum())
