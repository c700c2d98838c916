import numpy as np
import pandas as pd
import pytest

from mirlib.integrate.clusters import genomic_neighbours, sign_agreement
from mirlib.names import COORDINATE_COLUMNS, HISTORY_COLUMNS, MirBase


def test_neighbours_share_a_strand_and_lie_within_the_distance():
    places = [("chr1", 100, 180, "+"), ("chr1", 1180, 1260, "+"), ("chr1", 2261, 2340, "+"), ("chr1", 200, 280, "-")]
    history = [("v22", f"MI000000{i}", f"hsa-mir-{i}", f"MIMAT000000{i}", f"hsa-miR-{i}") for i in range(4)]
    coordinates = [(f"MI000000{i}", f"hsa-mir-{i}", "precursor", *place) for i, place in enumerate(places)]
    mirbase = MirBase(
        pd.DataFrame(history, columns=HISTORY_COLUMNS), pd.DataFrame(coordinates, columns=COORDINATE_COLUMNS)
    )
    assert genomic_neighbours([f"hsa-miR-{i}" for i in range(5)], mirbase) == [("hsa-miR-0", "hsa-miR-1")]


def test_ten_agreements_of_thirteen_have_the_papers_p():
    effects = pd.DataFrame([[1] * 14, [2] * 10 + [-2] * 3 + [np.nan]], index=["a", "b"])
    assert sign_agreement(effects, [("a", "b")]).loc["a and b"].tolist() == pytest.approx([13, 10, 0.046], abs=5e-4)
