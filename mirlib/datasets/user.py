"""The one reader for users' own cohorts."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from mirlib.cohort import LAST_CYCLE, Cohort, Provenance
from mirlib.datasets import geo
from mirlib.datasets.download import sha256
from mirlib.errors import InputError, listed
from mirlib.io import gdc
from mirlib.io import vocabulary as words
from mirlib.io.numbers import matches
from mirlib.io.samples import categories, id_column, join, with_roles
from mirlib.io.scale import Guess, check_scale, guess_scale, with_expectation, without_undetected
from mirlib.io.source import Source
from mirlib.io.wide import Matrix
from mirlib.names import is_control

__all__ = ["load_cohort"]

Table: TypeAlias = str | Path | pd.DataFrame


class ScaleInDoubtError(InputError):
    """Values that fit several scales. `cohort` is on the likeliest, and `question` lists them."""

    def __init__(self, cohort: Cohort, question: str) -> None:
        super().__init__(f"{cohort.provenance.name}: {question}")
        self.cohort, self.question = cohort, question


def load_cohort(
    matrix: Table,
    samples: Table | pd.Series | None = None,
    *,
    label: object = None,
    group: object = None,
    scale: str | None = None,
    covariates: Sequence[object] = (),
    expected_scale: str | None = None,
    keep_controls: bool = False,
    keep_unlabelled: bool = False,
) -> Cohort:
    """Read a cohort. `provenance.notes` says what was understood, and what was left out.

    Parameters
    ----------
    matrix
        A table, workbook (`book.xlsx#Sheet` picks a sheet), GDC cart, GEO series matrix, GEO accession
        (`GSE123`, `GSE123-GPL4`, `GSE123/supplement.txt.gz`) or DataFrame, in either orientation.
    samples
        The sample sheet, joined by id. Not needed if the matrix or its workbook holds the labels.
    label, group
        The columns of the class and of the person, which become `label` and `patient`.
    scale
        Inferred by default. Where it is in doubt, the error lists the choices.
    covariates
        Columns that describe the samples, and so are never read as features.
    expected_scale
        Settles a doubt if the values fit it, as a model's own scale does for new samples.
    keep_controls, keep_unlabelled
        Keep spike-ins and reference RNAs such as U6, and samples whose label is empty.
    """
    source, sheet = _sources(matrix, samples)
    named = [str(name) for name in (label, group, *covariates) if name is not None]
    found = _cart(source, sheet) if source.is_cart else _joined(source, sheet, named, samples is not None)
    notes = found.notes
    checksums = {path.name: sha256(path) for path in source.paths() + (sheet.paths() if sheet else [])}
    table = with_roles(found.samples, label, group, covariates, notes)
    if "label" in table and table["label"].hasnans and not keep_unlabelled:
        notes.append(f"Left out for lack of a label: {listed(table.index[table['label'].isna()])}.")
        table = table[table["label"].notna()]
    values = found.values.loc[table.index]
    if not values.notna().to_numpy().any():
        raise InputError(f"{source.name} has no sample with values" + " and a label" * ("label" in table) + ".")

    has_mirnas = words.are_mirnas(values.columns)
    if scale is None:
        guess = _guess(found, has_mirnas, expected_scale)
        origin = f"inferred because {guess.reason}"
    else:
        guess, origin = Guess((check_scale(values, scale, source.name),), ""), "as given"
    if len(guess.scales) == 1:
        notes.append(f"The scale is {guess.scales[0]}, {origin}.")
    if guess.scales == ("ct",):
        values = without_undetected(values)
        notes.append(f"A lower Ct means more. Undetermined, blank and raw Ct of {LAST_CYCLE} or more are undetected.")
    values = _tidy_features(values, has_mirnas and not keep_controls, notes)
    # The template's samples are named so, and a run on them must not pass for a finding.
    is_simulated = values.index.str.startswith("simulated").all()
    provenance = Provenance(source.name, "simulated" if is_simulated else "user", "", checksums, tuple(notes))
    cohort = Cohort(values, table, guess.scales[0], provenance)
    if len(guess.scales) > 1:
        raise ScaleInDoubtError(cohort, guess.question())
    return cohort


def load_validation(
    training: Cohort, matrix: Table, samples: Table | None, *, label: object, group: object, scale: str | None
) -> Cohort:
    """A second cohort for a model of `training`. It need not have the column `group`."""
    try:
        cohort = load_cohort(
            matrix, samples, label=label, scale=scale, expected_scale=training.scale, keep_controls=True
        )
    except InputError as error:
        message = re.sub(r"`(matrix|samples|scale)`", r"`validation_\1`", str(error))
        raise InputError(f"The validation cohort cannot be read. {message}") from error
    sheet = cohort.samples
    named = [name for name in sheet if group is not None and words.loose(name) == words.loose(group)]
    return replace(cohort, samples=sheet.assign(patient=categories(sheet[named[0]].astype("str")))) if named else cohort


def _guess(found: Matrix, has_mirnas: bool, expected: str | None) -> Guess:
    if found.scale:
        return Guess((found.scale,), "the file says so")
    is_qpcr = found.is_qpcr or bool(has_mirnas and matches(found.values.columns.to_series(), words.PCR_ASSAY).any())
    guess = guess_scale(found.values, is_qpcr, not has_mirnas)
    return with_expectation(guess, found.values, expected, is_qpcr) if expected else guess


def _sources(matrix: Table, samples: Table | pd.Series | None) -> tuple[Source, Source | None]:
    source, sheet = geo.open_series(str(matrix)) if geo.is_accession(matrix) else (Source.of(matrix), None)
    if geo.is_accession(samples):
        sheet = geo.open_samples(str(samples))
    elif samples is not None:
        sheet = Source.of(samples)
    elif source.is_cart and source.path and (beside := gdc.find_sample_sheet(source.path)):
        sheet = Source.of(beside)
    return source, sheet


def _cart(source: Source, sheet_source: Source | None) -> Matrix:
    """A cart with its GDC sheet, and with the user's own sheet as well if that is what was passed."""
    path = Path(str(source.path))
    sheets = sheet_source.sheets() if sheet_source else {}
    if sheet_source and any("file_id" in sheet and "barcode" in sheet for sheet in sheets.values()):
        cart, sheets = gdc.read_cart(path, sheet_source.path), {}
    else:
        cart = gdc.read_cart(path, gdc.find_sample_sheet(path))
    found = Matrix(cart.values, cart.samples, list(cart.provenance.notes), "counts")
    _join_best(found, sheets, required=True)
    return found


def _joined(source: Source, sheet_source: Source | None, named: list[str], is_given: bool) -> Matrix:
    sheets = sheet_source.sheets() if sheet_source else {}
    ids = {cell for sheet in sheets.values() for column in sheet.columns[:3] for cell in sheet[column].dropna()}
    found, sheet_name = source.matrix(ids, named)
    index = found.values.index
    if index.has_duplicates:
        raise InputError(
            f"These sample ids repeat in {sheet_name}: {listed(index[index.duplicated()].unique())}. "
            "Give each sample its own id, and put labels on a second header line or in a sample sheet."
        )
    if sheet_source is None and sheet_name.startswith(f"{source.name}#"):
        sheets = (Source.of(source.path) if source.sheet else source).sheets()
    if sheet_source is None or len(sheets) > 1:
        sheets.pop(sheet_name, None)
    _join_best(found, sheets, required=is_given)
    prefix = pd.Series([re.sub(r"[\W_\d]*$", "", name) for name in index], index, dtype="str")
    if found.samples.columns.empty and 2 <= prefix.nunique() <= min(10, len(index) / 2):
        # Ids such as AD.1 and control.1 may carry the class. It is offered, and never assumed.
        found.samples = prefix.to_frame("id_prefix")
    return found


def _join_best(found: Matrix, sheets: dict[str, pd.DataFrame], required: bool) -> None:
    ids = list(found.samples.index)
    shared = {name: len(id_column(ids, sheet)[1]) for name, sheet in sheets.items()}
    if shared and (required or 2 * max(shared.values()) >= len(ids)):
        best = max(shared, key=shared.__getitem__)
        found.samples = join(found.samples, sheets[best], best, found.notes)
    elif shared:
        found.notes.append(f"Not used, for lack of the matrix's sample ids: {listed(shared)}.")


def _tidy_features(values: pd.DataFrame, drop_controls: bool, notes: list[str]) -> pd.DataFrame:
    if drop_controls and (controls := [name for name in values.columns.unique() if is_control(name)]):
        notes.append(f"Controls are not candidates, and are left out: {listed(controls)}.")
        values = values.drop(columns=controls)
    is_date = matches(values.columns.to_series(), words.DATE)
    # A date saved as a number is a count of days, which stands out among gene symbols.
    is_serial = matches(values.columns.to_series(), r"[34]\d{4}")
    is_date = is_date | is_serial & (values.columns.str.isdigit().mean() < 0.01)
    if is_date.any():
        notes.append(
            f"A spreadsheet turned these names into dates, so they are left out: {listed(values.columns[is_date])}. "
            "Restore them from the original file."
        )
        values = values.loc[:, ~is_date]
    if values.columns.has_duplicates:
        notes.append(f"Repeated features are averaged: {listed(values.columns[values.columns.duplicated()].unique())}.")
        values = values.T.groupby(level=0, sort=False).mean().T
    if values.columns.empty:
        raise InputError(f"No features are left. {' '.join(notes[-2:])}")
    return values
