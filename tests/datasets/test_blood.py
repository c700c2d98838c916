from functools import partial

import pytest

from mirlib.datasets import blood
from mirlib.evaluate.metrics import auc

RECIPES = [
    (blood.gse31568, (454, 863), {"control": 70, "Wilms tumor": 5, "pancreatitis": 38}),
    (blood.alzheimer, (70, 503), {"Alzheimer": 48, "control": 22}),
    (blood.liver_cancer, (40, 255), {"liver cancer": 20, "control": 20}),
    (blood.breast_cancer, (54, 275), {"breast cancer": 32, "control": 22}),
    (blood.lung_cancer, (38, 1205), {"lung cancer": 26, "control": 12}),
    (partial(blood.ibd, "germany"), (242, 1886), {"CD": 100, "UC": 77, "HC": 65}),
    (partial(blood.ibd, "sweden"), (189, 1675), {"CD": 51, "UC": 55, "SC": 53, "HC": 30}),
]


@pytest.mark.real
@pytest.mark.parametrize(("recipe", "shape", "sizes"), RECIPES)
def test_each_cohort_has_its_documented_size_and_a_twin_like_it(recipe, shape, sizes):
    cohort, twin = recipe(), recipe(demo=True)
    assert cohort.values.shape == shape
    assert sizes.items() <= cohort.labels.value_counts().to_dict().items()
    assert (twin.scale, twin.provenance.kind) == (cohort.scale, "simulated")
    assert set(twin.labels) <= set(cohort.labels)


def test_the_ibd_twins_share_markers_and_only_the_german_one_is_confounded():
    german, swedish = (blood.ibd(country, demo=True).with_labels("CD", "HC") for country in ("germany", "sweden"))
    assert german.provenance.planted["CD"] == swedish.provenance.planted["CD"]
    assert auc(german.labels == "HC", german.samples["age"]) > 0.95
    assert auc(swedish.labels == "HC", swedish.samples["age"]) < 0.7
