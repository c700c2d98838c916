"""Files to bytes and text, within the size limits."""

import bz2
import gzip
import io
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

import charset_normalizer

from mirlib.errors import InputError

MAX_BYTES = 400_000_000
MAX_ARCHIVE_BYTES = 2_000_000_000
MAX_CELLS = 40_000_000
MAX_LINES = 1_100_000
_CHUNK = 1 << 16

_UNPACKERS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZh9": bz2.open, b"\xfd7zXZ": lzma.open}
# A member's name, its stated size, and how to open it.
_Entry = tuple[str, int, Callable[[], Any]]
_DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, RuntimeError)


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
    except _DAMAGE as error:
        raise InputError(f"{name} is damaged or cut short ({error}). Download or copy it again.") from error


def _unpacked(stream: IO[bytes]) -> IO[bytes]:
    start = stream.read(6)
    stream.seek(0)
    return next((unpack(stream) for magic, unpack in _UNPACKERS.items() if start.startswith(magic)), stream)


def read_stream(stream: IO[bytes], name: str) -> bytes:
    """All the bytes, unpacked from gzip, bzip2 or xz. A bomb is unpacked only as far as the limit."""
    unpacked, chunks = _unpacked(stream), []
    while chunk := unpacked.read(_CHUNK):
        chunks.append(chunk)
        check_size(name, _CHUNK * (len(chunks) - 1) + len(chunk), MAX_BYTES)
    return b"".join(chunks)


def read_bytes(path: Path | str) -> bytes:
    with reading(path), Path(path).open("rb") as stream:
        return read_stream(stream, Path(path).name)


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
    if path.is_dir():
        return True
    with reading(path), path.open("rb") as stream:
        start = _unpacked(stream).read(512)
        if start.startswith(b"PK\x03\x04") and zipfile.is_zipfile(stream):
            return not {"[Content_Types].xml", "mimetype"} & set(zipfile.ZipFile(stream).namelist())
    return start[257:262] == b"ustar"


def members(path: Path, wanted: Callable[[str], object]) -> Iterator[tuple[str, bytes]]:
    """The name and content of each wanted file in a folder or an archive. Nothing is written to disk."""
    total, is_packed, archive = 0, not path.is_dir(), path.name
    with reading(path):
        for name, size, opened in _entries(path):
            check_size(name, size, MAX_BYTES)
            if wanted(name) and not name.rpartition("/")[2].startswith("."):
                with opened() as stream:
                    content = read_stream(stream, name)
                size = len(content)
                yield name, content
            total += size * is_packed
            check_size(archive, total, MAX_ARCHIVE_BYTES)


def _folder_entries(folder: Path | os.DirEntry[str], depth: int) -> Iterator[_Entry]:
    for entry in list(os.scandir(folder)):
        if entry.is_file():
            yield f"{folder.name}/{entry.name}", 0, partial(io.FileIO, entry.path)
        elif depth and entry.is_dir():
            yield from _folder_entries(entry, depth - 1)


def _entries(path: Path) -> Iterator[_Entry]:
    if path.is_dir():
        # A cart's files lie one folder down, and the cart may sit in a folder beside its sample sheet.
        yield from _folder_entries(path, 2)
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as packed:
            for info in packed.infolist():
                if not info.is_dir():
                    yield info.filename, info.file_size, partial(packed.open, info)
    else:
        with path.open("rb") as stream, tarfile.open(fileobj=_unpacked(stream), mode="r:") as tar:
            for member in tar:
                if member.isfile():
                    yield member.name, member.size, partial(_tar_member, tar, member)


def _tar_member(tar: tarfile.TarFile, member: tarfile.TarInfo) -> io.BytesIO:
    # A copy, because stepping back in a compressed archive unpacks it again from its start.
    stream = tar.extractfile(member)
    return io.BytesIO(stream.read() if stream else b"")
