"""From listed miRNA-target pairs to validated markers, one filter after another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mirlib.errors import InputError, listed
from mirlib.integrate.assays import Assays, IntegrationStudy
from mirlib.integrate.imputation import estimate_mirnas
from mirlib.integrate.screen import screen_markers
from mirlib.integrate.targets import correlate_pairs

LISTED, ANTICORRELATED, ACCURATE, SIGNIFICANT, OPPOSITE, MEASURED, ESTIMATED = (
    "listed and measured",
    "anticorrelated",
    "accurate",
    "significant",
    "opposite directions",
    "validated, measured miRNA",
    "validated, estimated miRNA",
)


@dataclass(frozen=True)
class Thresholds:
    """What a marker pair needs.

    It needs r < `max_r` and p < `alpha`. Its miRNA and its gene each need a balanced accuracy and an AUC above
    `discovery`; with `bonferroni`, a corrected p below `alpha`; and elsewhere a balanced accuracy above `validation`.
    """

    max_r: float = -0.3
    alpha: float = 0.05
    discovery: float = 0.8
    validation: float = 0.7
    bonferroni: bool = True

    def __post_init__(self) -> None:
        if not (-1 < self.max_r <= 0 and 0 < self.alpha <= 1 and 0 <= self.discovery < 1 and 0 <= self.validation < 1):
            raise InputError(f"The correlation must lie between -1 and 0, and the others between 0 and 1: {self}.")


def measured_pairs(targets: pd.DataFrame, study: IntegrationStudy) -> pd.DataFrame:
    """The target pairs that the correlation and discovery cohorts both measure, with `r` and `p`."""
    mirnas, genes = (cohort.values.columns for cohort in study.discovery.both())
    known = targets[targets["mirna"].isin(mirnas) & targets["gene"].isin(genes)]
    pairs = correlate_pairs(known, *(cohort.values for cohort in study.correlation.paired()))
    if pairs.empty:
        raise InputError(
            f"No listed target pair is measured. The cohort's miRNAs are named like {listed(mirnas, 3)}, and its "
            f"genes like {listed(genes, 3)}. The target table needs the same kind of names."
        )
    return pairs


def anticorrelated(pairs: pd.DataFrame, limits: Thresholds) -> pd.DataFrame:
    return pairs[(pairs["r"] < limits.max_r) & (pairs["p"] < limits.alpha)]


def _advance(pairs: pd.DataFrame, step: str, passes: pd.Series) -> pd.DataFrame:
    """Add a step, and move on those of the survivors so far that pass it."""
    reached = pairs["reached"].cat.add_categories(step)
    return pairs.assign(reached=reached.mask(pairs.index.isin(survivors(pairs).index) & passes, step))


def survivors(pairs: pd.DataFrame) -> pd.DataFrame:
    """The pairs that have passed every step so far."""
    return pairs[pairs["reached"] == pairs["reached"].cat.categories[-1]]


def discover(links: pd.DataFrame, discovery: Assays, limits: Thresholds) -> pd.DataFrame:
    """Anticorrelated pairs with the scores of their miRNA and gene, and the last step that each has `reached`.

    Bonferroni's correction is for the number of miRNAs, or of genes, in `links`.
    """
    pairs = links.assign(reached=pd.Categorical([ANTICORRELATED] * len(links), [ANTICORRELATED], ordered=True))
    for kind, cohort in zip(("mirna", "gene"), discovery.both(), strict=True):
        scores = screen_markers(cohort, links[kind])
        scores["p_bonferroni"] = (scores["p"] * len(scores)).clip(upper=1)
        pairs = pairs.join(scores.add_prefix(f"{kind}_"), on=kind)
    weakest = pairs[["mirna_ba", "mirna_auc", "gene_ba", "gene_auc"]].min(axis=1)
    pairs = _advance(pairs, ACCURATE, _above(weakest, limits.discovery))
    if limits.bonferroni:
        largest_p = pairs[["mirna_p_bonferroni", "gene_p_bonferroni"]].max(axis=1)
        pairs = _advance(pairs, SIGNIFICANT, largest_p < limits.alpha)
    return _advance(pairs, OPPOSITE, pairs["mirna_shift"] * pairs["gene_shift"] < 0)


def _above(scores: pd.Series, limit: float) -> pd.Series:
    # In small cohorts an accuracy often equals the limit, and rounding must not decide.
    return scores > limit + 1e-9


def retest(pairs: pd.DataFrame, links: pd.DataFrame, assays: Assays) -> pd.DataFrame:
    """Score discovered pairs in another cohort. Where it lacks miRNAs, they are estimated through `links`.

    Returns
    -------
    For each pair `cohort`, `estimated`, and for the miRNA and the gene `_ba` and `_same` (1 if it moves as it did in
    discovery); `r` where the samples are paired. What the cohort does not measure is NaN.
    """
    mirnas = assays.mirnas or estimate_mirnas(links[links["mirna"].isin(pairs["mirna"])], assays.cohorts[0])
    table = pairs[["mirna", "gene"]].assign(cohort=assays.name, estimated=assays.mirnas is None)
    for kind, cohort in (("mirna", mirnas), ("gene", assays.genes)):
        if cohort is not None:
            scores = screen_markers(cohort, pairs[kind]).reindex(pairs[kind]).set_axis(pairs.index)
            table[f"{kind}_ba"] = scores["ba"]
            table[f"{kind}_same"] = np.heaviside(scores["shift"] * pairs[f"{kind}_shift"], 0)
    if assays.is_paired:
        paired = (cohort.values for cohort in assays.paired())
        table["r"] = correlate_pairs(table.reset_index(names="pair"), *paired).set_index("pair")["r"]
    return table


def retest_all(pairs: pd.DataFrame, links: pd.DataFrame, cohorts: Sequence[Assays]) -> pd.DataFrame:
    """`retest` in each cohort, one below another."""
    columns = ["mirna", "gene", "cohort", "estimated", "mirna_ba", "mirna_same", "gene_ba", "gene_same", "r"]
    tables = [retest(pairs, links, assays) for assays in cohorts] or [pd.DataFrame()]
    return pd.concat(tables, ignore_index=True).reindex(columns=columns).astype(dict.fromkeys(columns[3:], float))


def _holds(table: pd.DataFrame, limits: Thresholds) -> pd.Series:
    passes = table["r"] < 0 if "r" in table else pd.Series(True, table.index)
    for kind in ("mirna", "gene"):
        if f"{kind}_ba" in table:
            passes &= _above(table[f"{kind}_ba"], limits.validation) & (table[f"{kind}_same"] == 1)
    return passes


def validate(pairs: pd.DataFrame, cohorts: Sequence[Assays], limits: Thresholds) -> pd.DataFrame:
    """Keep the pairs that hold in every cohort with measured miRNAs, and in at least one with genes only."""
    for step, estimated in ((MEASURED, False), (ESTIMATED, True)):
        alive = survivors(pairs)
        tables = [retest(alive, pairs, assays) for assays in cohorts if (assays.mirnas is None) == estimated]
        if tables:
            votes = np.sum([_holds(table, limits) for table in tables], axis=0)
            passed = alive.index[votes >= (1 if estimated else len(tables))]
            pairs = _advance(pairs, step, pairs.index.to_series().isin(passed))
    return pairs


def funnel_counts(measured: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """The pairs, miRNAs and genes that are left after each step."""
    left = {LISTED: measured} | {step: pairs[pairs["reached"] >= step] for step in pairs["reached"].cat.categories}
    counts = [(len(part), part["mirna"].nunique(), part["gene"].nunique()) for part in left.values()]
    return pd.DataFrame(counts, pd.Index(left, name="step"), ["pairs", "miRNAs", "genes"])
