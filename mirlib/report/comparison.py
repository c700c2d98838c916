"""A sweep's results as one table, `sweep.csv`, and a page that compares them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from mirlib.plots.generic import intervals
from mirlib.plots.style import to_png, use_theme
from mirlib.report.pages import results_in, write_page
from mirlib.store import write_csv

_NOT_HEADLINES = ("format_version", "kind", "notebook", "seed")
_MOST_FIGURES, _MOST_SETTINGS_DRAWN = 8, 40


def write_comparison(
    out: Path, notebook: str, positions: Mapping[Path, dict[str, Any]], errors: Mapping[Path, str]
) -> None:
    """`positions` holds each run's place on the grid, and `errors` what went wrong, both by the run's folder."""
    rows, settings = [], []
    for folder, position in positions.items():
        error = errors.get(folder, "")
        headlines = {
            # A result that shares a parameter's name, such as panel_size, need not share its value.
            f"result_{name}" if name in position else name: value
            for name, value in ({} if error else results_in(folder)).items()
            if name not in _NOT_HEADLINES and not isinstance(value, dict | list)
        }
        state = {"status": "failed" if error else "done", "error": error, "folder": folder.relative_to(out).as_posix()}
        rows.append(position | headlines | state)
        settings.append(", ".join(f"{name} {value}" for name, value in position.items() if name != "seed"))
    axes = list(dict.fromkeys(name for position in positions.values() for name in position))
    table = pd.DataFrame(rows)
    measures = [name for name in table if name not in (*axes, "status", "error", "folder")]

    simulated = any(row.get("simulated") for row in rows)
    numbers = table[measures].select_dtypes("number").dropna(how="all")
    by_setting = numbers.groupby(pd.Series(settings, name="Setting").replace("", "all runs"), sort=False)
    varying = [name for name in numbers if numbers[name].nunique() > 1 and len(by_setting) <= _MOST_SETTINGS_DRAWN]
    use_theme()
    figures = {}
    for name in sorted(varying, key=lambda name: name.startswith("n_"))[:_MOST_FIGURES]:
        spread = by_setting[name].agg(**{name: "mean"}, low="min", high="max").reset_index()
        figures[name] = to_png(intervals(spread, name, "Setting"), simulated, settings)
    write_page(
        out / "index.html",
        "sweep.html",
        title=f"Sweep of {notebook}",
        simulated=simulated,
        means=by_setting.mean(),
        figures=figures,
        axes=axes,
        measures=measures,
        rows=table.to_dict("records"),
    )
    write_csv(table[[*axes, "status", *measures, "error", "folder"]], out / "sweep.csv")
