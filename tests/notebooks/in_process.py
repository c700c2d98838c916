"""A notebook run in this process, so that tests can call the functions that it defines."""

import ast
from types import SimpleNamespace

import nbformat

from mirlib.report import notebooks
from mirlib.report.parameters import typed


def function(number, name, **names):
    """One function of a notebook, without running its cells. `names` are the globals that it needs."""
    cells = [cell.source for cell in nbformat.read(notebooks.find(number), 4).cells if f"def {name}(" in cell.source]
    (node,) = (node for node in ast.parse(cells[0]).body if getattr(node, "name", "") == name)
    exec(ast.unparse(node), names)
    return names[name]


def definitions(number, out, until="run.finish()", **parameters):
    """The notebook's names after its cells have run, up to the first whose source holds `until`."""
    names = {}
    for cell in nbformat.read(notebooks.find(number), 4).cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
            if "parameters" in cell.metadata.get("tags", []):
                names |= {"demo": "matrix" not in parameters, "out": str(out)} | typed(parameters, names)
            if until in cell.source:
                return SimpleNamespace(**names)
    raise LookupError(f"No cell holds {until}.")
