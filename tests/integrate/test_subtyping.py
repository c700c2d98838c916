from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mirlib.bundled import published_table
from mirlib.classify.detector import CompressedSensingDetector
from mirlib.datasets.gbm import tcga_gbm
from mirlib.errors import InputError
from mirlib.evaluate.classes import require_classes
from mirlib.evaluate.splits import counted_splits, stratified_folds
from mirlib.integrate import subtyping
from mirlib.integrate.blocks import join_blocks

BLOCKS = tcga_gbm(demo=True)
COHORT = join_blocks(BLOCKS)


def nested(cohort):
    folds = stratified_folds(cohort.labels)
    return subtyping.score_models({"detector": CompressedSensingDetector()}, cohort, folds, [5, 20, 60]), folds


def test_splits_have_the_paper_s_counts():
    sizes = published_table("05_table1").set_index("subtype")
    first, (train, test) = counted_splits(COHORT.labels, sizes, 2)
    assert COHORT.labels.iloc[train].value_counts().to_dict() == sizes["training"].to_dict()
    assert COHORT.labels.iloc[test].value_counts().to_dict() == sizes["testing"].to_dict()
    assert not set(train) & set(test) and set(train) != set(first[0])


def test_fusion_helps_complementary_blocks():
    gain = subtyping.fusion_gain(*nested(COHORT), over="mRNA").loc["detector"]
    assert gain["answer"] == "helps" and gain["gain"] > 0.3


def test_noise_gives_chance_and_no_gain():
    noise = np.random.default_rng(0).normal(size=COHORT.values.shape)
    scores, folds = nested(COHORT.with_values(COHORT.values * 0 + noise))
    assert subtyping.mean_scores(scores, folds)["balanced accuracy"].between(0.13, 0.37).all()
    assert subtyping.fusion_gain(scores, folds, "mRNA")["answer"].item() == "no clear effect"


def test_the_interval_allows_for_shared_patients():
    splits = [(np.arange(8), np.arange(2))] * 4
    mean, low, high = subtyping.resampled_intervals(pd.DataFrame([[1, 2, 3, 6]]), splits).iloc[0]
    assert (mean, high - mean, mean - low) == pytest.approx((3, *[3.18245 * np.sqrt(14 / 3 * 0.5)] * 2), abs=1e-4)


def test_blocks_are_joined_by_id_and_losses_are_named():
    genes = BLOCKS["mRNA"].take(BLOCKS["mRNA"].values.index[:0:-1])
    genes = genes.with_values(genes.values.assign(gappy=[np.nan] + [1.0] * 167))
    joined = join_blocks(BLOCKS | {"mRNA": genes})
    assert joined.values.equals(COHORT.values.iloc[1:])
    assert "sim0-0001" in joined.provenance.notes[0] and "gappy" in joined.provenance.notes[1]


def test_blocks_that_do_not_fit_are_refused():
    genes = BLOCKS["mRNA"]
    with pytest.raises(InputError, match="another label"):
        join_blocks(BLOCKS | {"mRNA": replace(genes, samples=genes.samples.assign(label="Neural"))})
    with pytest.raises(InputError, match="share 3 sample ids"):
        join_blocks(BLOCKS | {"mRNA": genes.take(genes.values.index[:3])})
    with pytest.raises(InputError, match="Mesenchymal 3"):
        require_classes(COHORT.take(COHORT.values.index[:40]), subtyping.FEWEST_PATIENTS)


def test_the_test_samples_have_no_say_in_the_number_of_features():
    train, test = stratified_folds(COHORT.labels, 2)[0]
    spoilt = COHORT.values.copy()
    spoilt.iloc[test] = 100 * np.random.default_rng(0).normal(size=(len(test), spoilt.shape[1]))
    before, after = (
        subtyping.score_models({"detector": CompressedSensingDetector()}, cohort, [(train, test)], range(1, 60))
        for cohort in (COHORT, COHORT.with_values(spoilt))
    )
    assert before["features"].tolist() == after["features"].tolist()
