import subprocess
import sys

import pandas as pd
import pytest

from mirlib.datasets import tcga


def test_the_demo_recovers_the_planted_classes(demo_run):
    results = demo_run("07").results
    assert results["mean_recall"] > 0.9 and results["site_tumour_recall"] > 0.9
    assert results["false_cancer_rate"] == 0 and results["site_named_by_default"] > 0.1
    assert results["unknown_rate_new_types"] > 0.8 and results["unknown_rate_known_types"] < 0.1


def test_the_command_uses_the_demo_s_model_and_says_that_it_is_simulated(demo_run, tmp_path, monkeypatch):
    monkeypatch.setenv("MIRLIB_MIRROR", str(tmp_path))
    cohort = tcga.tcga_samples(demo=True).with_labels("LGG")
    cohort.values.T.to_csv(tmp_path / "counts.tsv", sep="\t")
    arguments = [demo_run("07").folder / "model.json", tmp_path / "counts.tsv", "--out", tmp_path / "origins.csv"]
    done = subprocess.run([sys.executable, "-m", "mirlib", "predict", *arguments], capture_output=True, text=True)
    assert "SIMULATED" in done.stdout, done.stderr
    calls = pd.read_csv(tmp_path / "origins.csv")
    assert list(calls.columns[:3]) == ["sample", "prediction", "probability"]
    assert calls["best_guess"].tolist() == ["LGG"] * 32 and calls["prediction"].mode()[0] == "brain"


def test_the_real_figures(real_run):
    results = real_run("07").results
    # Training amplifies rounding, so another processor moves the third decimal.
    assert results["mean_recall"] == pytest.approx(0.956, abs=0.004)
    assert results["unknown_rate_new_types"] > 0.5 and results["unknown_rate_known_types"] <= 0.05
    assert results["calibration_error"] < 0.03 and results["logistic_mean_recall"] == pytest.approx(0.952, abs=0.004)
    assert results["false_cancer_rate"] <= 0.03 and results["outside_false_cancer_rate"] <= 0.03
    assert results["site_tumour_recall"] > 0.92 and results["material_accuracy"] > 0.85
