"""`mirlib run`: several notebooks side by side, with progress, and their index page."""

import os
import sys
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from tqdm import tqdm

from mirlib.errors import InputError
from mirlib.report import notebooks, parameters
from mirlib.report.execute import Job, Outcome, execute
from mirlib.report.scorecard import write_index

# A notebook on the real data holds up to 3 GB.
_MOST_JOBS_BY_DEFAULT = 4


def share_cores(n_runs: int, jobs: int | None) -> tuple[int, int]:
    """How many notebooks run at once, and how many threads each may use."""
    from joblib import cpu_count

    jobs = min(n_runs, jobs or min(cpu_count(), _MOST_JOBS_BY_DEFAULT))
    return jobs, max(1, cpu_count() // jobs)


def announce(name: str, outcome: Outcome) -> None:
    state = (
        f"FAILED after {outcome.seconds:.0f} s\n  {outcome.error}"
        if outcome.error
        else f"done in {outcome.seconds:.0f} s"
    )
    tqdm.write(f"{name}: {state}", file=sys.stderr)


def run_notebooks(wanted: Sequence[str], given: Mapping[str, Any], out: Path | None, jobs: int | None) -> bool:
    """Run the notebooks, or all that ship, and tell whether every one finished."""
    paths = list(dict.fromkeys(map(notebooks.find, wanted))) or list(notebooks.shipped().values())
    if len({path.stem for path in paths}) < len(paths):
        raise InputError("Two of these notebooks have the same name, and would write to the same folder.")
    defaults = {path: notebooks.defaults(path) for path in paths}
    parameters.refuse_unknown(given, [name for known in defaults.values() for name in known])
    values = {path: parameters.typed(given, defaults[path]) for path in paths}

    out = out or notebooks.new_run_folder()
    jobs, threads = share_cores(len(paths), jobs)
    stop = threading.Event()
    with ThreadPoolExecutor(jobs) as pool:
        finished = list(pool.map(lambda path: _run(Job(path, values[path], out / path.stem, threads), stop), paths))
    write_index(out)
    print(out / "index.html")
    return all(finished)


def _run(job: Job, stop: threading.Event) -> bool:
    name = job.notebook.stem
    tqdm.write(f"{name}: {'not started' if stop.is_set() else 'started'}", file=sys.stderr)
    if stop.is_set():
        return False
    layout = "{desc} {bar:12} cell {n}/{total} {elapsed}{postfix}"
    with tqdm(
        desc=name, total=len(notebooks.cell_sources(job.notebook)) + 1, bar_format=layout, leave=False, disable=None
    ) as bar:

        def next_cell() -> None:
            bar.set_postfix_str("")
            bar.update()

        outcome = execute(job, next_cell, lambda text: bar.set_postfix_str(text.rpartition("\r")[2].strip()))
    announce(name, outcome)
    if outcome.error_type == "DownloadError" and not os.environ.get("MIRLIB_MIRROR"):
        # Without network the others would each wait for the same failure.
        stop.set()
    return not outcome.error
