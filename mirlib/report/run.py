"""A notebook's one way to speak: sentences, tables, figures, claims and `results.json`."""

import base64
import os
import platform
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from html import escape
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mirlib.bundled import DATA
from mirlib.cohort import Cohort
from mirlib.datasets.download import used_checksums
from mirlib.errors import listed, unknown_name
from mirlib.plots.style import to_png, use_theme
from mirlib.report import markup, notebooks, parameters
from mirlib.report.claims import Claim, Ours, claims_of, judge
from mirlib.report.folder import RunFolder
from mirlib.report.history import VARIABLE, History, changed
from mirlib.store import new_folder, write_csv, write_document, write_file

Count = TypeVar("Count")

_PACKAGES = ("mirlib", "numpy", "pandas", "scipy", "scikit-learn", "statsmodels", "numba", "matplotlib", "seaborn")
_SIMULATED = "**SIMULATED DATA.** Nothing that this run computes is a finding about real patients or about a paper."
# The verdict comes first, so that a phone shows it.
_VERDICT_COLUMNS = ["verdict", "claim", "published", "ours", "tolerance", "data", "note"]


class Run:
    """The record of one run of a notebook.

    Any cell may run again, this one too: what a cell records replaces what it recorded before. A file that is
    replaced is kept under `earlier/`.

    Parameters
    ----------
    name
        The notebook's name. Its number picks the claims.
    namespace
        The notebook's `globals()`, which hold the parameters.
    vector
        Write each figure as a PDF too.

    Attributes
    ----------
    folder
        Where the results go: the parameter `out`, or a new folder under `reports/runs/`.
    """

    def __init__(self, name: str, namespace: dict[str, Any], vector: bool = False) -> None:
        self.name, self._vector, self._claims = name, vector, claims_of(name)
        self._defaults = notebooks.shipped_defaults(name)
        self._folded: list[str] | None = None
        names = [*parameters.NEUTRAL, *self._defaults, *parameters.injected(namespace)]
        given = {key: namespace[key] for key in names if key in namespace}
        parameters.check(given)
        out, history = given.pop("out", None), namespace.get(VARIABLE)
        if not (
            history
            and history.folder.is_ours
            and history.parameters.keys() == given.keys()
            and history.folder.path == Path(out or history.folder.path.with_name(name))
        ):
            folder = RunFolder(Path(out or new_folder(notebooks.RUNS) / name), parameters.files_named(given))
            history = History(namespace, given, folder)
        self._history: History = history
        self.folder: Path = history.folder.path
        history.read_parameters()
        history.cell.reads |= {"demo", "full"}
        use_theme()
        # A warning's place in the code is a local path, which a report must not hold.
        warnings.formatwarning = lambda message, category, *_, **__: f"{category.__name__}: {message}\n"
        if given.get("demo"):
            self.say(_SIMULATED)

    @property
    def simulated(self) -> bool:
        """Whether this is a demo, or has described a simulated cohort."""
        kinds = [source.kind for cell in [*self._history.above(), self._history.cell] for source in cell.sources]
        return bool(self._history.parameters.get("demo")) or "simulated" in kinds

    def repeats(self, demo: Count, default: Count, full: Count) -> Count:
        """The amount of work that this kind of run asks for.

        Parameters
        ----------
        demo, default, full
            The amount with `--demo`, with neither flag, and with `--full`.
        """
        given = self._history.parameters
        return full if given.get("full") else demo if given.get("demo") else default

    def say(self, text: str) -> None:
        """Show text.

        Parameters
        ----------
        text
            `**bold**`, backticks and `- ` lists are marked up, except within the words of a described cohort.
        """
        self._show(markup.prose(self._protected(text)), text)

    def describe(self, cohort: Cohort) -> None:
        """Introduce a cohort and record its checksums.

        Parameters
        ----------
        cohort
            A simulated one marks the whole run as simulated.
        """
        source = cohort.provenance
        if source.kind == "simulated" and not self.simulated:
            self.say(_SIMULATED)
        self._history.cell.sources.append(source)
        words = {source.name, *cohort.samples, *cohort.samples.to_numpy().flat, *cohort.values.index, *cohort.values}
        self._history.literal.update(filter(markup.MISREAD.search, map(str, words)))
        n_samples, n_features = cohort.values.shape
        text = f"**{source.name}**: {n_samples:,} samples and {n_features:,} features, on the `{cohort.scale}` scale."
        if "label" in cohort.samples:
            sizes = (f"{label} {size:,}" for label, size in cohort.labels.value_counts().items())
            text += f" Classes: {listed(sizes, 16)}."
        text += f" Source: {source.citation}" if source.citation else ""
        self.say("\n- ".join([text, *source.notes]))

    def table(self, frame: pd.DataFrame, name: str, caption: str, rows: int = 15) -> None:
        """Show a table, and write it whole to `tables/<name>.csv`.

        Parameters
        ----------
        frame
            The table. Its index is shown if it has a name.
        name
            The file's name, without its ending.
        caption
            What stands above the table.
        rows
            The most rows to show.
        """
        caption += f" The first {rows} of {len(frame):,} rows." if len(frame) > rows else ""
        body = markup.table(frame.head(rows)) if len(frame) else "<p><em>No rows.</em></p>"
        self._show(self._caption(caption, [self.save(f"tables/{name}.csv", frame)]) + body, caption)

    def figure(self, drawing: Axes | Figure, name: str, caption: str, simulated: bool = False) -> None:
        """Show a figure, and write it to `figures/<name>.png`.

        Parameters
        ----------
        drawing
            The figure, or any of its axes.
        name
            The file's name, without its ending.
        caption
            What stands below the figure.
        simulated
            Stamp this figure as simulated, though the run is real.
        """

        def draw(path: Path) -> None:
            pdf = path.with_suffix(".pdf") if self._vector else None
            path.write_bytes(to_png(drawing, simulated or self.simulated, self._history.literal, pdf))

        path = self.save(f"figures/{name}.png", draw)
        png = base64.b64encode(path.read_bytes()).decode()
        if self._folded is None:
            display({"image/png": png, "text/plain": caption}, metadata={"file": f"figures/{name}.png"}, raw=True)
        else:
            self._folded.append(f'<img src="data:image/png;base64,{png}" alt="{escape(caption)}">')
        self._show(self._caption(caption, [path, path.with_suffix(".pdf")] if self._vector else [path]), caption)

    def save(self, name: str, content: str | pd.DataFrame | Callable[[Path], object]) -> Path:
        """Write any other file of the run, and return its path. The report links to it.

        Parameters
        ----------
        name
            The path within the run's folder, such as `model.json`.
        content
            A text, a table, or a function that writes to the path that it is given, such as `model.save`.
            Other files that the function puts beside that one are taken in too.
        """
        history = self._history
        if changed(history.parameters, history.reported):
            # It must not stand beside files that were made with other parameters.
            history.folder.withdraw([self.folder / "results.json"])
        write: Any = write_csv if isinstance(content, pd.DataFrame) else lambda text, path: write_file(path, text)
        writer = content if callable(content) else lambda path: write(content, path)
        history.cell.files += history.folder.write(name, writer)
        return self.folder / name

    @contextmanager
    def solution(self) -> Iterator[None]:
        """Fold away the sentences, tables and figures that a `with` block shows, until the reader opens them."""
        parts = self._folded = []
        try:
            yield
        finally:
            self._folded = None
        self._show(f"<details><summary>Show the answer</summary>{''.join(parts)}</details>", "The answer is folded.")

    def record(self, **headlines: Any) -> None:
        """Put headline numbers at the top level of `results.json`.

        Parameters
        ----------
        **headlines
            The values, by name.
        """
        self._history.cell.headlines.update(headlines)

    def finding(self, text: str) -> None:
        """Show a sentence, and add it to those that open the report.

        Parameters
        ----------
        text
            Marked up as in `say`.
        """
        self._history.cell.findings.append(self._protected(text))
        self.say(text)

    def published(self, claim_id: str) -> float:
        """The figure that the paper gives.

        Parameters
        ----------
        claim_id
            An id in `data/claims/`. The notebook's number may be left off.
        """
        return self._claim(claim_id).published

    def published_table(self, name: str) -> pd.DataFrame:
        """A table that one of the papers printed.

        Parameters
        ----------
        name
            A file in `data/published/`, without its ending.
        """
        return pd.read_csv(DATA / "published" / f"{name}.tsv", sep="\t")

    def claim(self, claim_id: str, ours: Ours, note: str = "") -> None:
        """Record our figure for one of the paper's claims.

        Parameters
        ----------
        claim_id
            An id in `data/claims/`. The notebook's number may be left off.
        ours
            A number, True or False for a statement, or a mapping from each reading of the paper to its figure.
        note
            Replaces the claim's own note.
        """
        self._history.cell.figures[self._claim(claim_id).id] = ours, note

    def claims(self, **figures: Ours) -> None:
        """Record our figures for several claims.

        Parameters
        ----------
        **figures
            As in `claim`, by id without the notebook's number.
        """
        for claim_id, ours in figures.items():
            self.claim(claim_id, ours)

    def finish(self) -> None:
        """Write `results.json`, and show the findings, the verdicts and where the files are."""
        history, cells = self._history, self._history.current()
        parameters.check(history.parameters)
        altered = [name for name in changed(history.parameters, self._defaults) if name not in parameters.NEUTRAL]
        checksums = dict(item for cell in cells for source in cell.sources for item in source.checksums.items())
        figures = {key: figure for cell in cells for key, figure in cell.figures.items()}
        findings = list(dict.fromkeys(text for cell in cells for text in cell.findings))
        data, obstacle = "", ""
        if self.simulated:
            data, obstacle = "simulated", "The data are simulated."
        elif altered:
            # A user's own cohort is not the paper's.
            data = "stand-in" if checksums.items() - used_checksums.items() else ""
            obstacle = f"The analysis was changed: {listed(altered)}."
        claims = [replace(claim, data=data or claim.data) for claim in self._claims.values()]
        judged = [
            asdict(judge(claim, *figures[claim.id], obstacle) if claim.id in figures else claim) for claim in claims
        ]
        results = {key: value for cell in cells for key, value in cell.headlines.items()} | {
            "notebook": self.name,
            "simulated": self.simulated,
            "seed": history.parameters.get("seed"),
            "parameters": history.parameters,
            "changed_parameters": altered,
            "findings": findings,
            "claims": judged,
            "versions": {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES},
            "checksums": dict(sorted((used_checksums | checksums).items())),
        }
        files = {self.folder / "results.json", *(file for cell in cells for file in cell.files)}
        history.folder.withdraw(history.folder.files - files)
        self.save("results.json", lambda path: write_document(path, "results", results))
        history.reported = history.parameters
        text = "\n- ".join(["**This run**", *findings]) if findings else ""
        verdicts = markup.table(pd.DataFrame(judged)[_VERDICT_COLUMNS], "verdicts") if judged else ""
        self._show(markup.prose(text) + verdicts, text)
        # The command's report lists the files itself, and holds no local path.
        if not os.environ.get(notebooks.IN_COMMAND):
            links = markup.links(sorted(files), self.folder, Path(), Path.as_posix)
            place = f"The results are in {self.folder.absolute()}"
            self._show(f"<p>{escape(place)}</p><p>{links}</p>", place)

    def _claim(self, claim_id: str) -> Claim:
        claim_id = claim_id if "." in claim_id else f"{self.name.partition('_')[0]}.{claim_id}"
        if claim_id not in self._claims:
            raise unknown_name("claim", claim_id, self._claims)
        return self._claims[claim_id]

    def _protected(self, text: str) -> str:
        return markup.protect(text, self._history.literal)

    def _caption(self, caption: str, files: list[Path]) -> str:
        page = self.folder if os.environ.get(notebooks.IN_COMMAND) else Path()
        links = markup.links(files, self.folder, page, lambda file: file.suffix[1:].upper())
        return f'<p class="caption">{markup.inline(self._protected(caption))} {links}</p>'

    def _show(self, html: str, text: str) -> None:
        if self._folded is not None:
            self._folded.append(html)
        else:
            # The class keeps JupyterLab from reading users' dollar signs as formulas.
            html = f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'
            display({"text/html": html, "text/plain": text}, raw=True)
