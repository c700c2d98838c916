from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirlib.errors import InputError
from mirlib.evaluate.stability import nogueira_index, subsamples


@given(st.integers(2, 8), st.integers(1, 19), st.integers(0, 999))
def test_nogueira_is_kunchevas_mean_overlap_for_panels_of_one_size(n_runs, k, seed):
    masks = np.random.default_rng(seed).random((n_runs, 20)).argsort(axis=1) < k
    overlap = np.mean([(a & b).sum() for a, b in combinations(masks, 2)])
    assert nogueira_index(masks) == pytest.approx((overlap - k**2 / 20) / (k - k**2 / 20))


def test_subsamples_keep_patients_whole_and_a_small_class_alive():
    labels = np.where(np.arange(200) < 6, "rare", "common")
    for kept, left_out in subsamples(labels, n_splits=300, groups=np.arange(200) // 2):
        assert len(kept) == 180
        assert not set(kept // 2) & set(left_out // 2)
        assert (labels[kept] == "rare").sum() >= 3


@pytest.mark.parametrize("share", [0.2, 1])
def test_a_share_that_leaves_too_few_samples_on_either_side_is_refused(share):
    with pytest.raises(InputError, match="must leave some samples out, and keep three"):
        subsamples(np.arange(20) % 2, share, 5)
