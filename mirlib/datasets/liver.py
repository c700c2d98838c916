"""Liver cancer and the liver beside it, from four laboratories on four platforms."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mirlib.cohort import Cohort, Scale
from mirlib.datasets import catalog
from mirlib.datasets.download import fetch, parsed, read_r
from mirlib.datasets.simulate import simulate_cohort
from mirlib.datasets.tcga import tcga_samples
from mirlib.io.geo import read_series_matrix

# Tumours, normals, the scale, and the share of a true log2 change that the platform reports.
_TWINS: dict[str, tuple[int, int, Scale, float]] = {
    "TCGA-LIHC": (90, 40, "counts", 1.0),
    "GSE10694": (50, 50, "log", 0.6),
    "GSE36915": (50, 25, "intensity", 0.5),
    "GSE76903": (25, 25, "rpm", 1.0),
}


def cohorts(demo: bool = False, seed: int = 0) -> dict[str, Cohort]:
    """The four cohorts by name, each with the labels `tumour` and `normal`.

    TCGA-LIHC counts precursors. GSE10694 (CapitalBio array), GSE36915 (Illumina array) and GSE76903 (sequencing)
    measure mature miRNAs.

    Parameters
    ----------
    demo
        Give simulated twins, which share their markers. Each platform has its own gain, and its own offset for
        each miRNA.
    seed
        Decides the twins.
    """
    if demo:
        return {name: _twin(name, site, seed) for site, name in enumerate(_TWINS)}
    return dict(zip(_TWINS, [_tcga(), _gse10694(), _gse36915(), _gse76903()], strict=True))


def _cohort(name: str, values: pd.DataFrame, is_tumour: ArrayLike, scale: Scale, note: str, **more: object) -> Cohort:
    return catalog.cohort("liver", name, values, scale, note, label=np.where(is_tumour, "tumour", "normal"), **more)


def _tcga() -> Cohort:
    tcga = tcga_samples()
    liver = tcga.take(tcga.samples.eval("project == 'TCGA-LIHC' and sample_type != 'Recurrent Tumor'"))
    samples = liver.samples[["patient"]].assign(label=np.where(liver.samples["tumour"], "tumour", "normal"))
    return replace(liver, samples=samples, provenance=replace(liver.provenance, name="TCGA-LIHC"))


def _gse10694() -> Cohort:
    values, sheet = read_series_matrix(fetch("liver/GSE10694_family.soft.gz"))
    patient = ("GSE10694-" + sheet["title"].str.extract(r"patient ?(\d+)", expand=False)).dropna()
    is_tumour, note = sheet["title"][patient.index].str.contains("HCC"), "Ten livers of other people are left out."
    return _cohort("GSE10694", values.loc[patient.index], is_tumour, "log", note, patient=patient)


def _gse36915() -> Cohort:
    table = pd.read_csv(fetch("liver/GSE36915.gct"), sep="\t", skiprows=2, index_col=0)
    values = table.drop(columns="DESCRIPTION").groupby(level=0).mean().T
    return _cohort("GSE36915", values, values.index.str.endswith("_T"), "intensity", "Patients are not identified.")


def _gse76903() -> Cohort:
    values = parsed("GSE76903", ["liver/GSE76903.Rdata"], lambda path: read_r(path)["mirna"])
    values = values[~values.index.str.startswith("P")].rename(columns=lambda name: name.replace(".", "-"))
    note = "A third party kept 500 miRNAs and normalised them. Portal vein thrombi are left out."
    patient = "GSE76903-" + values.index.str[1:]
    return _cohort("GSE76903", values, values.index.str.startswith("T"), "rpm", note, patient=patient)


def _twin(name: str, site: int, seed: int) -> Cohort:
    n_tumours, n_normals, scale, gain = _TWINS[name]
    sizes = {"tumour": n_tumours, "normal": n_normals}
    twin = simulate_cohort(sizes, 120, "log", 30, 0.5, seed, marker_pool=60, site=site, name=name)
    rng = np.random.default_rng([seed, site])
    levels = gain * twin.values + rng.normal(0, 2, twin.values.shape[1])
    measured = {"log": levels, "counts": (2**levels).round()}.get(scale, 2**levels)
    return twin.with_values(measured, scale)
