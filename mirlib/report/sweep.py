"""`mirlib sweep`: one notebook over a grid, on threads or on Dask, resuming where it stopped."""

import hashlib
import json
import sys
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from mirlib.datasets.download import sha256
from mirlib.errors import MirlibError
from mirlib.report import notebooks
from mirlib.report.comparison import write_comparison
from mirlib.report.execute import Job, execute
from mirlib.report.grid import expand
from mirlib.report.parameters import files_named, read_yaml
from mirlib.report.runner import announce, share_cores, taking
from mirlib.store import begins_with, write_file

# Written last, so that a run which has it is whole.
_STAMP = "inputs.sha256"


def run_sweep(
    wanted: str, grid: Path, given: Mapping[str, Any], out: Path | None, jobs: int | None, scheduler: str | None
) -> bool:
    """Do the runs that are unfinished or out of date, gather all, and tell whether every one finished."""
    notebook, checksum = notebooks.find(wanted), cache(sha256)
    points = expand(read_yaml(grid) | dict(given), notebooks.defaults(notebook))
    # The same command finds the same folder, which is how it resumes.
    out = out or notebooks.RUNS / f"sweep_{notebook.stem}_{grid.stem}"
    by_folder = {out / "runs" / _digest(notebook.stem, point.parameters)[:12]: point for point in points}
    code = [notebook, *sorted(Path(__file__).parents[1].rglob("*.py"))]
    stamps = {
        folder: _digest(point.parameters, sorted(map(checksum, code + files_named(point.parameters))))
        for folder, point in by_folder.items()
    }
    todo = [folder for folder, stamp in stamps.items() if not begins_with(folder / _STAMP, stamp.encode())]
    print(f"{len(points)} runs, {len(points) - len(todo)} of them already done", file=sys.stderr)

    jobs, threads = (1, 1) if scheduler else share_cores(len(todo), jobs)
    runs = [Job(notebook, by_folder[folder].parameters, folder, threads, "../../index.html") for folder in todo]
    errors = {}
    with _dask(scheduler) if scheduler else ThreadPoolExecutor(jobs) as pool, taking(out, runs, [grid]):
        futures = {pool.submit(_run, job, stamps[job.folder]): job.folder for job in runs}
        for number, future in enumerate(as_completed(futures), 1):
            folder = futures[future]
            # A run that kills every worker it is given, or cannot start, must not stop the others.
            seconds, errors[folder] = (0, repr(future.exception())) if future.exception() else future.result()
            position = " ".join(f"{name}={value}" for name, value in by_folder[folder].position.items())
            announce(f"[{number}/{len(todo)}] {position}", seconds, errors[folder])
        write_comparison(out, notebook.stem, {folder: point.position for folder, point in by_folder.items()}, errors)
    return not any(errors.values())


def _run(job: Job, stamp: str) -> tuple[float, str]:
    seconds, error = execute(job)
    if not error:
        write_file(job.cwd / job.folder / _STAMP, stamp)
    return seconds, error


def _digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


@contextmanager
def _dask(address: str) -> Iterator[Any]:
    try:
        from distributed import Client

        client = Client(address, timeout=10)
    except ImportError as error:
        raise MirlibError("--scheduler needs Dask. Install it with: pip install distributed") from error
    except (OSError, ValueError) as error:
        raise MirlibError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        yield client.get_executor(pure=False)
