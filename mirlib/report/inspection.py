"""`mirlib inspect`: what the reader understood of a file, as plain text."""

import re

import pandas as pd

from mirlib.datasets import geo
from mirlib.datasets.mirbase import load_mirbase
from mirlib.datasets.user import ScaleInDoubtError, Table, load_cohort
from mirlib.errors import listed
from mirlib.io.matrix import NoValuesError
from mirlib.io.samples import typed
from mirlib.io.scale import MEANINGS
from mirlib.io.source import read_sheets
from mirlib.io.vocabulary import are_mirnas


def describe_file(source: Table, samples: Table | None = None, scale: str | None = None, label: object = None) -> str:
    """Format, orientation, shape, scale, missing share, the sample columns with their counts, and how names resolve."""
    try:
        cohort = load_cohort(source, samples, label=label, scale=scale, keep_unlabelled=True)
        about_scale = f"Scale: {cohort.scale} ({MEANINGS[cohort.scale]})"
    except ScaleInDoubtError as doubt:
        cohort, about_scale = doubt.cohort, doubt.question
    except NoValuesError as error:
        if samples is not None or geo.is_accession(source) or not (sheets := read_sheets(source)):
            raise
        sheet = max(sheets.values(), key=len)
        columns = _columns({name: typed(sheet[name]) for name in sheet})
        return _printable([str(error), f"As a sample sheet, it has {len(sheet):,} rows.", *columns])
    values = cohort.values
    lines = [
        cohort.provenance.name,
        cohort.provenance.notes[0],
        f"Shape: {len(values):,} samples x {values.shape[1]:,} features",
        f"Samples: {listed(values.index, 4)}",
        f"Features: {listed(values.columns, 4)}",
        about_scale,
        f"Values: {values.min().min():.6g} to {values.max().max():.6g}",
        f"Missing: {values.isna().to_numpy().mean():.1%}",
        *_columns(dict(cohort.samples.items())),
        *_names(values.columns),
        "How it was read:",
        *(f"  {note}" for note in cohort.provenance.notes[1:]),
    ]
    return _printable(lines)


def _printable(lines: list[str]) -> str:
    """Control characters in a user's names must not reach the terminal."""
    return "\n".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line) for line in lines)


def _columns(columns: dict[str, pd.Series]) -> list[str]:
    if not columns:
        return ["Sample columns: none. To add labels, pass a sample sheet as `samples`."]
    lines = ["Sample columns:"]
    for name, column in columns.items():
        counts = column.value_counts()
        if column.dtype.kind == "f" and len(counts) > 5:
            summary = f"numbers from {column.min():g} to {column.max():g}"
        elif name == "label" or 0 < len(counts) <= min(20, max(2, column.count() - 1)):
            summary = listed(
                (f"{value:{'g' if column.dtype.kind == 'f' else '.60'}} {n}" for value, n in counts.items()), 40
            )
        else:
            summary = f"{len(counts):,} different entries"
        lines.append(f"  {name}: {summary}" + (f"; {column.isna().sum()} empty" if column.hasnans else ""))
    return lines


def _names(features: pd.Index) -> list[str]:
    if not are_mirnas(features):
        return ["Names: these are not miRNA names, so miRBase was not consulted."]
    mirbase = load_mirbase(required=False)
    if not mirbase.has_history:
        return ["Names: not checked, because miRBase could not be had. They will match by spelling alone."]
    found = mirbase.resolve(features)
    ambiguous, unknown = (found[found["status"] == status] for status in ("ambiguous", "unknown"))
    kinds = listed(f"{n:,} {kind}" for kind, n in found["kind"].value_counts().items())
    lines = [
        f"Names: {(found['status'] == 'matched').sum():,} matched in miRBase ({kinds or 'none'}), "
        f"{len(ambiguous):,} ambiguous, {len(unknown):,} unknown"
    ]
    if len(ambiguous):
        lines.append(f"  Ambiguous: {listed((f'{name} ({to})' for name, to in ambiguous['current'].items()), 20)}")
    if len(unknown):
        lines.append(f"  Unknown: {listed(unknown.index, 20)}")
    return lines
