"""What `import mirlib as ml` offers is listed, documented, and all that the notebooks use."""

import ast
import inspect
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import mirlib as ml
from mirlib.report import notebooks

ROOT = Path(__file__).parents[1]


def members(namespace, prefix):
    for name in namespace.__all__:
        value = getattr(namespace, name)
        is_namespace = inspect.ismodule(value) and hasattr(value, "__path__")
        yield from members(value, f"{prefix}.{name}") if is_namespace else [(f"{prefix}.{name}", value)]


PUBLIC = dict(members(ml, "ml"))


def test_the_library_page_lists_every_public_name():
    page = (ROOT / "docs/library.md").read_text(encoding="utf-8")
    assert sorted(re.findall(r"(?m)^\| `(ml\.[\w.]+)` \|", page)) == sorted(PUBLIC)


@pytest.mark.parametrize("name", PUBLIC)
def test_the_docstring_describes_each_parameter(name):
    value = PUBLIC[name]
    text = inspect.getdoc(value)
    assert text
    if not inspect.ismodule(value) and not (inspect.isclass(value) and issubclass(value, Exception)):
        headings = " ".join(re.findall(r"(?m)^([*\w, ]+)(?: :.*)?\n    ", text))
        assert set(inspect.signature(value).parameters) <= set(re.findall(r"\w+", headings))


@pytest.mark.parametrize("name", notebooks.shipped())
def test_notebooks_use_the_one_import(name):
    cells = json.loads(notebooks.shipped()[name].read_text(encoding="utf-8"))["cells"]
    tree = ast.parse("\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"))
    imports = [ast.unparse(node) for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    assert [line for line in imports if "mirlib" in line] == ["import mirlib as ml"]
    used = set(re.findall(r"\bml\.(?:(?:[a-z]+)\.)?\w+", ast.unparse(tree)))
    assert {name for name in used if name not in PUBLIC and name.rpartition(".")[0] not in PUBLIC} == set()


def test_prediction_waits_for_no_library_that_only_training_needs():
    heavy = {"sklearn", "scipy.stats", "statsmodels", "numba"}
    code = f"import sys, mirlib.report.predictions; sys.exit(bool({heavy} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_import_and_the_command_load_no_heavy_library():
    code = "import sys, mirlib.cli, mirlib.select; sys.exit(bool({'numpy', 'pandas'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
