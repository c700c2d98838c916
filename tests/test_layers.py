"""Imports run one way, down the table in docs/contributing.md."""

import ast
import re
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parents[1]
FILES = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in (ROOT / "mirlib").rglob("*.py")}


def imported_by(module):
    """The library's modules that a module imports, at its top or inside a function."""
    names = set()
    for node in ast.walk(ast.parse(FILES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            names |= {source, *(f"{source}.{alias.name}" for alias in node.names)}
    return names & FILES.keys()


IMPORTS = {module: imported_by(module) for module in FILES}


def rows_of_the_table():
    layout = (ROOT / "docs" / "contributing.md").read_text(encoding="utf-8").split("## Layout")[1].split("\n## ")[0]
    cells = [line.split("|")[1] for line in layout.splitlines() if line.startswith("| `")]
    return {name: row for row, cell in enumerate(cells) for name in re.findall(r"`(\w+)/?`", cell)}


def test_the_table_lists_every_part_of_the_library():
    assert rows_of_the_table().keys() == {module.split(".")[1] for module in FILES} - {"__init__", "__main__"}


def test_no_import_runs_up_the_table():
    row = rows_of_the_table() | {"__main__": -1}
    pairs = [(module, other) for module, others in IMPORTS.items() for other in others]
    assert ("mirlib.cli", "mirlib.report.runner") in pairs
    assert [pair for pair in pairs if row[pair[1].split(".")[1]] < row[pair[0].split(".")[1]]] == []


def test_no_modules_import_each_other_in_a_circle():
    assert set(TopologicalSorter(IMPORTS).static_order()) == FILES.keys()
