"""From a finished search to a locked panel."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import stats

from mirlib.classify.calibration import calibration_slope
from mirlib.evaluate.search.candidates import TrainingSet
from mirlib.evaluate.search.nested import NestedResult
from mirlib.evaluate.search.performance import nested_performance
from mirlib.models.panel import Mirna, PanelModel, Training, distance_from_training
from mirlib.names import MirBase


def lock_panel(result: NestedResult, permutation_p: float, mirbase: MirBase) -> PanelModel:
    """Fit the recommended candidate to all samples, and calibrate it on its cross-validated scores."""
    study, candidate = result.study, result.recommended
    training = TrainingSet(study, np.arange(len(study.codes)), result.search.fixed)
    (fit,) = training.fit(study.codes, [candidate])
    slope = calibration_slope(result.scores[:, :, result.search.candidates.index(candidate)], study.codes).mean()
    steps = training.normalization.keeping(fit.features)
    accessions = mirbase.resolve(study.cohort.values.columns)["accession"].fillna("")
    named = [Mirna(name, accession or None) for name, accession in accessions.items()]
    source, accuracy = study.cohort.provenance, nested_performance(result).balanced_accuracy
    n_reference = len(steps.reference)
    return PanelModel(
        study.classes,
        study.cohort.scale,
        tuple(named[column] for column in steps.features),
        tuple(named[column] for column in steps.reference),
        replace(steps, reference=np.arange(n_reference), features=n_reference + np.arange(len(steps.features))),
        slope * fit.weights,
        slope * fit.intercepts,
        _farthest(training.X[:, fit.features]),
        Training(source.name, source.kind == "simulated", len(study.codes), str(candidate), accuracy, permutation_p),
    )


def _farthest(standardized: np.ndarray) -> float:
    """The training samples' 99th percentile or, if larger, what 1 in 1,000 new Gaussian samples would pass."""
    n_samples, size = standardized.shape
    gaussian = np.sqrt((1 + 1 / n_samples) * stats.f.ppf(0.999, size, n_samples - 1))
    return float(max(gaussian, np.percentile(distance_from_training(standardized), 99)))
