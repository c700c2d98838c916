"""Sequencing of what is not solid tissue: primary cells, blood and plasma, from many laboratories."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from mirlib.cohort import Cohort
from mirlib.datasets import catalog
from mirlib.datasets.download import parsed, read_r
from mirlib.datasets.simulate import simulate_cohort
from mirlib.datasets.tcga import TWIN_NAMES
from mirlib.models.tissue.labels import BLOOD, PLASMA, SPERM

# The microRNAome's own classes, joined where they share a lineage. Whole blood's miRNAs are those of its red cells.
_MATERIALS = {
    "Brain": "neural cells",
    "Endothelial": "endothelial cells",
    "Epithelial": "epithelial cells",
    "Fat": "mesenchymal cells",
    "Fibroblast": "mesenchymal cells",
    "Immune": "immune cells",
    "Muscle": "mesenchymal cells",
    "Other": "mesenchymal cells",
    "Plasma": PLASMA,
    "Platelet": PLASMA,
    "RBC": BLOOD,
    "Sperm": SPERM,
    "Stem": "stem cells",
}
# Its stem cells include those that already belong to a lineage.
_COMMITTED = {
    "esenchymal|adipose|Dental|somatic": "mesenchymal cells",
    "Neur|midbrain": "neural cells",
    "CD34": "immune cells",
}


def micrornaome(demo: bool = False, seed: int = 0) -> Cohort:
    """The microRNAome (Patil et al. 2022): counts of mature miRNAs in 2,077 samples without cancer.

    `label` is one of nine materials, such as `immune cells`. `site` is the study, and `cell_type` the authors' name.

    Parameters
    ----------
    demo
        Give a simulated twin with three materials, each from six studies.
    seed
        Decides the twin.
    """
    if demo:
        sizes = dict.fromkeys(["immune cells", "mesenchymal cells", BLOOD], 36)
        twin = simulate_cohort(
            sizes, n_markers=30, effect=3, seed=seed + 1, marker_pool=240, features=TWIN_NAMES, name="microRNAome"
        )
        study = "study " + (twin.samples.groupby("label").cumcount() % 6).astype(str)
        return replace(twin, samples=twin.samples.assign(site=study, cell_type=twin.labels))
    table = parsed("micrornaome", ["micrornaome/data.rda"], _parse)
    label = table["Class"].map(_MATERIALS)
    for pattern, material in _COMMITTED.items():
        label = label.mask((table["Class"] == "Stem") & table["CellType"].str.contains(pattern), material)
    columns = {"label": label, "site": table["SRA"], "cell_type": table["CellType"]}
    return catalog.cohort("micrornaome", "The microRNAome", table.filter(like="hsa-"), "counts", **columns)


def _parse(path: Path) -> pd.DataFrame:
    content = read_r(path, "latin-1")
    sheet = content["metadata"].set_index("Sample")[["Class", "CellType", "SRA"]].astype(str)
    return content["expression_df"].T.rename(columns=str).join(sheet).rename_axis("sample")
