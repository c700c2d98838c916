import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.metrics import brier_score_loss, roc_auc_score

import mirlib as ml
from mirlib.bundled import NOTEBOOKS
from mirlib.report.parameters import read_yaml

QUICK = {"selectors": "t-test", "classifiers": "SVM"}


def test_the_demo_finds_the_planted_panel_and_the_old_controls(demo_run):
    run = demo_run("06")
    results = run.results
    assert (results["n_samples"], results["n_features"]) == (80, 200)
    assert results["balanced_accuracy"] > 0.85
    assert results["permutation_p"] == 0.01
    assert results["validation_auc"] > 0.9
    assert len(set(results["panel"]) & set(ml.datasets.blood.ibd(demo=True).provenance.planted["CD"])) >= 3
    assert results["confounders"][0] == "age"
    assert results["verdict"] == "confounded" and "Do not trust" in results["findings"][0]
    assert ml.models.PanelModel.load(run.folder / "model.json").training.simulated


def test_the_demo_writes_what_a_manuscript_needs(demo_run):
    run = demo_run("06")
    methods = (run.folder / "methods.txt").read_text(encoding="utf-8")
    assert methods.startswith("These data are SIMULATED.")
    assert all(reason in methods for reason in run.results["verdict_reasons"])
    checklist = run.table("tripod_ai").set_index("item")["answer"]
    assert len(checklist) == 52 and checklist["17"] == "Left for the author." and "AUC" in checklist["23a"]
    assert run.table("cohort")["characteristic"].tolist() == ["samples", "age", "sex"]
    assert run.table("left_out_classes")["class"].tolist() == ["UC"]
    assert {"markers.pdf", "validation.pdf", "assays.pdf"} <= {path.name for path in (run.folder / "figures").iterdir()}
    assays = run.table("assays")
    assert (assays["assays"] == assays["miRNAs"] + assays["references"]).all()
    assert (assays["assays"][:-1] <= assays["max_assays"][:-1].astype(int)).all()


def test_the_template_runs_offline_with_an_operating_point_and_a_prevalence(user_run):
    parameters = read_yaml(NOTEBOOKS / "params" / "06_template.yaml")
    run = user_run("06", **parameters | QUICK | {"specificity": "0.90", "prevalence": 0.1, "max_assays": 8})
    results, held = run.results, run.table("held_out_probabilities")
    assert results["balanced_accuracy"] > 0.8 and results["n_assays"] <= 8 and "validation_auc" not in results
    assert run.table("added_value")["model"].tolist()[:3] == ["covariates alone", "panel alone", "both"]
    assert results["specificity"] == pytest.approx(0.9, abs=0.06)
    assert ml.models.PanelModel.load(run.folder / "model.json").threshold == pytest.approx(results["threshold"])

    # The table has the means over the repeats, which are a little better than a single repeat.
    is_case, stated = held["class"] == "case", held["probability of being a case"]
    assert roc_auc_score(is_case, stated) == pytest.approx(results["auc"], abs=0.03)
    assert brier_score_loss(is_case, stated) == pytest.approx(results["brier_score"], abs=0.02)
    alarms = 0.1 * results["sensitivity"], 0.9 * (1 - results["specificity"])
    assert results["ppv"] == pytest.approx(alarms[0] / sum(alarms))
    row = run.table("decision_curve").set_index("risk limit").iloc[4]
    alarm = expit(logit(stated) + logit(0.1)) > row.name
    assert row.name == pytest.approx(0.1) and row["everyone"] == pytest.approx(0, abs=1e-6)
    assert row["the panel"] == pytest.approx(0.1 * (alarm[is_case].mean() - alarm[~is_case].mean()), abs=0.01)


def test_paired_ct_noise_with_odd_names_is_reported_as_no_signal(user_run, tmp_path):
    cohort = ml.datasets.simulate_cohort({"<b>after": 15, "$x^$": 15}, 60, "ct", effect=0)
    table = cohort.values.round(2).assign(visit=cohort.labels, person=[f"p{n}" for n in np.arange(30) % 15])
    table.rename(index={"sim0-0001": "<script>", "sim0-0002": "=1+1"}).to_csv(
        tmp_path / "ct.csv", na_rep="Undetermined"
    )
    run = user_run("06", matrix=tmp_path / "ct.csv", label="visit", control="$x^$", group="person", scale="ct", **QUICK)
    assert run.results["verdict"] == "no signal" and "No signal" in run.results["findings"][0]
    assert "within patients" in run.report
    assert "<b>after" not in run.report
    assert {"<script>", "'=1+1"} <= set(run.table("quality")["sample"])


def test_cohorts_on_their_own_scales_are_each_held_out(user_run, tmp_path):
    scales, files = ["counts", "log", "log"], [tmp_path / f"{name}.csv" for name in "abc"]
    for site, (scale, file) in enumerate(zip(scales, files, strict=True)):
        cohort = ml.datasets.simulate_cohort({"case": 16, "control": 16}, 100, scale, effect=2 * (site < 2), site=site)
        if scale == "counts":
            cohort.values.iloc[0] = 1.0 * (np.arange(100) % 7 == 0)
        cohort.values.assign(label=cohort.labels).to_csv(file)
    measurable = list(cohort.values.columns[:80])
    run = user_run("06", matrix=files, scale=scales, label="label", measurable=measurable, **QUICK)
    results, areas = run.results, pd.Series(run.results["cohort_auc"])
    assert results["n_samples"] == 95 and "sim0-0001" in (run.folder / "methods.txt").read_text(encoding="utf-8")
    assert len(results["panel"]) == 30 and set(results["panel"]) <= set(measurable)
    assert areas.iloc[:2].min() > 0.85 and areas.iloc[2] < 0.75
    assert results["auc"] == pytest.approx(areas.mean())
    assert results["verdict"] == "qualified signal" and "c.csv" in results["findings"][0]
    assert (run.folder / "figures" / "forest.png").exists()


def test_the_german_controls_are_caught(real_run):
    run = real_run("06")
    results = run.results
    assert results["n_samples"] == 165
    assert results["confounders"][0] == "age"
    assert results["covariates_auc"] > 0.99
    assert results["permutation_p"] == 0.01
    assert 0.5 < results["validation_auc"] < results["auc"]
    assert results["verdict"] == "confounded"
    assert "81 of the 81" in results["findings"][0] and "SC (AUC 0.4" in results["findings"][0]
