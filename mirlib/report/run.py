"""A notebook's one way to speak: sentences, tables, figures, claims and `results.json`."""

from __future__ import annotations

import base64
import platform
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mirlib.bundled import published_table
from mirlib.cohort import Cohort
from mirlib.datasets.download import used_checksums
from mirlib.errors import InputError, listed, unknown_name
from mirlib.plots.style import to_png, use_theme
from mirlib.report import markup, notebooks
from mirlib.report.claims import Claim, Ours, claims_of, judge
from mirlib.report.parameters import refuse_unknown
from mirlib.store import write_csv, write_document

__all__ = ["Run"]

Count = TypeVar("Count")

# These change how a run is done, but not what is being estimated.
_NEUTRAL_PARAMETERS = ("seed", "demo", "full", "out")
_PACKAGES = ("mirlib", "numpy", "pandas", "scipy", "scikit-learn", "statsmodels", "numba", "matplotlib", "seaborn")
_SIMULATED = "**SIMULATED DATA.** Nothing that this run computes is a finding about real patients or about a paper."


class Run:
    """The record of one run of a notebook.

    Parameters
    ----------
    name
        The notebook's name. Its number picks the claims.
    namespace
        The notebook's `globals()`, which hold the parameters.
    vector
        Write each figure as a PDF too.
    """

    def __init__(self, name: str, namespace: dict[str, Any], vector: bool = False) -> None:
        self._vector = vector
        self._folded: list[str] | None = None
        shipped = notebooks.shipped().get(name)
        defaults = notebooks.defaults(shipped) if shipped else {}
        names = dict.fromkeys([*_NEUTRAL_PARAMETERS, *defaults, *_injected(namespace)])
        self.name = name
        self.parameters = {key: namespace[key] for key in names if key in namespace and key != "out"}
        self.changed = [
            key
            for key, value in self.parameters.items()
            if key not in _NEUTRAL_PARAMETERS and _differs(value, defaults.get(key))
        ]
        seed = self.parameters.get("seed", 0)
        if not isinstance(seed, int) or not 0 <= seed < 2**32:
            raise InputError(f"The seed must be a whole number from 0 to {2**32 - 1}, not {seed!r}.")
        _check_cohort_parameters(self.parameters)
        self.folder = Path(namespace.get("out") or notebooks.new_run_folder() / name)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.simulated = False
        self._claims = claims_of(name)
        self._figures: dict[str, tuple[Ours, str]] = {}
        self._headlines: dict[str, Any] = {}
        self._findings: dict[str, None] = {}
        self._checksums: dict[str, str] = {}
        use_theme()
        if self.parameters.get("demo"):
            self._mark_simulated()

    def repeats(self, demo: Count, default: Count, full: Count) -> Count:
        """The amount of work that this kind of run asks for."""
        return full if self.parameters.get("full") else demo if self.parameters.get("demo") else default

    def say(self, text: str) -> None:
        """Show text. `**bold**`, backticks and `- ` lists are marked up, and all else is escaped."""
        self._show(markup.prose(text), text)

    def describe(self, cohort: Cohort) -> None:
        """Introduce a cohort and record its checksums. A simulated one marks the whole run as simulated."""
        source = cohort.provenance
        self._checksums.update(source.checksums)
        if source.kind == "simulated":
            self._mark_simulated()
        n_samples, n_features = cohort.values.shape
        text = f"**{source.name}**: {n_samples:,} samples and {n_features:,} features, on the `{cohort.scale}` scale."
        if "label" in cohort.samples:
            sizes = (f"{label} {size:,}" for label, size in cohort.labels.value_counts().items())
            text += f" Classes: {listed(sizes, 16)}."
        text += f" Source: {source.citation}" if source.citation else ""
        self.say("\n- ".join([text, *source.notes]))

    def table(self, frame: pd.DataFrame, name: str, caption: str, rows: int = 15) -> None:
        """Show the first `rows` rows, and write them all to `tables/<name>.csv`."""
        write_csv(frame, self.folder / "tables" / f"{name}.csv")
        if len(frame) > rows:
            caption += f" The first {rows} of {len(frame):,} rows; all are in `tables/{name}.csv`."
        body = markup.table(frame.head(rows)) if len(frame) else "<p><em>No rows.</em></p>"
        self._show(f'<p class="caption">{markup.inline(caption)}</p>{body}', caption)

    def figure(self, drawing: Axes | Figure, name: str, caption: str, simulated: bool = False) -> None:
        """Show a figure and write `figures/<name>.png`. `simulated` stamps one figure of a real run."""
        (self.folder / "figures").mkdir(exist_ok=True)
        png = to_png(drawing, simulated or self.simulated)
        if self._vector:
            drawing.figure.savefig(self.folder / "figures" / f"{name}.pdf", bbox_inches="tight")
        (self.folder / "figures" / f"{name}.png").write_bytes(png)
        if self._folded is None:
            display({"image/png": base64.b64encode(png).decode(), "text/plain": caption}, raw=True)
        else:
            self._folded.append(f'<img src="data:image/png;base64,{base64.b64encode(png).decode()}">')
        self._show(f'<p class="caption">{markup.inline(caption)}</p>', caption)

    def record(self, **headlines: Any) -> None:
        """Put headline numbers at the top level of `results.json`."""
        self._headlines.update(headlines)

    def finding(self, text: str) -> None:
        """Add a sentence to those that open the report."""
        self._findings[text] = None
        self.say(text)

    def save(self, name: str, content: str | pd.DataFrame | Callable[[Path], object]) -> Path:
        """Write a text, a table, or what a function writes to the path that it is given."""
        path = self.folder / name
        if isinstance(content, pd.DataFrame):
            write_csv(content, path)
        elif isinstance(content, str):
            path.write_text(content, encoding="utf-8")
        else:
            content(path)
        return path

    @contextmanager
    def solution(self) -> Iterator[None]:
        """Fold away what the block shows."""
        self._folded = parts = []
        try:
            yield
        finally:
            self._folded = None
        self._show(f"<details><summary>Show the answer</summary>{''.join(parts)}</details>", "The answer is folded.")

    def published_table(self, name: str) -> pd.DataFrame:
        return published_table(name)

    def claims(self, **figures: Ours) -> None:
        for claim_id, ours in figures.items():
            self.claim(claim_id, ours)

    def _show(self, html: str, text: str) -> None:
        if self._folded is not None:
            self._folded.append(html)
            return
        # The class keeps JupyterLab from reading users' dollar signs as formulas.
        display({"text/html": f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>', "text/plain": text}, raw=True)

    def published(self, claim_id: str) -> float:
        return self._claim(claim_id).published

    def claim(self, claim_id: str, ours: Ours, note: str = "") -> None:
        """Record our figure for one of the paper's claims."""
        self._figures[self._claim(claim_id).id] = ours, note

    def finish(self) -> None:
        """Show the findings and the verdicts, and write `results.json`."""
        judged = [asdict(self._judged(claim)) for claim in self._claims.values()]
        if self._findings:
            self.say("\n- ".join(["", *self._findings]))
        if judged:
            verdicts = pd.DataFrame(judged).drop(columns="id")
            self._show(markup.table(verdicts), "The verdict on each published figure.")
        context = {
            "notebook": self.name,
            "simulated": self.simulated,
            "seed": self.parameters.get("seed"),
            "parameters": self.parameters,
            "changed_parameters": self.changed,
            "findings": list(self._findings),
            "claims": judged,
            "versions": {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES},
            "checksums": dict(sorted((used_checksums | self._checksums).items())),
        }
        write_document(self.folder / "results.json", "results", self._headlines | context)

    def _claim(self, claim_id: str) -> Claim:
        claim_id = claim_id if "." in claim_id else f"{self.name.partition('_')[0]}.{claim_id}"
        if claim_id not in self._claims:
            raise unknown_name("claim", claim_id, self._claims)
        return self._claims[claim_id]

    def _judged(self, claim: Claim) -> Claim:
        obstacle = ""
        if self.simulated:
            claim, obstacle = replace(claim, data="simulated"), "The data are simulated."
        elif self.changed:
            obstacle = f"The analysis was changed: {listed(self.changed)}."
            # A user's own cohort is not the paper's.
            claim = replace(claim, data="stand-in") if self._checksums.items() - used_checksums.items() else claim
        if claim.id not in self._figures:
            return claim
        ours, note = self._figures[claim.id]
        return judge(claim, ours, obstacle, note)

    def _mark_simulated(self) -> None:
        if not self.simulated:
            self.simulated = True
            self.say(_SIMULATED)


def _check_cohort_parameters(parameters: dict[str, Any]) -> None:
    """Refuse settings under which a user would take the built-in cohort's results for their own, or the reverse."""
    if parameters.get("matrix") is not None and parameters.get("demo"):
        raise InputError("--demo runs on simulated data, and `matrix` names your own. Leave one of them out.")
    described = [f"`{name}`" for name in ("samples", "label", "group", "scale") if parameters.get(name) is not None]
    if described and "matrix" in parameters and parameters["matrix"] is None:
        raise InputError(f"You described a cohort of your own with {listed(described)}. Pass `matrix` too.")


def _differs(value: Any, default: Any) -> bool:
    return isinstance(value, pd.DataFrame) or value != default


def _injected(namespace: dict[str, Any]) -> list[str]:
    """The parameters that papermill added. It only warns of a misspelt one, which would go unused."""
    cells = namespace.get("In", [])
    for position, cell in enumerate(cells):
        if cell.startswith("# Parameters\n") and position > 1:
            names = list(notebooks.literals(cell))
            refuse_unknown(names, notebooks.literals(cells[position - 1]))
            return names
    return []
