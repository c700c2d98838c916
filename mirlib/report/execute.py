"""Execute one notebook with papermill, in this environment's own kernel."""

import logging
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from traitlets.config import Config

from mirlib.errors import InputError
from mirlib.report import notebooks
from mirlib.report.pages import write_report

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT")
# Left to adapt, glibc can return a tight loop's temporary arrays to the system at every step, which doubles its time.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(256 << 20)}
_PLAIN_ERRORS = ("InputError", "DownloadError", "MirlibError")

# Failures are reported once, by the caller.
logging.getLogger("papermill").addHandler(logging.NullHandler())
logging.getLogger("papermill").propagate = False


@dataclass(frozen=True)
class Job:
    """All that a run needs, so that a worker started elsewhere does the same."""

    notebook: Path
    parameters: dict[str, Any]
    folder: Path
    threads: int = 1
    cwd: Path = field(default_factory=Path.cwd)
    settings: dict[str, str] = field(
        default_factory=lambda: {name: value for name, value in os.environ.items() if name.startswith("MIRLIB_")}
    )


@dataclass(frozen=True)
class Outcome:
    seconds: float
    error: str = ""
    error_type: str = ""


def execute(
    job: Job, on_cell: Callable[[], object] = lambda: None, on_progress: Callable[[str], object] = lambda text: None
) -> Outcome:
    """Write the executed notebook and its report, as far as it got. A failure is also left in `error.txt`."""
    started = time.monotonic()
    source, folder = job.cwd / job.notebook, job.cwd / job.folder
    _set_aside(folder, source)
    folder.mkdir(parents=True, exist_ok=True)
    out = {"out": job.folder.as_posix()} if "out" in notebooks.defaults(source) else {}
    error = error_type = ""
    # papermill fills in a copy. Holding on to it keeps the cells that ran, even if the kernel dies.
    versions = [nbformat.read(source, as_version=4)]

    def cell_started(**_: object) -> None:
        on_cell()

    with tempfile.TemporaryDirectory() as scratch:
        try:
            papermill.execute_notebook(
                versions[0],
                None,
                job.parameters | out,
                kernel_name="python3",
                language="python",
                progress_bar=False,
                start_timeout=300,
                # A polite shutdown starts with an interrupt, of which the kernel sometimes complains.
                shutdown_kernel="immediate",
                log_output=True,
                stderr_file=SimpleNamespace(write=on_progress, flush=lambda: None),
                on_notebook_start=lambda notebook: versions.append(notebook),
                on_cell_start=cell_started,
                kernel_manager_class=_own_kernel(job),
                resources={"metadata": {"path": str(job.cwd)}},
                config=_private_sockets(scratch),
            )
        except papermill.PapermillExecutionError as failure:
            error_type = failure.ename
            plain = error_type in _PLAIN_ERRORS
            error = failure.evalue if plain else f"{error_type} in cell {failure.exec_count}: {failure.evalue}"
        except DeadKernelError:
            error_type, error = "DeadKernelError", "The kernel died, most often for lack of memory. Try --jobs 1."
    if error:
        (folder / "error.txt").write_text(error + "\n", encoding="utf-8")
    write_report(_tidy(versions[-1]), folder, source.stem, error, simulated=bool(job.parameters.get("demo")))
    return Outcome(time.monotonic() - started, error, error_type)


def _set_aside(folder: Path, source: Path) -> None:
    """Move an earlier run to `earlier/`, so that it is neither lost nor mixed with this one."""
    if source.resolve().parent == folder.resolve():
        raise InputError(f"{source} would be overwritten by its own run. Choose another --out.")
    if (folder / "report.html").is_file() or (folder / "results.json").is_file():
        stamp = datetime.fromtimestamp(folder.stat().st_mtime).strftime("%Y-%m-%d_%H%M%S_%f")
        (folder.parent / "earlier").mkdir(exist_ok=True)
        folder.rename(folder.parent / "earlier" / f"{folder.name}_{stamp}")


def _own_kernel(job: Job) -> type[AsyncKernelManager]:
    """A manager that ignores registered kernels, which may belong to another environment."""
    spec = KernelSpec(
        argv=[sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"],
        env=job.settings | _KEEP_MEMORY | dict.fromkeys(_THREAD_VARIABLES, str(job.threads)),
        language="python",
    )
    return type("OwnKernelManager", (AsyncKernelManager,), {"kernel_spec": spec})


def _private_sockets(folder: str) -> Config:
    """Kernels that start together race for TCP ports; socket files in a private folder do not."""
    return Config(KernelManager={"transport": "ipc", "ip": f"{folder}/k"} if os.name == "posix" else {})


def _tidy(notebook: Any) -> Any:
    """Drop progress bars, local paths and time stamps, and point links at the other executed notebooks."""
    notebook.metadata.pop("papermill", None)
    notebook.cells = [
        cell for cell in notebook.cells if "papermill-error-cell-tag" not in cell.metadata.get("tags", [])
    ]
    for cell in notebook.cells:
        cell.metadata.pop("execution", None)
        seconds = cell.metadata.pop("papermill", {}).get("duration")
        if cell.cell_type == "code":
            cell.metadata["seconds"] = round(seconds or 0, 1)
            cell.outputs = [output for output in cell.outputs if not _is_progress(output)]
        else:
            cell.source = re.sub(r"\]\((\d\d_\w+)\.ipynb\)", r"](../\1/\1.ipynb)", cell.source)
            cell.source = cell.source.replace("](../docs/", "](../../docs/")
    return notebook


def _is_progress(output: Any) -> bool:
    # tqdm redraws with carriage returns and cursor moves, which no other message starts with.
    return output.get("name") == "stderr" and re.match(r"\n*(\r|\x1b\[A|$)", output.text) is not None
