import json
import os
import subprocess
import sys
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import matplotlib
import pandas as pd
import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from mirlib.report import notebooks

matplotlib.use("Agg")
settings.register_profile(
    "quick", derandomize=True, max_examples=25, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

# A test that asks the archives by mistake gets no answer.
os.environ.update(MIRLIB_GEO_URL="http://127.0.0.1:9", MIRLIB_GDC_URL="http://127.0.0.1:9")
MIRROR = os.environ.get("MIRLIB_MIRROR") and str(Path(os.environ["MIRLIB_MIRROR"]).resolve())
NO_MIRROR = str(Path(__file__).parent / "no-such-mirror")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """Only tests that ask for the real data see it. An empty mirror keeps the others off the network."""
    needs_mirror = item.get_closest_marker("real") or "real_run" in item.fixturenames
    if needs_mirror and not MIRROR:
        pytest.skip("MIRLIB_MIRROR is not set")
    os.environ["MIRLIB_MIRROR"] = MIRROR if needs_mirror else NO_MIRROR


@dataclass
class Finished:
    folder: Path

    @property
    def results(self):
        return json.loads((self.folder / "results.json").read_text(encoding="utf-8"))

    @property
    def claims(self):
        return pd.read_csv(self.folder.parent / "claims.csv", index_col="id")

    @property
    def report(self):
        return (self.folder / "report.html").read_text(encoding="utf-8")

    def table(self, name):
        return pd.read_csv(self.folder / "tables" / f"{name}.csv")


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """One folder for all of pytest-xdist's workers."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


def _runner(shared_folder, *flags, mirror):
    """Run a notebook through the command, once a session."""

    def run(notebook, **parameters):
        text = json.dumps(parameters, default=str, sort_keys=True)
        out = shared_folder / f"run-{notebook}-{sha256(f'{flags}{mirror}{text}'.encode()).hexdigest()[:8]}"
        folder = out / notebooks.find(notebook).stem
        with FileLock(f"{out}.lock"):
            if not (out / "index.html").exists():
                out.mkdir(exist_ok=True)
                (out / "parameters.yaml").write_text(text)
                command = ["mirlib", "run", notebook, *flags, "-f", out / "parameters.yaml", "--out", out]
                environment = os.environ | {"MIRLIB_MIRROR": str(mirror), "LOKY_MAX_CPU_COUNT": "1"}
                done = subprocess.run([sys.executable, "-m", *command], env=environment, capture_output=True, text=True)
                assert done.returncode == 0, done.stderr
        assert not (folder / "error.txt").exists(), (folder / "error.txt").read_text()
        return Finished(folder)

    return run


@pytest.fixture(scope="session")
def demo_run(shared_folder):
    return _runner(shared_folder, "--demo", mirror=NO_MIRROR)


@pytest.fixture(scope="session")
def user_run(shared_folder):
    """A run on the user's own files, with no public data to be had."""
    return _runner(shared_folder, mirror=NO_MIRROR)


@pytest.fixture(scope="session")
def real_run(shared_folder):
    return _runner(shared_folder, mirror=MIRROR)
