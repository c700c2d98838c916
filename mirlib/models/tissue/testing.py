"""Tests of a training recipe: on held-out samples, on types it never saw, and on spoiled measurements."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.evaluate.splits import Split, share_splits
from mirlib.models.tissue.model import UNKNOWN, TissueModel
from mirlib.models.tissue.training import Recipe, train_tissue_model
from mirlib.names import MirBase
from mirlib.parallel import parallel_map


def scored(model: TissueModel, cohort: Cohort) -> pd.DataFrame:
    """Predictions beside the sample table, with `right`, `in_top_three`, `unknown` and `known_class`."""
    table = model.predict(cohort).set_index("sample").join(cohort.samples)
    return table.assign(
        right=table["best_guess"] == table["label"],
        in_top_three=table[["best_guess", "second", "third"]].eq(table["label"], axis=0).any(axis=1),
        unknown=table["prediction"] == UNKNOWN,
        known_class=table["label"].isin(model.classes),
    )


def cross_test(
    cohort: Cohort, mirbase: MirBase, recipe: Recipe, splits: Sequence[Split]
) -> tuple[list[TissueModel], pd.DataFrame]:
    """A model for each training set, and all their `scored` test sets, numbered in `fold`."""
    ids = cohort.samples.index
    models = parallel_map(
        lambda split: train_tissue_model(cohort.take(ids[split[0]]), mirbase, recipe), splits, "Training"
    )
    tests = [scored(model, cohort.take(ids[test])) for model, (_, test) in zip(models, splits, strict=True)]
    return models, pd.concat([table.assign(fold=fold) for fold, table in enumerate(tests)])


def left_out_splits(cohort: Cohort, n_folds: int, seed: int = 0) -> list[Split]:
    """Each fold hides some cancer types whole, and a fifth of the other patients.

    Types are dealt in alphabetical order, so that a type's namesakes (KIRC, KIRP) stay behind to be mistaken for it.
    So does its normal tissue.
    """
    types, splits = np.unique(cohort.labels[cohort.samples["tumour"]]), []
    for fold, (train, test) in enumerate(share_splits(cohort.labels, 0.8, n_folds, cohort.patients, seed)):
        hidden = cohort.labels.isin(types[fold::n_folds]).to_numpy()
        splits.append((train[~hidden[train]], np.union1d(test, np.flatnonzero(hidden))))
    return splits


def commonest_call(table: pd.DataFrame) -> pd.Series:
    """For each true class, the best guess that its rows give most often."""
    return table.groupby("label")["best_guess"].agg(lambda calls: calls.mode().iloc[0])


def calibration(table: pd.DataFrame) -> pd.DataFrame:
    """In bands of probability: the samples, their mean stated probability, and the share that was right."""
    bands = table.groupby(pd.cut(table["probability"], [0, 0.5, 0.7, 0.8, 0.9, 0.97, 1]), observed=True)
    columns = {"samples": ("right", "size"), "stated probability": ("probability", "mean")}
    return bands.agg(**columns, **{"share right": ("right", "mean")}).reset_index(drop=True)


def spoiled(cohort: Cohort, seed: int = 0) -> dict[str, Cohort]:
    """The same counts as another laboratory might report them. Each change is made alone."""
    rng, counts = np.random.default_rng(seed), cohort.values
    shares = counts.div(counts.sum(axis=1), axis=0)
    normals = shares[~cohort.samples["tumour"]].to_numpy()
    host = 0.4 * cohort.samples[["tumour"]].to_numpy()
    kits = 2 ** rng.laplace(0, np.sqrt(2), (10, counts.shape[1]))
    tables = {
        "as measured": counts,
        "another kit (bias of SD 2 in log2)": counts * rng.choice(kits, len(counts)),
        "100,000 reads": pd.DataFrame(rng.poisson(1e5 * shares), counts.index, counts.columns),
        "40% normal tissue": 1e6 * ((1 - host) * shares + host * rng.choice(normals, len(counts))),
        "a random half of the miRNAs": counts.sample(frac=0.5, axis=1, random_state=seed),
        "the 150 most abundant miRNAs": counts[shares.mean().nlargest(150).index],
    }
    return {name: cohort.with_values(values) for name, values in tables.items()}
