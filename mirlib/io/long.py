"""Long tables, with a line for each well or for each sample and feature, as qPCR instruments write them."""

import numpy as np
import pandas as pd

from mirlib.cohort import LAST_CYCLE
from mirlib.errors import InputError
from mirlib.io import vocabulary as words
from mirlib.io.columns import lone_sample
from mirlib.io.grid import Grid
from mirlib.io.matrix import Matrix, NoValuesError
from mirlib.io.numbers import MISSING, NO_SIGNAL, matches
from mirlib.io.repeats import mean_of_wells, splitting_columns
from mirlib.io.samples import text_table

# Headings, the most wanted first.
SAMPLE = (
    r"(?i)sample[ _.]?name|sampleinfo\.sample ?id|sample description 1",
    r"(?i)sample([ _.]?id)?",
    words.SAMPLE_HEADER,
    words.PATIENT_HEADER,
    "(?i)id",
)
TARGET = (r"(?i)(target|detector|mirna)([ _.]?name)?|assay\.assay.name", rf"{words.FEATURE_HEADER}|assay\.assay.id")
CT = (
    r"(?i)(raw |throughhole\.)?(ct|cq|cp|crt|c[т?]|cʀᴛ|c\(t\))([ _]?value| sybr| fam)?s?|threshold cycle.*",
    r"(?i)(c[tqт?] mean|(avg|mean) c[tq])",
)
VALUE = (
    *CT,
    r"(?i)(read[ _]?|raw[ _]?)?counts?|reads|(delta[ _]?|d|δ)c[tq]|conc(entration|\(.*)|cop(ies|y[ _.]?n).*|rq",
    r"(?i)value|((normali[sz]ed|relative)[ _.])?expression|signal|intensity|rpm|cpm",
)
_OF_ONE_SAMPLE = (
    r"(?i)label|class|diagnosis|condition|group|treatment|tissue|visit|time[ _]?(point)?"
    r"|bio(logical)?[ _.]?(group|set|rep).*"
)
# As spreadsheets write it in their users' languages.
_FALSE = r"(?i)false|no?|0|unchecked|falsch|faux|falso|onwaar|falskt?|usann|fałsz|epätosi|hamis|nepravda|ложь"
_OMIT = r"(?i)omit(ted)?|exclude[d]?|throughhole\.outlier"
# A heading, and the entries under it that keep a well out.
_OMITTED = {
    r"(?i)include": _FALSE,
    r"(?i)task|content|(sample )?type": r"(?i)(ntc|nrt|nac|std|standard|(neg|pos)\w*[ _]?(ctrl|control))([^a-z].*)?",
}


def _column(header: np.ndarray, patterns: tuple[str, ...]) -> int:
    """The place of the most wanted heading, or -1."""
    return next((int(found.argmax()) for pattern in patterns if (found := matches(header, pattern)).any()), -1)


def read_long(grid: Grid, header: np.ndarray) -> Matrix:
    """Read the lines below a header, as far as the next section. Replicate wells are averaged."""
    sample, target, value = (_column(header, patterns) for patterns in (SAMPLE, TARGET, VALUE))
    grid = grid.take(~grid.like(r"(?i)\[.*\]|summary")[:, 0].cumsum().astype(bool))
    table = text_table(grid.text(), header)
    ids, names = table.iloc[:, sample], table.iloc[:, target]
    if target < 0 or names.isna().all():
        raise NoValuesError(f"{grid.name} does not name its wells' targets. Add columns headed 'Sample' and 'Target'.")
    if sample < 0 or ids.isna().all():
        ids = pd.Series(lone_sample(grid.name), table.index)
    is_well = (ids.notna() & names.notna() & (names != header[target])).to_numpy(copy=True)
    if (well := _column(header, ("(?i)well", words.WELL))) >= 0:
        is_well &= matches(table.iloc[:, well].fillna(""), r"[A-Za-z]{0,2}\d.*|")
    is_out = matches(ids, words.BLANK)
    for heading, entry in _OMITTED.items():
        for column in np.flatnonzero(matches(header, heading)):
            is_out |= matches(table.iloc[:, column], entry)
    for column in np.flatnonzero(matches(header, _OMIT)):
        is_out |= ~matches(table.iloc[:, column].fillna(""), f"{_FALSE}|{MISSING}")
    if "Call" in table:
        # Fluidigm fails a curve of poor quality, and also a well that never rose, which is a result.
        is_out |= matches(table["Call"], "Fail") & ~matches(table.iloc[:, value], "999([.,]0*)?")
    left_out = (ids + " " + names)[is_well & is_out]
    is_well &= ~is_out
    # One target under two dyes is two measurements, and not replicates.
    for _, dyes in table.filter(regex="(?i)^(reporter|fluor|dye)$").items():
        names = names.mask(dyes.where(is_well).groupby(names).transform("nunique") > 1, names + " " + dyes.fillna(""))
    table, ids, names = table[is_well], ids[is_well].to_numpy(object), names[is_well].to_numpy(object)
    samples, features = pd.Index(pd.unique(ids), name="sample", dtype="str"), pd.Index(pd.unique(names), dtype="str")
    if len(samples) * len(features) > 100 * len(ids) or not len(ids):
        raise NoValuesError(
            f"Apart from blanks, standards and omitted wells, {grid.name} has no samples that share their targets. "
            "Name each well's sample and target, and export again."
        )

    n_entries = table.groupby(ids).nunique().max().to_numpy()
    is_ct = _column(header[[value]], CT) >= 0
    are_isomirs = not is_ct and matches(header, words.ISOMIR_HEADER).any()
    mixed = header[matches(header, _OF_ONE_SAMPLE) & (n_entries > 1)].tolist()
    if not are_isomirs and pd.MultiIndex.from_arrays([ids, names]).has_duplicates:
        is_other = (n_entries > 1) & ~np.isin(range(len(header)), [target, value])
        # What each well has of its own, such as its droplets, is shared by the targets in that well.
        is_other &= (n_entries < n_entries[well]) | (well < 0)
        mixed += splitting_columns(grid.take(is_well, is_other), header[is_other], names, pd.factorize(ids)[0]).tolist()
    if mixed:
        raise InputError(
            f"In {grid.name}, the lines of one sample differ in '{mixed[0]}', so they may not be replicates. "
            "If they are, delete that column. If not, give each sample its own id under the heading 'Sample Name'."
        )

    numbers = grid.take(is_well, [value]).numbers(lambda row, _: f"{names[row]} in sample {ids[row]}")[:, 0]
    if is_ct:
        # A well that has its line was run, whatever stands for its Ct.
        is_code = np.isin(numbers, NO_SIGNAL) & ~(numbers[~np.isin(numbers, NO_SIGNAL)] < 0).any()
        numbers[is_code | ~(numbers < LAST_CYCLE)] = np.inf
    wells = pd.Series(numbers, [ids, names])
    means = wells.groupby(level=[0, 1]).sum() if are_isomirs else mean_of_wells(wells, [0, 1])
    is_fact = ~matches([*map(words.worded, header)], rf"{words.MEASURE}|.*\bc[tq]\b.*|") | matches(header, words.BATCH)
    is_fact &= (n_entries == 1) & ~np.isin(range(len(header)), [sample, target, value])
    facts = table.loc[:, is_fact].groupby(ids).first().reindex(samples)
    # What all samples share, such as the reporter dye, is a setting of the instrument.
    facts = facts.loc[:, facts.nunique() > 1] if well >= 0 else facts
    matrix = Matrix(means.unstack().reindex(index=samples, columns=features), facts, title=header[value])
    matrix.scale, matrix.lists_wells = "ct" if is_ct else None, True
    matrix.notes.append(f"A long table, with the values in '{header[value]}'.")
    matrix.note("Omitted wells, blanks and standards are left out", left_out)
    if len(means) < len(wells):
        matrix.notes.append(f"The lines of one sample and feature are {'summed' if are_isomirs else 'averaged'}.")
    return matrix
