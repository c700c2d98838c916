"""Find notebooks, and read their parameters and summaries without running them."""

import ast
import json
import re
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from mirlib.bundled import NOTEBOOKS
from mirlib.errors import InputError, unknown_name


def shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted(NOTEBOOKS.glob("*.ipynb"))}


def find(wanted: str) -> Path:
    """The notebook meant by a path, a number (`1`, `01`) or a name."""
    path = Path(wanted).expanduser()
    if path.is_file():
        return path
    for name, notebook in shipped().items():
        number, _, title = name.partition("_")
        if wanted.zfill(2) == number or wanted.removesuffix(".ipynb") in (name, title):
            return notebook
    raise unknown_name("notebook", wanted, shipped())


def cell_sources(path: Path, tag: str | None = None) -> list[str]:
    try:
        cells = json.loads(path.read_bytes())["cells"]
        return ["".join(cell["source"]) for cell in cells if tag is None or tag in cell["metadata"].get("tags", [])]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a Jupyter notebook.") from error


def literals(source: str) -> dict[str, Any]:
    """The names that `source` assigns, with their values; None where a value is not a plain literal."""
    values: dict[str, Any] = {}
    for statement in ast.parse(source).body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                values[name] = None
                with suppress(ValueError):
                    values[name] = ast.literal_eval(value)
    return values


def defaults(path: Path) -> dict[str, Any]:
    try:
        return literals("\n".join(cell_sources(path, "parameters")))
    except SyntaxError as error:
        raise InputError(f"The parameters cell of {path} is not valid Python: line {error.lineno}.") from error


def opening(path: Path) -> tuple[str, str]:
    """A notebook's title, and the rest of its first cell."""
    found = re.match(r"\s*# (.+)\n*((?s:.*))", next(iter(cell_sources(path)), ""))
    return (found[1], found[2].strip()) if found else (path.stem, "")


def new_run_folder() -> Path:
    """Make a folder under `reports/runs/` that no other run has."""
    # JupyterLab starts kernels in the notebooks' own folder.
    runs = Path("../reports/runs" if Path.cwd() == NOTEBOOKS.resolve() else "reports/runs")
    stamp = datetime.now().strftime("%Y-%m-%d_%H%M%S")
    attempts = count(2)
    folder = runs / stamp
    while True:
        try:
            folder.mkdir(parents=True)
            return folder
        except FileExistsError:
            folder = runs / f"{stamp}_{next(attempts)}"
