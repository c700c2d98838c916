"""TCGA's miRNA sequencing: every sample, and the classes of Rasnic et al."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.datasets import catalog
from mirlib.datasets.download import parsed
from mirlib.datasets.gdc_api import tcga_cart
from mirlib.datasets.simulate import simulate_cohort
from mirlib.io.gdc import read_cart
from mirlib.models.tissue.labels import NORMAL, PROJECTS, origin_of

COLORECTAL = {"COAD": "COAD/READ", "READ": "COAD/READ"}

TWIN_NAMES = [f"hsa-mir-sim{number}" for number in range(1, 241)]

_SHEET = ["barcode", "project", "sample_type", "patient"]
_NORMAL = "Solid Tissue Normal"
_NOT_IN_2014 = ["CHOL", "DLBC", "GBM", "LAML", "MESO", "OV", "TGCT", "THYM", "UVM"]
_NORMALS_IN_2014 = ["normal breast", "normal kidney", "normal thyroid"]


def tcga_samples(demo: bool = False, seed: int = 0) -> Cohort:
    """Precursor counts of every sample, with `barcode`, `project` (`TCGA-BRCA`), `sample_type` and `patient`.

    `label` is the project's code for a tumour or metastasis, and `normal <organ>` otherwise. `tumour` tells
    which, and `site` is the barcode's collecting site.

    Parameters
    ----------
    demo
        Give a simulated twin.
    seed
        Decides the twin.
    """
    cohort = _simulated(seed) if demo else _real()
    sheet = cohort.samples
    code, tumour = sheet["project"].str.removeprefix("TCGA-"), ~sheet["sample_type"].str.contains("Normal")
    site = sheet["patient"].str.split("-").str[1]
    label = code.where(tumour, NORMAL + code.map(origin_of))
    return replace(cohort, samples=sheet.assign(label=label, tumour=tumour, site=site))


def classes_of_2014(cohort: Cohort) -> Cohort:
    """The 24 cancers and 3 normal tissues that had over 50 samples when Rasnic et al. collected them.

    Parameters
    ----------
    cohort
        The result of `tcga_samples`.
    """
    cancers = cohort.samples["tumour"] & ~cohort.labels.isin(_NOT_IN_2014)
    return cohort.take(cancers | cohort.labels.isin(_NORMALS_IN_2014))


def _real() -> Cohort:
    table = parsed("tcga", tcga_cart(), _parse)
    counts = table.drop(columns=_SHEET)
    values = pd.DataFrame(counts.to_numpy(float), counts.index, counts.columns, copy=False)
    return catalog.cohort("tcga-gdc", "TCGA", values, "counts", **table[_SHEET])


def _parse(cart: Path, sample_sheet: Path) -> pd.DataFrame:
    cohort = read_cart(cart, sample_sheet)
    return pd.concat([cohort.samples[_SHEET], cohort.values.astype(np.int32)], axis=1)


def _simulated(seed: int) -> Cohort:
    """Markers at every abundance. Colon and rectum are one disease, and normals share their patients."""
    tumours = dict.fromkeys([code for code in PROJECTS if code not in ("GBM", "READ")], 32) | {"COAD": 64}
    normals = {f"{code} normal": 16 for code in ["BRCA", "KIRC", "LIHC", "LUAD", "THCA"]}
    cohort = simulate_cohort(
        tumours | normals, n_markers=20, effect=3, seed=seed, marker_pool=240, features=TWIN_NAMES, name="TCGA"
    )
    number = cohort.samples.groupby("label").cumcount()
    code = cohort.labels.str.removesuffix(" normal").mask(number >= 44, "READ")
    normal, metastasis = cohort.labels.str.endswith("normal"), number % 16 == 15
    patient = "SIM-" + code + (number % 3).astype(str) + "-" + number.astype(str).str.zfill(4)
    kinds = [normal, metastasis]
    sheet = pd.DataFrame({"barcode": patient + np.select(kinds, ["-11", "-06"], "-01"), "project": "TCGA-" + code})
    sheet = sheet.assign(sample_type=np.select(kinds, [_NORMAL, "Metastatic"], "Primary Tumor"), patient=patient)
    ids = pd.Index(sheet["barcode"], name="sample")
    return replace(cohort, values=cohort.values.set_axis(ids), samples=sheet.set_axis(ids))
