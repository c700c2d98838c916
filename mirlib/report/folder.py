"""The folder of one notebook's run. It touches only the files that a run wrote, and keeps what it replaces."""

import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from uuid import uuid4

from mirlib.errors import InputError
from mirlib.store import DOCUMENT_START, begins_with, keep, make_way, movable, staging, write_file

# The list of a run's files. Its first line tells one run from another.
LIST, LIST_START = ".written", b"# Files of the mirlib run"
# What stands beside the `results.json` of a run without a list: one from the first release, or from git.
_UNLISTED = (
    "report.html",
    "tables/*.csv",
    "figures/*.png",
    "model.json",
    "model.npz",
    "methods.txt",
    "network.graphml",
)


class RunFolder:
    """Takes `path` for a new run. The files of the run before it move to `earlier/`, unless one is an input."""

    def __init__(self, path: Path, inputs: list[Path]) -> None:
        self.path = path
        self.files: set[Path] = set()
        self._heading = f"{LIST_START.decode()} {uuid4()}"
        self._copy: Path | None = None
        if not self._lines() and begins_with(results := path / "results.json", DOCUMENT_START):
            make_way(results, DOCUMENT_START, *(file for name in _UNLISTED for file in path.glob(name)), inputs=inputs)
        earlier_files = {path / name for name in ("results.json", "report.html", *self._lines()[1:])}
        make_way(path / LIST, LIST_START, *earlier_files, inputs=inputs)
        self._list_files()

    @property
    def is_ours(self) -> bool:
        return self._lines()[:1] == [self._heading]

    def write(self, name: str, writer: Callable[[Path], object]) -> list[Path]:
        """Take in all the files that `writer` makes, given a path that ends like `name`."""
        with staging(self.path / name) as scratch:
            writer(scratch)
            made = {(self.path / name).with_name(file.name): file for file in sorted(scratch.parent.iterdir())}
            movable(made.keys() - self.files, ours=False)
            self.withdraw(target for target, file in made.items() if not _same(target, file))
            self.files.update(made)
            self._list_files()
            for target, file in made.items():
                file.replace(target)
        return list(made)

    def withdraw(self, files: Iterable[Path]) -> None:
        """Remove files of this run. Unless `earlier/` holds them already, the run is first copied there whole."""
        if not self.is_ours:
            raise InputError(f"{self.path} was moved, or another run has taken it. Run this notebook from the top.")
        files = [file for file in files if file in self.files and file.exists()]
        if not all(self._copy and _same(file, self._copy / file.relative_to(self.path)) for file in files):
            self._copy = keep(filter(Path.exists, self.files), self.path, shutil.copyfile)
        for file in files:
            file.unlink()

    def _lines(self) -> list[str]:
        return (self.path / LIST).read_text(encoding="utf-8").splitlines() if (self.path / LIST).is_file() else []

    def _list_files(self) -> None:
        names = sorted(file.relative_to(self.path).as_posix() for file in self.files)
        write_file(self.path / LIST, "\n".join([self._heading, *names, ""]))


def _same(one: Path, other: Path) -> bool:
    return one.is_file() and other.is_file() and one.read_bytes() == other.read_bytes()
