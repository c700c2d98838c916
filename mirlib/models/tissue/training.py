"""Train a tissue-of-origin model on one laboratory's precursor counts, so that it works on other laboratories'."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin

from mirlib.classify.calibration import calibration_slope
from mirlib.cohort import Provenance, patient_codes
from mirlib.errors import InputError
from mirlib.evaluate.splits import share_splits
from mirlib.models.tissue.distortion import FEW, Distortions
from mirlib.models.tissue.encoding import Encoding, learn_encoding
from mirlib.models.tissue.labels import CANCERS, NORMAL, is_tissue, origin_of
from mirlib.models.tissue.model import MIN_DETECTED, TissueModel, familiarity
from mirlib.models.tissue.network import Network, average, train_network
from mirlib.names import MirBase
from mirlib.parallel import parallel_map
from mirlib.preprocess.families import Family, family_totals, find_families

_BATCH, _CHIMERAS = 128, 24
_LEAST_RPM = 2  # a family is worth reading if a quarter of some class reaches this


@dataclass(eq=False, repr=False)
class TissueClassifier(ClassifierMixin, BaseEstimator):
    """Learns a `TissueModel`. As a scikit-learn classifier, it can be tested with `cross_predict`.

    Parameters
    ----------
    mirbase
        Says which precursors share a mature miRNA. Without it, each stands alone.
    groups
        Each sample's patient, by sample id; for a material, its study. By default all samples are unrelated.
    steps, width, members
        The robust network is the average of `members` networks of `width` hidden units, which each see `steps`
        batches. The home network sees half as many.
    distorted
        The share of the robust network's samples that is made to look like another laboratory's.
    balance
        A class of n samples has a prior in proportion to `n^(1 - balance)`: 1 makes all classes equal.
    held_out
        The share of patients that set the temperature and the thresholds, and are not trained on. With 0, no
        sample is too unfamiliar, and the probabilities are not calibrated.
    abstain
        The share of the held-out samples that fall below a threshold.
    min_normals
        The normal samples that an organ needs before the model may call it malignant or not. By the rule of three,
        fewer than 30 cannot show that under a tenth of its healthy tissue passes for cancer.
    provenance
        Where the training data are from. The model records their name, and whether they are simulated.
    seed
        Decides everything random.

    Attributes
    ----------
    model_
        The locked model.
    """

    mirbase: MirBase | None = None
    groups: pd.Series | None = None
    steps: int = 2500
    width: int = 256
    members: int = 1
    distorted: float = 0.9
    balance: float = 0.5
    held_out: float = 0.1
    abstain: float = 0.03
    min_normals: int = 30
    provenance: Provenance | None = None
    seed: int = 0

    def __sklearn_clone__(self) -> TissueClassifier:
        """The parameters are never changed, and a deep copy of miRBase is slow."""
        return replace(self)

    def fit(self, X: pd.DataFrame, y: ArrayLike) -> TissueClassifier:
        """Learn everything from these samples.

        Parameters
        ----------
        X
            Counts of precursors.
        y
            A TCGA code for a cancer, or `normal <organ>`; these samples are complete, and from one laboratory. Any
            other label is a material without cancer, such as `immune cells`, from other laboratories.
        """
        if self.steps < 2 or self.members < 1 or not (0 <= self.abstain < 1 and 0 <= self.distorted <= 1):
            raise InputError("`abstain` and `distorted` are shares from 0 to 1, and training needs a network.")
        labels = np.asarray(y, str)
        self.classes_, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        groups = patient_codes(None if self.groups is None else self.groups.loc[X.index], len(X))
        held, tissue = np.zeros(len(X), bool), is_tissue(labels)
        if self.held_out:
            held[share_splits(codes, 1 - self.held_out, 1, groups, self.seed)[0][1]] = True
        held &= tissue

        families, rpm = _useful_families(X, self.mirbase or MirBase(), codes, ~held & tissue & (sizes >= FEW)[codes])
        encoding = learn_encoding(rpm[~held & tissue])
        levels = np.where(np.isnan(rpm), np.nan, encoding.levels(np.nan_to_num(rpm), ~np.isnan(rpm)))
        stems = np.unique([family.stem for family in families], return_inverse=True)[1]
        source = Distortions(levels[~held], labels[~held], groups[~held], stems, np.random.default_rng(self.seed))
        home, *members = parallel_map(lambda number: self._network(source, encoding, number), range(self.members + 1))

        organs = {origin_of(label) for label in self.classes_ if label in CANCERS}
        provenance = self.provenance or Provenance("a cohort")
        self.model_ = TissueModel(
            classes={label: CANCERS.get(label, [label])[0] for label in self.classes_.tolist()},
            compared=sorted(organ for organ in organs if (labels == NORMAL + organ).sum() >= self.min_normals),
            families=families,
            encoding=encoding,
            robust=average(members),
            home=average([home]),
            trained_on=f"{(~held).sum():,} samples of {provenance.name}",
            simulated=provenance.kind == "simulated",
        )
        if held.any():
            self.model_ = self._calibrated(source, levels[held], codes[held])
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """Each sample's likeliest class. `model_.predict` gives the whole answer, and may abstain.

        Parameters
        ----------
        X
            Counts or RPM, under the names of any release of miRBase.
        """
        totals = family_totals(X, self.model_.families)
        return self.classes_[self.model_._scores(np.nan_to_num(totals), ~np.isnan(totals))[:, :-1].argmax(axis=1)]

    def _network(self, shared: Distortions, encoding: Encoding, number: int) -> Network:
        """Network 0 is the home network."""
        source = copy(shared)
        source.rng = np.random.default_rng([self.seed, number + 1])
        # A batch for abroad costs more to make than to learn from, so each is shown three times, 50 steps apart.
        abroad = source.abroad, self.distorted, self.steps, 3
        spoil, share, steps, showings = abroad if number else (source.at_home, self.distorted / 6, self.steps // 2, 1)
        sizes = np.bincount(source.codes)
        chances = sizes[source.codes] ** -float(self.balance)

        def batch(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            rpm, codes = source.rpm[rows], source.codes[rows]
            rpm[:_CHIMERAS] = source.chimeras(rpm[:_CHIMERAS], codes[:_CHIMERAS])
            codes[:_CHIMERAS] = len(sizes)
            return encoding.encode(*spoil(rpm, codes, share)), codes

        draws = (source.rng.choice(len(chances), (50, _BATCH), p=chances / chances.sum()) for _ in range(steps))
        batches = (shown for block in draws for shown in showings * [batch(rows) for rows in block])
        return train_network(batches, (source.rpm.shape[1], self.width, len(sizes) + 1), steps, source.rng)

    def _calibrated(self, source: Distortions, rpm: np.ndarray, codes: np.ndarray) -> TissueModel:
        """The temperature and thresholds, from held-out tissue as it is and as other laboratories would see it."""
        parts = np.array_split(np.arange(len(rpm)), len(rpm) // _BATCH + 1)
        own = self.model_._scores(rpm, np.ones_like(rpm, bool))
        away = [self.model_._scores(*source.abroad(rpm[part], codes[part], 1)) for part in parts]
        scores, twice = np.vstack([own, *away]), np.tile(codes, 2)
        return replace(
            self.model_,
            temperature=1 / float(calibration_slope(scores[:, :-1], twice, balanced=False)),
            threshold=float(np.quantile(familiarity(own), self.abstain)),
            tumour_threshold=float(
                np.quantile(familiarity(scores[source.cancer[twice]][:, source.cancer]), self.abstain)
            ),
        )


def _useful_families(
    counts: pd.DataFrame, mirbase: MirBase, codes: np.ndarray, choosers: np.ndarray
) -> tuple[list[Family], np.ndarray]:
    """The families that the `choosers` express, and all samples' RPM in them."""
    families = find_families(tuple(counts.columns), mirbase)
    reads = family_totals(counts, families)
    rpm = reads * (1e6 / np.nansum(reads, axis=1, keepdims=True))
    useful = pd.DataFrame(rpm[choosers] >= _LEAST_RPM).groupby(codes[choosers]).mean().max().to_numpy() >= 0.25
    if useful.sum() < MIN_DETECTED or codes.max() < 1 or np.isnan(rpm[choosers]).any():
        raise InputError(
            f"Training needs two classes, {MIN_DETECTED} expressed miRNAs, and a count of every precursor in each "
            "tissue sample. A tissue's label is a TCGA code or `normal <organ>`."
        )
    return list(compress(families, useful)), np.ascontiguousarray(rpm[:, useful])


def as_precursors(values: pd.DataFrame, precursors: Sequence[str], mirbase: MirBase) -> pd.DataFrame:
    """Mature miRNAs' reads under the names of precursors, so that they can join a table of precursor counts.

    Each family's sum stands under its first precursor, and the others are NaN. So is a family that `values` lacks, or
    merges with another in a name such as `hsa-miR-23a-3p/23b-3p`.

    Parameters
    ----------
    values
        Counts, with the samples in rows.
    precursors
        The columns of the other table.
    mirbase
        Says which mature miRNAs come from which precursor.
    """
    families = find_families(tuple(precursors), mirbase)
    totals = family_totals(values.filter(regex="^[^/]*$"), families, mirbase)
    firsts = ["hsa-" + family.name.removesuffix(" family") for family in families]
    return pd.DataFrame(totals, values.index, firsts).reindex(columns=precursors)
