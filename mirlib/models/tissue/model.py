"""The tissue-of-origin model: its predictions and its files."""

from __future__ import annotations

import hashlib
import io
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax

from mirlib.bundled import TISSUE_MODEL
from mirlib.cohort import SEQUENCING_SCALES, Cohort, Scale
from mirlib.errors import InputError, listed
from mirlib.models.tissue.assay import unlike_reads
from mirlib.models.tissue.encoding import Encoding
from mirlib.models.tissue.labels import CANCERS, FLUIDS, NORMAL, origin_of
from mirlib.models.tissue.network import Network
from mirlib.names import MirBase
from mirlib.preprocess.families import Family, family_totals
from mirlib.store import DOCUMENT_START, complete, make_way, read_document, replacing, write_document

MIN_DETECTED = 60  # families; the smallest panels in training have about this many
_UNKNOWN = "unknown"
_SURE = 0.95  # the probability that `malignant` needs for a yes or a no
_MIN_SHARE = 0.25  # of the model's families must have reads
_MIN_CORRELATION = 0.6  # sequenced tissue has 0.75 or more, qPCR of serum about 0.5, and noise 0
_HOME_WEIGHT = 0.7
_NETWORKS = ("robust", "home")
_NUMBERS = ("temperature", "threshold", "tumour_threshold")
_NEVER = float(np.finfo(np.float32).min)


@dataclass(frozen=True, eq=False, repr=False)
class TissueModel:
    """Names a sample's origin from its miRNA reads, and says separately whether it is cancer.

    `TissueModel.load()` opens the model that ships with mirlib, and `TissueClassifier` trains another.

    Parameters
    ----------
    classes
        Each class's label, and its description.
    compared
        The organs that the model has learned both with and without cancer.
    families, encoding
        The groups of miRNAs that it reads, and how their reads become the networks' inputs.
    robust, home
        Two networks, each with a score for each class and a last one for tissues that do not exist. The first serves
        every sample. The second draws finer distinctions, on samples made by the training laboratory's protocol.
    trained_on, simulated
        The training data, and whether they were simulated.
    temperature
        Probabilities are the softmax of the classes' scores divided by this.
    threshold, tumour_threshold
        A sample is `unknown` when its familiarity, the best class's score minus the last score, is lower. The second
        holds for confirmed tumours.
    """

    classes: dict[str, str]
    compared: list[str]
    families: list[Family]
    encoding: Encoding
    robust: Network
    home: Network
    trained_on: str
    simulated: bool
    temperature: float = 1.0
    threshold: float = _NEVER
    tumour_threshold: float = _NEVER

    def predict(
        self,
        data: Cohort | pd.DataFrame,
        mirbase: MirBase | None = None,
        *,
        scale: Scale = "counts",
        tumours: bool = False,
    ) -> pd.DataFrame:
        """One row a sample. Only the check that the table is sequencing looks at the other samples.

        Parameters
        ----------
        data
            A cohort, or a table with the samples in rows. An unmeasured miRNA is left out or NaN.
        mirbase
            The model knows its miRNAs' names in every release. This only settles those that changed meaning.
        scale
            The scale of a table. Counts and RPM give the same answers. A cohort has its own scale.
        tumours
            A pathologist has confirmed cancer in every sample, so the classes without cancer drop out.

        Returns
        -------
        pandas.DataFrame
            `prediction` is a cancer only where `malignant` is `yes`, and otherwise the `origin` or `unknown`.
            `best_guess` is the likeliest class, with its `probability`. `docs/methods/07.md` has all the columns.
        """
        cohort = data if isinstance(data, Cohort) else Cohort(data, data[[]], scale)
        totals = self._read(cohort, mirbase)
        reads, measured = np.nan_to_num(totals).astype(float), ~np.isnan(totals)
        spread, correlation = self.encoding.resemblance(reads, measured)
        detected = (reads > 0).sum(axis=1)
        other_assay = unlike_reads(cohort.values.to_numpy(float), reads, spread, correlation)
        # One assay made the whole table, so the samples that pass by chance go with the majority.
        other_assay |= other_assay[detected >= MIN_DETECTED].mean() > 0.5

        scores, cancer = self._scores(reads, measured), np.isin(list(self.classes), list(CANCERS))
        fluid = self._probabilities(scores) @ np.isin(list(self.classes), FLUIDS) >= _SURE
        scores[:, :-1][:, tumours & ~cancer] = -np.inf
        needed = max(MIN_DETECTED, int(_MIN_SHARE * len(self.families)))
        threshold = self.tumour_threshold if tumours else self.threshold
        reasons = {
            f"Too few miRNAs: a call needs reads in {needed} of the model's families.": detected < needed,
            "The values do not look like sequencing reads.": other_assay,
            "Unlike any sequenced tissue; check the assay and the names.": correlation < _MIN_CORRELATION,
            "This looks like a body fluid, not a tumour.": tumours & fluid,
            "Unlike the training samples.": familiarity(scores) < threshold,
        }
        note = np.select(list(reasons.values()), list(reasons), "")
        calls = self._calls(scores, note == "", cancer, tumours)
        calls.insert(0, "sample", cohort.values.index)
        warning = "SIMULATED: this model was trained on simulated data. " if self.simulated else ""
        warning += "" if cohort.scale in SEQUENCING_SCALES else "Taken to be sequencing reads. "
        evidence = self._evidence(self.encoding.encode(reads, measured), scores[:, :-1].argmax(axis=1))
        return calls.assign(evidence=evidence, n_detected=detected, note=np.char.strip(warning + note))

    def _read(self, cohort: Cohort, mirbase: MirBase | None) -> np.ndarray:
        """The cohort's reads in each of the model's families, NaN where not measured."""
        name, is_log = cohort.provenance.name, cohort.scale in ("log_rpm", "log")
        if is_log and cohort.values.max(axis=None) > 40:
            raise InputError(f"{name} has values above 40, so its scale is not {cohort.scale}.")
        linear = (2.0**cohort.values - 1).clip(lower=0) if is_log else cohort.values
        totals = family_totals(linear, self.families, mirbase)
        if (totals > 0).sum(axis=1).max(initial=0) < MIN_DETECTED:
            raise InputError(
                f"The panel is too small: {name} measures {(~np.isnan(totals)).any(axis=0).sum()} of the model's "
                f"{len(self.families)} miRNA families, and no sample has reads in {MIN_DETECTED} of them. Its "
                f"features are {listed(cohort.values.columns, 3)}; the model's are human miRBase names or "
                f"accessions, such as {self.families[0].precursors[0].split()[-1]}."
            )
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
        usable = totals[(totals > 0).sum(axis=1) >= MIN_DETECTED]
        expected = np.nanstd(np.where(np.isnan(usable), np.nan, np.log2(self.encoding.typical)), axis=1)
        return (totals < 0).sum() == 0 and np.median(np.nanstd(np.log2(usable + 1), axis=1) / expected) >= 0.85

    def _scores(self, reads: np.ndarray, measured: np.ndarray) -> np.ndarray:
        inputs = self.encoding.encode(reads, measured)
        weight = _HOME_WEIGHT * self.encoding.at_home(inputs, measured)[:, None]
        return (1 - weight) * self.robust.scores(inputs) + weight * self.home.scores(inputs)

    def _probabilities(self, scores: np.ndarray) -> np.ndarray:
        return softmax(scores[:, :-1] / self.temperature, axis=1)

    def _calls(self, scores: np.ndarray, answered: np.ndarray, cancer: np.ndarray, tumours: bool) -> pd.DataFrame:
        """Where a sample comes from, and whether it is cancer, are two questions."""
        probabilities, origins = self._probabilities(scores), np.array([origin_of(label) for label in self.classes])
        order = np.argsort(-probabilities, axis=1, kind="stable")[:, [0, 1, min(2, len(self.classes) - 1)]]
        labels, chances = np.array(list(self.classes))[order], np.take_along_axis(probabilities, order, 1).round(6)
        # A cancer of any other organ is no evidence of cancer: its healthy tissue would get the same score.
        compared = np.isin(origins, self.compared)
        yes, no = (
            answered & side[order[:, 0]] & (probabilities @ side >= _SURE)
            for side in (compared & cancer, compared & ~cancer)
        )
        origin = np.where(answered, origins[order[:, 0]], _UNKNOWN)
        return pd.DataFrame(
            {
                "prediction": np.where(answered & (yes | tumours), labels[:, 0], origin),
                "probability": chances[:, 0],
                "origin": origin,
                "malignant": np.select([yes | tumours, no], ["yes", "no"], "cannot tell"),
                "best_guess": labels[:, 0],
                "description": [self.classes[label] for label in labels[:, 0]],
                "second": labels[:, 1],
                "second_probability": chances[:, 1],
                "third": labels[:, 2],
                "third_probability": chances[:, 2],
                "familiarity": familiarity(scores).round(4),
            }
        )

    def _evidence(self, inputs: np.ndarray, best: np.ndarray) -> list[str]:
        strongest = np.argsort(-self.robust.contributions(inputs, best), axis=1, kind="stable")[:, :5]
        return [
            "; ".join(f"{self.families[i].name} {'high' if sample[i] > 0 else 'low'}" for i in top if sample[i])
            for sample, top in zip(inputs, strongest, strict=True)
        ]

    def save(self, path: Path | str) -> None:
        """Write the model as two files.

        Parameters
        ----------
        path
            The JSON file. The arrays go beside it as `.npz`. An earlier model there moves to `earlier/`.
        """
        path, packed = Path(path), io.BytesIO()
        weights = {
            f"{network}_{name}": part.astype(np.float16)
            for network in _NETWORKS
            for name, part in getattr(self, network)._asdict().items()
        }
        np.savez_compressed(packed, allow_pickle=False, **weights, **self.encoding._asdict())
        make_way(path, DOCUMENT_START, path.with_suffix(".npz"))
        with replacing(path.with_suffix(".npz")) as scratch:
            scratch.write_bytes(packed.getvalue())
        content = {name: getattr(self, name) for name in ("trained_on", "simulated", *_NUMBERS, "compared", "classes")}
        content["arrays_sha256"] = hashlib.sha256(packed.getvalue()).hexdigest()
        write_document(path, "tissue", content | {"families": [asdict(family) for family in self.families]}, version=2)

    @classmethod
    def load(cls, path: Path | str = TISSUE_MODEL) -> TissueModel:
        """Open a model that this or an earlier release saved.

        Parameters
        ----------
        path
            The JSON file, with its `.npz` beside it. By default, the model that ships with mirlib.
        """
        document, arrays_path = read_document(path, "tissue"), Path(path).with_suffix(".npz")
        with complete(path):
            packed = arrays_path.read_bytes()
            if hashlib.sha256(packed).hexdigest() != document["arrays_sha256"]:
                raise InputError(f"{arrays_path} is damaged, or belongs to another model. Copy both files again.")
            arrays = np.load(io.BytesIO(packed), allow_pickle=False)
            if document["format_version"] == 1:
                # It has one threshold, and has a normal class only for an organ with 15 samples or more.
                compared = [origin_of(label) for label in document["classes"] if label.startswith(NORMAL)]
                document |= {"compared": compared, "tumour_threshold": document["threshold"]}
            robust, home = (
                Network(*(arrays[f"{network}_{name}"].astype(np.float32) for name in Network._fields))
                for network in _NETWORKS
            )
            model = cls(
                dict(document["classes"]),
                list(document["compared"]),
                [Family(**family) for family in document["families"]],
                Encoding(*(arrays[name] for name in Encoding._fields)),
                robust,
                home,
                str(document["trained_on"]),
                bool(document["simulated"]),
                *(float(document[name]) for name in _NUMBERS),
            )
            shape = len(robust.hidden), len(robust.output_bias) - 1
            if shape != (len(model.families), len(model.classes)) or not model.temperature > 0:
                raise ValueError("its parts do not fit together")
        return model


def familiarity(scores: np.ndarray) -> np.ndarray:
    """The lead of each sample's best class over the tissues that do not exist."""
    return scores[:, :-1].max(axis=1) - scores[:, -1]
