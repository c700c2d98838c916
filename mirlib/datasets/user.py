"""The one reader for users' own cohorts."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort, Provenance
from mirlib.datasets import geo
from mirlib.datasets.download import sha256
from mirlib.datasets.mirbase import load_mirbase
from mirlib.errors import InputError, listed
from mirlib.io.features import keep_candidates
from mirlib.io.matrix import Known, Matrix
from mirlib.io.numbers import matches
from mirlib.io.repeats import merge_repeats
from mirlib.io.samples import join, with_roles
from mirlib.io.scale import MEANINGS, find_scale, named_scale, on_scale
from mirlib.io.source import locate, read_matrix, read_sheets
from mirlib.io.vocabulary import SAMPLE_HEADER, TCGA_UNIT, loose, means

Table: TypeAlias = str | Path | pd.DataFrame


class ScaleInDoubtError(InputError):
    """Values that fit several scales. `cohort` is on the likeliest, and `question` lists them."""

    def __init__(self, cohort: Cohort, question: str) -> None:
        super().__init__(f"{cohort.provenance.name}: {question}")
        self.cohort, self.question = cohort, question


def load_cohort(
    matrix: Table | Any,
    samples: Table | pd.Series | None = None,
    *,
    label: object = None,
    group: object = None,
    scale: str | None = None,
    covariates: Sequence[object] = (),
    expected_scale: str | None = None,
    keep_controls: bool = False,
    keep_unlabelled: bool = False,
    listed_only: bool = False,
) -> Cohort:
    """Read a cohort. `provenance.notes` says what was understood, and what was left out.

    Parameters
    ----------
    matrix
        A tool's export, any other table, a workbook (`book.xlsx#Sheet` picks a sheet), a folder or archive with a file
        for each sample, a GEO file or accession (`GSE123`, `GSE123-GPL4`, `GSE123/supplement.txt.gz`), a DataFrame
        with samples in rows, or an AnnData.
    samples
        The sample sheet, joined by id. Not needed if the matrix or its workbook holds the labels.
    label, group
        The columns of the class and of the person, which become `label` and `patient`.
    scale
        `counts`, `rpm`, `log_rpm`, `intensity`, `ct`, `log`, or `log10` or `ln`, which are turned into log2. By default
        it is found from evidence in the file. Where there is none, the error lists the choices.
    covariates
        Columns that describe the samples, and so are never read as features.
    expected_scale
        A model's own scale. It lets raw Ct and part of a table of RPM pass without further evidence.
    keep_controls, keep_unlabelled
        Keep spike-ins and reference RNAs such as U6, and samples whose label is empty.
    listed_only
        Leave out the samples that the sheet does not list. By default they are refused.
    """
    if isinstance(label, list | np.ndarray | pd.Series) or isinstance(group, list | np.ndarray | pd.Series):
        raise InputError("`label` and `group` name columns. Pass the labels themselves as `samples`, indexed by id.")
    matrix, samples, is_required = _downloaded(matrix, samples)
    sheets = {} if samples is None else read_sheets(samples)
    sheet_path = locate(samples)[0] if isinstance(samples, str | Path) else None
    is_gdc = any({"file_id", "barcode"} <= {*sheet} for sheet in sheets.values())
    id_columns = (
        sheet[name]
        for sheet in sheets.values()
        for name in sheet
        if name in sheet.columns[:3] or means(name, SAMPLE_HEADER)
    )
    ids = (cell for column in id_columns for cell in column.dropna().tolist())
    named = (name for name in (label, group, *covariates) if name is not None)
    known = Known(frozenset(map(loose, ids)), frozenset(map(loose, named)))

    found = read_matrix(matrix, known, sheet_path if is_gdc else None)
    name = locate(matrix)[0].name if isinstance(matrix, str | Path) else f"the {type(matrix).__name__}"
    found.notes.insert(0, f"The format is {found.format}.")
    _check_ids(found, name)
    if (sheets := sheets or found.sheets) and not (is_gdc and "file_id" in found.samples):
        join(found, sheets, is_required, listed_only)
    _offer_prefix(found)
    table = with_roles(found.samples, label, group, covariates, found.notes)
    if "label" in table and table["label"].hasnans and not keep_unlabelled:
        found.note("Left out for lack of a label", table.index[table["label"].isna()])
        table = table[table["label"].notna()]
    empty = found.values.index[~np.isfinite(found.values.to_numpy()).any(axis=1)]
    found.note("Left out for lack of values", empty)
    table = table.drop(empty, errors="ignore") if len(empty) else table
    if not len(table):
        raise InputError(f"{name} has no sample with values" + " and a label" * ("label" in table) + ".")

    _use_mirbase(found)
    scales, reason = find_scale(found, expected_scale) if scale is None else named_scale(found, scale, name)
    if len(scales) == 1:
        found.notes.append(f"The scale is {scales[0]}, because {reason}.")
    chosen, skipped = on_scale(found, scales[0])
    merge_repeats(found, are_reads=chosen in ("counts", "rpm"))
    keep_candidates(found, chosen, keep_controls)
    skipped = None if skipped is None else skipped.T.groupby(level=0).all().T
    checksums = {path.name: sha256(path) for path in [*found.files, sheet_path] if path and path.is_file()}
    # The template's samples are named so, and a run on them must not pass for a finding.
    is_simulated = matches(table.index, "simulated.*").all()
    provenance = Provenance(name, "simulated" if is_simulated else "user", "", checksums, tuple(found.notes))
    cohort = Cohort(found.values.reindex(table.index), table, chosen, provenance, skipped)
    if len(scales) > 1:
        choices = "; ".join(f"{choice} ({MEANINGS[choice]})" for choice in scales)
        raise ScaleInDoubtError(
            cohort, f"The scale is in doubt: {reason}. Pass `scale` (--scale) as one of: {choices}."
        )
    return cohort


def _downloaded(matrix: Any, samples: Any) -> tuple[Any, Any, bool]:
    """Files in place of GEO accessions, and whether the user chose the sample sheet."""
    described = None
    if geo.is_accession(matrix):
        matrix, described = geo.open_series(matrix)
    if geo.is_accession(samples):
        samples = geo.open_samples(samples)
    return matrix, described if samples is None else samples, samples is not None


def _check_ids(found: Matrix, name: str) -> None:
    index = found.values.index.str.replace(TCGA_UNIT, "", regex=True)
    if index.has_duplicates:
        raise InputError(
            f"These sample ids repeat in {name}: {listed(index[index.duplicated()].unique())}. "
            "Give each sample its own id, and put labels on a second header line or in a sample sheet."
        )


def _offer_prefix(found: Matrix) -> None:
    """Ids such as AD.1 and control.1 may carry the class. It is offered, and never assumed."""
    prefix = found.samples.index.str.rstrip("-0123456789 ._#()")
    if found.samples.columns.empty and 2 <= prefix.nunique() <= min(10, len(prefix) / 2):
        found.samples = found.samples.assign(id_prefix=prefix)


def _use_mirbase(found: Matrix) -> None:
    """Only miRBase can tell which accessions on an array are human, and what the GDC's isoforms are called."""
    names = found.values.columns
    is_probe = matches(names, r"MI(MAT)?\d{7}(_[sx])?_st")
    if is_probe.any() and found.species in ("", "hsa"):
        is_human = names.str.partition("_").get_level_values(0).map(load_mirbase().current_name).notna()
        found.note("Probes for other species are left out", names[is_probe & ~is_human])
        found.values = found.values.loc[:, is_human | ~is_probe]
    elif re.search("GDC|isoforms", found.format) and matches(names, r"MIMAT\d{7}").all():
        mirbase = load_mirbase(required=False)
        found.values = found.values.rename(columns=lambda accession: mirbase.current_name(accession) or accession)
