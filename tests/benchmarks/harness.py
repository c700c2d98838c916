"""What a benchmark task is made of.

A task is a module in `tasks/` with two functions:

- `contest()` prepares the data and returns a `Contest`;
- `workload(scale)` prepares an input `scale` times the size and returns a function that does our side of the work.

Tasks use the real data where `MIRLIB_MIRROR` is set (`REAL`), and simulated data of the same shape elsewhere.
"""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

REAL = bool(os.environ.get("MIRLIB_MIRROR"))


class PeerMissingError(Exception):
    pass


@dataclass
class Timed:
    """A peer's answer with the time that the peer itself measured."""

    answer: Any
    seconds: float


@dataclass
class Peer:
    name: str
    run: Callable[[], Any]
    # The part of our work that the peer does. Its time is divided by this.
    share: float = 1.0
    # Given our answer and the peer's. None for a peer that solves another formulation and is only timed.
    agrees: Callable[[Any, Any], bool] | None = None


@dataclass
class Contest:
    work: str
    ours: Callable[[], Any]
    # The ratio is taken against the fastest.
    peers: list[Peer]


def run_r(code, packages=(), **tables):
    """Time R code, leaving out R's start-up and its reading of the data.

    Each table arrives as a data frame under its keyword. The code's last value comes back through JSON.
    """
    rscript = shutil.which("Rscript")
    libraries = "".join(f"library({name}); " for name in ("jsonlite", *packages))
    if not rscript or subprocess.run([rscript, "-e", libraries], capture_output=True).returncode:
        raise PeerMissingError
    with tempfile.TemporaryDirectory() as folder:
        for name, table in tables.items():
            pd.DataFrame(table).to_csv(Path(folder, f"{name}.csv"), index=False, float_format="%.17g")
        script = [
            libraries,
            *(f'{name} <- read.csv("{name}.csv", check.names = FALSE)' for name in tables),
            f"seconds <- system.time(answer <- local({{\n{code}\n}}))[['elapsed']]",
            'write_json(list(answer = answer, seconds = seconds), "out.json", digits = NA, auto_unbox = TRUE)',
        ]
        Path(folder, "peer.R").write_text("\n".join(script))
        subprocess.run([rscript, "peer.R"], cwd=folder, check=True)
        return Timed(**json.loads(Path(folder, "out.json").read_text()))
