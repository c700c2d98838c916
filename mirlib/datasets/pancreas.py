"""Public cohorts with miRNAs, genes or both: the pancreas, the paired breast cohort, and other cancers."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.datasets import catalog
from mirlib.datasets.annotation import with_symbols
from mirlib.datasets.download import fetch, parsed, read_r
from mirlib.datasets.simulate_pairs import simulate_blocks
from mirlib.datasets.tcga import tcga_samples
from mirlib.errors import unknown_name
from mirlib.integrate.blocks import Blocks
from mirlib.integrate.screen import NORMAL, TUMOUR
from mirlib.io.geo import read_series_matrix
from mirlib.preprocess.gaps import expressed_log
from mirlib.preprocess.scales import quantile_normalized

_OTHER_CANCERS = {"breast": "BRCA", "liver": "LIHC", "lung": "LUAD"}
_GENE_SCREEN, _GENE_VALIDATION = ("GSE130688", "GSE211398"), ("GSE196009", "GSE136569")
_CLINICAL_COLUMNS = 14
_DAYS_IN_A_MONTH = 30.436768


def paired_breast(demo: bool = False, seed: int = 0) -> Blocks:
    """112 TCGA breast tumours and 104 matched normals, each with miRNA precursors and 3,799 genes."""
    if demo:
        return simulate_blocks("paired cohort", 50, 50, seed + 7, site=7)
    return _with_tcga_mirnas("TCGA-BRCA", other_cancer("breast")["mRNA"])


def correlation_cohort(demo: bool = False, seed: int = 0) -> Blocks:
    """130 TCGA pancreatic tumours with miRNA precursors and 3,018 abundant genes."""
    if demo:
        return simulate_blocks("paired tumours", 130, 0, seed, site=1)
    values = parsed(
        "tcga-paad-mrna", ["tcga-paad-mrna/pdac.rda", "tcga-paad-mrna/PublishedSampleTable.txt"], _parse_paad
    )
    return _with_tcga_mirnas(
        "TCGA-PAAD", catalog.cohort("tcga-paad-mrna", "TCGA-PAAD mRNA", values, "intensity", label=TUMOUR)
    )


def discovery_cohorts(demo: bool = False, seed: int = 0) -> Blocks:
    """miRNAs from GSE24279, and genes from other people: two series, each standardised alone and then pooled."""
    if demo:
        mirnas = simulate_blocks("discovery", 104, 17, seed, site=2)["miRNA"]
        return Blocks("pancreas", {"miRNA": mirnas, "mRNA": simulate_blocks("discovery", 25, 25, seed, site=3)["mRNA"]})
    values = pd.read_csv(fetch("GSE24279/GSE24279_non-normalized.txt.gz"), sep="\t", index_col=0).T
    values = quantile_normalized(values[~values.index.str.startswith("pancreatitis")])
    labels = np.where(values.index.str.startswith("healthy"), NORMAL, TUMOUR)
    mirnas = catalog.cohort("GSE24279", "GSE24279 miRNA", values, "intensity", label=labels)
    series = [expressed_log(_gene_counts(name), by_ratios=True) for name in _GENE_SCREEN]
    pooled = pd.concat([(part.values - part.values.mean()) / part.values.std() for part in series], join="inner")
    source = replace(
        series[0].provenance,
        name=f"{' and '.join(_GENE_SCREEN)} mRNA",
        citation=" ".join(part.provenance.citation for part in series),
    )
    return Blocks(
        "pancreas", {"miRNA": mirnas, "mRNA": Cohort(pooled, pd.concat(part.samples for part in series), "log", source)}
    )


def validation_cohorts(demo: bool = False, seed: int = 0) -> list[Blocks]:
    """One pancreatic cohort with miRNAs only, and two with genes only."""
    if demo:
        return [
            simulate_blocks("validation 1", 9, 9, seed, 4, only="miRNA"),
            simulate_blocks("validation 2", 13, 6, seed, 5, only="mRNA"),
            simulate_blocks("validation 3", 5, 5, seed, 6, only="mRNA"),
        ]
    values, samples = read_series_matrix(fetch("GSE41372/GSE41372-GPL16142_series_matrix.txt.gz"))
    labels = np.where(samples["tissue"].str.contains("adenocarcinoma"), TUMOUR, NORMAL)
    mirnas = catalog.cohort("GSE41372", "GSE41372 miRNA", values.filter(regex="^hsa-"), "intensity", label=labels)
    return [
        Blocks("GSE41372", {"miRNA": mirnas}),
        *(Blocks(name, {"mRNA": _gene_counts(name)}) for name in _GENE_VALIDATION),
    ]


def other_cancer(organ: str, demo: bool = False, seed: int = 0) -> Blocks:
    """TCGA tumours and matched normals of the `breast`, `liver` or `lung`, on about 3,700 genes."""
    if organ not in _OTHER_CANCERS:
        raise unknown_name("cancer", organ, _OTHER_CANCERS)
    if demo:
        site = 7 + list(_OTHER_CANCERS).index(organ)
        return simulate_blocks(organ, 50, 50, seed + site, site, only="mRNA")
    project = _OTHER_CANCERS[organ]
    values = parsed(f"tcga-{project}-mrna", [f"tcga-other-mrna/{project}.RData"], _parse_other)
    labels = np.where(values.index.str.endswith("-11"), NORMAL, TUMOUR)
    genes = catalog.cohort(
        "tcga-other-mrna", f"TCGA-{project} mRNA", values, "log", label=labels, patient=values.index.str[:12]
    )
    return Blocks(organ, {"mRNA": genes})


def _gene_counts(name: str) -> Cohort:
    counts = pd.read_csv(fetch(f"{name}/{name}_raw_counts.tsv"), sep="\t", index_col=0).T
    condition = pd.read_csv(fetch(f"{name}/{name}_metadata.csv"), index_col=0)["Condition"]
    labels = np.where(condition[counts.index].str.lower() == "normal", NORMAL, TUMOUR)
    return with_symbols(catalog.cohort(name, f"{name} mRNA", counts.rename(columns=str), "counts", label=labels))


def _with_tcga_mirnas(name: str, genes: Cohort) -> Blocks:
    """The samples that also have miRNA counts, which are summed where a sample was sequenced twice."""
    tcga = tcga_samples()
    ids = tcga.samples["barcode"].str[:15].rename("sample")
    counts = tcga.values[ids.isin(genes.values.index)].groupby(ids).sum()
    mirnas = catalog.cohort("tcga-gdc", f"{name} miRNA", counts, "counts", **genes.samples)
    return Blocks(name, {"miRNA": mirnas, "mRNA": genes.take(counts.index)})


def _parse_other(path: Path) -> pd.DataFrame:
    values = read_r(path)[path.stem].to_pandas().T.rename(index=str, columns=str)
    return values.groupby(values.index.str[:15].str.replace(".", "-")).mean()


def _parse_paad(expression: Path, sample_table: Path) -> pd.DataFrame:
    """The expression table has no barcodes, but four clinical facts find each patient in the published table."""
    pdac = read_r(expression)["pdac"].rename(columns=str)
    sheet = pd.read_csv(sample_table, sep="\t", decimal=",", index_col=0, encoding="latin-1")

    def near(ours: pd.Series, theirs: pd.Series, tolerance: float = 0) -> np.ndarray:
        published = pd.to_numeric(theirs, errors="coerce").to_numpy(float)
        return np.abs(ours.to_numpy(float)[:, None] - published) <= tolerance

    same = (
        near(pdac["age"], sheet["Age at initial pathologic diagnosis"])
        & near(pdac["sex"], sheet["Gender"] == "male")
        & near(pdac["time"] * _DAYS_IN_A_MONTH, sheet["Follow up days"], 0.5)
        & near(pdac["meth.leukocyte.percent"], sheet["DNA methylation leukocyte percent estimate"], 0.0051)
    )
    identified = same.sum(axis=1) == 1
    barcodes = sheet.index[same.argmax(axis=1)].str[:15]
    return pdac.iloc[:, _CLINICAL_COLUMNS:].set_axis(barcodes)[identified].astype(float)
