"""TCGA glioblastomas in Verhaak's four subtypes, and the leukaemias on which their detector was first tried."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.datasets import catalog
from mirlib.datasets.annotation import gene_names
from mirlib.datasets.download import fetch, parsed, read_r
from mirlib.datasets.simulate import mirna_names, simulate_cohort
from mirlib.integrate.blocks import Blocks

_SIZES = {"Classical": 37, "Mesenchymal": 56, "Neural": 24, "Proneural": 52}


def tcga_gbm(demo: bool = False, seed: int = 0) -> Blocks:
    """The `miRNA` and `mRNA` blocks of the same 169 patients.

    In the simulated twin each block tells only half: it splits the four subtypes into two pairs, and the two
    blocks split them differently.
    """
    if demo:
        return Blocks(
            "GBM",
            {
                "miRNA": _simulated_block(["Classical", "Neural"], mirna_names(150), "GBM miRNA", 2 * seed),
                "mRNA": _simulated_block(["Classical", "Proneural"], gene_names(400), "GBM mRNA", 2 * seed + 1),
            },
        )
    table = parsed("tcga-gbm", ["tcga-gbm/STATegRa_S1.rda"], _parse)
    labels, is_mirna = table.pop("label"), table.columns.str.startswith("hsa-")
    cohorts = {
        block: catalog.cohort("tcga-gbm", f"TCGA-GBM {block}", table.loc[:, columns], "log", label=labels)
        for block, columns in {"miRNA": is_mirna, "mRNA": ~is_mirna}.items()
    }
    return Blocks("TCGA-GBM", cohorts)


def golub(demo: bool = False, seed: int = 0) -> Cohort:
    """Raw intensities of 7,129 genes in 72 acute leukaemias: 38 for training, and then 34 independent ones."""
    if demo:
        cohort = simulate_cohort(
            {"ALL": 47, "AML": 25}, 0, "intensity", seed=seed, features=gene_names(300), name="leukaemia"
        )
        return cohort.take(cohort.labels.sample(frac=1, random_state=seed).index)
    labels = pd.read_csv(fetch("golub/actual.csv"), dtype="str", index_col=0).iloc[:, 0]
    files = (fetch(f"golub/data_set_ALL_AML_{part}.csv") for part in ("train", "independent"))
    values = pd.concat([pd.read_csv(file, index_col=1) for file in files], axis=1)[labels.index].T
    return catalog.cohort("golub", "Golub's leukaemias", values, "intensity", label=labels)


def _parse(path: Path) -> pd.DataFrame:
    objects = read_r(path)
    table = (
        pd.concat(objects[name].to_pandas() for name in ("Block2", "Block1"))
        .T.rename(columns=str, index=str)
        .rename_axis(index="sample", columns=None)
    )
    return table.assign(label=objects["ed"]["classname"].astype(str).rename(str))


def _simulated_block(shifted: list[str], features: list[str], name: str, seed: int) -> Cohort:
    labels = np.repeat(list(_SIZES), list(_SIZES.values()))
    is_shifted = np.isin(labels, shifted)
    sizes = {" and ".join(shifted): int(is_shifted.sum()), "others": int((~is_shifted).sum())}
    block = simulate_cohort(sizes, scale="log", n_markers=12, effect=1.2, seed=seed, features=features, name=name)
    ids, rows = block.values.index, np.argsort(np.argsort(~is_shifted, kind="stable"))
    return replace(block, values=block.values.iloc[rows].set_axis(ids), samples=pd.DataFrame({"label": labels}, ids))
