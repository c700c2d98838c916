import numpy as np
import pytest

from mirlib.bundled import NOTEBOOKS
from mirlib.datasets import blood
from mirlib.datasets.simulate import simulate_cohort
from mirlib.models.panel import PanelModel
from mirlib.report.parameters import read_yaml


def test_the_demo_finds_the_planted_panel_and_the_old_controls(demo_run):
    run = demo_run("06")
    results = run.results
    assert (results["n_samples"], results["n_features"]) == (80, 200)
    assert results["balanced_accuracy"] > 0.85
    assert results["permutation_p"] == 0.01
    assert results["validation_auc"] > 0.9
    assert len(set(results["panel"]) & set(blood.ibd(demo=True).provenance.planted["CD"])) >= 3
    assert results["confounders"][0] == "age"
    assert "Confounding" in results["findings"][0]
    assert PanelModel.load(run.folder / "model.json").training.simulated


def test_the_template_runs_offline(user_run):
    parameters = read_yaml(NOTEBOOKS / "params" / "06_template.yaml")
    files = {name: NOTEBOOKS.parent / parameters[name] for name in ("matrix", "samples")}
    run = user_run("06", **parameters | files | {"classifiers": "SVM"})
    assert run.results["balanced_accuracy"] > 0.8
    assert run.table("added_value")["model"].tolist()[:3] == ["covariates alone", "panel alone", "both"]
    assert "validation_auc" not in run.results


def test_paired_ct_noise_with_odd_names_is_reported_as_no_signal(user_run, tmp_path):
    cohort = simulate_cohort({"<b>after": 15, "$x^$": 15}, 60, "ct", effect=0)
    table = cohort.values.round(2).assign(visit=cohort.labels, person=[f"p{n}" for n in np.arange(30) % 15])
    table.rename(index={"sim0-0001": "<script>", "sim0-0002": "=1+1"}).to_csv(
        tmp_path / "ct.csv", na_rep="Undetermined"
    )
    run = user_run("06", matrix=tmp_path / "ct.csv", label="visit", group="person", scale="ct", classifiers="SVM")
    assert run.results["permutation_p"] > 0.05
    assert any("No signal" in finding for finding in run.results["findings"][:2])
    assert "within patients" in run.report
    assert "<b>after" not in run.report
    assert {"<script>", "'=1+1"} <= set(run.table("quality")["sample"])


def test_the_german_controls_are_caught(real_run):
    results = real_run("06").results
    assert results["n_samples"] == 165
    assert results["confounders"][0] == "age"
    assert results["covariates_auc"] == pytest.approx(0.996, abs=0.005)
    assert results["permutation_p"] == 0.01
    assert 0.5 < results["validation_auc"] < results["auc"]
