"""How near the miRNAs that are estimated from their targets come to the measured ones."""

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.evaluate.splits import share_splits
from mirlib.integrate.assays import Assays
from mirlib.integrate.funnel import Thresholds, anticorrelated
from mirlib.integrate.imputation import estimate_mirnas
from mirlib.integrate.screen import screen_markers
from mirlib.integrate.targets import correlate_pairs, random_targets


def compare_estimators(
    targets: pd.DataFrame, assays: Assays, limits: Thresholds, n_splits: int = 1, seed: int = 0
) -> pd.DataFrame:
    """Each miRNA's `measured` balanced accuracy in held-out patients, beside three estimates from genes alone.

    Half of the patients give the correlations. `regression` is `estimate_mirnas`; `target mean` is the mean
    balanced accuracy of all listed targets; `random genes` is the regression on anticorrelated genes from a random
    list as long. `same direction` tells whether the regression's estimate moves as the miRNA does.
    """
    mirnas, genes = assays.paired()
    rng, tables = np.random.default_rng(seed), []

    def estimated(listed: pd.DataFrame, unseen: Cohort) -> pd.DataFrame:
        return screen_markers(estimate_mirnas(anticorrelated(listed, limits), unseen))

    for split, (train, test) in enumerate(share_splits(mirnas.labels, 0.5, n_splits, mirnas.patients, seed)):
        seen, unseen = (mirnas.values.iloc[train], genes.values.iloc[train]), genes.take(genes.values.index[test])
        listed = correlate_pairs(targets, *seen)
        random = correlate_pairs(random_targets(listed, genes.values.columns, rng), *seen)
        truth, new = screen_markers(mirnas.take(unseen.values.index), listed["mirna"]), estimated(listed, unseen)
        target_ba = listed["gene"].map(screen_markers(unseen, listed["gene"])["ba"])
        columns = {
            "measured": truth["ba"],
            "regression": new["ba"],
            "target mean": target_ba.groupby(listed["mirna"]).mean(),
            "random genes": estimated(random, unseen)["ba"],
            "same direction": truth["shift"] * new["shift"] > 0,
        }
        tables.append(pd.concat(columns, axis=1, join="inner").assign(split=split))
    return pd.concat(tables).rename_axis("mirna")


def squared_errors(estimates: pd.DataFrame) -> pd.DataFrame:
    """The `MSE` of each estimate of `compare_estimators`, and of the best constant; and `r` with the truth."""
    truth, guesses = estimates["measured"], estimates[["regression", "target mean", "random genes"]]
    errors = guesses.assign(constant=truth.mean()).sub(truth, axis=0) ** 2
    r = estimates[["measured", *guesses]].corr()["measured"]
    return errors.mean().to_frame("MSE").assign(r=r).rename_axis("estimator")
