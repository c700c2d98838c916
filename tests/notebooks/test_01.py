import pytest
import yaml

from mirlib.bundled import NOTEBOOKS


def test_demo_recovers_the_planted_signal_and_nothing_on_shuffled_labels(demo_run):
    run = demo_run("01")
    assert 0.7 < run.results["balanced_accuracy"] < run.results["optimistic_balanced_accuracy"]
    assert run.results["shuffled_balanced_accuracy"] == pytest.approx(0.5, abs=0.1)
    assert len(run.table("all_pairs")) == 10
    stability = run.table("stability").set_index("selector")
    assert stability.loc["PCA", "nogueira"] == stability.loc["PCA, shuffled labels", "nogueira"] > 0.9
    assert stability.loc["t-test", "nested_accuracy"] > 0.85


def test_the_template_runs_offline_and_leads_with_the_nested_estimate(user_run):
    parameters = yaml.safe_load((NOTEBOOKS / "params" / "01_template.yaml").read_text())
    run = user_run("01", **parameters | {key: NOTEBOOKS.parent / parameters[key] for key in ("matrix", "samples")})
    nested = run.table("nested").set_index("method").loc["PCA"]
    assert run.results["n_selected"] == 5
    assert run.results["balanced_accuracy"] == pytest.approx(nested["balanced_accuracy"], abs=1e-4)
    assert f"{nested['balanced_accuracy']:.2f} (95% interval" in run.results["findings"][0]


def test_the_real_replication(real_run):
    run = real_run("01")
    differing = {"sam", "gsmmd_up", "gsmmd_down", "ensemble_rfe"}
    others = run.claims.drop([f"01.stable_{name}" for name in differing] + ["01.log10_chance_overlap"])
    assert set(others.dropna(subset="tolerance")["verdict"]) == {"reproduced"}
    assert run.claims["ours"].notna().all()
    # Sums over R's results for the same 105 pairs.
    pairs = run.table("all_pairs")
    assert pairs[["n_components", "tn", "fp", "fn", "tp"]].sum().tolist() == [751, 3290, 552, 305, 2209]
    assert run.results["abundant_balanced_accuracy"] == pytest.approx(run.results["balanced_accuracy"], abs=0.03)
