"""Seeded, stratified splits and shuffles that keep each patient's samples together."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import StratifiedGroupKFold

from mirlib.cohort import Cohort, label_key, patient_codes
from mirlib.errors import InputError, unknown_name

Split = tuple[np.ndarray, np.ndarray]
Seed = int | np.random.Generator


def _patient_strata(labels: ArrayLike, groups: ArrayLike | None) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's patient, and each patient's stratum: the set of classes among their samples."""
    classes = pd.factorize(np.asarray(labels), sort=True)[0]
    patients = patient_codes(groups, len(classes))
    if groups is None:
        return patients, classes
    has_class = np.zeros((patients.max() + 1, classes.max() + 1), dtype=bool)
    has_class[patients, classes] = True
    return patients, np.unique(has_class[:, ::-1], axis=0, return_inverse=True)[1].ravel()


def _shuffled_within(strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Positions, stratum after stratum, in a random order within each."""
    return np.lexsort((rng.random(len(strata)), strata))


def stratified_folds(
    labels: ArrayLike, n_folds: int = 5, n_repeats: int = 1, groups: ArrayLike | None = None, seed: Seed = 0
) -> list[Split]:
    """Repeated k-fold splits as (train, test) positions, one repeat after another.

    Patients are shuffled within their class and dealt to the folds in turn. The list serves as `cv` in
    scikit-learn.

    Parameters
    ----------
    labels
        Each sample's class.
    n_folds, n_repeats
        The folds of one repeat, and the number of repeats.
    groups
        Each sample's patient. A patient's samples stay on one side of every split.
    seed
        Decides the splits.
    """
    patients, strata = _patient_strata(labels, groups)
    if not 2 <= n_folds <= len(strata):
        raise InputError(f"{n_folds} folds cannot be made from {len(strata)} independent samples.")
    rng, splits = np.random.default_rng(seed), []
    for _ in range(n_repeats):
        fold = (np.argsort(_shuffled_within(strata, rng)) % n_folds)[patients]
        splits += [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(n_folds)]
    return splits


def share_splits(
    labels: ArrayLike, train_share: float, n_splits: int = 1, groups: ArrayLike | None = None, seed: Seed = 0
) -> list[Split]:
    """Random (train, test) positions with `train_share` of each class's patients in training.

    Each class keeps a patient in training, and one for testing if it has two.

    Parameters
    ----------
    labels
        Each sample's class.
    train_share
        A number between 0 and 1.
    n_splits
        How many splits to draw.
    groups
        Each sample's patient. A patient's samples stay on one side of every split.
    seed
        Decides the splits.
    """
    if not 0 < train_share < 1:
        raise InputError(f"The training share must lie between 0 and 1, not {train_share}.")
    patients, strata = _patient_strata(labels, groups)
    sizes = np.bincount(strata)
    n_train = np.clip(np.round(train_share * sizes), 1, np.maximum(sizes - 1, 1))
    cut = (np.cumsum(sizes) - sizes + n_train)[strata]
    rng = np.random.default_rng(seed)
    masks = [(np.argsort(_shuffled_within(strata, rng)) < cut)[patients] for _ in range(n_splits)]
    return [(np.flatnonzero(train), np.flatnonzero(~train)) for train in masks]


def shuffled_labels(
    codes: np.ndarray, patients: np.ndarray, blocks: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Labels that are as likely as the true ones if class and miRNAs are unrelated.

    Patients of one class trade labels, as wholes, with others in their block. A patient with samples of several
    classes, as in a paired design, has the labels shuffled among those samples.
    """

    def dealt(values: np.ndarray, within: np.ndarray) -> np.ndarray:
        return values[_shuffled_within(within, rng)][np.argsort(np.argsort(within, kind="stable"))]

    first = np.unique(patients, return_index=True)[1]
    mixed = np.bincount(patients, codes != codes[first][patients]) > 0
    traded = codes[first]
    traded[~mixed] = dealt(traded[~mixed], blocks[first][~mixed])
    return np.where(mixed[patients], dealt(codes, patients), traded[patients])


def site_folds(cohort: Cohort, site: str = "site", n_folds: int = 3, seed: int = 0) -> list[Split]:
    """Folds that each hold out whole sites, named in the column `site`.

    A fold does not test a class of which it leaves under a fifth for training, nor a patient whom it trains on.

    Parameters
    ----------
    cohort
        A labelled cohort.
    site
        The column of the sample table that names the hospital, laboratory or batch.
    n_folds
        The most folds to make. With as many as there are sites, each holds out one site.
    seed
        Decides which sites share a fold.
    """
    columns = {label_key(name): name for name in cohort.samples}
    if label_key(site) not in columns:
        raise unknown_name("column", site, cohort.samples)
    sites = cohort.samples[columns[label_key(site)]]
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
