"""What a comparison of many classes can use of a cohort, and folds that hold out whole sites."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold

from mirlib.cohort import Cohort
from mirlib.errors import InputError, listed
from mirlib.evaluate.splits import Split, patient_codes


def comparable_part(cohort: Cohort, min_patients: int = 5) -> Cohort:
    """The classes with enough patients, and the miRNAs measured in all their samples. Notes say what went."""
    patients = pd.Series(patient_codes(cohort.patients, len(cohort.labels)), cohort.labels.index)
    sizes = patients.groupby(cohort.labels).nunique()
    small, notes = sizes.index[sizes < min_patients], list(cohort.provenance.notes)
    if len(sizes) - len(small) < 2:
        found = listed(f"{label} {size}" for label, size in sizes.items())
        raise InputError(f"Two classes with {min_patients} patients each are needed; there are: {found}.")
    if len(small):
        cohort = cohort.take(~cohort.labels.isin(small))
        notes.append(f"Left out, with fewer than {min_patients} patients: {listed(small)}.")
    complete = cohort.values.notna().all()
    if complete.sum() < 2:
        raise InputError(
            "Fewer than two miRNAs are measured in every sample. If an empty cell means no reads, write 0."
        )
    if not complete.all():
        cohort = cohort.with_values(cohort.values.loc[:, complete])
        notes.append(f"Left out, since some samples lack them: {listed(complete.index[~complete])}.")
    return replace(cohort, provenance=replace(cohort.provenance, notes=tuple(notes)))


def site_folds(cohort: Cohort, site: str = "site", n_folds: int = 3, seed: int = 0) -> list[Split]:
    """Folds that each hold out whole sites, named in the column `site`.

    A fold does not test a class of which it leaves under a fifth for training, nor a patient whom it trains on.
    """
    sites = cohort.samples[site]
    if sites.isna().any() or sites.nunique() < 2:
        raise InputError(f"Holding out sites needs a value of '{site}' for every sample, and at least two values.")
    codes, patients = pd.factorize(cohort.labels, sort=True)[0], patient_codes(cohort.patients, len(sites))
    sizes, folds = np.bincount(codes), []
    splitter = StratifiedGroupKFold(min(n_folds, sites.nunique()), shuffle=True, random_state=seed)
    for train, test in splitter.split(codes, codes, pd.factorize(sites)[0]):
        learnable = np.bincount(codes[train], minlength=len(sizes)) >= sizes / 5
        fair = learnable[codes[test]] & ~np.isin(patients[test], patients[train])
        if learnable.sum() > 1 and fair.any():
            folds.append((train, test[fair]))
    if not folds:
        raise InputError(f"No value of '{site}' can be held out: classes or patients are tied to it.")
    return folds
