"""Which names are features, and which of those may be candidates. Whatever is set aside is listed."""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np
import pandas as pd

from mirlib.cohort import Scale
from mirlib.errors import InputError, listed
from mirlib.io import vocabulary as words
from mirlib.io.matrix import Known, Matrix
from mirlib.io.numbers import MISSING, matches
from mirlib.io.samples import text_table
from mirlib.names import is_control

# The controls that a table of genes may hold. There ACTB is a gene like any other.
_GENE_CONTROL = r"(?i)(affx|ercc|er|hk|ctrl|spike|pos|neg|nc|gdna|e1a|etg\d\d)[-_].*|.*corner\d*"
_SPIKED_SPECIES = r"(?i)(cel|ath|osa)\W?(mir|let).*"
_NAME = re.compile(
    r"(?:(?<![a-z])(?!log|raw)[a-z]{3}-|hsa_?\W?)?(?:mi(?:cro)?-?r(?:na)?|let)[-_. ]?"
    r"(\d+(?:(?-i:[a-z])|[a-z](?![a-z]))?(?:[-_.]\d)?(?:[-_.]?[35]p)?)(?-i:(?![a-z\d]))",
    re.IGNORECASE,
)
_PLAIN = r"(hsa-)?(miR|mir|let)-\d+[a-z]*(-\d)?(-[35]p)?"
# What a tool adds to tell one sequence or probe from another.
_VARIANT = (
    r"(?i).*(\d\D*\d|star|iso|snp|variant|pre|hairpin|hp|rev|_[lr][-+]\d).*"
    r"|[\W_]*([acgtu]+|as|([sx]_)?[as]t|[a-z]|\d|)[\W_]*"
)
_START = re.compile(r"^(?:[A-Za-z]+[_. ])?")
_SPECIES = re.compile(r"(?<![a-z])(?!pre|pri|new)([a-z]{3,4}\d?)[-_.]?(?:mir|let|lin|bantam)", re.IGNORECASE)


def are_features(names: np.ndarray, is_numeric: np.ndarray, known: Known) -> np.ndarray:
    """Which lines of numbers are features. The name decides, and never the place."""
    is_open = is_numeric & ~known.is_column(names) & ~matches(names, f"{words.SUMMARY}|{words.FEATURE_HEADER}|")
    # One probe may be called NA. Several have no name.
    if (is_nameless := matches(names, MISSING) & is_open).sum() > 1:
        is_open &= ~is_nameless
    names = names[is_open]
    if words.are_mirnas(names):
        is_feature = matches(names, words.FEATURE)
        others = names[~is_feature]
        is_rna = matches(others, words.SMALL_RNA) & ~matches(others, words.CLINICAL)
        is_feature[~is_feature] = is_rna | np.array([*map(is_control, others)], dtype=bool)
        is_feature[is_feature] = ~_are_derived(names[is_feature])
    else:
        is_feature = matches(names, f"{words.IDENTIFIER}|{words.DATE}") | _are_genes(names)
    is_open[is_open] = is_feature
    return is_open


def _are_derived(names: np.ndarray) -> np.ndarray:
    """Beside `miR-21`, `miR-21 fold change` and `miR21_hi` are no features. If all are derived, one kind is kept."""
    is_derived = matches(names, words.DERIVED)
    if not is_derived.any() and (len(names) > 2000 or matches(names, _PLAIN).all()):
        return is_derived
    kinds = np.array([_NAME.sub("", name).lower() for name in names], dtype=object)
    cores = [tuple(re.sub(r"[\W_]", "", core).lower() for core in _NAME.findall(name)) for name in names]
    bare, counts = {core[0] for core, kind in zip(cores, kinds, strict=True) if core and not kind}, Counter(cores)
    has_bare = np.array([bool(core) and bare.issuperset(core) for core in cores])
    is_derived |= has_bare & (~matches(kinds, _VARIANT) | [len({*core}) > 1 for core in cores])
    is_derived |= matches(kinds, rf"[\W_]*({words.UNIT})[\W_]*") & [counts[core] > 1 for core in cores]
    # Where the mean of a miRNA's replicates is given, it stands for them.
    is_mean = matches(kinds, r"[\W_]*(c[tq].?)?(mean|avg|average)(.?c[tq])?\W*") & ~has_bare
    averaged = {core for core, found in zip(cores, is_mean, strict=True) if found}
    is_derived = (is_derived | [core in averaged for core in cores]) & ~is_mean
    if is_derived.any() and not matches(names[~is_derived], words.MIRNA).any():
        sizes = Counter(kinds[is_derived])
        best = max(sizes, key=lambda kind: (sizes[kind], not words.means(kind, words.DERIVED), -words.unit_rank(kind)))
        is_derived &= kinds != best
        if words.means(best, words.DERIVED):
            # A reference's raw Ct is not on the scale of the miRNAs' dCt.
            is_derived |= [not core and best.strip() not in kind for core, kind in zip(cores, kinds, strict=True)]
    return is_derived


def _are_genes(names: np.ndarray) -> np.ndarray:
    """A table's genes are named in one way: as symbols, or else with a number or one short word."""
    is_gene = ~matches(names, words.NOT_A_GENE)
    # What most names begin with, as in `mRNA_ATM`, is not one of their words.
    starts = [_START.findall(name)[0] for name in names[is_gene][:500]]
    start = next((start for start, count in Counter(starts).items() if 2 * count > len(starts)), "")
    is_wordy = is_gene & matches([name.removeprefix(start) for name in names], words.WORDS)
    # No table has hundreds of clinical numbers, so there the genes are spelt out.
    is_gene &= ~is_wordy | (is_wordy.sum() > 200)
    is_symbol = is_gene & matches(names, words.GENE_SYMBOL)
    # Among ids of Ensembl or of an array, a few other names are no genes.
    is_id = matches(names, words.FEATURE)
    if (is_gene & ~is_id).sum() <= min(20, is_id.sum() / 3):
        return is_id
    # Several names such as Egr2 show that a mouse's spelling is in use too.
    is_mouse = is_gene & matches(names, r"[A-Z][a-z]{1,6}\d[a-z\d]*")
    return is_symbol | is_mouse & (is_mouse.sum() >= 3) if 2 * is_symbol.sum() >= is_gene.sum() else is_gene


def set_aside_unlike_genes(matrix: Matrix, headings: Collection[str] = ()) -> None:
    """Move to the sample table what passes for a gene by its name, but holds codes, or is rounded unlike the genes.

    Sequences, and symbols with a digit such as TP53, show what genes look like in this table. Where samples are in
    rows, `headings` are those of all the columns.
    """
    names, array = matrix.values.columns, matrix.values.to_numpy()
    if words.are_mirnas(names):
        return
    is_sure = matches(names, r".*\d.*|[ACGTU]{16,}")
    some = np.nan_to_num(array[:: len(array) // 100 or 1], posinf=0, neginf=0)
    is_usual = is_sure if is_sure.sum() >= 3 else np.ones(len(names), dtype=bool)
    is_whole, is_short, is_round = ((some == some.round(digits)).all(axis=0) for digits in (0, 2, 4))
    high, low = np.fmax.reduce(array), np.fmin.reduce(array)

    def is_rare(trait: np.ndarray) -> np.ndarray:
        return trait & (trait[is_usual].sum() < min(10, is_usual.sum() / 2)) & (high > low)

    # A name with a number, such as HER2 or T2D, needs plainer evidence: small whole numbers among decimals, or yes/no.
    is_odd = is_rare(is_whole) & (~is_sure | (high < 1000))
    is_odd |= is_rare(is_whole & (high <= 4)) & (high == 1) & (some.sum(axis=0) >= max(4, len(some) / 5))
    is_odd |= ~is_sure & (is_rare(~is_whole) | is_rare(is_whole & (high <= 4)))
    if is_round[is_usual].mean() < 0.5:
        is_odd |= ~is_sure & is_rare(is_short) & (high < 1000) & (np.count_nonzero(some, axis=0) >= 4)
    # Many negative values show logarithms, which never reach 50.
    is_odd |= is_rare(high > 50) & ((low < 0).mean() > 0.1)
    is_odd[is_odd] = ~matches(names[is_odd], words.IDENTIFIER)
    if len(array) >= 4 and is_odd.any():
        matrix.note("Not read as genes, because their values are unlike the genes'", names[is_odd])
        matrix.samples = text_table(
            np.hstack([matrix.samples, matrix.values.loc[:, is_odd].astype("str")]),
            [*matrix.samples, *names[is_odd]],
            matrix.values.index,
        )
        matrix.values = matrix.values.loc[:, ~is_odd]
    if len(headings) > matrix.values.shape[1]:
        _refuse_strays(pd.Index(headings), matrix.values.columns)
    is_open = ~is_odd & ~matches(names, words.IDENTIFIER) if len(names) < 100 else matches(names, "CRP|AFP|ALB|AST")
    matrix.note("Read as genes; move any that is clinical to the sample sheet", names[is_open])


def _refuse_strays(headings: pd.Index, genes: pd.Index) -> None:
    """`CD4` among the clinical columns, apart from a long run of genes, may be a gene or a blood count."""
    is_gene = genes.unique().get_indexer(headings) >= 0
    runs = (~is_gene).cumsum()[is_gene]
    strays = headings[is_gene][runs != np.bincount(runs, minlength=1).argmax()]
    if 0 < len(strays) <= min(5, len(genes) / 20) and not matches(strays, words.IDENTIFIER).all():
        raise InputError(
            f"{listed(strays)} may be genes, but stand among the clinical columns. "
            "Move them to the sample sheet if they are clinical, and otherwise beside the other genes."
        )


def keep_candidates(matrix: Matrix, scale: Scale, keep_controls: bool) -> None:
    """Leave out controls, an array's probes for other species, and names that a spreadsheet has spoilt."""
    names = matrix.values.columns
    has_mirnas = words.are_mirnas(names)
    n_spiked = matches(names, _SPIKED_SPECIES).sum()
    if n_spiked > 10 and n_spiked > matches(names, words.MIRNA).sum() / 2:
        raise InputError("Most of the miRNAs are those of a worm or a plant, which mirlib takes for spike-ins.")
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
        raise InputError(f"No features are left. {matrix.notes[-1]}")


def _are_foreign(names: pd.Index, species: str) -> np.ndarray:
    """Which names belong only to another species than the samples', or else than the commonest one."""
    found = [{prefix.lower().replace("has", "hsa") for prefix in _SPECIES.findall(name)} for name in names.tolist()]
    counts = Counter(prefix for prefixes in found for prefix in prefixes or ["hsa"])
    home = species if species in counts else counts.most_common(1)[0][0]
    return np.array([bool(prefixes) and home not in prefixes for prefixes in found])
