"""What the marker funnel gives on random genes, on shuffled labels, and on patients that it has not seen."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from mirlib.evaluate.metrics import mean_recall_interval
from mirlib.evaluate.splits import patient_codes, shuffled_labels, stratified_folds
from mirlib.integrate.assays import NORMAL, TUMOUR, Assays, IntegrationStudy
from mirlib.integrate.funnel import Thresholds, anticorrelated, discover, funnel_counts, validate
from mirlib.integrate.screen import screen_pairs, svm_cost
from mirlib.integrate.targets import correlate_pairs, random_targets
from mirlib.parallel import progress


def _people(assays: Assays) -> pd.DataFrame:
    """The `label` and a `patient` number of every sample of either assay."""
    table = pd.concat([cohort.samples.filter(["label", "patient"]) for cohort in assays.cohorts])
    table = table.groupby(level=0, sort=False).first()
    return table.assign(patient=patient_codes(table.get("patient"), len(table)))


def _shuffled(assays: Assays, rng: np.random.Generator) -> Assays:
    people = _people(assays)
    # Labels move only among samples with the same assays, so each assay keeps its class sizes.
    blocks = sum(2**k * people.index.isin(cohort.values.index) for k, cohort in enumerate(assays.cohorts))
    codes = (people["label"] == TUMOUR).to_numpy(int)
    codes = shuffled_labels(codes, people["patient"].to_numpy(), np.asarray(blocks), rng)
    labels = pd.Series(np.where(codes, TUMOUR, NORMAL), people.index)
    return assays.apply(lambda cohort: replace(cohort, samples=cohort.samples.assign(label=labels)))


def _without(assays: Assays, samples: pd.Index) -> Assays:
    return assays.apply(lambda cohort: cohort.take(~cohort.values.index.isin(samples)))


def control_funnels(
    measured: pd.DataFrame, study: IntegrationStudy, limits: Thresholds, n_repeats: int = 20, seed: int = 0
) -> pd.DataFrame:
    """The pairs left at each step (columns) with `random genes` for targets, and with `shuffled labels` everywhere."""
    mirnas, genes = (cohort.values for cohort in study.correlation.paired())
    candidates = genes.columns.intersection(study.discovery.both()[1].values.columns)
    rng, rows = np.random.default_rng(seed), {}
    for repeat in progress(range(n_repeats), "Running controls"):
        random = correlate_pairs(random_targets(measured, candidates, rng), mirnas, genes)
        shuffled = [_shuffled(assays, rng) for assays in (study.discovery, *study.validation)]
        for name, listed, (discovery, *validation) in (
            ("random genes", random, (study.discovery, *study.validation)),
            ("shuffled labels", measured, shuffled),
        ):
            pairs = validate(discover(anticorrelated(listed, limits), discovery, limits), validation, limits)
            rows[name, repeat] = funnel_counts(listed, pairs)["pairs"]
    return pd.DataFrame(rows).T.rename_axis(["control", "repeat"])


def _best_pair(measured: pd.DataFrame, correlation: Assays, discovery: Assays, limits: Thresholds) -> pd.DataFrame:
    """The most accurate of the pairs that got farthest. If none is anticorrelated enough, the nearest to it."""
    listed = correlate_pairs(measured, *(cohort.values for cohort in correlation.paired()))
    links = anticorrelated(listed, limits)
    pairs = discover(links if len(links) else listed.nsmallest(1, "r"), discovery, limits)
    pairs["merit"] = pairs["mirna_ba"] + pairs["gene_ba"]
    return pairs.sort_values(["reached", "merit", "r"], ascending=[False, False, True]).head(1)


def _marker_tables(discovery: Assays, best: pd.DataFrame) -> dict[str, pd.DataFrame]:
    mirnas, genes = discovery.both()
    tables = {"miRNA": mirnas.values[best["mirna"]], "gene": genes.values[best["gene"]]}
    return tables | ({"pair": pd.concat(tables.values(), axis=1, join="inner")} if discovery.is_paired else {})


def best_pair_accuracy(
    measured: pd.DataFrame, study: IntegrationStudy, limits: Thresholds, n_repeats: int = 1, seed: int = 0
) -> pd.DataFrame:
    """The balanced accuracy of the best pair's miRNA, its gene and, in paired samples, both together.

    `apparent` is the leave-one-out figure of the pair that was chosen on all samples. For `leak_free`, correlation,
    screening and choice are repeated in five folds of patients. `low` and `high` are its 95% interval.
    """
    discovery, people = study.discovery, _people(study.discovery)
    is_tumour, calls = people["label"] == TUMOUR, []
    for _, test in progress(stratified_folds(is_tumour, 5, n_repeats, people["patient"], seed), "Holding out"):
        held = people.index[test]
        best = _best_pair(measured, _without(study.correlation, held), _without(discovery, held), limits)
        for kind, table in _marker_tables(discovery, best).items():
            X, y, unseen = table.to_numpy(), is_tumour[table.index].to_numpy(), table.index.isin(held)
            svm = SVC(kernel="linear", C=svm_cost(y[~unseen]), class_weight="balanced")
            called = make_pipeline(StandardScaler(), svm).fit(X[~unseen], y[~unseen]).predict(X)
            calls.append(pd.DataFrame({"kind": kind, "tumour": y, "right": called == y}, table.index)[unseen])

    best = _best_pair(measured, study.correlation, discovery, limits)
    mirna, gene, *apparent = best[["mirna", "gene", "mirna_ba", "gene_ba"]].iloc[0]
    if discovery.is_paired:
        apparent.append(screen_pairs(best, *discovery.paired())["pair_ba"].item())
    rows = []
    for (kind, part), name, seen in zip(
        pd.concat(calls).groupby("kind", sort=False), (mirna, gene, f"{mirna} and {gene}"), apparent, strict=False
    ):
        sides = part.join(people["patient"]).groupby("tumour")
        recalls, sizes = sides["right"].mean().tolist(), sides["patient"].nunique().tolist()
        rows.append((kind, name, seen, np.mean(recalls), *mean_recall_interval(recalls, sizes)))
    return pd.DataFrame(rows, columns=["marker", "best", "apparent", "leak_free", "low", "high"]).set_index("marker")
