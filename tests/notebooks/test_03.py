import pytest

from mirlib.datasets.simulate import simulate_cohort
from mirlib.errors import InputError
from tests.notebooks.in_process import definitions


def test_the_demo_recovers_the_planted_classes(demo_run):
    run = demo_run("03")
    assert run.results["n_classes"] == 27
    assert run.results["log_recall"] > 0.9 and run.results["trichotomy_recall"] > 0.8
    # Colon and rectum are simulated as one disease.
    assert run.table("merges")["merged"][0] == "COAD + READ"
    top_20 = run.table("top_k").set_index("miRNAs").loc[20]
    assert top_20["ranked on training samples"] > top_20["random"] + 0.1
    assert set(run.claims["verdict"]) == {"not comparable", "not run"}


def test_a_user_s_repeated_patients_do_not_leak(user_run, tmp_path):
    people = simulate_cohort({"a": 20, "b": 20}, 200, effect=0)
    # Three copies of each person, and no class difference: only leakage can beat chance.
    values, sheet = (table.loc[table.index.repeat(3)] for table in (people.values, people.samples))
    sheet = sheet.rename_axis("donor").reset_index().rename(index="s{}".format).rename_axis("sample")
    values.set_axis(sheet.index).to_csv(tmp_path / "counts.csv")
    sheet.to_csv(tmp_path / "sheet.csv")
    run = user_run("03", matrix=tmp_path / "counts.csv", samples=tmp_path / "sheet.csv", group="donor", site="batch")
    assert run.results["trichotomy_recall"] == pytest.approx(0.5, abs=0.12)
    assert run.table("leak_free").set_index("split").loc["by sample", "trichotomy"] > 0.75


def test_a_threshold_of_zero_is_refused(tmp_path):
    with pytest.raises(InputError, match="`threshold` must be above 0"):
        definitions("03", tmp_path, "def trichotomy", threshold=0)


def test_the_real_figures(real_run):
    run = real_run("03")
    assert run.results["trichotomy_recall"] == pytest.approx(0.885, abs=0.01)
    assert run.results["raw_recall"] > 0.8
    assert run.results["raw_recall_unit_length"] == pytest.approx(0.60, abs=0.02)
    assert run.claims.loc["03.low_mirnas", "ours"] == pytest.approx(289, abs=1)
    assert run.results["log_recall"] > run.results["trichotomy_recall"] + 0.03
    verdicts = run.claims["verdict"]
    assert set(verdicts[["03.trichotomy_recall", "03.vote_recall", "03.top50_recall", "03.top300_recall"]]) == {
        "reproduced"
    }
