"""A miRNA's level estimated from its target genes, for cohorts that measured only mRNA."""

import numpy as np
import pandas as pd
from scipy import sparse

from mirlib.cohort import Cohort
from mirlib.preprocess.scales import standardized


def estimate_mirnas(links: pd.DataFrame, genes: Cohort) -> Cohort:
    r"""The mean of the predictions of one linear regression for each target: :math:`\hat m = \sum_g r_g z_g / G`.

    `links` has `mirna`, `gene` and their correlation `r` in paired samples, which is the slope between standardised
    values. Genes are standardised within this cohort, since platforms differ in scale. A miRNA none of whose genes
    is measured is left out.
    """
    links = links[links["gene"].isin(genes.values.columns)]
    (row, gene_names), (column, mirna_names) = pd.factorize(links["gene"]), pd.factorize(links["mirna"])
    slopes = links["r"].to_numpy() / np.bincount(column)[column]
    weights = sparse.csc_array((slopes, (row, column)), (len(gene_names), len(mirna_names)))
    levels = standardized(genes.values[gene_names].to_numpy(float)) @ weights
    return genes.with_values(pd.DataFrame(levels, genes.values.index, mirna_names), "log")
