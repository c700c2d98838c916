import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook


@pytest.fixture
def make_notebook(tmp_path, monkeypatch):
    """Write a notebook into a working folder whose name has a space."""
    folder = tmp_path / "my work"
    folder.mkdir()
    monkeypatch.chdir(folder)

    def make(name, parameters, *sources):
        cells = [
            new_markdown_cell(f"# Title of {name}\n\nA formula, $x_i^2$."),
            new_code_cell(f"seed = 0\ndemo = False\nout = None\n{parameters}", metadata={"tags": ["parameters"]}),
            *map(new_code_cell, sources),
        ]
        # A kernel that is not registered here, as in a notebook from another machine.
        kernel = {"name": "elsewhere", "display_name": "Elsewhere", "language": "python"}
        nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), f"{name}.ipynb")
        return f"{name}.ipynb"

    return make
