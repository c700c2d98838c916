"""What a folder of runs adds up to: `claims.csv`, `index.html` and the Markdown scorecard."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from mirlib.errors import InputError
from mirlib.report import notebooks
from mirlib.report.claims import COLUMNS, VERDICTS, claims_of
from mirlib.report.pages import results_in, write_page
from mirlib.store import make_way, write_csv, write_file


def _runs(folder: Path) -> list[dict[str, Any]]:
    """What the pages say of each notebook that the command ran into `folder`."""
    runs = []
    for run in sorted(path.parent for path in folder.glob("*/report.html")):
        if (executed := run / f"{run.name}.ipynb").is_file():
            error = (run / "error.txt").read_text(encoding="utf-8") if (run / "error.txt").is_file() else ""
            results = results_in(run)
            unreached = [asdict(claim) | {"note": "The notebook failed."} for claim in claims_of(run.name).values()]
            shipped = notebooks.shipped().get(run.name)
            runs.append(
                {
                    "name": run.name,
                    "title": notebooks.opening(executed)[0],
                    "summary": notebooks.opening(shipped)[1] if shipped else "",
                    "error": error,
                    "results": results,
                    "claims": results.get("claims", unreached if error else []),
                    # Only then does the notebook's own summary describe the run.
                    "as_shipped": shipped and results and not error and not results["changed_parameters"],
                }
            )
    return runs


def _picture(claims: list[dict[str, Any]]) -> bytes:
    """Empty where nothing can be compared, which also spares a demo the plotting libraries."""
    if not any(claim["verdict"] in ("reproduced", "differs") for claim in claims):
        return b""
    from mirlib.plots.scorecard import published_against_ours
    from mirlib.plots.style import to_png, use_theme

    use_theme()
    return to_png(published_against_ours(pd.DataFrame(claims)))


def write_index(folder: Path) -> None:
    """Cover every notebook in `folder`, whichever command put it there."""
    runs = _runs(folder)
    claims = [claim for run in runs for claim in run["claims"]]
    write_page(
        folder / "index.html", "index.html", title="mirlib results", runs=runs, claims=claims, picture=_picture(claims)
    )
    write_csv(pd.DataFrame(claims, columns=COLUMNS), folder / "claims.csv")


def write_scorecard(folder: Path) -> None:
    """Write `README.md` and `scorecard.png` for a real, unchanged replication."""
    runs = _runs(folder)
    claims = [claim for run in runs for claim in run["claims"]]
    if not claims or not all(run["as_shipped"] for run in runs) or any(c["data"] == "simulated" for c in claims):
        raise InputError(
            f"A scorecard needs finished runs on the real data with default parameters; {folder} has others or none."
        )
    make_way(folder / "README.md", b"# Scorecard", folder / "scorecard.png")
    write_page(folder / "README.md", "scorecard.md", runs=runs, claims=claims, verdicts=VERDICTS)
    write_file(folder / "scorecard.png", _picture(claims))
