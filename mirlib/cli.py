"""The `mirlib` command. Each subcommand imports what it needs, so that `--help` answers at once."""

import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from mirlib import __version__
from mirlib.errors import DownloadError, InputError, MirlibError

_PATH = click.Path(path_type=Path)
_scale = click.option(
    "--scale", metavar="SCALE", help="counts, rpm, log_rpm, intensity, ct, log, log2, log10 or ln; inferred by default."
)
_label = click.option("--label", metavar="COLUMN", help="The column that holds the classes.")


def _run_options(command: Callable[..., bool]) -> Callable[..., bool]:
    """The options that `run` and `sweep` share."""
    for option in (
        click.option(
            "--jobs", type=click.IntRange(1), metavar="N", help="Runs at once; by default one a core, up to 4."
        ),
        click.option("--out", type=_PATH, metavar="DIR", help="By default, a folder under reports/runs/."),
        click.option("--full", is_flag=True, help="Use the papers' numbers of repeats."),
        click.option("--demo", is_flag=True, help="Use simulated cohorts; needs no network."),
        click.option("-p", "--parameter", "pairs", nargs=2, multiple=True, metavar="NAME VALUE", help="Set one."),
    ):
        command = option(command)
    return command


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="mirlib %(version)s")
def command() -> None:
    """Replicate five miRNA papers, or analyse your own cohort."""


@command.command()
@click.argument("notebooks", nargs=-1, metavar="[NOTEBOOK]...")
@click.option("-f", "--file", "files", type=_PATH, multiple=True, metavar="PARAMS.yaml", help="Read parameters.")
@_run_options
def run(notebooks: Sequence[str], files: Sequence[Path], out: Path | None, jobs: int | None, **given: Any) -> bool:
    """Run notebooks, and write a report for each.

    NOTEBOOK is a number (01), a name or a path. With none, all run.
    """
    from mirlib.report import parameters, runner

    return runner.run_notebooks(notebooks, files, parameters.from_options(**given), out, jobs)


@command.command()
@click.argument("notebook")
@click.argument("grid", type=_PATH, metavar="GRID.yaml")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler.")
@_run_options
def sweep(notebook: str, grid: Path, out: Path | None, jobs: int | None, scheduler: str | None, **given: Any) -> bool:
    """Run a notebook over a grid, and compare the results.

    NOTEBOOK is a number (06), a name or a path. Each list in GRID.yaml is an axis of the grid.
    """
    from mirlib.report import parameters, sweep

    return sweep.run_sweep(notebook, grid, parameters.from_options(**given), out, jobs, scheduler)


@command.command()
@click.argument("names", nargs=-1, metavar="[DATASET]...")
@click.option("--into", type=_PATH, metavar="DIR", help="Fill this folder for use as MIRLIB_MIRROR.")
def fetch(names: Sequence[str], into: Path | None) -> None:
    """Download public data ahead of time, or fill a mirror folder.

    DATASET is a name in the catalog or a GEO accession. With none, the whole catalog is fetched.
    """
    from mirlib.datasets import catalog, fetch

    failures = []
    for name in names or catalog.datasets():
        try:
            fetch.fetch_dataset(name, into)
            print(f"{name}: ready")
        except DownloadError as error:
            failures.append(str(error))
    if failures:
        raise DownloadError("\n".join(failures))


@command.command()
@click.argument("file")
@click.option("--samples", metavar="SHEET", help="The sample sheet.")
@_label
@_scale
def inspect(file: str, samples: str | None, label: str | None, scale: str | None) -> None:
    """Show how a file is understood.

    FILE is a table, a workbook, a GDC cart, or a GEO series matrix or accession.
    """
    from mirlib.report.inspection import describe_file

    print(describe_file(file, samples=samples, scale=scale, label=label))


@command.command()
@click.argument("model")
@click.argument("file")
@_scale
@click.option("--tumours", is_flag=True, help="Every sample is known to be a tumour (tissue models only).")
@click.option("--out", type=_PATH, required=True, metavar="PREDICTIONS.csv")
def predict(model: str, file: str, scale: str | None, tumours: bool, out: Path) -> None:
    """Apply a locked model to new samples.

    MODEL is a model.json, or `tissue` for the tissue-of-origin model. FILE is as for `inspect`.
    """
    from mirlib.report.predictions import write_predictions

    print(write_predictions(model, file, out, scale, tumours))


@command.command()
@click.argument("model")
@click.argument("file")
@click.option("--samples", required=True, metavar="SHEET", help="The sample sheet.")
@_label
@_scale
@click.option("--out", type=_PATH, required=True, metavar="LOCAL.json")
def calibrate(model: str, file: str, samples: str, label: str | None, scale: str | None, out: Path) -> None:
    """Adapt a locked model to your laboratory.

    MODEL is a model.json. FILE is as for `inspect`, and holds samples whose class you know.
    """
    from mirlib.report.predictions import write_calibration

    print(write_calibration(model, file, samples, label, scale, out))


@command.command()
@click.argument("folder", type=_PATH, metavar="DIR")
def init(folder: Path) -> None:
    """Copy the notebooks to a folder, for editing."""
    from mirlib.bundled import NOTEBOOKS
    from mirlib.store import write_file

    sources = [*NOTEBOOKS.glob("*.ipynb"), *NOTEBOOKS.glob("params/*.*")]
    copies = {folder / source.relative_to(NOTEBOOKS): source for source in sources}
    if taken := [target for target in copies if target.exists()]:
        raise InputError(f"{taken[0]} exists, and may hold your edits. Choose another folder.")
    for target, source in copies.items():
        # The examples name their files from the top of a checkout, and now they will be run from the copy.
        write_file(target, source.read_bytes().replace(b"notebooks/params/", b"params/"))
    print(f"Copied the notebooks to {folder}. Run an edited one by its path: mirlib run PATH.ipynb")


@command.command()
@click.argument("folder", type=_PATH, metavar="DIR")
def scorecard(folder: Path) -> None:
    """Write README.md and scorecard.png for a finished replication."""
    from mirlib.report.scorecard import write_scorecard

    write_scorecard(folder)
    print(folder / "README.md")


def main(argv: Sequence[str] | None = None) -> int:
    """Exit with 0 on success, 1 when a notebook failed, and 2 for input that cannot be used."""
    if argv is None:
        # Ctrl-C must not wait for running notebooks. Their kernels end when this process does.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        return 1 if command.main(argv, "mirlib", standalone_mode=False) is False else 0
    except click.ClickException as error:
        error.show()
    except (MirlibError, OSError) as error:
        print(f"mirlib: {error}", file=sys.stderr)
    return 2
