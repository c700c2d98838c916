import pytest


def test_leakage_finds_a_biomarker_in_noise_and_the_pipeline_does_not(demo_run):
    results = demo_run("00").results
    assert results["noise_leaky_accuracy"] > 0.7
    assert results["noise_honest_accuracy"] == pytest.approx(0.5, abs=0.08)
    assert results["signal_honest_accuracy"] > 0.8


def test_the_seed_decides_the_tables(demo_run):
    first, again, other = (demo_run("00", **given).table("leakage") for given in ({}, {"seed": 0}, {"seed": 1}))
    assert first.equals(again) and not first.equals(other)
