"""What a folder of runs adds up to: `claims.csv`, `index.html` and the Markdown scorecard."""

import base64
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from mirlib.errors import InputError
from mirlib.report import notebooks
from mirlib.report.claims import COLUMNS, VERDICTS, claims_of
from mirlib.report.pages import opening_boxes, results_in, templates
from mirlib.store import write_csv

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    opening: str
    error: str
    results: dict[str, Any]
    claims: Rows


def _tally(claims: Rows) -> str:
    counts = Counter(claim["verdict"] for claim in claims)
    return ", ".join(
        f"{counts[verdict]} {verdict.replace('differs', 'differing')}" for verdict in VERDICTS if counts[verdict]
    )


templates.filters.update(tally=_tally)


def _entries(folder: Path) -> list[Entry]:
    entries = []
    for report in sorted(folder.glob("*/report.html")):
        run, name = report.parent, report.parent.name
        if (run / f"{name}.ipynb").is_file():
            error = (run / "error.txt").read_text(encoding="utf-8") if (run / "error.txt").is_file() else ""
            results = results_in(run)
            unreached = [asdict(claim) | {"note": "The notebook failed."} for claim in claims_of(name).values()]
            title = notebooks.opening(run / f"{name}.ipynb")[0]
            claims = results.get("claims", unreached if error else [])
            entries.append(Entry(name, title, opening_boxes(results, error), error, results, claims))
    return entries


def _headline(claims: Rows) -> str:
    return f"Of {len(claims)} published figures: {_tally(claims)}." if claims else ""


def _picture(claims: pd.DataFrame) -> bytes:
    """Empty where nothing can be compared, which also spares a demo the plotting libraries."""
    compared = claims[claims["verdict"].isin(["reproduced", "differs"])]
    if compared.empty:
        return b""
    from mirlib.plots.scorecard import published_against_ours
    from mirlib.plots.style import to_png, use_theme

    use_theme()
    return to_png(published_against_ours(compared))


def write_index(folder: Path) -> None:
    """Cover every notebook in `folder`, whichever command put it there."""
    entries = _entries(folder)
    rows = [claim for entry in entries for claim in entry.claims]
    claims = pd.DataFrame(rows, columns=COLUMNS)
    write_csv(claims, folder / "claims.csv")
    picture = base64.b64encode(_picture(claims)).decode()
    page = templates.get_template("index.html").render(
        title="mirlib results", entries=entries, headline=_headline(rows), picture=picture
    )
    (folder / "index.html").write_text(page, encoding="utf-8")


def write_scorecard(folder: Path) -> None:
    """Write `README.md` and `scorecard.png` for a real, unchanged replication."""
    entries = _entries(folder)
    papers = [entry for entry in entries if entry.claims]
    shipped = notebooks.shipped()
    unfit = any(entry.error or entry.name not in shipped or entry.results["changed_parameters"] for entry in entries)
    if not papers or unfit or any(paper.results["simulated"] for paper in papers):
        raise InputError(
            f"A scorecard needs finished runs on the real data with default parameters; {folder} has others or none."
        )
    readme = folder / "README.md"
    if readme.is_file() and not readme.read_bytes().startswith(b"# Scorecard"):
        raise InputError(f"{readme} is not a scorecard, and would be overwritten.")
    rows = [claim for paper in papers for claim in paper.claims]
    (folder / "scorecard.png").write_bytes(_picture(pd.DataFrame(rows)))
    page = templates.get_template("scorecard.md").render(
        headline=_headline(rows),
        papers=papers,
        others=[entry for entry in entries if not entry.claims],
        summaries={entry.name: notebooks.opening(shipped[entry.name])[1] for entry in entries},
        verdicts=VERDICTS,
    )
    readme.write_text(page, encoding="utf-8")
