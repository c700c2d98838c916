"""Cohorts of circulating miRNA. With `demo`, each recipe gives a simulated twin with the same labels."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort, Scale
from mirlib.datasets import catalog
from mirlib.datasets.download import fetch, parsed
from mirlib.datasets.simulate import simulate_cohort
from mirlib.errors import unknown_name
from mirlib.io.geo import read_series_matrix
from mirlib.names import is_control

_RESPELT = {
    "acure myocard infarction": "acute myocardial infarction",
    "copd": "COPD",
    "pancreatic cancer ductal": "ductal pancreatic cancer",
    "pankreatitis": "pancreatitis",
    "tumor of stomach": "gastric cancer",
    "wilms tumor": "Wilms tumor",
}
_IBD_FILES = {"germany": "de", "sweden": "se"}


def _cohort(name: str, title: str, values: pd.DataFrame, scale: Scale, *notes: str, **columns: Any) -> Cohort:
    return catalog.cohort(name, title, values.drop(columns=[*filter(is_control, values)]), scale, *notes, **columns)


def _twin(name: str, sizes: Mapping[str, int], scale: Scale, seed: int, site: int = 0) -> Cohort:
    """Markers are among the 30 most abundant miRNAs, so some fall in the blood panel and some outside."""
    return simulate_cohort(sizes, 200, scale, n_markers=10, seed=seed, marker_pool=30, site=site, name=name)


def gse31568(demo: bool = False, seed: int = 0) -> Cohort:
    """Whole blood arrays of 14 diseases and 70 controls, as raw intensities. The twin has four diseases."""
    if demo:
        sizes = {"lung cancer": 32, "melanoma": 35, "pancreatitis": 30, "Wilms tumor": 5, "control": 50}
        return _twin("GSE31568", sizes, "intensity", seed)
    table = pd.read_csv(fetch("GSE31568/GSE31568_raw.txt"), sep="\t", header=[0, 1], index_col=0).T
    values, labels = table.droplevel(1).rename(index=str.strip), [_RESPELT.get(name, name) for _, name in table.index]
    return _cohort("GSE31568", "GSE31568", values, "intensity", "Misspelt labels are corrected.", label=labels)


def alzheimer(demo: bool = False, seed: int = 0) -> Cohort:
    """GSE46579: whole blood counts, 48 `Alzheimer` and 22 `control`. Features are `precursor:mature`."""
    if demo:
        return _twin("GSE46579", {"Alzheimer": 40, "control": 22}, "counts", seed + 1)
    values = parsed("GSE46579", ["GSE46579/GSE46579_AD_ngs_data_summarized.xls"], _read_raw_sheet)
    labels = np.where(values.index.str.startswith("AD"), "Alzheimer", "control")
    return _cohort("GSE46579", "GSE46579, Alzheimer's disease", values, "counts", label=labels)


def _read_raw_sheet(path: Path) -> pd.DataFrame:
    return pd.read_excel(path, sheet_name="raw data", index_col=0, engine="calamine").T


def liver_cancer(demo: bool = False, seed: int = 0) -> Cohort:
    """GSE50013: plasma qPCR as 2^-dCt, 20 `liver cancer` and 20 `control`. Undetected is NaN."""
    if demo:
        return _twin("GSE50013", {"liver cancer": 20, "control": 20}, "intensity", seed + 2)
    values, sheet = read_series_matrix(fetch("GSE50013/GSE50013_series_matrix.txt"))
    labels = np.where(sheet["sample group"].str.contains("HCC"), "liver cancer", "control")
    return _cohort(
        "GSE50013", "GSE50013, liver cancer", values, "intensity", "The two U6 assays are left out.", label=labels
    )


def breast_cancer(demo: bool = False, seed: int = 0) -> Cohort:
    """GSE41922: serum qPCR as raw Ct, 32 `breast cancer` and 22 `control`. Undetected is NaN."""
    if demo:
        return _twin("GSE41922", {"breast cancer": 32, "control": 22}, "ct", seed + 3)
    table = pd.read_csv(fetch("GSE41922/GSE41922_non-normalized.txt"), sep="\t", skiprows=5, index_col=0)
    values = table.groupby(level=0, sort=False).mean().T
    labels = np.where(values.index.str.startswith("c"), "control", "breast cancer")
    note = "Control assays are left out, and repeated assays are averaged."
    return _cohort("GSE41922", "GSE41922, breast cancer", values, "ct", note, label=labels)


def lung_cancer(demo: bool = False, seed: int = 0) -> Cohort:
    """GSE68951: plasma arrays, 26 `lung cancer` (first samples) and 12 `control` with other lung disease."""
    if demo:
        return _twin("GSE68951", {"lung cancer": 26, "control": 12}, "log", seed + 4)
    values, sheet = read_series_matrix(fetch("GSE68951/GSE68951_series_matrix.txt"))
    is_case = sheet["disease"] == "lung cancer"
    timepoint = sheet["timepoint"].astype(int)
    kept = ~is_case | (timepoint == timepoint.groupby(sheet["patient id"]).transform("min"))
    labels = np.where(is_case[kept], "lung cancer", "control")
    note = "Each patient's first sample. The 12 controls share one placeholder id and are taken to be 12 people."
    return _cohort("GSE68951", "GSE68951, lung cancer", values[kept], "log", note, label=labels)


def ibd(country: str = "germany", demo: bool = False, seed: int = 0) -> Cohort:
    """Whole blood counts in inflammatory bowel disease, from `germany` or `sweden`, with `age` and `sex`.

    The labels are `CD` (Crohn's disease), `UC` (ulcerative colitis), `HC` (healthy) and, in Sweden, `SC`
    (symptomatic controls). The German controls are far older than the patients, in the twin as well.
    """
    if country not in _IBD_FILES:
        raise unknown_name("country", country, _IBD_FILES)
    title = f"IBD, {country.capitalize()}"
    if demo:
        return _ibd_twin(title, country == "germany", seed)
    counts, sheet = (
        pd.read_csv(fetch(f"ibd-blood/{_IBD_FILES[country]}_mirna_{part}.tsv"), sep="\t", index_col=0)
        for part in ("counts", "meta")
    )
    return _cohort(
        "ibd-blood", title, counts.T, "counts", label=sheet["diagnosis"], age=sheet["age"], sex=sheet["gender"]
    )


def _ibd_twin(title: str, german: bool, seed: int) -> Cohort:
    # CD and UC come first in both, so that the two countries share their markers.
    sizes = {"CD": 45, "UC": 35, "HC": 35} if german else {"CD": 30, "UC": 30, "SC": 20, "HC": 25}
    twin = _twin(title, sizes, "counts", seed + 5, site=int(not german))
    rng, n = np.random.default_rng([seed, int(german)]), len(twin.samples)
    age = rng.normal(39, 10, n).clip(18) + 30 * (german & (twin.labels == "HC"))
    return replace(twin, samples=twin.samples[["label"]].assign(age=age.round(), sex=rng.choice(["female", "male"], n)))
