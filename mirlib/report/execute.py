"""Execute one notebook with papermill, in this environment's own kernel."""

import logging
import os
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from traitlets.config import Config

from mirlib.report import notebooks
from mirlib.report.folder import LIST
from mirlib.report.pages import PAGE_START, write_report
from mirlib.report.parameters import files_named
from mirlib.store import DOCUMENT_START, begins_with, movable, new_folder, write_file

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT")
# Left to adapt, glibc can return a tight loop's temporary arrays to the system at every step, which doubles its time.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(256 << 20)}
_PLAIN_ERRORS = ("InputError", "DownloadError", "AbsentError", "MirlibError")
# Each of these shows that a folder holds a run.
_MARKS = {LIST: b"#", "results.json": DOCUMENT_START, "report.html": PAGE_START, "error.txt": b"It was stopped"}

# Failures are reported once, by the caller.
logging.getLogger("papermill").addHandler(logging.NullHandler())
logging.getLogger("papermill").propagate = False


@dataclass(frozen=True)
class Job:
    """All that a run needs, so that a worker started elsewhere does the same. `index` is its index page's link."""

    notebook: Path
    parameters: dict[str, Any]
    folder: Path
    threads: int = 1
    index: str = "../index.html"
    cwd: Path = field(default_factory=Path.cwd)
    settings: dict[str, str] = field(
        default_factory=lambda: {name: value for name, value in os.environ.items() if name.startswith("MIRLIB_")}
    )

    def earlier_files(self, *inputs: Path) -> list[Path]:
        """The files of an earlier run in the folder. One that holds an input, or no run at all, is refused."""
        folder = self.cwd / self.folder
        is_run = any(begins_with(folder / name, start) for name, start in _MARKS.items())
        return movable(
            filter(Path.is_file, folder.rglob("*")),
            is_run,
            [self.cwd / self.notebook, *files_named(self.parameters), *inputs],
        )

    def clear_folder(self) -> None:
        """Move an earlier run to `earlier/` in one step, so that it is neither lost nor mixed with this one."""
        folder = self.cwd / self.folder
        if self.earlier_files():
            earlier = new_folder(folder.parent / "earlier", f"{folder.name}_")
            earlier.rmdir()
            folder.rename(earlier)
        folder.mkdir(parents=True, exist_ok=True)


def execute(
    job: Job, on_cell: Callable[[], object] = lambda: None, on_progress: Callable[[str], object] = lambda text: None
) -> tuple[float, str]:
    """Write the executed notebook and its report, as far as it got. Return the seconds, and the error if any."""
    started = time.monotonic()
    source, folder = job.cwd / job.notebook, job.cwd / job.folder
    job.clear_folder()
    # This stays if the run is killed.
    write_file(folder / "error.txt", "It was stopped before it finished, or is still running.\n")
    saved, error = notebooks.defaults(source), ""
    # A demo has no use for the files of a cohort that was saved in the parameters cell.
    restored = notebooks.shipped_defaults(source.stem) if job.parameters.get("demo") and saved.get("matrix") else {}
    # papermill fills in a copy. Holding on to it keeps the cells that ran, even if the kernel dies.
    versions = [nbformat.read(source, as_version=4)]
    with tempfile.TemporaryDirectory() as scratch:
        # Kernels that start together race for TCP ports; socket files in a private folder do not.
        sockets = {"transport": "ipc", "ip": f"{scratch}/k"} if os.name == "posix" else {}
        try:
            papermill.execute_notebook(
                versions[0],
                None,
                restored | job.parameters | ({"out": job.folder.as_posix()} if "out" in saved else {}),
                kernel_name="python3",
                language="python",
                progress_bar=False,
                start_timeout=300,
                # A polite shutdown starts with an interrupt, of which the kernel sometimes complains.
                shutdown_kernel="immediate",
                log_output=True,
                stderr_file=SimpleNamespace(write=on_progress, flush=lambda: None),
                on_notebook_start=lambda notebook: versions.append(notebook),
                on_cell_start=lambda **_: on_cell(),
                kernel_manager_class=_own_kernel(job),
                resources={"metadata": {"path": str(job.cwd)}},
                config=Config(KernelManager=sockets),
            )
        except papermill.PapermillExecutionError as failure:
            place = "" if failure.ename in _PLAIN_ERRORS else f"{failure.ename} in cell {failure.exec_count}: "
            error = place + failure.evalue
        except DeadKernelError:
            error = "The kernel died, most often for lack of memory. Try --jobs 1."
    write_report(versions[-1], source, folder, error, bool(job.parameters.get("demo")), job.index)
    if error:
        write_file(folder / "error.txt", error + "\n")
    else:
        (folder / "error.txt").unlink()
    return time.monotonic() - started, error


def _own_kernel(job: Job) -> type[AsyncKernelManager]:
    """A manager that ignores registered kernels, which may belong to another environment."""
    threads = dict.fromkeys(_THREAD_VARIABLES, str(job.threads))
    spec = KernelSpec(
        argv=[sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"],
        env=job.settings | _KEEP_MEMORY | threads | {notebooks.IN_COMMAND: "1"},
        language="python",
    )
    return type("OwnKernelManager", (AsyncKernelManager,), {"kernel_spec": spec})
