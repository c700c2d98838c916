"""What users keep: the rule that no writer destroys a file, versioned JSON documents, and spreadsheet-safe tables."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile

from mirlib.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

# The newest format of each kind of document. Whoever raises one must still read the earlier ones.
FORMAT_VERSIONS = {"results": 1, "panel": 2, "tissue": 2}
DOCUMENT_START = b'{ "format_version":'


def make_way(path: Path, start: bytes | None = None, *parts: Path, inputs: Iterable[Path | str] = ()) -> None:
    """The rule for every writer: what exists is kept, or we refuse.

    A file that begins with `start` is an earlier output of the same kind. It moves to `earlier/`, with the `parts`
    that belong to it. Any other file, and any of the `inputs`, stays where it is, and nothing may be written.
    """
    if present := movable([path, *parts], begins_with(path, start), inputs):
        keep(present, path.parent, Path.rename)


def keep(files: Iterable[Path], home: Path, transfer: Callable[[Path, Path], object]) -> Path:
    """Move or copy files from `home` to a new folder under its `earlier/`, and return that folder."""
    earlier = new_folder(home / "earlier")
    for file in files:
        target = earlier / file.relative_to(home)
        target.parent.mkdir(parents=True, exist_ok=True)
        transfer(file, target)
    return earlier


def movable(files: Iterable[Path], ours: bool, inputs: Iterable[Path | str] = ()) -> list[Path]:
    """Those of `files` that exist. They are refused unless they are `ours`, and none is among the `inputs`.

    An empty file, such as `mktemp` makes, holds nothing to lose, and is not in the way.
    """
    sources = {Path(source).resolve() for source in inputs}
    present = [file for file in files if file.exists() and (ours or not file.is_file() or file.stat().st_size)]
    if taken := [file for file in present if file.resolve() in sources]:
        raise InputError(f"{taken[0]} is an input, and is in the way of the output. Write somewhere else.")
    if present and not ours:
        raise InputError(f"{present[0]} exists, and would be overwritten. Move it, or write somewhere else.")
    return present


def begins_with(path: Path, start: bytes | None) -> bool:
    """Whether a file opens with these bytes, whatever its spacing and line ends."""
    if not (start and path.is_file()):
        return False
    with path.open("rb") as stream:
        return b" ".join(stream.read(1000).split()).startswith(start)


def new_folder(parent: Path, prefix: str = "") -> Path:
    """Make a folder, named by the time, that nobody else has."""
    name = prefix + datetime.now().strftime("%Y-%m-%d_%H%M%S")
    parent.mkdir(parents=True, exist_ok=True)
    folder, attempts = parent / name, count(2)
    while True:
        with suppress(FileExistsError):
            folder.mkdir()
            return folder
        folder = parent / f"{name}_{next(attempts)}"


@contextmanager
def staging(path: Path) -> Iterator[Path]:
    """A file of the same name in a scratch folder beside `path`. An error, such as a full disk, names `path`."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent, prefix=".partial-") as scratch:
            yield Path(scratch, path.name)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file that takes the place of `path` only once it is written whole."""
    with staging(path) as scratch:
        yield scratch
        scratch.replace(path)


def write_file(path: Path, content: str | bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)


def _plain(value: Any) -> Any:
    """`value` in JSON's own types. JSON has no NaN, so that becomes null."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)


def write_document(path: Path | str, kind: str, content: Mapping[str, Any], version: int = 1) -> None:
    """Write `content` as format `version` of its `kind`. An earlier document is kept."""
    document = {"format_version": version, "kind": kind, **_plain(content)}
    make_way(Path(path), DOCUMENT_START)
    write_file(Path(path), json.dumps(document, indent=1, ensure_ascii=False) + "\n")


def read_document(path: Path | str, *kinds: str) -> dict[str, Any]:
    """A stored document of one of `kinds`, with its `format_version` and `kind`."""
    try:
        document = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot open {Path(path).absolute()}: {error.strerror}.") from error
    except ValueError as error:
        raise InputError(f"{path} is not a JSON file that mirlib wrote, or it is damaged ({error}).") from error
    if not isinstance(document, dict) or not isinstance(document.get("format_version"), int):
        raise InputError(f"{path} was not written by mirlib: it has no format_version.")
    if document.get("kind") not in kinds:
        raise InputError(f"{path} is a '{document.get('kind')}' file; a {' or '.join(kinds)} file is needed.")
    if document["format_version"] > (newest := FORMAT_VERSIONS[document["kind"]]):
        raise InputError(
            f"{path} has format version {document['format_version']}, and this mirlib reads up to {newest}. "
            "Upgrade mirlib."
        )
    return document


@contextmanager
def complete(path: Path | str) -> Iterator[None]:
    """While a model is built from the file at `path`, refuse it with a message if a part is missing or damaged."""
    try:
        yield
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OSError, EOFError, BadZipFile) as error:
        raise InputError(f"{path} is incomplete: a part of it is missing or damaged ({error}).") from error


def _as_text(cell: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running text as a formula. A lone sign is harmless."""
    is_formula = isinstance(cell, str) and len(cell) > 1 and cell[0] in "=+-@\t\r"
    return f"'{cell}" if is_formula else cell


def write_csv(frame: pd.DataFrame, path: Path | str) -> None:
    """Write a table with six significant digits. A named index is kept, and an unnamed one dropped."""
    table = frame.reset_index(allow_duplicates=True) if any(frame.index.names) else frame.copy()
    for position, dtype in enumerate(table.dtypes):
        if dtype.kind == "O":
            table.isetitem(position, table.iloc[:, position].astype(object).map(_as_text))
    table.columns = [
        _as_text(" ".join(map(str, name)).strip() if isinstance(name, tuple) else name) for name in table.columns
    ]
    write_file(Path(path), table.to_csv(index=False, float_format="%.6g", lineterminator="\n"))
