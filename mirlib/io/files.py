"""Files to bytes and text, within the size limits."""

import io
import os
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import charset_normalizer
from xopen import xopen

from mirlib.errors import InputError

MAX_BYTES = 400_000_000
MAX_ARCHIVE_BYTES = 2_000_000_000
MAX_CELLS = 40_000_000
MAX_LINES = 1_100_000
_CHUNK = 1 << 16

# A member's name, its stated size, and how to get its bytes.
_Entry = tuple[str, int, Callable[[], bytes]]


def too_large(name: str, limit: int, unit: str) -> InputError:
    return InputError(f"{name} is past the limit of {limit:,} {unit}. Keep only the part that you need.")


def check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise too_large(name, limit // 10**6, "MB unpacked")


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Turn what a missing or damaged file raises into a message."""
    try:
        yield
    except (FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError) as error:
        raise InputError(f"Cannot open {name}: {error.strerror}.") from error
    except (InputError, MemoryError):
        raise
    # Each decompressor and each parser of a binary format has errors of its own.
    except Exception as error:
        raise InputError(f"{name} is damaged or cut short ({error}). Download or copy it again.") from error


def unpacked(content: bytes, name: str, until: bytes = b"") -> bytes:
    """The content out of gzip, bzip2, xz or zstd, if it is packed. Unpacking stops at the limit, or at `until`."""
    chunks: list[bytes] = []
    with reading(name), xopen(io.BytesIO(content), "rb", threads=0) as stream:
        while not (until and until in b"".join(chunks[-2:])) and (chunk := stream.read(_CHUNK)):
            check_size(name, _CHUNK * len(chunks) + len(chunk), MAX_BYTES)
            chunks.append(chunk)
    return b"".join(chunks)


def read_bytes(path: Path | str, until: bytes = b"") -> bytes:
    path = Path(path)
    with reading(path):
        check_size(path.name, path.stat().st_size, MAX_BYTES)
        return unpacked(path.read_bytes(), path.name, until)


def decode(content: bytes, name: str) -> str:
    encodings = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]
    text = charset_normalizer.from_bytes(content, cp_isolation=encodings, preemptive_behaviour=False).best()
    if text is None:
        raise InputError(f"{name} is not readable text. Save the table as CSV (UTF-8), TSV or xlsx.")
    return str(text)


def read_text(path: Path | str) -> str:
    return decode(read_bytes(path), Path(path).name)


def is_archive(path: Path) -> bool:
    """Whether `path` is a folder, or a tar or zip archive other than a workbook."""
    with reading(path):
        if path.is_dir():
            return True
        with path.open("rb") as file, xopen(file, "rb", threads=0) as stream:
            start = stream.read(262)
            if start.startswith(b"PK\x03\x04") and zipfile.is_zipfile(file):
                return not {"[Content_Types].xml", "mimetype"} & set(zipfile.ZipFile(file).namelist())
    return start[257:] == b"ustar"


def members(path: Path, wanted: Callable[[str], object]) -> Iterator[tuple[str, bytes]]:
    """The name and content of each wanted file in a folder or an archive. Nothing is written to disk."""
    total, is_packed = 0, not path.is_dir()
    with reading(path):
        for name, size, read in _packed_entries(path) if is_packed else _folder_entries(path.absolute()):
            check_size(name, size, MAX_BYTES)
            if wanted(name) and not name.rpartition("/")[2].startswith("."):
                content = unpacked(read(), name) if name.endswith((".gz", ".bz2", ".xz")) else read()
                size = len(content)
                yield name, content
            total += size * is_packed
            check_size(path.name, total, MAX_ARCHIVE_BYTES)


def _folder_entries(folder: Path | os.DirEntry[str], depth: int = 2) -> Iterator[_Entry]:
    """A cart's files lie one folder down, and the cart may sit in a folder beside its sample sheet."""
    for entry in list(os.scandir(folder)):
        if entry.is_file():
            yield f"{folder.name}/{entry.name}", 0, partial(_plain_bytes, entry)
        elif depth and entry.is_dir():
            yield from _folder_entries(entry, depth - 1)


def _plain_bytes(entry: os.DirEntry[str]) -> bytes:
    with io.FileIO(entry.path) as stream:
        check_size(entry.name, os.fstat(stream.fileno()).st_size, MAX_BYTES)
        return stream.readall()


def _packed_entries(path: Path) -> Iterator[_Entry]:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as packed:
            yield from ((info.filename, info.file_size, partial(packed.read, info)) for info in packed.infolist())
    else:
        with tarfile.open(path) as tar:
            for member in tar:
                if member.isfile() and (stream := tar.extractfile(member)):
                    yield member.name, member.size, stream.read
