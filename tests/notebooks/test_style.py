"""What every notebook promises its reader."""

import ast
import json
import re

import pytest

from mirlib.bundled import NOTEBOOKS
from mirlib.report import notebooks, parameters
from mirlib.store import read_document

SHIPPED = notebooks.shipped()


def cells(path, kind):
    return [cell for cell in json.loads(path.read_text(encoding="utf-8"))["cells"] if cell["cell_type"] == kind]


@pytest.mark.parametrize("name", SHIPPED)
def test_sources_carry_no_outputs(name):
    for cell in cells(SHIPPED[name], "code"):
        assert not cell["outputs"]


@pytest.mark.parametrize("name", SHIPPED)
def test_parameters_are_commented_literals(name):
    (source,) = notebooks.cell_sources(SHIPPED[name], "parameters")
    assert list(notebooks.defaults(SHIPPED[name]))[:4] == ["seed", "demo", "full", "out"]
    lines = source.splitlines()
    for statement in ast.parse(source).body:
        ast.literal_eval(statement.value)
        assert "#" in "".join(lines[max(statement.lineno - 2, 0) : statement.end_lineno])


@pytest.mark.parametrize("name", SHIPPED)
def test_the_report_is_clean(name, demo_run):
    run = demo_run(name[:2])
    outputs = [output for cell in cells(run.folder / f"{name}.ipynb", "code") for output in cell["outputs"]]
    assert [output for output in outputs if output["output_type"] == "stream"] == []
    assert [output for output in outputs if not {"text/html", "image/png"} & set(output["data"])] == []
    assert "SIMULATED DATA" in run.report and run.results["simulated"]
    assert str(run.folder) not in run.report and str(NOTEBOOKS.parent) not in run.report
    assert not re.search(r"<script|<link|src=\"(?!data:)", run.report)
    assert not re.findall(r"<m[io]>\\\w+", run.report), "a LaTeX command was not understood"
    assert set(run.claims["verdict"]) <= {"not comparable", "not run"}


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("params/[0-9]*.yaml")), ids=lambda path: path.name)
def test_parameter_files_name_real_parameters(path):
    given, defaults = parameters.read_yaml(path), notebooks.defaults(notebooks.find(path.name[:2]))
    assert given and set(parameters.typed(given, defaults)) == set(given)


@pytest.mark.parametrize("name", SHIPPED)
def test_the_committed_report_is_a_clean_full_run(name):
    folder = NOTEBOOKS.parent / "reports" / name
    results = read_document(folder / "results.json", "results")
    assert results["parameters"]["full"] and not results["parameters"]["demo"] and not results["changed_parameters"]
    outputs = [output for cell in cells(folder / f"{name}.ipynb", "code") for output in cell["outputs"]]
    assert outputs and [output for output in outputs if output["output_type"] in ("stream", "error")] == []
