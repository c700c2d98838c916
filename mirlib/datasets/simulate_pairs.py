"""Simulated miRNAs and genes of the same samples, in which some miRNAs repress their listed targets."""

from dataclasses import replace

import pandas as pd

from mirlib.datasets.annotation import gene_names, target_table
from mirlib.datasets.simulate import mirna_names, simulate_cohort
from mirlib.integrate.assays import NORMAL, TUMOUR, Assays

_N_MIRNAS, _N_ACTIVE, _REPRESSED_EACH = 120, 40, 6


def simulate_assays(name: str, n_tumours: int, n_normals: int, seed: int = 0, site: int = 0) -> Assays:
    """Cohorts of one `seed` share their biology, and each `site` has its own people.

    Each of the 40 most abundant miRNAs represses six of its targets in `target_table(demo=True)`. Eight of them
    shift in tumours, and so do 60 genes for other reasons. The genes' `provenance.planted` maps each of the eight
    to the genes that it represses: these are the true marker pairs.
    """
    sizes = {TUMOUR: n_tumours, NORMAL: n_normals}
    mirnas = simulate_cohort(
        sizes, _N_MIRNAS, "log", 8, 2.5, 2 * seed, marker_pool=_N_ACTIVE, site=site, name=f"{name} miRNA"
    )
    genes = simulate_cohort(
        sizes, 0, "log", 60, 2.0, 2 * seed + 1, site=site, features=gene_names(), name=f"{name} mRNA"
    )
    # Arrays arrive normalised: take out each sample's loading.
    mirna_levels, gene_levels = (_without_loading(cohort.values) for cohort in (mirnas, genes))
    targets = target_table(demo=True)
    repressed = targets[targets["mirna"].isin(mirna_names(_N_ACTIVE))].groupby("mirna").head(_REPRESSED_EACH)
    wiring = pd.crosstab(repressed["mirna"], repressed["gene"]).clip(upper=1)
    activity = (mirna_levels - mirna_levels.mean())[wiring.index]
    gene_levels = gene_levels - 0.9 * (activity @ wiring).reindex(columns=gene_levels.columns, fill_value=0)
    planted = {mirna: tuple(wiring.columns[wiring.loc[mirna] > 0]) for mirna in mirnas.provenance.planted[TUMOUR]}
    genes = replace(genes, values=gene_levels, provenance=replace(genes.provenance, planted=planted))
    return Assays(name, mirnas.with_values(mirna_levels), genes)


def _without_loading(values: pd.DataFrame) -> pd.DataFrame:
    return values.sub((values - values.mean()).median(axis=1), axis=0)
