import pytest

from mirlib.datasets import cells


@pytest.mark.real
def test_the_micrornaome_has_its_studies_and_materials():
    cohort = cells.micrornaome()
    assert cohort.values.shape == (2077, 2731) and cohort.samples["site"].nunique() == 175
    assert cohort.values.loc["SRS895933", "hsa-let-7a-5p/7c-5p"] == 107488
    material = cohort.labels.groupby(cohort.samples["cell_type"]).first()
    assert material[["Mesenchymal_stem_cell", "iPSC"]].tolist() == ["mesenchymal cells", "stem cells"]
    assert cohort.labels.notna().all() and cohort.labels.nunique() == 9
    assert set(cells.micrornaome(demo=True).labels) < set(cohort.labels)
