import json
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
from filelock import FileLock

from mirlib.cli import main
from mirlib.store import write_document

USER_TEXT = """
import pandas as pd
from mirlib.report.run import Run
run = Run("good", globals())
name = open(source).read()
run.table(pd.DataFrame({"sample": [name, "=1+1"], name: [1.0, -2.0]}), "samples", f"About {name}.")
run.say(f"**{name}**")
run.finding(f"{name}\\n\\n![x](http://localhost/x.png)")
run.save("methods.txt", "We counted.")
with run.solution():
    run.say("It is 42.")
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
    report = (out / "good/report.html").read_text()
    links = set(re.findall(r'href="([^"#]+)"', report))
    assert links == {"../index.html", "good.ipynb", "methods.txt", "results.json", "tables/samples.csv"}
    assert all((out / "good" / link).is_file() for link in links)
    assert re.search(r"<details><summary>[^<]*</summary><p>It is 42.</p></details>", report)


def test_no_run_overwrites_an_earlier_one(make_notebook):
    # A class that is called like the folder does not make the folder an input.
    notebook = make_notebook("count", "case = 'out'", "open(f'{out}/seed.txt', 'w').write(str(seed))")
    for seed in "12":
        assert main(["run", notebook, "-p", "seed", seed, "--out", "out"]) == 0
    assert Path("out/count/seed.txt").read_text() == "2"
    assert [path.read_text() for path in Path("out/earlier").glob("*/seed.txt")] == ["1"]


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("[!.]*") if path.is_file()}


@pytest.mark.parametrize("name", ["index.html", "claims.csv", "sweep.csv", "count/model.json", "count/notes/a.txt"])
def test_a_users_file_in_the_way_is_refused(name, make_notebook, capsys):
    path = Path("out", name)
    path.parent.mkdir(parents=True)
    path.write_text("mine")
    assert main(["run", make_notebook("count", ""), "--out", "out"]) == 2
    assert f"{path} exists" in capsys.readouterr().err and contents("out") == {path: b"mine"}


@pytest.mark.parametrize("how", [["-p", "source", "out/count/in.yaml#Sheet"], ["-f", "out/count/in.yaml"]])
def test_an_input_in_an_earlier_run_is_never_moved(how, make_notebook, capsys):
    write_document("out/count/results.json", "results", {})
    Path("out/count/in.yaml").write_text("seed: 1")
    before = contents("out")
    assert main(["run", make_notebook("count", "source = None"), *how, "--out", "out"]) == 2
    assert "is an input" in capsys.readouterr().err and contents("out") == before


def test_a_second_command_cannot_share_the_folder(make_notebook, capsys):
    Path("out").mkdir()
    with FileLock("out/.lock"):
        assert main(["run", make_notebook("count", ""), "--out", "out"]) == 2
    assert "Another run is writing" in capsys.readouterr().err


def test_a_killed_rerun_leaves_nothing_of_the_run_before(make_notebook):
    work = "open(f'{out}/seed{seed}.txt', 'w').close()\nif seed: __import__('time').sleep(120)"
    arguments = ["run", make_notebook("count", "", work), "--out", "out"]
    assert main(arguments) == 0
    with subprocess.Popen([sys.executable, "-m", "mirlib", *arguments, "-p", "seed", "1"]) as process:
        while not Path("out/count/seed1.txt").exists() and process.poll() is None:
            time.sleep(0.1)
        process.kill()
    left = {path.as_posix() for path in contents("out") if "earlier" not in path.parts}
    assert left == {"out/count/error.txt", "out/count/seed1.txt"}
    assert main(arguments) == 0
    assert len(list(Path("out").rglob("seed*.txt"))) == 3 and not Path("out/count/error.txt").exists()


def test_a_failed_download_stops_only_its_own_notebook(make_notebook, monkeypatch):
    monkeypatch.delenv("MIRLIB_MIRROR")
    needy = make_notebook("needy", "", "from mirlib.errors import DownloadError\nraise DownloadError('HTTP 503')")
    assert main(["run", needy, make_notebook("other", ""), "--jobs", "1", "--out", "out"]) == 1
    assert [path.parent.name for path in Path("out").glob("*/error.txt")] == ["needy"]
    assert Path("out/other/report.html").exists()


def test_a_demo_leaves_aside_a_cohort_saved_in_the_notebook(make_notebook):
    work = "assert (matrix, label, seed) == (None, None, 0)"
    notebook = make_notebook("06_your_own_cohort", "matrix = 'mine.csv'\nlabel = 'disease'", work)
    assert main(["run", notebook, "--demo"]) == 0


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
