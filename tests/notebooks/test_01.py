import pytest
import yaml

from mirlib.bundled import NOTEBOOKS


def test_demo_recovers_the_planted_signal_and_nothing_on_shuffled_labels(demo_run):
    run = demo_run("01")
    assert 0.7 < run.results["balanced_accuracy"] < run.results["optimistic_balanced_accuracy"]
    assert run.results["shuffled_balanced_accuracy"] == pytest.approx(0.5, abs=0.1)
    assert len(run.table("all_pairs")) == 10
    stability = run.table("stability").set_index("selector")
    assert stability.loc["PCA", "Nogueira's index"] == stability.loc["PCA, shuffled labels", "Nogueira's index"] > 0.9
    assert stability.loc["t-test", "balanced accuracy"] > 0.85
    assert "correctly. The library makes the same call for 17 of them" in run.report


def test_in_the_simulation_pca_finds_informative_mirnas_if_they_are_abundant_and_misses_quiet_ones(demo_run):
    found = demo_run("01").table("simulation").query("difference == 0.5 and noise == 0.5").groupby("selector")
    means = found["miRNAs found"].mean()
    assert means["PCA, either side of 0"] < 1 and means["PCA, controls at 1"] > 9 and means["t-test"] > 9


def test_the_template_runs_offline_and_leads_with_the_nested_estimate(user_run):
    parameters = yaml.safe_load((NOTEBOOKS / "params" / "01_template.yaml").read_text())
    run = user_run("01", **parameters | {key: NOTEBOOKS.parent / parameters[key] for key in ("matrix", "samples")})
    nested = run.table("nested").set_index("method").loc["PCA"]
    assert run.results["n_selected"] == 5
    assert run.results["balanced_accuracy"] == pytest.approx(nested["balanced accuracy"], abs=1e-4)
    assert f"{nested['balanced accuracy']:.2f} (95% interval" in run.results["findings"][0]


def test_the_real_replication(real_run):
    run = real_run("01")
    differing = run.claims.query("verdict == 'differs'").index.str.removeprefix("01.")
    assert set(differing) == {"stable_gsmmd_up", "stable_gsmmd_down", "stable_ensemble_rfe", "log10_chance_overlap"}
    # The fewer ties the statistic settles, the less stable SAM is.
    in_file_order, at_random, by_statistic = run.table("sam_readings")["always selected"]
    assert at_random < run.claims.loc["01.stable_sam", "published"] < in_file_order < by_statistic
    assert run.claims["ours"].notna().all()
    # Sums over R's results for the same 105 pairs.
    pairs = run.table("all_pairs")
    assert pairs[["n_components", "tn", "fp", "fn", "tp"]].sum().tolist() == [751, 3290, 552, 305, 2209]
    assert run.results["abundant_balanced_accuracy"] == pytest.approx(run.results["balanced_accuracy"], abs=0.03)
