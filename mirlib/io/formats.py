"""The registry of the formats that laboratories' tools write. Each is a signature and a few lines that read it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mirlib.cohort import Scale
from mirlib.errors import InputError, listed
from mirlib.io import long
from mirlib.io import vocabulary as words
from mirlib.io.columns import lone_sample, read_samples
from mirlib.io.doubts import set_aside_measures
from mirlib.io.grid import Grid, text_grid
from mirlib.io.matrix import Known, Matrix
from mirlib.io.numbers import matches
from mirlib.io.repeats import refuse_long
from mirlib.io.samples import id_line, text_table
from mirlib.io.wide import read_wide
from mirlib.names import is_control

# A reader gets the whole grid, the row of the header, and what is known beforehand.
Reader = Callable[[Grid, int, Known], Matrix]
# Gives the text under the first of these headings that the table has, and NaN where it is empty.
Column = Callable[..., pd.Series]


@dataclass(frozen=True)
class Format:
    """A format is recognised by `headings` that all stand on one line, or by the name of its `file`."""

    name: str
    headings: tuple[str, ...]
    read: Reader = lambda grid, _, known: read_wide(grid, known)
    scale: Scale | None = None
    is_pcr: bool | None = False
    file: str = ".*"

    def header_row(self, grid: Grid) -> int | None:
        is_header = np.full(len(grid.codes), words.means(grid.name, f"(.*/)?({self.file})"))
        for heading in self.headings:
            if is_header.any():
                is_header &= grid.like(f"(?i){heading}").any(axis=1)
        row = int(is_header.argmax())
        return row if is_header.any() and not (self.read is _wells and _is_wide(grid.text(row))) else None


def _by_feature(
    names: Callable[[Column], pd.Series],
    samples: str = "(.*)",
    repeats: str = "",
    once: bool = False,
    headings: tuple[str, ...] = (),
) -> Reader:
    """A reader for a table with a line for each feature.

    `names` gives each line's feature, or NaN to leave the line out. The headings that match `samples` hold values, and
    its group is the sample's id. Where the group is `()`, the id stands on a line above or is the file's name.
    `repeats` joins the lines of one name. With `once`, lines that agree under all of `samples` are one read, which
    is listed for each precursor that it fits. `headings` stand in for a header that the tool does not write.
    """

    def read(grid: Grid, row: int, known: Known) -> Matrix:
        header, body = grid.text(row), grid.take(slice(row + 1, None))
        if headings:
            header[:] = [*headings, *[""] * (len(header) - len(headings))]

        def column(*wanted: str) -> pd.Series:
            found = np.concatenate([np.flatnonzero(matches(header, f"(?i){heading}")) for heading in wanted])
            return pd.Series(body.text(columns=found[0]), dtype="str").replace("", None)

        found, ids = names(column), pd.Series(header, dtype=object).str.extract(f"(?i)^(?:{samples})$")[0]
        rows, columns = found.notna().to_numpy() & ((body.codes > 0).sum(axis=1) > 1), ids.notna().to_numpy()
        if once:
            rows &= ~pd.DataFrame(body.codes[:, columns]).duplicated().to_numpy()
        is_above = ids.eq("").sum() > samples.endswith("()") or "Hybridization REF" in grid.text(0)
        above = grid.text(slice(row if is_above else 0))
        facts = text_table(above.T[columns], above[:, 0])
        ids = ids[columns].to_numpy(object)
        if (heading := id_line(facts[ids == ""], known)) is not None:
            ids = np.where(ids == "", facts.pop(heading).fillna(""), ids)
        elif samples.endswith("()"):
            ids = np.full(len(ids), lone_sample(grid.name), dtype=object)
        matrix = read_samples(body.take(rows, columns), found[rows].to_numpy(object), ids, facts, known)
        if once:
            matrix.note("All their reads are counted for other miRNAs", found[~found.isin(found[rows])].dropna())
        matrix.has_isomirs |= bool(repeats)
        refuse_long(body.take(rows), header, matrix)
        set_aside_measures(matrix, known)
        if repeats and matrix.values.columns.has_duplicates:
            matrix.values = matrix.values.T.groupby(level=0, sort=False).agg(repeats).T
            matrix.notes.append(f"Where several lines have one name, their {repeats} is taken.")
        return matrix

    return read


def _mirtop(grid: Grid, row: int, known: Known) -> Matrix:
    """mirtop 0.4.30 puts one pair of quotation marks around all the samples' cells of a line."""
    if "\t" in grid.text(row)[-1]:
        grid = text_grid("\n".join(map("\t".join, grid.text())), grid.name, "\t")
    read = _by_feature(lambda column: column("miRNA"), "(?!iso[_ .]|(?:miRNA|Variant)$)(.*)", "sum", once=True)
    return read(grid, row, known)


def _mirge_names(column: Column) -> pd.Series:
    return column("exact.miRNA").fillna(column("isomiR.miRNA")).str.replace(r"\.SNP.*", "", regex=True)


def _mature_accessions(column: Column) -> pd.Series:
    return column("miRNA_region").str.extract(r"(MIMAT\d+)", expand=False)


def _agilent_names(column: Column) -> pd.Series:
    return column("SystematicName", "GeneName", "ProbeName").where(column("ControlType") == "0")


def _nanostring_names(column: Column) -> pd.Series:
    """Names without their correction factor. A control that its name does not give away gets a prefix that does."""
    if matches(column(_CODE_CLASS), "Endogenous[2-8]s").any():
        raise InputError("A PlexSet lane holds eight samples. Export a table with a column for each from nSolver.")
    kind = column(_CODE_CLASS).str.lower().str.extract("(endogenous|housekeeping|spike|$)", expand=False)
    names = column("(probe|gene).?name", "name").str.replace(r"\|[-\d.]*$| ?\(\+\+\+.*", "", regex=True)
    prefix = kind.map({"endogenous": "", "housekeeping": "HK_", "spike": "SPIKE_"}).fillna("CTRL_")
    return (prefix.mask(names.map(is_control) & words.are_mirnas(names), "") + names).where(kind.notna())


def _rcc(grid: Grid, row: int, known: Known) -> Matrix:
    """One lane. The sample goes by the file's name, since the `ID` inside is often empty or the lane's number."""
    if row and not grid.like("</Code_Summary>").any():
        raise InputError(f"{grid.name} has no </Code_Summary> line, so it is cut short. Copy it again.")
    matrix = _by_feature(_nanostring_names, "count()")(grid, row, known)
    keys, entries = grid.text(slice(row), slice(2)).T
    facts = text_table(entries[None], keys, matrix.values.index).rename(columns={"ID": "Sample ID", "ID (2)": "Lane"})
    matrix.samples = facts.filter(["Sample ID", "Date", "Lane", "CartridgeID", "BindingDensity"]).dropna(axis=1)
    return matrix


def _collector(grid: Grid, row: int, known: Known) -> Matrix:
    """The lanes' attributes, and below them each probe's class, name and accession under no heading."""
    is_probe = grid.like(r"(?i)(endogenous|housekeeping|positive|negative|ligation|spikein)\d?")[:, 0]
    if not (first := int(is_probe.argmax())):
        return read_wide(grid, known)
    read = _by_feature(_nanostring_names, headings=("Code Class", "Name", "Accession"))
    return read(grid.take(np.r_[: first + 1, first : len(is_probe)]), first, known)


def _idxstats(grid: Grid, row: int, known: Known) -> Matrix:
    """samtools writes no header. Its last line, for unmapped reads, is `*`, which takes the header's place here."""
    read = _by_feature(lambda column: column("name"), "mapped()", headings=("name", "length", "mapped"))
    return read(grid.take(np.r_[row, :row]), 0, known)


def _isoforms_by_barcode(grid: Grid, row: int, known: Known) -> Matrix:
    """The GDC's isoform files, one below the other."""
    barcodes = grid.text(columns=list(grid.text(row)).index("barcode"))
    parts = (grid.take((barcodes == barcode) | (barcodes == "barcode")) for barcode in pd.unique(barcodes[row + 1 :]))
    values = pd.concat([_isoforms(part, 0, known).values for part in parts]).fillna(0)
    values.index = pd.Index(pd.unique(barcodes[row + 1 :]), name="sample", dtype="str")
    return Matrix(values, values[[]])


def _wells(grid: Grid, row: int, known: Known) -> Matrix:
    return long.read_long(grid.take(slice(row + 1, None)), grid.text(row))


def _biomark(grid: Grid, row: int, known: Known) -> Matrix:
    """Fluidigm splits its headings over two lines, of which the lower is `ID, Name, Type, rConc, Name, Type, Value`."""
    header = grid.text(row)
    header[np.flatnonzero(header == "Name")[:2]], header[(header == "Value").argmax()] = ["Sample", "Target"], "Ct"
    return long.read_long(grid.take(slice(row + 1, None)), header)


_isoforms = _by_feature(_mature_accessions, "read_count()", "sum")
_CODE_CLASS = "code.?class|class.name"
_SAMPLE, _TARGET, _CT, _VALUE = map("|".join, (long.SAMPLE, long.TARGET, long.CT, long.VALUE))

# The first format that fits is the one.
FORMATS = [
    Format(
        "miRDeep2",
        ("precursor", r"(#|x\.)?miRNA", "read_count"),
        _by_feature(lambda column: column(".{0,2}miRNA"), r"(?!.*[(.]norm[).]$)(.*)", "max"),
        "counts",
    ),
    Format("mirtop", ("UID|Read", "miRNA", "Variant"), _mirtop, "counts"),
    Format(
        "mirtop or SeqBuster",
        ("seq", "mism", "add", "t5", "t3"),
        _by_feature(lambda column: column("mir", "chrom"), "(?!(?:mism|add|[st][35]|ambiguity)$)(.*)", "sum"),
        "counts",
    ),
    Format("miRge3", ("annotFlag", "exact.miRNA"), _by_feature(_mirge_names, "(?!annotFlag)(.*)", "sum"), "counts"),
    Format(
        "featureCounts",
        ("Geneid", "Chr", "Start", "End", "Strand", "Length"),
        _by_feature(lambda column: column("Geneid"), repeats="sum"),
        "counts",
    ),
    Format(
        "exceRpt",
        ("multimapAdjustedReadCount", "ReferenceID"),
        _by_feature(lambda column: column("ReferenceID"), "multimapAdjustedReadCount()"),
        "counts",
    ),
    Format(
        "sRNAbench",
        ("unique reads", r"read count( \(SA\))?", "name"),
        _by_feature(lambda column: column("name"), r"read count(?: \(SA\))?()", "max"),
        "counts",
    ),
    Format("QIAseq", (".+[-.]UMIs", "miRNA"), _by_feature(lambda column: column("miRNA"), "(.+)[-.]UMIs"), "counts"),
    Format("TCGAbiolinks isoforms", ("isoform_coords", "miRNA_region", "barcode"), _isoforms_by_barcode, "counts"),
    Format("GDC isoforms", ("isoform_coords", "miRNA_region"), _isoforms, "counts"),
    Format(
        "TCGAbiolinks",
        ("read_count_.+", "miRNA_ID"),
        _by_feature(lambda column: column("miRNA_ID"), "read_count_(.+)"),
        "counts",
    ),
    Format(
        "GDC or Firehose",
        ("cross-mapped|median_length_normalized", "miRNA_ID|gene"),
        _by_feature(lambda column: column("miRNA_ID|gene"), "(?:read_count|raw_counts)()"),
        "counts",
    ),
    Format(
        "GDC genes",
        ("tpm_unstranded", "gene_name"),
        _by_feature(lambda column: column("gene_name"), "unstranded()", "sum"),
        "counts",
    ),
    Format("NanoString RCC", ("CodeClass", "Name", "Accession", "Count"), _rcc, "counts"),
    Format("NanoString", (_CODE_CLASS, "((probe|gene).?)?name"), _by_feature(_nanostring_names)),
    Format("NanoString", (r"endogenous\d?", r"[NX][MR]_\d.*|MIMAT\d+"), _collector),
    Format("HTG EdgeSeq", (r"(neg_)?ctrl_ant\d|date parsed",)),
    Format(
        "Agilent",
        ("gTotalGeneSignal", "ControlType"),
        _by_feature(_agilent_names, "gTotalGeneSignal()", "mean"),
        "intensity",
    ),
    Format(
        "Agilent",
        ("gProcessedSignal", "ControlType"),
        _by_feature(_agilent_names, "gProcessedSignal()", "mean"),
        "intensity",
    ),
    Format("Affymetrix", (r"probe.?set.?(id|name)|transcript.id.array.design.",)),
    Format("Fluidigm BioMark", ("rConc", "Name", "Value", "Call"), _biomark),
    Format("OpenArray", (r"throughhole\.ct", _TARGET), _wells),
    Format("Bio-Rad CFX", ("Fluor", "Content", "Target", _CT), _wells),
    Format("SDS, for TaqMan cards", ("Detector( Name)?", "Task", _CT), _wells),
    Format("QuantStudio", ("Well( Position)?", "Target Name|Well Position", _CT), _wells),
    Format("LightCycler", ("Include", "Pos", "Name", "Cp"), _wells),
    Format("Rotor-Gene", (r"No\.", "Colou?r", "Name", _CT), _wells),
    Format("a long table", (_VALUE, _SAMPLE, _TARGET), _wells, is_pcr=None),
    Format("a list of wells", (words.WELL, _CT), _wells),
    Format("samtools idxstats", (r"\*",), _idxstats, "counts", file=".*idxstats.*"),
    Format("miRge3", (), file=r".*miR\.Counts\.csv.*"),
    Format("exceRpt", (), scale="counts", file=r".*exceRpt_\w+_ReadCounts\.txt.*"),
    Format("nf-core/smrnaseq", (), is_pcr=None, file=r".*(mature|hairpin)_counts\.csv.*"),
]


def _is_wide(header: np.ndarray) -> bool:
    """Whatever its other headings, a wide table names miRNAs in them, or has `Ct` once for each sample."""
    return bool(matches(header, words.SPELT_OUT_MIRNA).any() or pd.Index(header[matches(header, _CT)]).has_duplicates)


def read_known(grids: list[Grid], known: Known) -> tuple[Matrix, Grid] | None:
    """The values in the first format that fits any of a file's grids, and that grid."""
    for form in FORMATS:
        if fits := [(grid, row) for grid in grids if (row := form.header_row(grid)) is not None]:
            if len(fits) > 1 and form.read is _wells and form.is_pcr is not None:
                raise InputError(
                    f"Several sheets hold plates: {listed(grid.name for grid, _ in fits)}. "
                    "Name one of them, or save each as a file in one folder and pass that."
                )
            matrix = form.read(*fits[0], known)
            matrix.format, matrix.scale = form.name, matrix.scale or form.scale
            matrix.is_pcr = True if matrix.scale == "ct" else form.is_pcr
            return matrix, fits[0][0]
    return None
