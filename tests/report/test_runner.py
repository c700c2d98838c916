import json
import subprocess
import sys
from pathlib import Path

import pytest

from mirlib.cli import main

USER_TEXT = """
import pandas as pd
from mirlib.report.run import Run
run = Run("good", globals())
name = open(source).read()
run.table(pd.DataFrame({"sample": [name, "=1+1"], name: [1.0, -2.0]}), "samples", f"About {name}.")
run.say(f"**{name}**")
run.finding(f"{name}\\n\\n![x](http://localhost/x.png)")
run.record(answer=seed + 1)
run.finish()
"""


def test_a_failure_keeps_its_partial_notebook_and_the_others_results(make_notebook, capsys):
    good = make_notebook("good", "source = None", USER_TEXT)
    bad = make_notebook(
        "bad", "", "print('got', 'this far')", "from mirlib.errors import InputError\nraise InputError('Too few.')"
    )
    Path("name.txt").write_text("<script>alert(1)</script>")

    assert main(["run", bad, good, "-p", "source", "name.txt", "-p", "seed", "4", "--out", "out {1}"]) == 1

    out, message = Path("out {1}"), capsys.readouterr().err
    assert "bad: FAILED" in message and "Too few." in message and "Traceback" not in message
    assert "got this far" in (out / "bad/bad.ipynb").read_text()
    assert "Too few." in (out / "index.html").read_text()
    results = json.loads((out / "good/results.json").read_text())
    assert (results["format_version"], results["answer"], results["parameters"]["source"]) == (1, 5, "name.txt")
    for page in (out / "index.html", out / "good/report.html"):
        assert "<script" not in page.read_text() and "&lt;script&gt;" in page.read_text()
        assert 'src="http' not in page.read_text()
    assert "<math" in (out / "good/report.html").read_text()
    assert "'=1+1,-2" in (out / "good/tables/samples.csv").read_text()


def test_no_run_overwrites_an_earlier_one(make_notebook):
    notebook = make_notebook("count", "", "open(f'{out}/seed.txt', 'w').write(str(seed))")
    for seed in "12":
        assert main(["run", notebook, "-p", "seed", seed, "--out", "out"]) == 0
    assert Path("out/count/seed.txt").read_text() == "2"
    assert [path.read_text() for path in Path("out/earlier").glob("*/seed.txt")] == ["1"]


def test_a_dead_kernel_is_a_short_message(make_notebook, capsys):
    assert main(["run", make_notebook("dies", "", "import os; os._exit(1)")]) == 1
    assert "The kernel died" in capsys.readouterr().err
    assert len(list(Path("reports/runs").glob("*/dies/dies.ipynb"))) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "00", "-p", "panel_sise", "5"], "Did you mean 'panel_size'?"),
        (["run", "00", "-p", "seed", "one"], "takes a whole number"),
        (["run", "00_start_her"], "Did you mean '00_start_here'?"),
        (["run", "00", "-f", "absent.yaml"], "absent.yaml"),
        (["run", "00", "-p", "out", "x"], "--out"),
        (["scorecard", "."], "needs finished runs"),
    ],
)
def test_mistakes_are_refused_before_anything_runs(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(arguments) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_plain_papermill_refuses_a_misspelt_parameter(make_notebook):
    notebook = make_notebook("plain", "size = 1", "from mirlib.report.run import Run\nRun('plain', globals())")
    command = [sys.executable, "-m", "papermill", notebook, "done.ipynb", "-k", "python3", "-p", "sise", "2"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode != 0 and "Did you mean 'size'?" in done.stderr


def test_init_copies_the_notebooks_and_never_overwrites(tmp_path):
    assert main(["init", str(tmp_path)]) == 0
    copy = tmp_path / "00_start_here.ipynb"
    copy.write_text("edited")
    assert main(["init", str(tmp_path)]) == 2
    assert copy.read_text() == "edited" and list(tmp_path.glob("params/*.yaml"))


def test_help_imports_nothing_heavy():
    code = "import sys, mirlib.cli; print({'numpy', 'pandas', 'papermill'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
