"""TCGA glioblastomas with miRNA and mRNA arrays, in Verhaak's four subtypes."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.datasets import catalog
from mirlib.datasets.annotation import gene_names
from mirlib.datasets.download import parsed, read_r
from mirlib.datasets.simulate import mirna_names, simulate_cohort

_SIZES = {"Classical": 37, "Mesenchymal": 56, "Neural": 24, "Proneural": 52}


def tcga_gbm(demo: bool = False, seed: int = 0) -> dict[str, Cohort]:
    """The `miRNA` and `mRNA` blocks of the same 169 patients.

    In the simulated twin each block tells only half: it splits the four subtypes into two pairs, and the two
    blocks split them differently.
    """
    if demo:
        return {
            "miRNA": _simulated_block(["Classical", "Neural"], mirna_names(150), "GBM miRNA", 2 * seed),
            "mRNA": _simulated_block(["Classical", "Proneural"], gene_names(400), "GBM mRNA", 2 * seed + 1),
        }
    table = parsed("tcga-gbm", ["tcga-gbm/STATegRa_S1.rda"], _parse)
    samples, is_mirna = table[["label"]], table.columns.str.startswith("hsa-")
    blocks = {"miRNA": table.loc[:, is_mirna], "mRNA": table.loc[:, ~is_mirna].drop(columns="label")}
    return {
        name: Cohort(values, samples, "log", catalog.provenance("tcga-gbm", f"TCGA-GBM {name}"))
        for name, values in blocks.items()
    }


def _parse(path: Path) -> pd.DataFrame:
    objects = read_r(path)
    blocks = [objects[name].to_pandas().T for name in ("Block2", "Block1")]
    table = pd.concat(blocks, axis=1).rename(columns=str, index=str).rename_axis(index="sample", columns=None)
    return table.assign(label=objects["ed"]["classname"].astype(str).rename(str))


def _simulated_block(shifted: list[str], features: list[str], name: str, seed: int) -> Cohort:
    labels = np.repeat(list(_SIZES), list(_SIZES.values()))
    is_shifted = np.isin(labels, shifted)
    sizes = {" and ".join(shifted): int(is_shifted.sum()), "others": int((~is_shifted).sum())}
    block = simulate_cohort(sizes, scale="log", n_markers=12, effect=1.2, seed=seed, features=features, name=name)
    ids, rows = block.values.index, np.argsort(np.argsort(~is_shifted, kind="stable"))
    return replace(block, values=block.values.iloc[rows].set_axis(ids), samples=pd.DataFrame({"label": labels}, ids))
