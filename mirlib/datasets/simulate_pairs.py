"""Simulated miRNAs and genes of the same samples, in which some miRNAs repress their listed targets."""

from dataclasses import replace

import pandas as pd

from mirlib.datasets.annotation import gene_names, simulated_targets
from mirlib.datasets.simulate import mirna_names, simulate_cohort
from mirlib.integrate.blocks import Blocks
from mirlib.integrate.screen import NORMAL, TUMOUR

_N_MIRNAS, _N_ACTIVE, _REPRESSED_EACH = 120, 40, 6


def simulate_blocks(
    name: str, n_tumours: int, n_normals: int, seed: int = 0, site: int = 0, only: str | None = None
) -> Blocks:
    """Cohorts of one `seed` share their biology, and each `site` has its own people.

    Each of the 40 most abundant miRNAs represses six of its targets in `simulated_targets`. Eight of them
    shift in tumours, and so do 60 genes for other reasons. The genes' `provenance.planted` maps each of the eight
    to the genes that it represses: these are the true marker pairs. `only` names the one block to keep.
    """
    sizes = {TUMOUR: n_tumours, NORMAL: n_normals}
    mirnas = simulate_cohort(
        sizes, _N_MIRNAS, "log", 8, 2.5, 2 * seed, marker_pool=_N_ACTIVE, site=site, name=f"{name} miRNA"
    )
    genes = simulate_cohort(
        sizes, 0, "log", 60, 2.0, 2 * seed + 1, site=site, features=gene_names(), name=f"{name} mRNA"
    )
    # Arrays arrive normalised: take out each sample's loading.
    mirna_levels, gene_levels = (x.sub((x - x.mean()).median(axis=1), axis=0) for x in (mirnas.values, genes.values))
    targets = simulated_targets()
    repressed = targets[targets["mirna"].isin(mirna_names(_N_ACTIVE))].groupby("mirna").head(_REPRESSED_EACH)
    wiring = pd.crosstab(repressed["mirna"], repressed["gene"]).clip(upper=1)
    activity = (mirna_levels - mirna_levels.mean())[wiring.index]
    gene_levels = gene_levels - 0.9 * (activity @ wiring).reindex(columns=gene_levels.columns, fill_value=0).to_numpy(
        float
    )
    planted = {mirna: tuple(wiring.columns[wiring.loc[mirna] > 0]) for mirna in mirnas.provenance.planted[TUMOUR]}
    genes = replace(genes, values=gene_levels, provenance=replace(genes.provenance, planted=planted))
    cohorts = {"miRNA": mirnas.with_values(mirna_levels), "mRNA": genes}
    return Blocks(name, {only: cohorts[only]} if only else cohorts)
