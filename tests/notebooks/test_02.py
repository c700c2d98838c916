import pytest
import yaml

from mirlib.bundled import NOTEBOOKS
from mirlib.classify.lasso import LassoClassifier
from mirlib.datasets.download import fetch
from mirlib.io.geo import read_series_matrix


def test_demo_recovers_the_planted_signal_and_flags_the_planted_confounder(demo_run):
    run = demo_run("02")
    assert run.results["n_comparisons"] == 8
    assert 0.7 < run.results["balanced_accuracy"] < run.results["optimistic_balanced_accuracy"]
    assert run.results["lasso_balanced_accuracy"] > 0.85
    # Markers are planted among the most abundant miRNAs, so the panel beats miRNAs from anywhere.
    assert run.results["median_percentile"] > 80 and run.results["svm_median_percentile"] > 80
    assert run.table("age").query("`AUC of age` > 0.8")["cohort"].tolist() == ["CD, Germany", "UC, Germany"]


def test_the_template_runs_offline_and_leads_with_the_nested_estimate(user_run):
    parameters = yaml.safe_load((NOTEBOOKS / "params" / "02_template.yaml").read_text())
    run = user_run("02", **parameters | {key: NOTEBOOKS.parent / parameters[key] for key in ("matrix", "samples")})
    nested = run.table("nested").set_index("method").loc["panel, PCA-LDA"]
    assert run.table("panel_rows")["case against control"].tolist() == [1, 1, 1, 1]
    assert run.results["balanced_accuracy"] == pytest.approx(nested["balanced accuracy"], abs=1e-4)
    assert f"{nested['balanced accuracy']:.2f} (95% interval" in run.results["findings"][0]


def test_the_real_replication(real_run):
    run = real_run("02")
    verdicts = run.claims.groupby("verdict").groups
    differing = run.claims.query("verdict == 'differs' and data == 'original'").index
    assert set(differing) == {"02.ad_udb_svm_accuracy", "02.hcc_fe_svm_accuracy", "02.previous_mean"}
    assert {claim[3:].split("_")[0] for claim in verdicts["not run"]} == {"carcinoma", "cad", "npc", "aml"}
    assert run.claims.loc["02.ad_udb_lda_accuracy", "ours"] == pytest.approx(0.829, abs=5e-4)
    assert run.table("panel_rows")["Alzheimer"].sum() == 14
    assert run.table("age")["AUC of age"][0] == pytest.approx(0.996, abs=1e-3)
    ranks = run.table("random_panels").set_index(["classifier", "drawn"]).sort_index()
    assert (ranks.loc["PCA-LDA"]["percentile"] > 50).groupby("drawn").sum().tolist() == [7, 3]
    assert ranks.loc[("SVM", "at random"), "percentile"].median() > 85
    assert (ranks["p"] < 0.05).mean() < 0.5


@pytest.mark.real
@pytest.mark.parametrize(("assays", "accuracy_in_r"), [("miR|let", 0.825), ("miR|let|U6", 0.850)])
def test_the_liver_lasso_depends_on_the_two_u6_assays(assays, accuracy_in_r):
    values, sheet = read_series_matrix(fetch("GSE50013/GSE50013_series_matrix.txt"))
    is_case = sheet["sample group"].str.contains("HCC").to_numpy()
    decisions = LassoClassifier().leave_one_out(values.filter(regex=assays).fillna(0).to_numpy(), is_case)
    assert (decisions > 0).eq(is_case, axis=0).mean().max() == pytest.approx(accuracy_in_r)
