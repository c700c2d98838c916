import numpy as np
import pandas as pd
import pytest

from mirlib.bundled import NOTEBOOKS
from mirlib.report.parameters import read_yaml
from tests.notebooks.in_process import definitions


def test_demo_gains_from_complementary_blocks(demo_run):
    run = demo_run("05")
    assert run.results["balanced_accuracy"] > 0.9
    assert max(run.results["mirna_balanced_accuracy"], run.results["mrna_balanced_accuracy"]) < 0.65
    gain = run.table("fusion_gain").set_index("model")
    assert gain.loc["detector", "answer"] == "helps" and gain["gain"].min() > 0
    assert run.table("compress_matrix")["non-zero weights"].tolist() == [1, 60]
    assert "The library makes the same call for 55." in run.report


def test_the_splits_have_the_paper_s_counts(tmp_path):
    steps = definitions("05", tmp_path, "def counted_split")
    for train, test in steps.splits:
        assert pd.Series(steps.y[train]).value_counts().to_dict() == steps.table1["training"].to_dict()
        assert pd.Series(steps.y[test]).value_counts().to_dict() == steps.table1["testing"].to_dict()
        assert not set(train) & set(test)


def test_a_user_s_patients_stay_on_one_side(user_run, tmp_path, monkeypatch):
    # Three near copies of each patient and no signal: a split by sample would score close to 1.
    rng, ids = np.random.default_rng(0), pd.Index([f"s{number}" for number in range(72)], name="sample")
    for name, stem in {"mirna": "hsa-miR-", "mrna": "GENE"}.items():
        values = rng.normal(8, 1, size=(24, 60)).repeat(3, axis=0) + rng.normal(0, 0.05, size=(72, 60))
        pd.DataFrame(values, ids).add_prefix(stem).sample(frac=1, random_state=rng).to_csv(tmp_path / f"{name}.csv")
    patients = np.arange(72) // 3
    pd.DataFrame({"label": patients % 2, "patient": patients}, ids).to_csv(tmp_path / "samples.csv")
    monkeypatch.chdir(tmp_path)
    own = {"matrix": "mirna.csv", "mrna_matrix": "mrna.csv", "samples": "samples.csv", "label": "label", "scale": "log"}
    run = user_run("05", **read_yaml(NOTEBOOKS / "params" / "05_template.yaml") | own)
    assert run.results["n_samples"] == 72 and run.table("leak_free")["balanced accuracy"].max() < 0.75
    assert run.results["findings"][0].startswith("Leak-free") and run.results["paper_protocol_accuracy"] < 0.9


def test_the_real_replication(real_run):
    run = real_run("05")
    assert run.claims.loc[["05.mirna_accuracy", "05.combined_accuracy"], "verdict"].tolist() == ["reproduced"] * 2
    assert run.claims.loc["05.uncompressed_accuracy", "ours"] > 0.85 and run.results["underflowed_share"] > 0.8
    assert run.claims.query("verdict == 'not run'").index.tolist() == ["05.thbs1_selected"]
    assert run.claims.loc["05.golub_independent_accuracy", "ours"] == pytest.approx(32 / 34, abs=1e-4)
    assert run.table("known_markers").set_index("feature").loc["ASCL1", "ordinal: splits selected"] == 10
    assert run.results["balanced_accuracy"] == pytest.approx(0.90, abs=0.03)
    assert "helps" not in set(run.table("fusion_gain")["answer"])


def test_the_template_runs_offline(tmp_path, monkeypatch):
    monkeypatch.chdir(NOTEBOOKS.parent)
    steps = definitions("05", tmp_path, **read_yaml(NOTEBOOKS / "params" / "05_template.yaml"))
    assert steps.run.simulated and steps.both > 0.8
