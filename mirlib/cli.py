"""The `mirlib` command. Each subcommand imports what it needs, so that `--help` answers at once."""

import argparse
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from mirlib import __version__
from mirlib.errors import DownloadError, InputError, MirlibError

_SCALES = "counts, rpm, log_rpm, intensity, ct or log"


def _run(args: argparse.Namespace) -> bool:
    """Run notebooks, and write a report for each."""
    from mirlib.report.runner import run_notebooks

    return run_notebooks(args.notebooks, args.file, _given(args), args.out, args.jobs)


def _sweep(args: argparse.Namespace) -> bool:
    """Run a notebook over a grid of parameters, and compare the results."""
    from mirlib.report.sweep import run_sweep

    return run_sweep(args.notebook, args.grid, _given(args), args.out, args.jobs, args.scheduler)


def _given(args: argparse.Namespace) -> dict[str, Any]:
    """The last `-p` of a name wins, except that each `-p matrix`, `samples` or `scale` adds a cohort."""
    from mirlib.report.parameters import PER_COHORT

    repeated = {name: [value for key, value in args.parameter if key == name] for name in PER_COHORT}
    lists = {name: values for name, values in repeated.items() if len(values) > 1}
    return dict(args.parameter) | lists | {flag: True for flag in ("demo", "full") if getattr(args, flag)}


def _fetch(args: argparse.Namespace) -> None:
    """Download public data ahead of time, or fill a mirror folder."""
    from mirlib.datasets.catalog import datasets
    from mirlib.datasets.fetch import fetch_dataset

    failures = []
    for name in args.datasets or datasets():
        try:
            fetch_dataset(name, args.into)
            print(f"{name}: ready")
        except DownloadError as error:
            failures.append(str(error))
    if failures:
        raise DownloadError("\n".join(failures))


def _inspect(args: argparse.Namespace) -> None:
    """Show how a file is understood."""
    from mirlib.report.inspection import describe_file

    print(describe_file(args.file, samples=args.samples, scale=args.scale, label=args.label))


def _predict(args: argparse.Namespace) -> None:
    """Apply a locked model to new samples."""
    from mirlib.report.predictions import write_predictions

    print(write_predictions(args.model, args.file, args.out, args.scale, args.tumours))


def _calibrate(args: argparse.Namespace) -> None:
    """Adapt a locked model to your laboratory, from samples of known class."""
    from mirlib.report.predictions import write_calibration

    print(write_calibration(args.model, args.file, args.samples, args.label, args.scale, args.out))


def _init(args: argparse.Namespace) -> None:
    """Copy the notebooks to a folder, for editing."""
    from mirlib.bundled import NOTEBOOKS

    sources = [*NOTEBOOKS.glob("*.ipynb"), *NOTEBOOKS.glob("params/*.*")]
    targets = [args.folder / source.relative_to(NOTEBOOKS) for source in sources]
    if taken := [target for target in targets if target.exists()]:
        raise InputError(f"{taken[0]} exists, and may hold your edits. Choose another folder.")
    for source, target in zip(sources, targets, strict=True):
        target.parent.mkdir(parents=True, exist_ok=True)
        # The examples name their files from the top of a checkout, and now they will be run from the copy.
        target.write_bytes(source.read_bytes().replace(b"notebooks/params/", b"params/"))
    print(f"Copied the notebooks to {args.folder}. Run an edited one by its path: mirlib run PATH.ipynb")


def _scorecard(args: argparse.Namespace) -> None:
    """Write README.md and scorecard.png for a finished replication."""
    from mirlib.report.scorecard import write_scorecard

    write_scorecard(args.folder)
    print(args.folder / "README.md")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"needs a whole number of 1 or more, not '{text}'")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("mirlib", description="Replicate five miRNA papers, or analyse your own cohort.")
    parser.add_argument("--version", action="version", version=f"mirlib {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(action: Callable[[argparse.Namespace], bool | None]) -> Callable[..., object]:
        subparser = commands.add_parser(action.__name__[1:], help=action.__doc__, description=action.__doc__)
        subparser.set_defaults(action=action)
        return subparser.add_argument

    run, fetch, inspect, predict, calibrate, sweep, init, scorecard = map(
        command, (_run, _fetch, _inspect, _predict, _calibrate, _sweep, _init, _scorecard)
    )
    run("notebooks", nargs="*", metavar="NOTEBOOK", help="a number (01), a name or a path; all by default")
    run("-f", "--file", type=Path, action="append", default=[], metavar="PARAMS.yaml", help="read parameters")
    sweep("notebook", metavar="NOTEBOOK", help="a number (06), a name or a path")
    sweep("grid", type=Path, metavar="GRID.yaml", help="parameters; each list is an axis of the grid")
    sweep("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler")
    for add in (run, sweep):
        add("-p", "--parameter", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="set one")
        add("--demo", action="store_true", help="use simulated cohorts; needs no network")
        add("--full", action="store_true", help="use the papers' numbers of repeats")
        add("--out", type=Path, metavar="DIR", help="by default, a folder under reports/runs/")
        add("--jobs", type=_positive, metavar="N", help="notebooks at once; by default one a core, up to 4")
    fetch("datasets", nargs="*", metavar="DATASET", help="a catalog name or GEO accession; the catalog by default")
    fetch("--into", type=Path, metavar="DIR", help="fill this folder for use as MIRLIB_MIRROR")
    predict("model", metavar="MODEL", help="a model.json, or `tissue` for the tissue-of-origin model")
    predict("--out", type=Path, required=True, metavar="PREDICTIONS.csv")
    predict("--tumours", action="store_true", help="every sample is known to be a tumour (tissue models only)")
    calibrate("model", metavar="MODEL", help="a model.json")
    calibrate("--out", type=Path, required=True, metavar="LOCAL.json")
    for add in (inspect, predict, calibrate):
        add("file", metavar="FILE", help="a table, workbook, GDC cart, GEO series matrix or accession")
        add("--scale", help=f"{_SCALES}; inferred by default")
    for add in (inspect, calibrate):
        add("--samples", required=add is calibrate, metavar="SHEET", help="the sample sheet")
        add("--label", metavar="COLUMN", help="the column that holds the classes")
    init("folder", type=Path, metavar="DIR")
    scorecard("folder", type=Path, metavar="DIR")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Exit with 0 on success, 1 when a notebook failed, and 2 for input that cannot be used."""
    if argv is None:
        # Ctrl-C must not wait for running notebooks. Their kernels end when this process does.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    args = _parser().parse_args(argv)
    try:
        return 1 if args.action(args) is False else 0
    except (MirlibError, OSError) as error:
        print(f"mirlib: {error}", file=sys.stderr)
        return 2
