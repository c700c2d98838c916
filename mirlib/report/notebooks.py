"""Find notebooks, and read their parameters and summaries without running them."""

import ast
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from mirlib.bundled import DATA, NOTEBOOKS
from mirlib.errors import InputError, unknown_name

# Below the working folder, so that JupyterLab can open it wherever its root is.
RUNS = Path("reports/runs")
# The variable that tells a kernel that the `mirlib` command started it.
IN_COMMAND = "MIRLIB_IN_COMMAND"


def shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted(NOTEBOOKS.glob("[0-9][0-9]_*.ipynb")) if "-Copy" not in path.stem}


def find(wanted: str) -> Path:
    """The notebook meant by a path, a number (`1`, `01`) or a name."""
    path = Path(wanted).expanduser()
    if path.is_file():
        return path
    for name, notebook in shipped().items():
        if wanted.zfill(2) == name[:2] or wanted.removesuffix(".ipynb") in (name, name[3:]):
            return notebook
    raise unknown_name("notebook", wanted, shipped())


def cell_sources(path: Path, tag: str | None = None) -> list[str]:
    try:
        cells = json.loads(path.read_bytes())["cells"]
        return ["".join(cell["source"]) for cell in cells if tag is None or tag in cell["metadata"].get("tags", [])]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a Jupyter notebook.") from error


def literals(source: str, otherwise: Any = None) -> dict[str, Any]:
    """The names that `source` assigns, with their values, or `otherwise` where a value is not a plain literal."""
    values: dict[str, Any] = {}
    for statement in ast.parse(source).body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                values[name] = otherwise
                with suppress(ValueError):
                    values[name] = ast.literal_eval(value)
    return values


def defaults(path: Path) -> dict[str, Any]:
    """The values in a notebook's parameters cell, as it was last saved."""
    try:
        return literals("\n".join(cell_sources(path, "parameters")))
    except SyntaxError as error:
        raise InputError(f"The parameters cell of {path} is not valid Python: line {error.lineno}.") from error


def shipped_defaults(name: str) -> dict[str, Any]:
    """A shipped notebook's parameters before anyone edited it (`data/defaults.yaml`). Other names have none."""
    saved = defaults(shipped()[name]) if name in shipped() else {}
    original = yaml.safe_load((DATA / "defaults.yaml").read_bytes()).get(name, {})
    return {key: original.get(key, value) for key, value in saved.items()}


def opening(path: Path) -> tuple[str, str]:
    """A notebook's title, and the rest of its first cell."""
    found = re.match(r"\s*# (.+)\n*((?s:.*))", next(iter(cell_sources(path)), ""))
    return (found[1], found[2].strip()) if found else (path.stem, "")
