"""`mirlib run`: several notebooks side by side, with progress, and their index page."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from joblib import cpu_count
from tqdm import tqdm

from mirlib.errors import InputError
from mirlib.report import notebooks, parameters
from mirlib.report.execute import Job, execute
from mirlib.report.pages import PAGE_START
from mirlib.report.scorecard import write_index
from mirlib.store import begins_with, keep, movable, new_folder

# A notebook on the real data holds up to 3 GB.
_MOST_JOBS_BY_DEFAULT = 4


def share_cores(n_runs: int, jobs: int | None) -> tuple[int, int]:
    """How many notebooks run at once, and how many threads each may use."""
    jobs = max(1, min(n_runs, jobs or min(cpu_count(), _MOST_JOBS_BY_DEFAULT)))
    return jobs, max(1, cpu_count() // jobs)


def announce(name: str, seconds: float, error: str) -> None:
    state = f"FAILED after {seconds:.0f} s\n  {error}" if error else f"done in {seconds:.0f} s"
    tqdm.write(f"{name}: {state}", file=sys.stderr)


@contextmanager
def taking(out: Path, jobs: Sequence[Job], inputs: Sequence[Path]) -> Iterator[None]:
    """Hold `out` against other commands, and set aside all that the `jobs` make out of date.

    Whatever is refused is refused before anything moves. A command that is killed leaves no index of old results.
    """
    out.mkdir(parents=True, exist_ok=True)
    index, claims, sweep = out / "index.html", out / "claims.csv", out / "sweep.csv"
    try:
        lock = FileLock(out / ".lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another run is writing to {out}. Wait for it, or choose another --out.") from None
    with lock:
        for job in jobs:
            job.earlier_files(*inputs)
        old = movable([claims], begins_with(claims, b"id,claim,published,ours,"), inputs)
        if old := old + movable([index, sweep], begins_with(index, PAGE_START), inputs):
            keep(old, out, Path.rename)
        for job in jobs:
            job.clear_folder()
        yield
    print(index)


def run_notebooks(
    wanted: Sequence[str], files: Sequence[Path], given: Mapping[str, Any], out: Path | None, jobs: int | None
) -> bool:
    """Run the notebooks, or all that ship, with the parameters in `files` and `given`. Tell whether all finished."""
    paths = list(dict.fromkeys(map(notebooks.find, wanted))) or list(notebooks.shipped().values())
    if len({path.stem for path in paths}) < len(paths):
        raise InputError("Two of these notebooks have the same name, and would write to the same folder.")
    given = {name: value for file in files for name, value in parameters.read_yaml(file).items()} | dict(given)
    defaults = {path: notebooks.defaults(path) for path in paths}
    parameters.refuse_unknown(given, [name for known in defaults.values() for name in known])
    values = {path: parameters.typed(given, defaults[path]) for path in paths}

    out = out or new_folder(notebooks.RUNS)
    jobs, threads = share_cores(len(paths), jobs)
    runs = [Job(path, values[path], out / path.stem, threads) for path in paths]
    inputs = [*files, *parameters.files_named([defaults[path] | values[path] for path in paths])]
    with taking(out, runs, inputs), ThreadPoolExecutor(jobs) as pool:
        errors = list(pool.map(_run, runs))
        write_index(out)
    return not any(errors)


def _run(job: Job) -> str:
    name, n_cells = job.notebook.stem, len(notebooks.cell_sources(job.notebook)) + 1
    tqdm.write(f"{name}: started", file=sys.stderr)
    layout = "{desc} {bar:12} cell {n}/{total} {elapsed}{postfix}"
    with tqdm(desc=name, total=n_cells, bar_format=layout, leave=False, disable=None) as bar:

        def next_cell() -> None:
            bar.set_postfix_str("")
            bar.update()

        seconds, error = execute(job, next_cell, lambda text: bar.set_postfix_str(text.rpartition("\r")[2].strip()))
    announce(name, seconds, error)
    return error
