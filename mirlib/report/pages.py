"""Self-contained HTML pages: no script, font or formula is loaded from elsewhere."""

import base64
import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote_plus

import jinja2
import mistune
import nbformat
from latex2mathml.converter import convert
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from mirlib.report import markup
from mirlib.store import read_document, write_file

# How every page opens, which tells ours from a user's own.
PAGE_START = (
    b'<!DOCTYPE html> <html lang="en"> <head> <meta charset="utf-8"> '
    b'<meta name="viewport" content="width=device-width, initial-scale=1"> '
    b'<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; img-src data:;'
)
_MATH = re.compile(r"\$\$(.+?)\$\$|\$([^$]+?)\$", re.DOTALL)
_LOCAL_LINK = re.compile(r"\[([^]]+)\]\(([\w./-]+\.(?:md|ipynb|yaml))(#[\w-]+)?\)")
# tqdm redraws with carriage returns and cursor moves, which no other message starts with.
_PROGRESS = re.compile(r"\n*(\r|\x1b\[A|$)")


def _markdown(text: str) -> str:
    formulas: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        formulas.append(convert(found[1] or found[2], display="block" if found[1] else "inline"))
        return f"FORMULA{len(formulas) - 1}END"

    html = str(mistune.html(_MATH.sub(set_aside, text)))
    html = re.sub(r'href="\.\./(\d\d_\w+)/\1\.ipynb"', r'href="../\1/report.html"', html)
    html = re.sub(r"<h2>(.+?)</h2>", lambda found: f'<h2 id="{quote_plus(found[1])}">{found[1]}</h2>', html)
    return re.sub(r"FORMULA(\d+)END", lambda found: formulas[int(found[1])], html)


templates = jinja2.Environment(
    loader=jinja2.PackageLoader("mirlib.report"), autoescape=jinja2.select_autoescape(["html"]), trim_blocks=True
)
templates.filters.update(
    markdown=_markdown,
    sections=lambda text: re.findall(r'<h2 id="(.*?)">(.+?)</h2>', _markdown(text)),
    unlinked=lambda text: _LOCAL_LINK.sub(r"\1", text),
    inline=markup.inline,
    cell=markup.cell_text,
    table=markup.table,
    base64=lambda content: base64.b64encode(content).decode(),
    code=lambda source: highlight(source, PythonLexer(), HtmlFormatter()),
)
templates.tests["some_readings"] = re.compile(r"Holds under (\d+) of (?!\1 )").match


def write_page(path: Path, template: str, **content: Any) -> None:
    write_file(path, templates.get_template(template).render(**content))


def results_in(folder: Path) -> dict[str, Any]:
    """A run's `results.json`; empty if it did not get that far."""
    path = folder / "results.json"
    return read_document(path, "results") if path.is_file() else {}


def write_report(notebook: Any, source: Path, folder: Path, error: str, simulated: bool, index: str) -> None:
    """Write the executed notebook and `report.html`, both with this run's findings right under the title."""
    results = results_in(folder)
    _tidy(notebook, source, folder)
    title, heading = source.stem, []
    if notebook.cells and notebook.cells[0].cell_type == "markdown" and notebook.cells[0].source.startswith("# "):
        first_line, _, notebook.cells[0].source = notebook.cells[0].source.partition("\n")
        title, heading = first_line[2:], [nbformat.v4.new_markdown_cell(first_line, id="title")]
    boxes = templates.get_template("opening.html").render(results=results, error=error, simulated=simulated)
    # On one line, since a blank line would end the HTML block in a Markdown cell.
    opening = nbformat.v4.new_markdown_cell(boxes.strip().replace("\n", "&#10;"), id="opening")
    cells, notebook.nbformat_minor = notebook.cells, max(notebook.nbformat_minor, 5)
    notebook.cells = [*heading, opening, *cells]
    write_file(folder / f"{source.stem}.ipynb", nbformat.writes(notebook) + "\n")
    write_page(
        folder / "report.html",
        "report.html",
        title=title,
        opening=boxes,
        cells=cells,
        results=results,
        files=[
            file.relative_to(folder)
            for file in sorted(folder.rglob("[!.]*"))
            if file.is_file() and file.name != "error.txt"
        ],
        index=index,
        code_style=HtmlFormatter().get_style_defs(".highlight"),
    )


def _tidy(notebook: Any, source: Path, folder: Path) -> None:
    """Drop progress bars, local paths and time stamps, and make links work from the run's folder."""

    def relink(link: re.Match[str]) -> str:
        target, top = (source.parent / link[2]).resolve(), source.resolve().parents[1]
        if target.suffix == ".ipynb" and (folder.parent / target.stem).is_dir():
            return f"[{link[1]}](../{target.stem}/{target.name})"
        # From outside the checkout, the way to its files would spell out a local path.
        if target.is_file() and folder.resolve().is_relative_to(top):
            return f"[{link[1]}]({Path(os.path.relpath(target, folder.resolve())).as_posix()}{link[3] or ''})"
        return link[1]

    notebook.metadata.pop("papermill", None)
    notebook.cells = [
        cell for cell in notebook.cells if "papermill-error-cell-tag" not in cell.metadata.get("tags", [])
    ]
    for cell in notebook.cells:
        cell.metadata.pop("execution", None)
        seconds = cell.metadata.pop("papermill", {}).get("duration")
        if cell.cell_type == "code":
            cell.metadata["seconds"] = round(seconds or 0, 1)
            cell.outputs = [
                out for out in cell.outputs if not (out.get("name") == "stderr" and _PROGRESS.match(out.text))
            ]
        else:
            cell.source = _LOCAL_LINK.sub(relink, cell.source)
