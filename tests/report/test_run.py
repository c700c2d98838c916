"""`Run` in a real kernel, driven as JupyterLab drives it, and its files and figures."""

import json
import os
import re
import sys
from dataclasses import replace
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
import pytest
import seaborn as sns
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpec

from mirlib.datasets.simulate import simulate_cohort
from mirlib.errors import InputError
from mirlib.report import notebooks
from mirlib.report.run import Run

PARAMETERS = "seed = 0\ndemo = False\nout = None\nmatrix = None\npanel_size = {}"
CELLS = {
    "imports": "import mirlib as ml\nrun = ml.Run('01_pca_biomarkers', globals())",
    "data": "run.finding('The data are fine.')\nrun.claims(common_size=8)",
    "panel": "size = panel_size + 2\nrun.save('model.json', str(size))\nrun.save(f'panel{size}.txt', 'names')",
    "verdict": "run.finding(f'It has {size} miRNAs.')\nrun.claims(panel_size=size)\nrun.record(size=size)",
    "finish": "run.finish()",
    "solution": "with run.solution():\n    run.save('answer.txt', str(size))",
}


@pytest.fixture(scope="module")
def kernel():
    spec = KernelSpec(argv=[sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"])
    manager = type("Manager", (KernelManager,), {"kernel_spec": spec})()
    manager.start_kernel(env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])})
    client = manager.client()
    client.start_channels()
    client.wait_for_ready(300)
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


class Lab:
    def __init__(self, kernel, names_cells):
        self.kernel, self.names_cells = kernel, names_cells

    def execute(self, code, name="", **metadata):
        """The cell's error, if any. What it showed is left in `html`."""
        request = self.kernel.session.msg("execute_request", {"code": code, "silent": False, "stop_on_error": False})
        request["metadata"] = {"cellId": name, **metadata} if self.names_cells else {}
        self.kernel.shell_channel.send(request)
        self.html = ""
        while True:
            message = self.kernel.get_iopub_msg(timeout=300)
            self.html += message["content"].get("data", {}).get("text/html", "")
            is_ours = message["parent_header"].get("msg_id") == request["msg_id"]
            if is_ours and message["content"].get("execution_state") == "idle":
                break
        while (reply := self.kernel.get_shell_msg(timeout=300))["parent_header"]["msg_id"] != request["msg_id"]:
            pass
        return reply["content"].get("evalue")

    def run(self, *names, panel_size=None):
        if panel_size:
            assert not self.execute(PARAMETERS.format(panel_size), "parameters")
        for name in names:
            assert not self.execute(CELLS[name], name)

    @property
    def folder(self):
        (folder,) = Path().glob("reports/runs/*/01_pca_biomarkers")
        return folder

    @property
    def results(self):
        return json.loads((self.folder / "results.json").read_text())

    @property
    def verdicts(self):
        return {claim["id"]: claim["verdict"] for claim in self.results["claims"] if claim["ours"] is not None}


@pytest.fixture(params=[True, False], ids=["named cells", "unnamed cells"])
def lab(kernel, request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lab = Lab(kernel, request.param)
    assert not lab.execute(f"import os; os.chdir({str(tmp_path)!r})")
    lab.run(*CELLS, panel_size=10)
    return lab


def test_any_cell_may_run_again(lab):
    before = lab.results
    assert set(lab.verdicts.values()) == {"reproduced"} and len(lab.verdicts) == 2
    for name in CELLS:
        lab.run(name, "finish")
        assert lab.results == before
    assert not (lab.folder / "earlier").exists()


def test_the_last_cell_says_where_the_files_are(lab):
    lab.run("finish")
    links = re.findall(r'href="([^"]+)"', lab.html)
    assert str(lab.folder.absolute()) in lab.html and f"{lab.folder}/model.json" in links
    assert all(Path(link).is_file() and ".." not in link for link in links)


def test_a_changed_parameter_replaces_the_results_and_keeps_the_old_ones(lab):
    lab.run("panel", panel_size=5)
    assert not (lab.folder / "results.json").exists()
    lab.run("verdict", "finish", "solution")
    results = lab.results
    assert (results["parameters"]["panel_size"], results["size"]) == (5, 7)
    assert results["findings"] == ["The data are fine.", "It has 7 miRNAs."]
    assert set(lab.verdicts.values()) == {"not comparable"}
    assert sorted(path.name for path in lab.folder.glob("*.txt")) == ["answer.txt", "panel7.txt"]
    (earlier,) = (lab.folder / "earlier").iterdir()
    assert (earlier / "model.json").read_text() == "12"
    assert json.loads((earlier / "results.json").read_text())["size"] == 12


def test_a_second_run_all_keeps_the_locked_model(lab):
    lab.run(*CELLS, panel_size=3)
    assert sorted(path.read_text() for path in lab.folder.rglob("model.json")) == ["12", "5"]


@pytest.mark.parametrize(("rerun", "skipped"), [("verdict", "size = panel_size"), ("panel", "It has")])
def test_a_skipped_cell_cannot_mix_old_and_new(lab, rerun, skipped):
    lab.run(rerun, panel_size=5)
    error = lab.execute(CELLS["finish"], "finish")
    assert "`panel_size` has changed" in error and skipped in error


@pytest.mark.parametrize("lab", [True], indirect=True)
def test_edited_and_deleted_cells_take_their_findings_with_them(lab):
    lab.execute("run.finding('Reworded.')", "verdict")
    lab.execute(CELLS["finish"], "finish", deletedCells=["data"])
    assert lab.results["findings"] == ["Reworded."] and not lab.verdicts


def test_a_real_run_after_a_demo_is_not_called_simulated(lab):
    for demo in (True, False):
        lab.execute(f"demo = {demo}", "parameters")
        lab.run("imports")
        lab.execute("run.say(f'simulated: {run.simulated}')", "early")
        assert f"simulated: {demo}" in lab.html
        lab.execute("from mirlib.datasets.simulate import simulate_cohort", "import")
        assert not lab.execute("if demo: run.describe(simulate_cohort({'a': 2, 'b': 2}))", "late")


def test_an_edit_saved_in_the_notebook_is_still_a_change(tmp_path, monkeypatch):
    name = "01_pca_biomarkers"
    edited = tmp_path / f"{name}.ipynb"
    edited.write_text(notebooks.find(name).read_text().replace("panel_size = 10", "panel_size = 5"))
    monkeypatch.setattr(notebooks, "NOTEBOOKS", tmp_path)
    run = Run(name, notebooks.defaults(edited) | {"out": tmp_path / "out"})
    run.finish()
    assert json.loads((run.folder / "results.json").read_text())["changed_parameters"] == ["panel_size"]


def test_a_template_finds_its_example_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"matrix": "notebooks/params/template_matrix.csv"}
    Run("01_pca_biomarkers", namespace)
    assert Path(namespace["matrix"]).is_file()


def test_a_run_moves_only_the_files_of_the_run_before(tmp_path):
    (tmp_path / "model.json").write_text("mine")
    first = Run("a", {"out": tmp_path})
    first.save("tables/old.csv", pd.DataFrame({"x": [1]}))
    with pytest.raises(InputError, match=r"model\.json exists"):
        first.save("model.json", "theirs")
    with pytest.raises(InputError, match="is an input"):
        Run("01_pca_biomarkers", {"out": tmp_path, "matrix": str(tmp_path / "tables/old.csv")})
    Run("a", {"out": tmp_path})
    with pytest.raises(InputError, match="another run has taken it"):
        first.finish()
    assert (tmp_path / "model.json").read_text() == "mine"
    assert [path.relative_to(tmp_path).parts[0] for path in tmp_path.rglob("old.csv")] == ["earlier"]


def test_a_run_of_the_first_release_is_set_aside_whole(tmp_path):
    old = {"results.json": '{\n "format_version": 1,\n "kind": "results"}', "tables/a.csv": "x", "model.json": "{}"}
    (tmp_path / "tables").mkdir()
    for name, text in (old | {"notes.txt": "mine"}).items():
        (tmp_path / name).write_text(text)
    Run("a", {"out": tmp_path}).save("model.json", "new")
    (earlier,) = (tmp_path / "earlier").iterdir()
    assert {name: (earlier / name).read_text() for name in old} == old
    assert (tmp_path / "notes.txt").read_text() == "mine" and not (tmp_path / "tables/a.csv").exists()


@pytest.mark.filterwarnings("error")
def test_users_labels_stay_text(tmp_path, monkeypatch):
    shown = []
    monkeypatch.setattr("mirlib.report.run.display", lambda data, **_: shown.append(data.get("text/html", "")))
    labels = ["**x**", "_healthy", "$a_$", "`b`", "肝癌"]
    cohort = simulate_cohort(dict.fromkeys(labels, 2))
    run = Run("a", {"out": tmp_path}, vector=True)
    run.describe(replace(cohort, provenance=replace(cohort.provenance, kind="user")))
    run.say(f"**Best:** {labels[0]} and {labels[3]}")
    assert "<strong>Best:</strong> &#42;&#42;x&#42;&#42; and &#96;b&#96;" in shown[-1]
    ax = sns.scatterplot(x=range(5), y=range(5), hue=labels, ax=plt.subplots()[1])
    run.figure(ax, "classes", "")
    assert sorted(text.get_text() for text in ax.get_legend().texts) == sorted(labels)
    assert (tmp_path / "figures/classes.pdf").read_bytes().startswith(b"%PDF")
