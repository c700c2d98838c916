"""From a finished search to a locked panel."""

import numpy as np
from scipy import stats

from mirlib.evaluate.search.nested import NestedResult
from mirlib.evaluate.search.performance import nested_performance
from mirlib.models.panel import PanelModel, compact
from mirlib.models.panel_calibration import class_effects
from mirlib.models.panel_features import identify
from mirlib.models.panel_file import Training
from mirlib.models.panel_profile import Profile
from mirlib.names import MirBase


def lock_panel(result: NestedResult, permutation_p: float, mirbase: MirBase | None = None) -> PanelModel:
    """The recommended candidate, fitted to all samples, with all that it needs to classify a new one.

    Parameters
    ----------
    result
        From `nested_cv`.
    permutation_p
        From `permutation_test`. A panel that did not beat chance says so with every call.
    mirbase
        Gives the miRNAs their accessions, by which they are found under other names.
    """
    mirbase, study, final = mirbase or MirBase(), result.study, result.final
    steps, source, n_classes = final.normalization, study.cohort.provenance, len(study.classes)
    named, x = identify(study.cohort.values.columns, mirbase), steps.log_values(study.levels)
    sites = [result.search.sites == site for site in np.unique(result.search.sites)]
    # Sites differ in level and gain, so effects are taken within each.
    changes, spreads = zip(*(class_effects(x[rows], study.codes[rows], n_classes) for rows in sites), strict=True)
    effects = np.ma.masked_invalid(np.array(changes) / np.array(spreads)[:, None]).mean(axis=0).filled(0)
    accuracy = nested_performance(result).balanced_accuracy
    return PanelModel(
        study.classes,
        study.cohort.scale,
        tuple(named[column] for column in steps.features),
        tuple(named[column] for column in steps.reference),
        compact(steps),
        final.weights,
        final.intercepts,
        effects,
        np.nanmean(spreads, axis=0),
        Training(source.name, source.kind == "simulated", len(x), final.method, accuracy, permutation_p),
        _farthest((x - steps.mean) / steps.sd),
        tuple(filter(None, (Profile.learn(study.cohort.take(rows), mirbase) for rows in sites))),
        final.threshold,
        dict(final.operating_point),
    )


def _farthest(standardized: np.ndarray) -> float:
    """The training samples' 99.5th percentile or, if larger, what 1 in 1,000 new Gaussian samples would pass."""
    n_samples, size = standardized.shape
    gaussian = np.sqrt((1 + 1 / n_samples) * stats.f.ppf(0.999, size, n_samples - 1))
    return float(max(gaussian, np.percentile(np.sqrt((standardized**2).mean(axis=1)), 99.5)))
