"""The one data type: a samples-by-features table with its sample sheet, scale and provenance."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mirlib.errors import InputError, listed, unknown_name

Scale = Literal["counts", "rpm", "log_rpm", "intensity", "ct", "log"]
SCALES: tuple[Scale, ...] = get_args(Scale)
SEQUENCING_SCALES: tuple[Scale, ...] = ("counts", "rpm", "log_rpm")
# A qPCR well that has not risen before this cycle is undetected.
LAST_CYCLE = 40


def label_key(label: object) -> str:
    """What is left of a label when case, spacing and the `.0` of a whole number do not count."""
    return re.sub(r"^(\d+)\.0+$", r"\1", " ".join(str(label).split()).casefold())


@dataclass(frozen=True)
class Provenance:
    """Where a cohort came from. `planted` is a simulation's truth: the features shifted in each class."""

    name: str
    kind: Literal["public", "simulated", "user"] = "user"
    citation: str = ""
    checksums: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    planted: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Cohort:
    """Expression values and what is known of their samples.

    Parameters
    ----------
    values
        Samples in rows, features in columns. A value that was not measured is NaN.
    samples
        The same rows. The class is in `label`, and the person in `patient` where people repeat.
    scale
        `counts`, `rpm`, `log_rpm` (log2(RPM + 1)), `intensity` (linear), `ct` (lower means more) or `log`.
    provenance
        Where the cohort came from, and notes on how it was read.
    skipped
        Marks the wells that were never run or were omitted, where the file shows it. Read it through `not_run`.
    """

    values: pd.DataFrame
    samples: pd.DataFrame
    scale: Scale
    provenance: Provenance = field(default_factory=lambda: Provenance("cohort"))
    skipped: pd.DataFrame | None = None

    def __post_init__(self) -> None:
        if self.scale not in SCALES:
            raise unknown_name("scale", self.scale, SCALES)
        ids = self.values.index
        if ids.has_duplicates:
            raise InputError(f"These sample ids repeat: {listed(ids[ids.duplicated()].unique())}.")
        if not ids.equals(self.samples.index):
            raise InputError("The values and the sample table must list the same samples in the same order.")

    def __repr__(self) -> str:
        n_samples, n_features = self.values.shape
        return f"Cohort({self.provenance.name}: {n_samples} samples x {n_features} features, {self.scale})"

    @property
    def labels(self) -> pd.Series:
        """Each sample's class."""
        if "label" not in self.samples:
            columns = f" Its columns are: {listed(self.samples.columns, 20)}." if self.samples.shape[1] else ""
            raise InputError(
                f"{self.provenance.name} has no labels. Pass `label`, the column that holds the classes, "
                f"and `samples` if that column is in another file.{columns}"
            )
        return self.samples["label"]

    @property
    def patients(self) -> pd.Series | None:
        """Each sample's person, or None if every sample stands alone."""
        return self.samples.get("patient")

    @property
    def not_run(self) -> pd.DataFrame:
        """True, in the shape of `values`, where a NaN is an assay that was never run and not an undetected one."""
        skipped = pd.DataFrame() if self.skipped is None else self.skipped
        return skipped.reindex(index=self.values.index, columns=self.values.columns, fill_value=False).astype(bool)

    def take(self, rows: Any) -> Cohort:
        """Some of the samples.

        Parameters
        ----------
        rows
            A boolean mask, or sample ids.
        """
        return replace(self, values=self.values.loc[rows], samples=self.samples.loc[rows])

    def with_values(self, values: pd.DataFrame, scale: Scale | None = None) -> Cohort:
        """The same samples with other values.

        Parameters
        ----------
        values
            A table with the same rows.
        scale
            The scale of the new values, if it changes.
        """
        return replace(self, values=values, scale=scale or self.scale)

    def with_notes(self, *notes: str) -> Cohort:
        """The same cohort, with more notes on what was done to it.

        Parameters
        ----------
        notes
            A sentence each.
        """
        return replace(self, provenance=replace(self.provenance, notes=(*self.provenance.notes, *notes)))

    def find_label(self, wanted: object) -> str:
        """The cohort's own spelling of a label.

        Parameters
        ----------
        wanted
            The label, in any case or spacing.
        """
        spellings = {label_key(label): label for label in self.labels.dropna().unique()}
        if label_key(wanted) not in spellings:
            raise unknown_name("class", wanted, spellings.values())
        return spellings[label_key(wanted)]

    def with_labels(self, *wanted: object) -> Cohort:
        """The samples of these classes, in their present order.

        Parameters
        ----------
        wanted
            Labels, in any case or spacing.
        """
        return self.take(self.labels.isin([self.find_label(label) for label in wanted]))


def patient_codes(groups: ArrayLike | None, n_samples: int) -> np.ndarray:
    """A number from 0 up for each sample's patient. A sample with no patient id is a patient of its own."""
    codes = np.full(n_samples, -1) if groups is None else pd.factorize(np.asarray(groups))[0]
    unknown = codes < 0
    codes[unknown] = codes.max() + 1 + np.arange(unknown.sum())
    return codes
