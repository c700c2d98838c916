import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from mirlib.datasets import annotation
from mirlib.datasets.simulate import mirna_names
from mirlib.integrate.enrichment import enriched_sets, hypergeometric_tail


@given(st.integers(1, 300), st.integers(0, 10**6))
def test_the_tail_equals_scipy_s(total, seed):
    rng = np.random.default_rng(seed)
    sizes, drawn = rng.integers(total + 1, size=6), int(rng.integers(total + 1))
    overlap = rng.integers(np.maximum(sizes + drawn - total, 0), np.minimum(sizes, drawn) + 1)
    expected = stats.hypergeom.sf(overlap - 1, total, sizes, drawn)
    assert hypergeometric_tail(overlap, total, sizes, drawn) == pytest.approx(expected, rel=1e-8)


def test_only_annotated_genes_of_the_universe_count():
    sets = {"first": list("abcdefz"), "second": list("ghijklmnop"), "tiny": list("ab")}
    table = enriched_sets("abcdg?", sets, universe="abcdefghijklmnop?")
    assert table.index.tolist() == ["first", "second"]
    p = stats.fisher_exact([[4, 1], [2, 9]], alternative="greater").pvalue
    assert table.loc["first"].tolist() == pytest.approx([6, 4, 6 * 5 / 16, p, 2 * p, 2 * p])


def test_random_mirnas_expose_a_set_that_everyone_targets():
    targets, sets = annotation.load_targets(mirna_names(200), demo=True), annotation.load_gene_sets(demo=True)
    table = enriched_sets(mirna_names(12), sets, targets, n_random=199)
    planted, common = table.loc["simulated targets of abundant miRNAs"], table.loc["simulated common targets"]
    assert planted["p_random"] == 1 / 200
    assert common["p_bonferroni"] < 0.05 < common["p_random"] and common["random_significant"] > 0.9


def test_no_sets_or_no_genes_give_no_finding():
    assert enriched_sets(["a"], {}, pd.DataFrame({"mirna": ["a"], "gene": ["x"]}), n_random=5).empty
    assert enriched_sets([], {"set": list("abcdef")})["p"].tolist() == [1]
