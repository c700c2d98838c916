"""What each cell of a notebook has recorded, so that a cell which runs again replaces its own records."""

import ast
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.core.getipython import get_ipython

from mirlib.cohort import Provenance
from mirlib.errors import InputError
from mirlib.report.claims import Ours
from mirlib.report.folder import RunFolder
from mirlib.report.notebooks import literals
from mirlib.report.parameters import with_examples_found

# Where the history waits among a notebook's variables, for the next `Run` in the same kernel.
VARIABLE = "_mirlib_history"


@dataclass
class Cell:
    """The last run of one cell: the parameters that held, the names that it read and set, and its records."""

    source: str
    parameters: dict[str, Any]
    reads: set[str] = field(default_factory=set)
    sets: set[str] = field(default_factory=set)
    sources: list[Provenance] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    headlines: dict[str, Any] = field(default_factory=dict)
    figures: dict[str, tuple[Ours, str]] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)


class History:
    """The cells in the order in which they first ran. Outside a Jupyter kernel, a whole program is one cell."""

    def __init__(self, namespace: dict[str, Any], names: Iterable[str], folder: RunFolder) -> None:
        self.namespace, self.folder = namespace, folder
        self.parameters = dict.fromkeys(names)
        self.cell = Cell("", {})
        self.cells = {"": self.cell}
        # Users' words that markup or a plot would misread, and the parameters in results.json.
        self.literal: set[str] = set()
        self.reported: dict[str, Any] = {}
        self._shell: Any = get_ipython()
        if self._shell and hasattr(self._shell, "kernel"):
            namespace[VARIABLE] = self
            self._shell.events.register("pre_run_cell", self._next_cell)
            self._next_cell()

    def read_parameters(self) -> None:
        self.parameters = {name: with_examples_found(self.namespace.get(name)) for name in self.parameters}
        self.namespace.update(self.parameters)
        self.cell.parameters = self.parameters

    def above(self) -> list[Cell]:
        """The cells before the one that is running."""
        return list(takewhile(lambda cell: cell is not self.cell, self.cells.values()))

    def current(self) -> list[Cell]:
        """The cells whose records hold under today's parameters. Refuses if one above is out of date."""
        above = self.above()
        read: set[str] = set()
        for cell in above:
            read |= cell.reads
            stale = [name for name in changed(self.parameters, cell.parameters) if name in read]
            if stale and (
                cell.sets - self.parameters.keys() or cell.files or cell.findings or cell.headlines or cell.figures
            ):
                raise InputError(
                    f"`{stale[0]}` has changed, but a cell that depends on it has not run since, so old and new "
                    f"results would be mixed. Run from the cell that begins `{cell.source.strip().splitlines()[0]}` "
                    "to the end, or restart the kernel and run all cells."
                )
        rest = list(self.cells.values())[len(above) :]
        return above + [cell for cell in rest if not changed(self.parameters, cell.parameters)]

    def _next_cell(self, _: object = None) -> None:
        if "out" in self.cell.sets:
            # That was the parameters cell, which may compute its values.
            self.read_parameters()
        request = self._shell.get_parent()
        self.cell = cell = Cell(request["content"].get("code", ""), self.parameters)
        with suppress(SyntaxError):
            code = self._shell.transform_cell(cell.source)
            for node in ast.walk(ast.parse(code)):
                if isinstance(node, ast.Name):
                    (cell.reads if isinstance(node.ctx, ast.Load) else cell.sets).add(node.id)
            typed = {name: value for name, value in literals(code, ...).items() if value is not ...}
            cell.parameters = self.parameters = {name: typed.get(name, old) for name, old in self.parameters.items()}
        # JupyterLab names its cells. Other clients do not, and there a cell is known by its text.
        self.cells[request["metadata"].get("cellId") or cell.source] = cell
        for deleted in request["metadata"].get("deletedCells", []):
            self.cells.pop(deleted, None)


def changed(parameters: dict[str, Any], before: dict[str, Any]) -> list[str]:
    """The names of the parameters whose values are not as `before`."""
    return [
        name
        for name, value in parameters.items()
        if value is not (old := before.get(name))
        and (isinstance(value, pd.DataFrame) or isinstance(old, pd.DataFrame) or value != old)
    ]
