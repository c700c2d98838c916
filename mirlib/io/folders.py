"""The files of a folder or an archive, which hold a sample or a plate each, as one matrix."""

import pandas as pd

from mirlib.errors import InputError, listed
from mirlib.io import vocabulary as words
from mirlib.io.columns import lone_sample
from mirlib.io.matrix import Known, Matrix
from mirlib.io.numbers import matches
from mirlib.io.repeats import mean_of_wells, merge_repeats


def join_files(parts: dict[str, Matrix], known: Known) -> Matrix:
    """One matrix of the files' own, which are given by name."""
    matrix = next(iter(parts.values()))
    are_reads = matrix.scale == "counts" or all(
        (part.values.fillna(0) % 1 == 0).all(axis=None) for part in parts.values()
    )
    for part in parts.values():
        merge_repeats(part, are_reads)
    values, samples = (pd.concat([getattr(part, table) for part in parts.values()]) for table in ("values", "samples"))
    if len(values) == len(parts):
        values.index = samples.index = _ids_of_files(list(parts), values.index, matrix.lists_wells)
    if matrix.lists_wells:
        # A reference is on every card, so only most of a sample's assays count as a repeat.
        runs = values.notna().groupby(level=0).sum()
        repeated = runs.index[(runs > 1).sum(axis=1) > (runs == 1).sum(axis=1)]
        if len(repeated) > 1 and matches(repeated, r"(?i)sample ?\d+").all():
            raise InputError(f"Several plates have {listed(repeated, 3)}, the instrument's default names. Rename them.")
        matrix.note("Averaged over several plates", repeated)
        # A sample's assays may lie on several plates or cards.
        values, samples = mean_of_wells(values, 0), samples.groupby(level=0, sort=False).first()
    else:
        _refuse_mixed(parts, values.index[~known.is_id(values.index)].unique())
        if are_reads and "NanoString" not in matrix.format and not (values == 0).any(axis=None):
            # Files that never write a zero list only what they saw.
            values = values.fillna(0)
    matrix.values, matrix.samples = values, samples
    matrix.notes.insert(0, f"{len(parts)} files are joined.")
    return matrix


def _ids_of_files(names: list[str], inside: pd.Index, may_repeat: bool) -> pd.Index:
    """The first id that tells the files apart: GEO's accession, the id inside, the file's or the folder's name."""
    paths = pd.Index(names, dtype="str")
    accessions, folders = paths.str.extract(r"(GSM\d+)[^/]*$", expand=False), paths.str.split("/").str[-2]
    kinds = (accessions, inside, paths.map(lone_sample), folders)
    fitting = (ids for ids in kinds if not ids.hasnans and (ids.is_unique or (may_repeat and ids is inside)))
    return pd.Index(next(fitting, inside), name="sample", dtype="str")


def _refuse_mixed(parts: dict[str, Matrix], ids: pd.Index) -> None:
    """Files of one kind share their unit and some features, and give each sample once."""
    largest, model = max(parts.items(), key=lambda item: item[1].values.shape[1])
    for name, part in parts.items():
        is_apart = not part.values.columns.isin(model.values.columns).any()
        if is_apart or part.unit != model.unit:
            raise InputError(f"{largest} and {name} differ in their features or units. Keep the files of one kind.")
    if (is_twice := ids.map(words.without_unit).duplicated(keep=False)).any():
        raise InputError(f"The samples seem to come twice, as {listed(ids[is_twice], 4)}. Keep the files of one kind.")
