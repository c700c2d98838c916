"""The tissue-of-origin model: its predictions and its files."""

from __future__ import annotations

import hashlib
import io
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax

from mirlib.cohort import SEQUENCING_SCALES, Cohort
from mirlib.errors import InputError, listed
from mirlib.models.tissue.encoding import Encoding
from mirlib.models.tissue.families import Family, family_totals
from mirlib.models.tissue.network import Network
from mirlib.names import MirBase
from mirlib.store import read_document, replacing, write_document

UNKNOWN = "unknown"
MIN_DETECTED = 60  # the smallest panels in training have about this many families
_MIN_SPREAD = 2 / 3
_MIN_CORRELATION = 0.35  # about three standard errors for the smallest panel
_HOME_WEIGHT = 0.7
_NETWORKS = ("robust", "home")
_BLOCK = 2000  # samples at a time


@dataclass(frozen=True, eq=False)
class TissueModel:
    """Two networks, each with one score for each class and a last one for tissues that do not exist.

    Attributes
    ----------
    classes
        Each class's label, and its description.
    robust, home
        The first serves every sample. The second knows only the training laboratory's protocol, draws finer
        distinctions, and has a say only on samples that were evidently made by that protocol.
    temperature
        Probabilities are the softmax of the classes' scores divided by this.
    threshold
        A sample is `unknown` when its familiarity, the best class's score minus the last score, is lower.
    """

    classes: dict[str, str]
    families: list[Family]
    encoding: Encoding
    robust: Network
    home: Network
    temperature: float
    threshold: float
    trained_on: str
    simulated: bool

    def predict(self, cohort: Cohort, mirbase: MirBase | None = None, *, tumours: bool = False) -> pd.DataFrame:
        """One row a sample, which depends on no other sample.

        The model knows its miRNAs' names in every release. `mirbase` only settles those that changed meaning.

        Returns
        -------
        `sample`, `prediction`, the `probability` of `best_guess` if the sample is of a known class, its
        `description`, the `second` and `third` class with theirs, `familiarity`, `n_detected`, the miRNAs that gave
        the strongest `evidence`, and a `note`.
        """
        totals = self.read(cohort, mirbase)
        detected = (totals > 0).sum(axis=1)
        calls = pd.concat(
            [self._call(totals[start : start + _BLOCK], tumours) for start in range(0, len(totals), _BLOCK)]
        )
        calls = calls.reset_index(drop=True)
        reasons = {
            "Too few miRNAs detected.": detected < MIN_DETECTED,
            "The range is too narrow for sequencing reads.": calls.pop("spread") < _MIN_SPREAD,
            "Unlike any tissue; check the names.": calls.pop("correlation") < _MIN_CORRELATION,
            "Unlike the training samples.": calls["familiarity"] < self.threshold,
        }
        note = np.select(list(reasons.values()), list(reasons), "")
        calls.insert(0, "prediction", calls["best_guess"].where(note == "", UNKNOWN))
        calls.insert(0, "sample", cohort.values.index)
        warning = "SIMULATED: this model was trained on simulated data. " if self.simulated else ""
        warning += "" if cohort.scale in SEQUENCING_SCALES else "Taken to be sequencing reads. "
        partial = np.where(np.isnan(totals).mean(axis=1) > 0.5, " Less sure: under half the miRNAs were measured.", "")
        return calls.assign(n_detected=detected, note=np.char.strip(warning + note + partial))

    def read(self, cohort: Cohort, mirbase: MirBase | None = None) -> np.ndarray:
        """The cohort's reads in each of the model's families, NaN where not measured."""
        name, is_log = cohort.provenance.name, cohort.scale in ("log_rpm", "log")
        if is_log and cohort.values.max(axis=None) > 40:
            raise InputError(f"{name} has values above 40, so its scale is not {cohort.scale}.")
        linear = (2.0**cohort.values - 1).clip(lower=0) if is_log else cohort.values
        totals = family_totals(linear, self.families, mirbase)
        if (totals > 0).sum(axis=1).max(initial=0) < MIN_DETECTED:
            raise InputError(self._too_few(cohort, totals))
        if cohort.scale not in SEQUENCING_SCALES and (cohort.scale == "ct" or not self._spans_like_reads(totals)):
            raise InputError(
                f"The tissue model needs sequencing data. {name} is on the scale '{cohort.scale}', and its values do "
                "not span the range of reads. If it is sequencing, pass counts, RPM or log2(RPM + 1), and name "
                "the scale."
            )
        if (invalid := ((totals < 0) | np.isinf(totals)).any(axis=1)).any():
            raise InputError(f"Reads cannot be negative or infinite, as in {listed(cohort.values.index[invalid])}.")
        return totals

    def _spans_like_reads(self, totals: np.ndarray) -> bool:
        """Part of an RPM table does not sum to a million, but keeps a range that arrays and natural logs lack."""
        if (totals < 0).any():
            return False
        usable = totals[(totals > 0).sum(axis=1) >= MIN_DETECTED]
        expected = np.nanstd(np.where(np.isnan(usable), np.nan, np.log2(self.encoding.typical)), axis=1)
        return bool(np.median(np.nanstd(np.log2(usable + 1), axis=1) / expected) >= 0.85)

    def scores(self, reads: np.ndarray, measured: np.ndarray) -> np.ndarray:
        inputs = self.encoding.encode(reads, measured)
        weight = _HOME_WEIGHT * self.encoding.at_home(inputs, measured)[:, None]
        return (1 - weight) * self.robust.scores(inputs) + weight * self.home.scores(inputs)

    def _call(self, totals: np.ndarray, tumours: bool) -> pd.DataFrame:
        reads, measured = np.nan_to_num(totals).astype(float), ~np.isnan(totals)
        inputs, scores = self.encoding.encode(reads, measured), self.scores(reads, measured)
        scores[:, :-1][:, [tumours and label.startswith("normal ") for label in self.classes]] = -np.inf
        probabilities = softmax(scores[:, :-1] / self.temperature, axis=1)
        order = np.argsort(-probabilities, axis=1, kind="stable")[:, [0, 1, min(2, len(self.classes) - 1)]]
        labels, chances = np.array(list(self.classes))[order], np.take_along_axis(probabilities, order, 1).round(6)
        strongest = np.argsort(-self.robust.contributions(inputs, order[:, 0]), axis=1, kind="stable")[:, :5]
        evidence = [
            "; ".join(f"{self.families[i].name} {'high' if sample[i] > 0 else 'low'}" for i in top if sample[i])
            for sample, top in zip(inputs, strongest, strict=True)
        ]
        return pd.DataFrame(
            {
                "probability": chances[:, 0],
                "best_guess": labels[:, 0],
                "description": [self.classes[label] for label in labels[:, 0]],
                "second": labels[:, 1],
                "second_probability": chances[:, 1],
                "third": labels[:, 2],
                "third_probability": chances[:, 2],
                "familiarity": familiarity(scores).round(4),
                "evidence": evidence,
                **self.encoding.resemblance(reads, measured),
            }
        )

    def _too_few(self, cohort: Cohort, totals: np.ndarray) -> str:
        return (
            f"The panel is too small: {cohort.provenance.name} measures {(~np.isnan(totals)).any(axis=0).sum()} of the "
            f"model's {len(self.families)} miRNA families, and no sample has reads in {MIN_DETECTED} of them. Its "
            f"features are {listed(cohort.values.columns, 3)}; the model's are human miRBase names or accessions, "
            f"such as {self.families[0].precursors[0].split()[-1]}."
        )

    def save(self, path: Path | str) -> None:
        """Write `path` (JSON), and the arrays beside it as `.npz`."""
        path, packed = Path(path), io.BytesIO()
        weights = {
            f"{network}_{name}": part.astype(np.float16)
            for network in _NETWORKS
            for name, part in getattr(self, network)._asdict().items()
        }
        np.savez_compressed(packed, allow_pickle=False, **weights, **self.encoding._asdict())
        with replacing(path.with_suffix(".npz")) as scratch:
            scratch.write_bytes(packed.getvalue())
        content = {name: getattr(self, name) for name in ("trained_on", "simulated", "temperature", "threshold")}
        content |= {"arrays_sha256": hashlib.sha256(packed.getvalue()).hexdigest(), "classes": self.classes}
        write_document(path, "tissue", content | {"families": [asdict(family) for family in self.families]})

    @classmethod
    def load(cls, path: Path | str) -> TissueModel:
        document, arrays_path = read_document(path, "tissue"), Path(path).with_suffix(".npz")
        try:
            packed = arrays_path.read_bytes()
        except OSError as error:
            raise InputError(f"{path} needs {arrays_path.name} beside it: {error.strerror}.") from error
        if hashlib.sha256(packed).hexdigest() != document.get("arrays_sha256"):
            raise InputError(f"{arrays_path} is damaged, or belongs to another model. Copy both files again.")
        try:
            with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
                robust, home = (
                    Network(*(arrays[f"{network}_{name}"].astype(np.float32) for name in Network._fields))
                    for network in _NETWORKS
                )
                model = cls(
                    dict(document["classes"]),
                    [Family(**family) for family in document["families"]],
                    Encoding(*(arrays[name] for name in Encoding._fields)),
                    robust,
                    home,
                    float(document["temperature"]),
                    float(document["threshold"]),
                    str(document["trained_on"]),
                    bool(document["simulated"]),
                )
            shape = len(robust.hidden), len(robust.output_bias) - 1
            if shape != (len(model.families), len(model.classes)) or not model.temperature > 0:
                raise ValueError("its parts do not fit together")
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path} is damaged ({error}). Copy it again, or rerun notebook 07.") from error
        return model


def familiarity(scores: np.ndarray) -> np.ndarray:
    """The lead of each sample's best class over the tissues that do not exist."""
    return scores[:, :-1].max(axis=1) - scores[:, -1]
