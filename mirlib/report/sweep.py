"""`mirlib sweep`: one notebook over a grid, on threads or on Dask, resuming where it stopped."""

import hashlib
import json
import sys
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import mirlib
from mirlib.datasets.download import sha256
from mirlib.errors import MirlibError
from mirlib.report import notebooks
from mirlib.report.comparison import write_comparison
from mirlib.report.execute import Job, Outcome, execute
from mirlib.report.grid import expand
from mirlib.report.parameters import read_yaml
from mirlib.report.runner import announce, share_cores

# Written last, so that a run which has it is whole.
_STAMP = "inputs.sha256"


def run_sweep(
    wanted: str, grid: Path, given: Mapping[str, Any], out: Path | None, jobs: int | None, scheduler: str | None
) -> bool:
    """Do the runs that are unfinished or out of date, gather all, and tell whether every one finished."""
    notebook = notebooks.find(wanted)
    points = expand(read_yaml(grid) | dict(given), notebooks.defaults(notebook))
    # The same command finds the same folder, which is how it resumes.
    out = out or Path("reports/runs", f"sweep_{notebook.stem}_{grid.stem}")
    folders = [out / "runs" / _digest(notebook.stem, point.parameters)[:12] for point in points]
    code = [sha256(path) for path in [notebook, *sorted(Path(mirlib.__file__).parent.rglob("*.py"))]]
    checksums: dict[Path, str] = {}
    stamps = [_digest(code, point.parameters, _file_checksums(point.parameters, checksums)) for point in points]
    todo = [
        (point, folder, stamp)
        for point, folder, stamp in zip(points, folders, stamps, strict=True)
        if not ((folder / _STAMP).is_file() and (folder / _STAMP).read_text() == stamp)
    ]
    print(f"{len(points)} runs, {len(points) - len(todo)} of them already done", file=sys.stderr)

    jobs, threads = share_cores(max(len(todo), 1), jobs)
    errors = {}
    with _dask(scheduler) if scheduler else _threads(jobs) as pool:
        futures = {
            pool.submit(_run, Job(notebook, point.parameters, folder, 1 if scheduler else threads), stamp): (
                point,
                folder,
            )
            for point, folder, stamp in todo
        }
        for number, future in enumerate(as_completed(futures), 1):
            point, folder = futures[future]
            # A run that kills every worker it is given, or cannot start, must not stop the others.
            outcome = Outcome(0, repr(future.exception())) if future.exception() else future.result()
            errors[folder] = outcome.error
            announce(f"[{number}/{len(todo)}] " + " ".join(f"{k}={v}" for k, v in point.position.items()), outcome)

    runs = [(point.position, folder, errors.get(folder, "")) for point, folder in zip(points, folders, strict=True)]
    write_comparison(out, notebook.stem, runs)
    print(out / "index.html")
    return not any(errors.values())


def _run(job: Job, stamp: str) -> Outcome:
    outcome = execute(job)
    if not outcome.error:
        (job.cwd / job.folder / _STAMP).write_text(stamp)
    return outcome


def _digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _file_checksums(value: Any, known: dict[Path, str]) -> list[str]:
    """The checksums of the files, and of the folders' files, that a parameter names."""
    if isinstance(value, dict | list):
        items = [value[key] for key in sorted(value)] if isinstance(value, dict) else value
        return [checksum for item in items for checksum in _file_checksums(item, known)]
    files = []
    # Text that is too long to be a file name is not one.
    with suppress(OSError):
        if isinstance(value, str):
            files = [file for file in [Path(value), *sorted(Path(value).rglob("*"))] if file.is_file()]
    known.update({file: sha256(file) for file in files if file not in known})
    return [known[file] for file in files]


@contextmanager
def _threads(jobs: int) -> Iterator[Any]:
    """Threads suffice, since each run's work is done by its own kernel process."""
    pool = ThreadPoolExecutor(jobs)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _dask(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError as error:
        raise MirlibError("--scheduler needs Dask. Install it with: pip install distributed") from error
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise MirlibError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        yield client.get_executor(pure=False)
