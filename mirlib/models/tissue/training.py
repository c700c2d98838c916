"""Train a tissue-of-origin model on one laboratory's precursor counts, so that it works on other laboratories'."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.evaluate.splits import share_splits
from mirlib.models.tissue.distortion import Distortions
from mirlib.models.tissue.encoding import Encoding, learn_encoding
from mirlib.models.tissue.families import Family, family_totals, find_families
from mirlib.models.tissue.model import MIN_DETECTED, TissueModel, familiarity
from mirlib.models.tissue.network import Network, average, train_network
from mirlib.names import MirBase
from mirlib.parallel import parallel_map

_BATCH, _CHIMERAS = 128, 24
_LEAST_RPM = 2  # a family is worth reading if a quarter of some class reaches this
_SPOILED_AT_HOME = 0.3


@dataclass(frozen=True)
class Recipe:
    """How a model is trained.

    Attributes
    ----------
    steps, width, members
        The robust network is the average of `members` networks of `width` hidden units, which each see `steps`
        batches. The home network sees half as many.
    distorted
        The share of the robust network's batches that is made to look like another laboratory's.
    balance
        A class of n samples has a prior in proportion to `n^(1 - balance)`: 1 makes all classes equal.
    hosts
        The classes that may surround a tumour, with their weights.
    held_out
        The share of patients that set the temperature and the threshold, and are not trained on. With 0, the model
        never abstains and its probabilities are not calibrated.
    abstain
        The share of the held-out samples that fall below the threshold.
    """

    steps: int = 3000
    width: int = 384
    members: int = 1
    distorted: float = 0.9
    balance: float = 0.5
    hosts: Mapping[str, float] = field(default_factory=dict)
    descriptions: Mapping[str, str] = field(default_factory=dict)
    held_out: float = 0.1
    abstain: float = 0.03
    seed: int = 0


def train_tissue_model(cohort: Cohort, mirbase: MirBase, recipe: Recipe) -> TissueModel:
    """Everything is learned from `cohort`: complete precursor counts, with `label` and `tumour` in its samples."""
    if recipe.steps < 2 or recipe.members < 1 or not (0 <= recipe.abstain < 1 and 0 <= recipe.distorted <= 1):
        raise InputError(
            "`abstain` and `distorted` are shares from 0 to 1, and training needs a network and two steps."
        )
    labels, codes = np.unique(cohort.labels, return_inverse=True)
    tumour = cohort.samples["tumour"].to_numpy(bool)
    train, held = np.arange(len(codes)), np.arange(0)
    if recipe.held_out:
        train, held = share_splits(codes, 1 - recipe.held_out, 1, cohort.patients, recipe.seed)[0]

    families, rpm = _useful_families(cohort, mirbase, codes, train)
    encoding = learn_encoding(rpm[train])
    sizes = np.bincount(codes[train])
    host_weights = (np.array([recipe.hosts.get(label, 0) for label in labels]) / sizes)[codes[train]]

    stems = np.unique([family.stem for family in families], return_inverse=True)[1]

    def source(stream: int) -> Distortions:
        return Distortions(rpm[train], codes[train], host_weights, stems, np.random.default_rng([recipe.seed, stream]))

    def train_one(member: int) -> Network:
        if member < recipe.members:
            return _train(source(member), Distortions.abroad, tumour[train], encoding, recipe)
        at_home = replace(recipe, steps=recipe.steps // 2, distorted=min(_SPOILED_AT_HOME, recipe.distorted))
        return _train(source(member), Distortions.at_home, tumour[train], encoding, at_home)

    *members, home = parallel_map(train_one, range(recipe.members + 1), "Training" if recipe.members > 1 else None)
    model = TissueModel(
        {label: recipe.descriptions.get(label, label) for label in labels},
        families,
        encoding,
        _as_stored(average(members)),
        _as_stored(home),
        temperature=1.0,
        threshold=float(np.finfo(np.float32).min),
        trained_on=f"{len(train):,} samples of {cohort.provenance.name}",
        simulated=cohort.provenance.kind == "simulated",
    )
    if not len(held):
        return model
    own, abroad = model.scores(rpm[held], np.ones_like(rpm[held], bool)), source(recipe.members + 1).abroad
    away = [model.scores(*abroad(rpm[part], tumour[part], 1)) for part in np.array_split(held, len(held) // _BATCH + 1)]
    temperature = _best_temperature(np.vstack([own, *away])[:, :-1], np.tile(codes[held], 2))
    return replace(model, temperature=temperature, threshold=float(np.quantile(familiarity(own), recipe.abstain)))


def _useful_families(
    cohort: Cohort, mirbase: MirBase, codes: np.ndarray, train: np.ndarray
) -> tuple[list[Family], np.ndarray]:
    """The families that the training samples express, and all samples' RPM in them."""
    families = find_families(tuple(cohort.values.columns), mirbase)
    reads = family_totals(cohort.values, families)
    if np.isnan(reads).any():
        raise InputError("Training needs a count of every precursor in every sample.")
    rpm = reads * (1e6 / reads.sum(axis=1, keepdims=True))
    useful = pd.DataFrame(rpm[train] >= _LEAST_RPM).groupby(codes[train]).mean().max().to_numpy() >= 0.25
    if useful.sum() < MIN_DETECTED or codes.max() < 1:
        raise InputError(f"Training needs two classes and {MIN_DETECTED} expressed miRNAs.")
    return list(compress(families, useful)), np.ascontiguousarray(rpm[:, useful])


def _train(source: Distortions, spoil: Callable, tumour: np.ndarray, encoding: Encoding, recipe: Recipe) -> Network:
    sizes = np.bincount(source.codes)
    chances = sizes[source.codes] ** -float(recipe.balance)
    batches = iter(source.rng.choice(len(chances), (recipe.steps, _BATCH), p=chances / chances.sum()))

    def next_batch() -> tuple[np.ndarray, np.ndarray]:
        rows = next(batches)
        rpm, codes = source.rpm[rows], source.codes[rows]
        rpm[:_CHIMERAS] = source.chimeras(rpm[:_CHIMERAS], codes[:_CHIMERAS])
        codes[:_CHIMERAS] = len(sizes)
        return encoding.encode(*spoil(source, rpm, tumour[rows], recipe.distorted)), codes

    return train_network(next_batch, (source.rpm.shape[1], recipe.width, len(sizes) + 1), recipe.steps, source.rng)


def _as_stored(network: Network) -> Network:
    """Rounded to half precision, so that the saved model gives the same answers."""
    return Network(*(part.astype(np.float16).astype(np.float32) for part in network))


def _best_temperature(scores: np.ndarray, codes: np.ndarray) -> float:
    """The divisor of the scores with the least log loss (Guo et al. 2017)."""

    def loss(temperature: float) -> float:
        return -float(log_softmax(scores.astype(float) / temperature, axis=1)[np.arange(len(codes)), codes].mean())

    return float(minimize_scalar(loss, bounds=(0.2, 5), method="bounded").x)
