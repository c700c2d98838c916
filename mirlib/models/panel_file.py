"""A panel's `model.json`. docs/methods/08.md describes the formats."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mirlib.cohort import SCALES
from mirlib.models.panel_calibration import Calibration
from mirlib.models.panel_features import Mirna
from mirlib.models.panel_profile import Profile
from mirlib.preprocess.normalization import Normalization
from mirlib.store import complete, read_document, write_document

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Training:
    """Where a model came from. `balanced_accuracy` is the nested estimate."""

    cohort: str
    simulated: bool
    n_samples: int
    method: str
    balanced_accuracy: float
    permutation_p: float


def write_panel(path: Path | str, model: Any) -> None:
    """Write a `PanelModel` in the newest format."""
    steps = model.normalization
    document = {
        "use": "Research use only.",
        "training": asdict(model.training),
        "classes": model.classes,
        "transform": {
            "scale": model.scale,
            "offset": steps.offset,
            "mirnas": _rows(model.mirnas, fill=steps.fill, mean=steps.mean, sd=steps.sd, had_gaps=steps.had_gaps),
            "reference": _rows(model.reference, level=steps.reference_levels),
        },
        "weights": {"coefficients": model.coefficients, "effects": model.effects, "spread": model.spread},
        "calibration": {
            "intercepts": model.intercepts,
            "threshold": model.threshold,
            "operating_point": model.operating_point,
            "local": model.calibration and asdict(model.calibration),
        },
        "farthest": model.farthest,
        "profiles": [{"limit": p.limit, "mirnas": _rows(p.mirnas, mean=p.mean, sd=p.sd)} for p in model.profiles],
    }
    write_document(path, "panel", document, version=2)


def read_panel(path: Path | str) -> dict[str, Any]:
    """The fields of a `PanelModel`."""
    document = read_document(path, "panel")
    with complete(path):
        return _fields(_from_format_1(document) if document["format_version"] == 1 else document)


def _from_format_1(old: dict[str, Any]) -> dict[str, Any]:
    """Format 1 kept no effects, so the coefficients stand in for them."""
    coefficients = np.array([row["coefficients"] for row in old["mirnas"]], dtype=float).T
    effects = (coefficients - coefficients[0]) / (np.ptp(coefficients, axis=0).mean() or 1)
    return old | {
        "transform": old,
        "weights": {"coefficients": coefficients, "effects": effects, "spread": _column(old["mirnas"], "sd")},
        "calibration": {"intercepts": old["intercepts"], "threshold": None, "operating_point": {}, "local": None},
        "farthest": float(old["farthest"]),
        "profiles": [],
    }


def _fields(document: dict[str, Any]) -> dict[str, Any]:
    transform, weights, calibration = document["transform"], document["weights"], document["calibration"]
    mirnas, reference, classes = transform["mirnas"], transform["reference"], tuple(map(str, document["classes"]))
    offset, training = float(_numbers(transform["offset"])), Training(**document["training"])
    if (
        not isinstance(training.simulated, bool)
        or not 0 < training.permutation_p <= 1
        or training.balanced_accuracy < 0
    ):
        raise ValueError("its record of the training cannot be right")
    if not mirnas or len(set(classes)) < 2 or transform["scale"] not in SCALES or offset < 0:
        raise ValueError("its panel, classes, scale or offset cannot be right")
    return {
        "classes": classes,
        "scale": transform["scale"],
        "mirnas": _named(mirnas),
        "reference": _named(reference),
        "normalization": Normalization(
            np.arange(len(reference)),
            _column(reference, "level"),
            offset,
            len(reference) + np.arange(len(mirnas)),
            _column(mirnas, "fill"),
            _column(mirnas, "mean"),
            _column(mirnas, "sd"),
            _column(mirnas, "had_gaps").astype(bool),
        ),
        "coefficients": _numbers(weights["coefficients"], len(classes), len(mirnas)),
        "intercepts": _numbers(calibration["intercepts"], len(classes)),
        "effects": _numbers(weights["effects"], len(classes), len(mirnas)),
        "spread": _numbers(weights["spread"], len(mirnas)),
        "training": training,
        "farthest": document["farthest"] and float(document["farthest"]),
        "profiles": tuple(_profile(**profile) for profile in document["profiles"]),
        "threshold": calibration["threshold"] and float(calibration["threshold"]),
        "operating_point": dict(calibration["operating_point"]),
        "calibration": calibration["local"] and Calibration(**calibration["local"]),
    }


def _profile(mirnas: Rows, limit: float) -> Profile:
    return Profile(_named(mirnas), _column(mirnas, "mean"), _column(mirnas, "sd"), float(limit))


def _rows(mirnas: Sequence[Mirna], **columns: np.ndarray) -> Rows:
    return [mirna._asdict() | {key: column[j] for key, column in columns.items()} for j, mirna in enumerate(mirnas)]


def _named(rows: Rows) -> tuple[Mirna, ...]:
    return tuple(Mirna(str(row["name"]), str(row["accession"]) if row["accession"] else None) for row in rows)


def _column(rows: Rows, key: str) -> np.ndarray:
    column = _numbers([row[key] for row in rows], len(rows))
    if key == "sd" and (column <= 0).any():
        raise ValueError("an sd is not positive")
    return column


def _numbers(values: Any, *shape: int) -> np.ndarray:
    array = np.array(values, dtype=float)
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError("a number is missing, or one too many")
    return array
