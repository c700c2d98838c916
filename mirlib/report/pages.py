"""Self-contained HTML pages: no script, font or formula is loaded from elsewhere."""

import re
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

import jinja2
import mistune
import nbformat
from latex2mathml.converter import convert
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from mirlib.report import markup
from mirlib.store import read_document

_MATH = re.compile(r"\$\$(.+?)\$\$|\$([^$]+?)\$", re.DOTALL)


def _markdown(text: str) -> str:
    formulas: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        formulas.append(convert(found[1] or found[2], display="block" if found[1] else "inline"))
        return f"FORMULA{len(formulas) - 1}END"

    html = str(mistune.html(_MATH.sub(set_aside, text)))
    html = re.sub(r'href="\.\./(\d\d_\w+)/\1\.ipynb"', r'href="../\1/report.html"', html)
    return re.sub(r"FORMULA(\d+)END", lambda found: formulas[int(found[1])], html)


templates = jinja2.Environment(
    loader=jinja2.PackageLoader("mirlib.report"), autoescape=jinja2.select_autoescape(["html"]), trim_blocks=True
)
templates.filters.update(
    markdown=_markdown, cell=markup.cell_text, code=lambda source: highlight(source, PythonLexer(), HtmlFormatter())
)


def results_in(folder: Path) -> dict[str, Any]:
    """A run's `results.json`; empty if it did not get that far."""
    path = folder / "results.json"
    return read_document(path, "results") if path.is_file() else {}


def opening_boxes(results: Mapping[str, Any], error: str, simulated: bool = False) -> str:
    """What a reader must see first: a failure, simulated data, and what this run found."""
    boxes = []
    if error:
        boxes.append(("box alert", f"<p><strong>This run failed.</strong> {escape(error.strip())}</p>"))
    if simulated or results.get("simulated"):
        text = "**SIMULATED DATA.** Every figure of this run comes from a simulation with planted truth."
        boxes.append(("box alert", markup.prose(text)))
    if results.get("findings"):
        changed = [f"`{name} = {results['parameters'][name]}`" for name in results["changed_parameters"]]
        lead = "**This run**" + (f", with {', '.join(changed)}" if changed else "")
        boxes.append(("box", markup.prose("\n- ".join([lead, *results["findings"]]))))
    # One line a box: a blank line would end the HTML block in a Markdown cell.
    return "\n".join(f'<div class="{kind}">{html}</div>'.replace("\n", "&#10;") for kind, html in boxes)


def _folded(cells: list[Any]) -> list[Any]:
    """Code without output joins the code that follows, so that one fold hides both."""
    folded: list[Any] = []
    for cell in cells:
        pair = [*folded[-1:], cell]
        if all(each.cell_type == "code" and not each.metadata.get("tags") for each in pair) and not pair[0].outputs:
            folded[-1:] = [nbformat.from_dict(cell | {"source": "\n\n".join(each.source for each in pair)})]
        else:
            folded.append(cell)
    return folded


def write_report(notebook: Any, folder: Path, name: str, error: str, simulated: bool) -> None:
    """Write the executed notebook and `report.html`, both with this run's findings right under the title."""
    results = results_in(folder)
    title, heading = name, []
    if notebook.cells and notebook.cells[0].cell_type == "markdown" and notebook.cells[0].source.startswith("# "):
        first_line, _, notebook.cells[0].source = notebook.cells[0].source.partition("\n")
        title, heading = first_line[2:], [nbformat.v4.new_markdown_cell(first_line, id="title")]
    boxes = opening_boxes(results, error, simulated)
    cells = [nbformat.v4.new_markdown_cell(boxes, id="opening", metadata={"opening": True}), *notebook.cells]
    notebook.cells, notebook.nbformat_minor = heading + cells, max(notebook.nbformat_minor, 5)
    nbformat.write(notebook, folder / f"{name}.ipynb")
    style = HtmlFormatter().get_style_defs(".highlight")
    page = templates.get_template("report.html").render(
        title=title, cells=_folded(cells), results=results, code_style=style
    )
    (folder / "report.html").write_text(page, encoding="utf-8")
