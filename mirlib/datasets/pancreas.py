"""Public cohorts for the pancreatic miRNA-mRNA study, and three other cancers to try its markers on."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from mirlib.cohort import Cohort, Scale
from mirlib.datasets import catalog
from mirlib.datasets.annotation import with_symbols
from mirlib.datasets.download import fetch, parsed, read_r
from mirlib.datasets.simulate_pairs import simulate_assays
from mirlib.datasets.tcga import tcga_samples
from mirlib.errors import unknown_name
from mirlib.integrate.assays import NORMAL, TUMOUR, Assays
from mirlib.io.geo import read_series_matrix

OTHER_CANCERS = {"breast": "BRCA", "liver": "LIHC", "lung": "LUAD"}
_CLINICAL_COLUMNS = 14
_DAYS_IN_A_MONTH = 30.436768


def correlation_cohort(demo: bool = False, seed: int = 0) -> Assays:
    """130 TCGA-PAAD tumours with miRNA precursors and 3,018 abundant genes."""
    if demo:
        return simulate_assays("paired tumours", 130, 0, seed, site=1)
    files = ["tcga-paad-mrna/pdac.rda", "tcga-paad-mrna/PublishedSampleTable.txt"]
    values = parsed("tcga-paad-mrna", files, _parse_paad)
    genes = _cohort(values, TUMOUR, "intensity", "tcga-paad-mrna", "TCGA-PAAD mRNA")
    return Assays("TCGA-PAAD", _tcga_mirnas(genes, "TCGA-PAAD miRNA"), genes)


def discovery_cohorts(demo: bool = False, seed: int = 0) -> Assays:
    """miRNAs from GSE24279 and genes from GSE130688: different people."""
    if demo:
        mirnas = simulate_assays("discovery", 104, 17, seed, site=2).mirnas
        return Assays("discovery", mirnas, simulate_assays("discovery", 25, 25, seed, site=3).genes)
    values = pd.read_csv(fetch("GSE24279/GSE24279_non-normalized.txt.gz"), sep="\t", index_col=0).T
    values = _quantile_normalized(values[~values.index.str.startswith("pancreatitis")])
    labels = np.where(values.index.str.startswith("healthy"), NORMAL, TUMOUR)
    mirnas = _cohort(values, labels, "intensity", "GSE24279", "GSE24279 miRNA")
    return Assays("GSE24279 and GSE130688", mirnas, _gene_counts("GSE130688"))


def validation_cohorts(demo: bool = False, seed: int = 0) -> list[Assays]:
    """One cohort with miRNAs only, and two with genes only."""
    if demo:
        return [
            replace(simulate_assays("validation 1", 9, 9, seed, site=4), genes=None),
            replace(simulate_assays("validation 2", 16, 12, seed, site=5), mirnas=None),
            replace(simulate_assays("validation 3", 5, 5, seed, site=6), mirnas=None),
        ]
    values, samples = read_series_matrix(fetch("GSE41372/GSE41372-GPL16142_series_matrix.txt.gz"))
    labels = np.where(samples["tissue"].str.contains("adenocarcinoma"), TUMOUR, NORMAL)
    mirnas = _cohort(values.filter(regex="^hsa-"), labels, "intensity", "GSE41372", "GSE41372 miRNA")
    return [
        Assays("GSE41372", mirnas),
        *(Assays(name, genes=_gene_counts(name)) for name in ("GSE211398", "GSE136569")),
    ]


def other_cancer(organ: str, demo: bool = False, seed: int = 0, with_mirnas: bool = False) -> Assays:
    """TCGA tumours and matched normals of the `breast`, `liver` or `lung`, on about 3,700 genes."""
    if organ not in OTHER_CANCERS:
        raise unknown_name("cancer", organ, OTHER_CANCERS)
    if demo:
        site = 7 + list(OTHER_CANCERS).index(organ)
        assays = simulate_assays(organ, 50, 50, seed + site, site=site)
        return assays if with_mirnas else replace(assays, mirnas=None)
    project = OTHER_CANCERS[organ]
    values = parsed(f"tcga-{project}-mrna", [f"tcga-other-mrna/{project}.RData"], _parse_other)
    labels = np.where(values.index.str.endswith("-11"), NORMAL, TUMOUR)
    genes = _cohort(values, labels, "log", "tcga-other-mrna", f"TCGA-{project} mRNA")
    genes = replace(genes, samples=genes.samples.assign(patient=values.index.str[:12]))
    return Assays(organ, _tcga_mirnas(genes, f"TCGA-{project} miRNA") if with_mirnas else None, genes)


def _cohort(values: pd.DataFrame, labels: np.ndarray | str, scale: Scale, dataset: str, title: str) -> Cohort:
    values = values.astype(float).rename_axis(index="sample", columns=None)
    return Cohort(values, pd.DataFrame({"label": labels}, values.index), scale, catalog.provenance(dataset, title))


def _quantile_normalized(values: pd.DataFrame) -> pd.DataFrame:
    """Give every array the mean distribution."""
    typical = np.sort(values.to_numpy(), axis=1).mean(axis=0)
    levels = np.interp(rankdata(values, axis=1), np.arange(len(typical)) + 1, typical)
    return pd.DataFrame(levels, values.index, values.columns)


def _gene_counts(name: str) -> Cohort:
    counts = pd.read_csv(fetch(f"{name}/{name}_raw_counts.tsv"), sep="\t", index_col=0).T
    condition = pd.read_csv(fetch(f"{name}/{name}_metadata.csv"), index_col=0)["Condition"]
    labels = np.where(condition[counts.index].str.lower() == "normal", NORMAL, TUMOUR)
    return with_symbols(
        _cohort(counts.set_axis(counts.columns.astype(str), axis=1), labels, "counts", name, f"{name} mRNA")
    )


def _tcga_mirnas(genes: Cohort, title: str) -> Cohort:
    """The miRNA counts of the same samples, summed where a sample was sequenced twice."""
    tcga = tcga_samples()
    ids = tcga.samples["barcode"].str[:15].rename("sample")
    counts = tcga.values[ids.isin(genes.values.index)].groupby(ids).sum()
    return Cohort(counts, genes.samples.loc[counts.index], "counts", catalog.provenance("tcga-gdc", title))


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
