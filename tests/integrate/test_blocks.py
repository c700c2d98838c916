import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import mirlib as ml
from mirlib.datasets.simulate_pairs import simulate_blocks
from tests.integrate.test_screen import cohort_of

Blocks = ml.integrate.Blocks
STUDY = simulate_blocks("study", 30, 20)


def test_correlations_equal_scipy_s_whatever_the_order_of_samples():
    mirnas, genes = (cohort_of(np.random.default_rng(n).normal(size=(25, n)), 10) for n in (140, 3))
    blocks = Blocks("two", {"mRNA": genes.take(genes.values.index[::-1]), "miRNA": mirnas})
    every = pd.MultiIndex.from_product([mirnas.values, ["0", "1", "2", "99"]], names=["mirna", "gene"])
    found = blocks.correlate(every.to_frame(index=False))
    r = stats.pearsonr(mirnas.values[found["mirna"]].to_numpy(), genes.values[found["gene"]].to_numpy())[0]
    assert len(found) == 420 and found["r"].to_numpy() == pytest.approx(r, abs=1e-6)


@given(st.lists(st.lists(st.sampled_from(["SIM1", "SIM2", "SIM7", "absent"]), max_size=5), min_size=1, max_size=3))
def test_remembered_scores_are_those_of_a_fresh_screen(requests):
    blocks = Blocks("fresh", STUDY)
    for genes in requests:
        expected = ml.integrate.screen_markers(STUDY["mRNA"], genes).reindex(genes)
        scored = blocks.screen(pd.DataFrame({"gene": genes}, dtype="str"), "gene")
        np.testing.assert_allclose(scored[["gene_ba", "gene_auc", "gene_p", "gene_shift"]], expected)


def test_a_shuffle_keeps_each_block_s_classes_and_each_sample_one_label():
    blocks = Blocks("uneven", STUDY | {"mRNA": STUDY["mRNA"].take(STUDY.shared[20:])})
    shuffled = blocks.shuffled(np.random.default_rng(0))
    for block, cohort in shuffled.items():
        assert sorted(cohort.labels) == sorted(blocks[block].labels) and not cohort.labels.equals(blocks[block].labels)
    assert shuffled["mRNA"].labels.equals(shuffled["miRNA"].labels[20:])


def test_blocks_are_joined_by_id_and_losses_are_named():
    genes = STUDY["mRNA"].take(STUDY.shared[:0:-1])
    genes = genes.with_values(genes.values.assign(gappy=[np.nan] + [1.0] * 48))
    joined = Blocks("gaps", STUDY | {"mRNA": genes}).joined()
    assert joined.values.equals(STUDY.joined().values.iloc[1:])
    assert STUDY.shared[0] in joined.provenance.notes[0] and "gappy" in joined.provenance.notes[1]
