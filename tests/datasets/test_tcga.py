import pytest

from mirlib.datasets import tcga


def test_the_twin_has_the_classes_and_repeats_patients():
    atlas = tcga.tcga_samples(demo=True)
    paper = tcga.classes_of_2014(atlas)
    assert atlas.provenance.kind == "simulated"
    assert (paper.labels.nunique(), paper.labels.replace(tcga.COLORECTAL).nunique()) == (27, 26)
    assert paper.patients.duplicated().any()


@pytest.mark.real
def test_the_real_classes():
    atlas = tcga.tcga_samples()
    sizes = tcga.classes_of_2014(atlas).labels.value_counts()
    assert atlas.values.shape == (10997, 1881)
    assert (len(sizes), sizes.sum(), sizes["normal kidney"], sizes["SKCM"]) == (27, 9479, 130, 450)
    assert list(atlas.samples.columns) == list(tcga.tcga_samples(demo=True).samples.columns)
