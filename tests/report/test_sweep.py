import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

from mirlib.cli import main
from mirlib.errors import InputError
from mirlib.report.grid import expand

PARAMETERS = "size = 1\nsource = 'a.txt'"
WORK = """
import os, random, signal, time
from pathlib import Path
from mirlib.store import write_document
with open("started.log", "a") as log:
    log.write(f"{source} {size} {seed}\\n")
if size == 13:
    raise ValueError("unlucky")
if seed == 1 and Path("hang").exists():
    time.sleep(120)
if seed == 1 and Path("kill").exists():
    Path("kill").unlink()
    os.kill(os.getppid(), signal.SIGKILL)
    os._exit(1)
score = size * int(Path(source).read_text()) + random.Random(seed).random()
write_document(f"{out}/results.json", "results", {"score": score, "versions": {}})
"""


@pytest.fixture
def sweep(make_notebook):
    notebook = make_notebook("work", PARAMETERS, WORK)
    Path("a.txt").write_text("10")
    Path("b.txt").write_text("20")

    def arguments(grid, out="out"):
        Path("grid.yaml").write_text(grid)
        return ["sweep", notebook, "grid.yaml", "--out", out]

    return arguments


def started():
    log = Path("started.log")
    return log.read_text().splitlines() if log.exists() else []


def test_only_failed_and_changed_runs_are_repeated(sweep):
    arguments = sweep("runs:\n  a: {source: a.txt, size: 2}\n  b: {source: b.txt}\n  <c>: {size: 13}")
    assert main(arguments) == 1
    table = pd.read_csv("out/sweep.csv", index_col="runs")
    assert table["status"].tolist() == ["done", "done", "failed"]
    assert table["score"].iloc[:2].astype(int).tolist() == [20, 20] and "unlucky" in table.loc["<c>", "error"]
    assert "&lt;c&gt;" in Path("out/index.html").read_text()

    Path("b.txt").write_text("30")
    assert main(arguments) == 1
    assert sorted(started()[3:]) == ["a.txt 13 0", "b.txt 1 0"]
    assert pd.read_csv("out/sweep.csv")["score"].iloc[:2].astype(int).tolist() == [20, 30]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_sweep_resumes(sweep, how):
    arguments = [*sweep("seed: [0, 1]"), "--jobs", "1"]
    Path("hang").touch()
    with subprocess.Popen([sys.executable, "-m", "mirlib", *arguments], stderr=subprocess.DEVNULL) as process:
        while len(started()) < 2 and process.poll() is None:
            time.sleep(0.1)
        os.kill(process.pid, how)
    Path("hang").unlink()

    assert main(arguments) == 0
    assert started() == ["a.txt 1 0", "a.txt 1 1", "a.txt 1 1"]
    assert pd.read_csv("out/sweep.csv")["status"].tolist() == ["done", "done"]


def test_dask_gives_the_same_table_though_a_worker_dies(sweep):
    from distributed import LocalCluster

    assert main([*sweep("seed: [0, 1, 2]", "threads"), "--jobs", "1"]) == 0
    Path("kill").touch()
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        assert main([*sweep("seed: [0, 1, 2]", "dask"), "--scheduler", cluster.scheduler_address]) == 0
    assert started()[3:].count("a.txt 1 1") == 2
    assert Path("dask/sweep.csv").read_text() == Path("threads/sweep.csv").read_text()


def test_a_grid_is_the_product_of_its_axes():
    defaults = {"seed": 0, "matrix": None, "case": None, "covariates": [], "demo": False}
    grid = {
        "cohort": [{"matrix": "x", "case": "no"}, {"matrix": "y"}],
        "seed": ["1", "2", "2"],
        "covariates": "age,sex",
    }
    points = expand(grid, defaults)
    assert [(point.parameters["matrix"], point.parameters["seed"]) for point in points] == [
        ("x", 1), ("x", 2), ("y", 1), ("y", 2),
    ]  # fmt: skip
    assert points[0].parameters == {"matrix": "x", "case": "no", "seed": 1, "covariates": ["age", "sex"]}
    assert points[0].position == {"matrix": "x", "case": "no", "seed": 1}


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({"sead": ["1"]}, "Did you mean 'seed'"),
        ({"seed": []}, "empty"),
        ({"seed": "1", "cohort": {"a": {"seed": "2"}}}, "two places"),
        ({"seed": list(range(200)), "size": list(range(200))}, "at most"),
    ],
)
def test_bad_grids_are_refused(grid, message):
    with pytest.raises(InputError, match=message):
        expand(grid, {"seed": 0, "size": 1})
