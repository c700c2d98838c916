"""A sweep's results as one table, `sweep.csv`, and a page that compares them."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from mirlib.plots.generic import intervals
from mirlib.plots.style import to_png, use_theme
from mirlib.report import markup
from mirlib.report.pages import opening_boxes, results_in, templates
from mirlib.store import write_csv

_NOT_HEADLINES = ("format_version", "kind", "notebook", "seed")
_MOST_FIGURES, _MOST_SETTINGS_DRAWN = 8, 40


def write_comparison(out: Path, notebook: str, runs: Sequence[tuple[dict[str, Any], Path, str]]) -> None:
    """`runs` holds each run's position on the grid, its folder and its error."""
    rows = []
    for position, folder, error in runs:
        results = {} if error else results_in(folder)
        headlines = {k: v for k, v in results.items() if k not in _NOT_HEADLINES and not isinstance(v, dict | list)}
        # A result that shares a parameter's name, such as panel_size, need not share its value.
        headlines = {f"result_{k}" if k in position else k: v for k, v in headlines.items()}
        state = {"status": "failed" if error else "done", "error": error, "folder": folder.relative_to(out).as_posix()}
        rows.append(position | headlines | state)
    axes = list(dict.fromkeys(name for position, _, _ in runs for name in position))
    table = pd.DataFrame(rows)
    measures = [name for name in table if name not in (*axes, "status", "error", "folder")]
    table = table[[*axes, "status", *measures, "error", "folder"]]
    write_csv(table, out / "sweep.csv")

    simulated = "simulated" in table and bool(table["simulated"].any())
    settings = [name for name in axes if name != "seed"]
    labels = [", ".join(f"{name} {position[name]}" for name in settings if name in position) for position, _, _ in runs]
    numbers = table[measures].select_dtypes("number").dropna(how="all")
    by_setting = numbers.groupby(pd.Series(labels, name="Setting").replace("", "all runs"), sort=False)
    varying = (
        [name for name in numbers if numbers[name].nunique() > 1] if by_setting.ngroups <= _MOST_SETTINGS_DRAWN else []
    )
    use_theme()
    figures = {}
    for name in sorted(varying, key=lambda name: name.startswith("n_"))[:_MOST_FIGURES]:
        spread = by_setting[name].agg(**{name: "mean"}, low="min", high="max").reset_index()
        figures[name] = base64.b64encode(to_png(intervals(spread, name, "Setting"), simulated)).decode()
    page = templates.get_template("sweep.html").render(
        title=f"Sweep of {notebook}",
        opening=opening_boxes({}, "", simulated),
        means=markup.table(by_setting.mean()) if len(numbers.columns) else "",
        figures=figures,
        axes=axes,
        measures=measures,
        rows=table.to_dict("records"),
    )
    (out / "index.html").write_text(page, encoding="utf-8")
