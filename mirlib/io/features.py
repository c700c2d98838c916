"""Which names are features, and which of those may be candidates. Whatever is set aside is listed."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from mirlib.cohort import Scale
from mirlib.errors import InputError
from mirlib.io import vocabulary as words
from mirlib.io.matrix import Known, Matrix
from mirlib.io.numbers import matches
from mirlib.io.samples import text_table
from mirlib.names import is_control

# The controls that a table of genes may hold. There ACTB is a gene like any other.
_GENE_CONTROL = r"(?i)(affx|ercc|er|hk|ctrl|spike|pos|neg|e1a|etg\d\d)[-_].*|.*corner\d*"
_NAME = re.compile(
    r"(hsa\W?|hsa_)?(mi(cro)?-?r(na)?|let)[-_. ]?\d+[a-z]?([-_.]\d)?([-_.]?[35]p)?(?![a-z\d])", re.IGNORECASE
)
_SPECIES = re.compile(r"(?<![a-z])(?!pre|pri|new)([a-z]{3,4}\d?)[-_.]?(?:mir|let|lin|bantam)", re.IGNORECASE)
# miRBase's FASTA headers, as exceRpt and nf-core/smrnaseq leave them: `hsa-miR-21-5p:MIMAT0000076:Homo:sapiens:...`
_FASTA_TAIL = r"[:_ .]MI(MAT)?\d{7}[:_ .][A-Z][a-z]+[:_ .][a-z]+[:_ .][^|]*"


def are_features(names: np.ndarray, is_numeric: np.ndarray, known: Known) -> np.ndarray:
    """Which lines of numbers are features. The name decides, and never the place."""
    is_open = is_numeric & ~known.is_column(names) & ~matches(names, f"{words.SUMMARY}|{words.FEATURE_HEADER}|")
    names = names[is_open]
    if words.are_mirnas(names):
        is_feature = matches(names, words.SMALL_RNA)
        is_feature[~is_feature] = [is_control(name) for name in names[~is_feature]]
        # Beside `miR-21`, `miR-21 fold change` is not a feature. If all are derived, those of one kind are.
        is_derived = is_feature & matches(names, words.DERIVED)
        is_feature &= ~is_derived
        if is_derived.any() and not matches(names[is_feature], words.MIRNA).any():
            kinds = np.array([re.sub(_NAME, "", name).lower() for name in names])
            is_feature |= is_derived & (kinds == Counter(kinds[is_derived]).most_common(1)[0][0])
    else:
        is_named, is_symbol = matches(names, f"{words.SMALL_RNA}|{words.DATE}"), matches(names, words.GENE_SYMBOL)
        is_feature = is_named | ~matches(names, words.NOT_A_GENE) & (is_symbol | (is_symbol.mean() < 0.5))
    is_open[is_open] = is_feature
    return is_open


def set_aside_unlike_genes(matrix: Matrix) -> None:
    """Move to the sample table what passes for a gene by its name, but holds codes, or whole numbers among decimals.

    A sequence, or a symbol with a digit such as TP53, is surely a gene, and shows what genes look like in this table.
    """
    names, array = matrix.values.columns, matrix.values.to_numpy()
    is_sure = matches(names, r".*\d.*|[ACGTU]{16,}")
    if words.are_mirnas(names) or is_sure.all():
        return
    is_whole = ((array == array.round()) | np.isnan(array)).all(axis=0)
    high, low = np.fmax.reduce(array), np.fmin.reduce(array)
    kind = is_whole * (1 + (high <= 4))
    is_odd = (high > low) & ~np.isin(kind, kind[is_sure] if is_sure.sum() >= 5 else np.bincount(kind).argmax())
    if len(array) >= 6 and is_odd.any():
        matrix.note("Not read as genes, because their values are unlike the genes'", names[is_odd])
        matrix.samples = text_table(
            np.hstack([matrix.samples, matrix.values.loc[:, is_odd].astype("str")]),
            [*matrix.samples, *names[is_odd]],
            matrix.values.index,
        )
        matrix.values = matrix.values.loc[:, ~is_odd]
    matrix.note("Read as genes; name in `covariates` any that is clinical", names[matches(names, "CRP|AFP|ALB|AST")])


def merge_repeats(matrix: Matrix, are_reads: bool) -> None:
    """One column for each name. The reads of isomiRs add up, and any other repeats are averaged."""
    values = matrix.values = matrix.values.set_axis(
        matrix.values.columns.str.replace(_FASTA_TAIL, "", regex=True), axis=1
    )
    if values.columns.has_duplicates:
        # No miRNA comes from more than 11 precursors.
        are_isomirs = matrix.has_isomirs or (values.columns.value_counts() > 11).mean() > 0.1
        groups, is_sum = values.T.groupby(level=0, sort=False), are_reads and are_isomirs
        matrix.values = (groups.sum(min_count=1) if is_sum else groups.mean()).T
        how = "The isomiRs of each miRNA are summed" if is_sum else "Repeated features are averaged"
        matrix.note(how, values.columns[values.columns.duplicated()])


def keep_candidates(matrix: Matrix, scale: Scale, keep_controls: bool) -> None:
    """Leave out controls, an array's probes for other species, and names that a spreadsheet has spoilt."""
    names = matrix.values.columns
    has_mirnas = words.are_mirnas(names)
    controls = ~matches(names, r"(?i)hsa-(mir|let)-.*") if has_mirnas else matches(names, _GENE_CONTROL)
    controls[controls] = [is_control(name) for name in names[controls]]
    # A TaqMan card names an assay after the first species in which its sequence was found.
    is_pcr = matrix.is_pcr or matches(names[:500], words.PCR_ASSAY).mean() > 0.3
    is_array = has_mirnas and scale in ("log", "intensity") and not is_pcr
    foreign = _are_foreign(names, matrix.species) if is_array else np.zeros(len(names), dtype=bool)
    # A few probes for worms or plants are there for spike-ins. Hundreds are those species' own.
    foreign &= ~controls | ((foreign & controls).sum() > 20)
    # A date saved as a number is a count of days, which stands out among gene symbols.
    dates = matches(names, words.DATE) | matches(names, r"[34]\d{4}") & (matches(names, r"\d+").mean() < 0.01)
    controls &= not keep_controls
    matrix.note("Controls are not candidates, and are left out", names[controls & ~foreign])
    matrix.note("Probes for other species are left out", names[foreign])
    matrix.note("A spreadsheet turned these names into dates, so they are left out. Restore them", names[dates])
    if (is_out := controls | foreign | dates).any():
        matrix.values = matrix.values.loc[:, ~is_out]
    if matrix.values.columns.empty:
        raise InputError(
            f"No features are left. {matrix.notes[-1]} "
            "miRNAs of worms and plants (cel-, ath-, osa-) count as spike-ins."
        )


def _are_foreign(names: pd.Index, species: str) -> np.ndarray:
    """Which names belong only to another species than the samples', or else than the commonest one."""
    found = [{prefix.lower().replace("has", "hsa") for prefix in _SPECIES.findall(name)} for name in names.tolist()]
    counts = Counter(prefix for prefixes in found for prefix in prefixes or ["hsa"])
    home = species if species in counts else counts.most_common(1)[0][0]
    return np.array([bool(prefixes) and home not in prefixes for prefixes in found])
