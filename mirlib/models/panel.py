"""A locked panel: what to measure, how to normalise it, and the coefficients."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax

from mirlib.cohort import SCALES, SEQUENCING_SCALES, Cohort, Scale
from mirlib.errors import InputError, listed
from mirlib.names import MirBase
from mirlib.preprocess.reference import Normalization
from mirlib.preprocess.scales import log_levels
from mirlib.store import read_document, write_document

_STATISTICS = ("fill", "mean", "sd")


class Mirna(NamedTuple):
    """A feature as the training file spelt it, and its miRBase accession if it has one."""

    name: str
    accession: str | None


@dataclass(frozen=True)
class Training:
    """Where a model came from. `balanced_accuracy` is the nested estimate."""

    cohort: str
    simulated: bool
    n_samples: int
    method: str
    balanced_accuracy: float
    permutation_p: float


@dataclass(frozen=True, eq=False)
class PanelModel:
    """`softmax(coefficients @ z + intercepts)`, where z is one sample's standardised panel.

    The columns of `normalization` are the `reference` followed by the `mirnas`. Probabilities suppose that the
    classes are equally common. Beyond `farthest`, the root mean square of z, the model abstains.
    """

    classes: tuple[str, ...]
    scale: Scale
    mirnas: tuple[Mirna, ...]
    reference: tuple[Mirna, ...]
    normalization: Normalization
    coefficients: np.ndarray
    intercepts: np.ndarray
    farthest: float
    training: Training

    def table(self) -> pd.DataFrame:
        """The panel, with each class's log odds against the first for one SD of each miRNA."""
        against_first = self.coefficients[1:] - self.coefficients[0]
        weights = {f"weight for {name}": row for name, row in zip(self.classes[1:], against_first, strict=True)}
        return pd.DataFrame(self.mirnas, columns=["miRNA", "accession"]).assign(**weights).set_index("miRNA")

    def accepts(self, scale: Scale) -> bool:
        """Whether values on `scale` can be brought to the training scale. The reference removes any unit."""
        return scale == self.scale or bool(self.reference and {scale, self.scale} <= {*SEQUENCING_SCALES})

    def predict(self, cohort: Cohort, mirbase: MirBase) -> pd.DataFrame:
        """Classify each sample alone.

        The `prediction` is `unknown`, and `note` says why, for a sample that lacks a panel miRNA which no
        training sample lacked, that detected under half of the reference, or that lies far from the training
        samples. `probability` is that of the `best_guess`.
        """
        if not self.accepts(cohort.scale):
            raise InputError(
                f"The panel was trained on the scale '{self.scale}', and {cohort.provenance.name} is on "
                f"'{cohort.scale}'. If that was misread, pass the right scale; otherwise train a panel on this assay."
            )
        return self.predict_any_scale(cohort, mirbase)

    def predict_any_scale(self, cohort: Cohort, mirbase: MirBase) -> pd.DataFrame:
        """`predict`, for another kind of assay too. There only the ranking of the samples has a meaning."""
        levels = self._levels(cohort, mirbase)
        standardized = self.normalization.standardized(levels)
        probabilities = softmax(standardized @ self.coefficients.T + self.intercepts, axis=1)
        distances = distance_from_training(standardized)
        best = np.array(self.classes)[probabilities.argmax(axis=1)]
        doubts = self._doubts(levels, distances > self.farthest)
        n_detected = np.isfinite(levels[:, self.normalization.reference]).sum(axis=1)
        cautions = [
            *(["SIMULATED: the model was trained on simulated data"] if self.training.simulated else []),
            *(["the panel did not beat chance in training"] if self.training.permutation_p >= 0.05 else []),
        ]
        return pd.DataFrame(
            {
                "sample": cohort.values.index,
                "prediction": np.where([bool(reasons) for reasons in doubts], "unknown", best),
                "probability": probabilities.max(axis=1),
                "best_guess": best,
                **{f"probability_{name}": probabilities[:, k] for k, name in enumerate(self.classes)},
                "distance": distances,
                "reference_detected": n_detected,
                "note": ["; ".join(cautions + reasons) for reasons in doubts],
            }
        )

    def _doubts(self, levels: np.ndarray, far: np.ndarray) -> list[list[str]]:
        steps, names = self.normalization, np.array([mirna.name for mirna in self.mirnas])
        lacking = ~np.isfinite(steps.unfilled(levels)) & ~steps.had_gaps
        unanchored = 2 * np.isfinite(levels[:, steps.reference]).sum(axis=1) < len(self.reference)
        return [
            [f"no value for {listed(names[lacking[row]])}"] * bool(lacking[row].any())
            + ["under half of the reference was detected"] * bool(unanchored[row])
            + ["unlike the training samples"] * bool(far[row])
            for row in range(len(levels))
        ]

    def _levels(self, cohort: Cohort, mirbase: MirBase) -> np.ndarray:
        """The reference and the panel, found in a cohort by accession. An absent reference miRNA is NaN."""
        wanted = self.reference + self.mirnas
        found = _find(wanted, list(cohort.values.columns), mirbase)
        if absent := [mirna.name for mirna in self.mirnas if not found[mirna]]:
            hint = "" if mirbase.has_history else " Without the miRBase history, names match by spelling alone."
            raise InputError(f"{cohort.provenance.name} lacks these miRNAs of the panel: {listed(absent, 100)}.{hint}")
        absent = [mirna.name for mirna in self.reference if not found[mirna]]
        if 2 * len(absent) > len(self.reference):
            raise InputError(
                f"Samples are normalised by {len(self.reference)} reference assays, of which at least half must be "
                f"measured. {cohort.provenance.name} lacks: {listed(absent, 100)}."
            )
        columns = [cohort.values[found[mirna]].mean(axis=1) for mirna in wanted]
        return log_levels(cohort.with_values(pd.concat(columns, axis=1)))

    def save(self, path: Path | str) -> None:
        steps = self.normalization
        mirnas = [
            mirna._asdict()
            | {name: getattr(steps, name)[j] for name in (*_STATISTICS, "had_gaps")}
            | {"coefficients": self.coefficients[:, j]}
            for j, mirna in enumerate(self.mirnas)
        ]
        reference = [mirna._asdict() | {"level": steps.reference_levels[j]} for j, mirna in enumerate(self.reference)]
        head = {"use": "Research use only.", "training": asdict(self.training), "classes": self.classes}
        body = {"scale": self.scale, "offset": steps.offset, "farthest": self.farthest, "intercepts": self.intercepts}
        write_document(path, "panel", head | body | {"mirnas": mirnas, "reference": reference})

    @classmethod
    def load(cls, path: Path | str) -> PanelModel:
        document = read_document(path, "panel")
        try:
            return cls._from_document(document)
        except (KeyError, TypeError, ValueError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(f"{path} is damaged ({cause}). Restore it, or run notebook 06 again.") from error

    @classmethod
    def _from_document(cls, document: dict[str, Any]) -> PanelModel:
        mirnas, reference, classes = document["mirnas"], document["reference"], tuple(map(str, document["classes"]))
        fill, mean, sd = (_numbers([row[name] for row in mirnas], len(mirnas)) for name in _STATISTICS)
        offset, training = float(_numbers(document["offset"])), Training(**document["training"])
        if not isinstance(training.simulated, bool) or not 0 < training.permutation_p <= 1:
            raise ValueError("its record of the training cannot be right")
        if not mirnas or len(set(classes)) < 2 or document["scale"] not in SCALES or offset < 0 or (sd <= 0).any():
            raise ValueError("its panel, classes, scale, offset or an sd cannot be right")
        steps = Normalization(
            np.arange(len(reference)),
            _numbers([row["level"] for row in reference], len(reference)),
            offset,
            len(reference) + np.arange(len(mirnas)),
            fill,
            mean,
            sd,
            np.array([bool(row["had_gaps"]) for row in mirnas]),
        )
        coefficients = _numbers([row["coefficients"] for row in mirnas], len(mirnas), len(classes)).T
        intercepts = _numbers(document["intercepts"], len(classes))
        named, farthest = (_named(mirnas), _named(reference)), float(_numbers(document["farthest"]))
        return cls(classes, document["scale"], *named, steps, coefficients, intercepts, farthest, training)


def distance_from_training(standardized: np.ndarray) -> np.ndarray:
    """Each sample's root mean square over the standardised panel: about 1 for a sample like the training ones."""
    return np.sqrt((standardized**2).mean(axis=1))


def _numbers(values: Any, *shape: int) -> np.ndarray:
    array = np.array(values, dtype=float)
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError("a number is missing, or one too many")
    return array


def _named(rows: list[dict[str, Any]]) -> tuple[Mirna, ...]:
    return tuple(Mirna(str(row["name"]), str(row["accession"]) if row["accession"] else None) for row in rows)


def _find(wanted: Sequence[Mirna], columns: list[str], mirbase: MirBase) -> dict[Mirna, list[str]]:
    """The columns that measure each miRNA. Its old name serves too, unless that now means another miRNA."""
    by_accession = mirbase.match([mirna.accession for mirna in wanted if mirna.accession], columns)
    by_name = mirbase.match([mirna.name for mirna in wanted], columns)
    meanings = mirbase.resolve(columns)["accession"].dropna()
    found = {}
    for mirna in wanted:
        named = [mirna.name] if mirna.name in columns else by_name[mirna.name]
        if mirna.accession:
            named = by_accession[mirna.accession] or [name for name in named if name not in meanings.index]
        found[mirna] = [mirna.name] if mirna.name in named else named
    return found
