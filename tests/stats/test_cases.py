"""Simulated files that once gave a false biomarker, read as a user would read them."""

from pathlib import Path

import mirlib as ml

CASES = Path(__file__).parent / "cases"


def study_of(*names, scale=None):
    files = (CASES / f"{name}.csv" for name in names)
    return ml.evaluate.design_study(ml.load_cohort(*files, label="diagnosis", scale=scale, keep_controls=True))


def test_triplicates_are_twenty_people():
    assert study_of("techreps_ct", scale="ct").sizes["patients"].tolist() == [10, 10]


def test_batches_of_two_are_confounders_and_not_patients():
    study = study_of("batch_counts", "batch_sheet")
    assert study.sizes["patients"].tolist() == [12, 12]
    flagged = ml.stats.confounders(study.cohort).query("confounded")["column"]
    assert set(flagged) == {"batch", "extraction_date", "source"}


def test_non_cancer_is_the_control():
    assert study_of("cancer_noncancer").classes == ("non-cancer", "cancer")


def test_u6_is_not_outvoted_by_spike_ins():
    study = study_of("u6_and_spikes", scale="ct")
    assert study.reference == ["U6"]
    assert ml.stats.differential_expression(study.cohort)["q"].min() > 0.05
