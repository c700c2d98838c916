"""What is known of genes: miRNA targets, gene sets and ids. Each has a simulated twin for `demo`."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.datasets.download import fetch, parsed, read_r
from mirlib.datasets.mirbase import load_mirbase
from mirlib.datasets.simulate import mirna_names
from mirlib.errors import InputError, listed, unknown_name
from mirlib.io.gmt import read_gmt
from mirlib.io.source import read_sheets
from mirlib.io.vocabulary import loose

SOURCES = ("miRTarBase", "miRDB", "TargetScan")
GENE_SETS = {
    "KEGG": "gene-sets/enrichr.KEGG_2016.gmt",
    "GO": "gene-sets/enrichr.GO_Biological_Process_2021.gmt",
    "Reactome": "gene-sets/ReactomePathways.gmt",
}
_TARGET_FILES = [
    "targets/miRTarBase_2017.gmt",
    "targets/c3.mir.mirdb.v7.4.symbols.gmt",
    "targets/20201006_Targetscan_Human_ConSites_Human.rds",
    "targets/20201006_Targetscan_Human_miRFamilies.rds",
]
_TARGET_COLUMNS = {
    "mirna": ("mirna", "microrna", "mirna id"),
    "gene": ("gene", "target gene", "gene symbol", "target", "symbol"),
    "source": ("source", "database"),
}
_N_SIMULATED_MIRNAS, _N_SIMULATED_GENES = 1000, 2000


def load_targets(mirnas: Iterable[str], source: str | Path | None = None, demo: bool = False) -> pd.DataFrame:
    """The listed target genes of a cohort's miRNAs. A precursor gets the targets of both its arms.

    Parameters
    ----------
    mirnas
        The cohort's names, of any miRBase release.
    source
        `miRTarBase` (2017, targets with experimental support), `miRDB` or `TargetScan` (predictions); by default
        all three. Or a file: a `.gmt` with a set for each miRNA, or a table with the columns `miRNA`, `gene` and,
        if you like, `source`.
    demo
        Use simulated databases.

    Returns
    -------
    One row a pair, in the order of `mirnas`: the `mirna` under the cohort's name, the `gene` symbol, and the
    `sources` that list it, such as `TargetScan+miRDB`. All three columns are categorical.
    """
    if is_public := source is None or source in SOURCES:
        table = simulated_targets() if demo else parsed("targets", _TARGET_FILES, _parse_targets)
        table = table if source is None else table[table["source"] == source]
    elif Path(str(source)).suffix or Path(str(source)).exists():
        table = _read_targets(Path(str(source)))
    else:
        raise unknown_name("target source", source, [*SOURCES, "the path of a file"])
    matches = load_mirbase(demo, required=is_public).match(mirnas, table["mirna"].unique(), across_kinds=True)
    names = pd.Series(matches, dtype=object).explode().dropna().astype("str").rename_axis("name")
    rows = names.reset_index(name="mirna").merge(table, on="mirna")
    keys = {"mirna": pd.Categorical(rows["name"], names.index.unique()), "gene": pd.Categorical(rows["gene"])}
    listings = pd.DataFrame(keys | {"sources": rows["source"] + "+"}).drop_duplicates()
    pairs = listings.sort_values("sources").astype({"sources": object}).groupby(["mirna", "gene"]).sum()
    return pairs["sources"].astype("category").cat.rename_categories(lambda joined: joined[:-1]).reset_index()


def load_gene_sets(collection: str = "GO", demo: bool = False) -> dict[str, list[str]]:
    """Named sets of gene symbols.

    Parameters
    ----------
    collection
        `GO` biological processes, `KEGG` pathways, `Reactome` pathways, or the path of a `.gmt` file.
    demo
        Use simulated sets in place of the three public collections.
    """
    if _is_gmt(collection):
        return read_gmt(Path(collection))
    if collection not in GENE_SETS:
        raise unknown_name("gene set collection", collection, [*GENE_SETS, "the path of a .gmt file"])
    if demo:
        return _simulated_gene_sets()
    sets = read_gmt(fetch(GENE_SETS[collection]))
    return {re.sub(r" Homo sapiens hsa\d+$", "", name): genes for name, genes in sets.items()}


def with_symbols(genes: Cohort) -> Cohort:
    """Gene symbols for a cohort that has Entrez or Ensembl ids. Ids with no symbol are left out."""
    ids = genes.values.columns.str.replace(r"^(ENSG\d+)\.\d+$", r"\1", regex=True)
    if ids.str.fullmatch(r"(ENSG)?\d+").mean() < 0.9:
        return genes
    symbols = parsed("gene-ids", ["genes/grch38.rda"], _parse_gene_ids)["symbol"].reindex(ids)
    if symbols.isna().all():
        raise InputError(f"The genes of {genes.provenance.name} ({listed(ids, 3)}) are not Entrez or Ensembl ids.")
    return genes.with_values(
        genes.values.loc[:, symbols.notna().to_numpy()].set_axis(symbols.dropna().tolist(), axis=1)
    )


def gene_names(count: int = _N_SIMULATED_GENES) -> list[str]:
    """Names for simulated genes."""
    return [f"SIM{number + 1}" for number in range(count)]


def _is_gmt(name: str) -> bool:
    return name.lower().endswith((".gmt", ".gmt.gz"))


def _read_targets(path: Path) -> pd.DataFrame:
    if _is_gmt(path.name):
        rows = [(mirna, gene, path.name) for mirna, genes in read_gmt(path).items() for gene in genes]
        return pd.DataFrame(rows, columns=list(_TARGET_COLUMNS), dtype="str")
    sheet = next(iter(read_sheets(path).values()), pd.DataFrame())
    found = {role: [key for key in sheet if loose(key) in spellings] for role, spellings in _TARGET_COLUMNS.items()}
    if not (found["mirna"] and found["gene"]):
        raise InputError(f"{path.name} needs the columns `miRNA` and `gene`. It has: {listed(sheet.columns)}.")
    table = pd.DataFrame({role: sheet[keys[0]] if keys else path.name for role, keys in found.items()})
    return table.fillna({"source": path.name}).dropna()


def _parse_gene_ids(path: Path) -> pd.DataFrame:
    genes = read_r(path)["grch38"]
    genes = genes[genes["symbol"].fillna("") != ""]
    entrez = genes.dropna(subset="entrez")
    ids = [*genes["ensgene"].astype(str), *entrez["entrez"].astype(int).astype(str)]
    table = pd.DataFrame({"symbol": [*genes["symbol"].astype(str), *entrez["symbol"].astype(str)]}, index=ids)
    return table[~table.index.duplicated()]


def _parse_targets(mirtarbase: Path, mirdb: Path, sites: Path, families: Path) -> pd.DataFrame:
    members = read_r(families).query("`Species ID` == 9606")  # human
    # A site belongs to a seed, and so to every miRNA that has this seed.
    conserved = read_r(sites).merge(members, left_on="miRNA family", right_on="Seed+m8")
    rows = [
        (name, gene, "miRTarBase")
        for name, genes in read_gmt(mirtarbase).items()
        if name.startswith("hsa-")
        for gene in genes
    ]
    rows += [
        (name, gene, "miRDB")
        for joined, genes in read_gmt(mirdb).items()
        for name in _mirdb_names(joined)
        for gene in genes
    ]
    names = conserved["MiRBase ID"].str.replace(r"\.\d$", "", regex=True)
    rows += [(name, gene, "TargetScan") for name, gene in zip(names, conserved["Gene Symbol"], strict=True)]
    return pd.DataFrame(rows, columns=["mirna", "gene", "source"], dtype="str").drop_duplicates(ignore_index=True)


def _mirdb_names(joined: str) -> list[str]:
    """`MIR30B_5P_MIR30C_5P` names two miRNAs, and `LET_7A_3P` one."""
    parts = (part.lower().replace("_", "-") for part in re.split(r"_(?=MIR|LET)", joined))
    return [f"hsa-{re.sub('^mir', 'miR-', part)}" for part in parts]


def simulated_targets() -> pd.DataFrame:
    """As in the real lists, some genes are everyone's target: those with low numbers."""
    rng = np.random.default_rng(0)
    mirnas = np.repeat(mirna_names(_N_SIMULATED_MIRNAS), 60)
    genes = np.array(gene_names())[(_N_SIMULATED_GENES * rng.random(len(mirnas)) ** 1.5).astype(int)]
    table = pd.DataFrame({"mirna": mirnas, "gene": genes, "source": rng.choice(SOURCES, len(mirnas))})
    return table.drop_duplicates(ignore_index=True)


def _simulated_gene_sets() -> dict[str, list[str]]:
    """One set of the 12 most abundant miRNAs' targets, one of everyone's targets, and 60 at random."""
    rng, genes = np.random.default_rng(1), gene_names()
    targets = simulated_targets()
    planted = targets.loc[targets["mirna"].isin(mirna_names(12)), "gene"].unique().tolist()
    sets = {"simulated targets of abundant miRNAs": planted[::8], "simulated common targets": genes[:80]}
    for number in range(60):
        sets[f"simulated process {number + 1}"] = rng.choice(genes, rng.integers(20, 150), False).tolist()
    return sets
