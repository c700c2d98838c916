import pytest


def test_in_the_twins_the_ranking_travels_and_only_calibration_mends_the_threshold(demo_run):
    results = demo_run("08").results
    accuracy = results["balanced_accuracy"]
    assert results["locked_auc"] > 0.95 and accuracy["locked logistic model"] < 0.75
    assert min(accuracy["calibrated on 5 + 5"], accuracy["calibrated on 10 controls"]) > 0.88
    assert results["sure_and_wrong"] == 0 and results["false_alarms_in_a_normal_batch"] > 0.3


def test_the_real_figures(real_run):
    results = real_run("08").results
    accuracy = results["balanced_accuracy"]
    assert results["locked_auc"] == pytest.approx(0.93, abs=0.01)
    assert accuracy["top-scoring pairs"] == pytest.approx(0.745, abs=0.01)
    # Four draws of the local samples leave about 0.01 of noise.
    assert accuracy["calibrated on 5 + 5"] == pytest.approx(0.90, abs=0.025)
    assert accuracy["calibrated on 10 controls"] == pytest.approx(0.89, abs=0.025)
    assert results["sure_and_wrong"] <= 0.02
