"""Get a catalog file once, from the mirror or the network, check it, and cache what is parsed from it."""

import gzip
import hashlib
import io
import os
import warnings
import zlib
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import platformdirs
import requests
import urllib3
from filelock import FileLock
from tqdm import tqdm

from mirlib import __version__
from mirlib.datasets import catalog
from mirlib.errors import DownloadError, listed
from mirlib.io import files
from mirlib.store import write_file

# Seconds to connect, and to wait for the next bytes. The first keeps a run without network short.
TIMEOUT = (3.05, 60)
# A busy server is asked again after 0, 2, 4 and 8 times BACKOFF seconds, or when it says, up to LONGEST_WAIT.
RETRIES, BACKOFF, LONGEST_WAIT = 4, 1.0, 300
_DIFFERS = "differs from the catalog's checksum"
_GZIP_START = b"\x1f\x8b"
_CUT_SHORT = (urllib3.exceptions.HTTPError, EOFError, gzip.BadGzipFile, zlib.error)

# The SHA-256 of every catalog file that this process has used, for results.json.
used_checksums: dict[str, str] = {}


class AbsentError(DownloadError):
    """The server, or the mirror, has no such file."""


_ADVICE = {
    AbsentError: "Check the name, and that the data are public.",
    DownloadError: "Run the command again; finished files are kept.\nWithout network, set MIRLIB_MIRROR to a folder "
    "that `mirlib fetch --into` filled elsewhere, or use --demo for simulated data.",
}


class _Retry(urllib3.Retry):
    """Gives an address up, rather than wait long for it or come back too early."""

    def parse_retry_after(self, retry_after: str) -> float:
        if (seconds := super().parse_retry_after(retry_after)) > LONGEST_WAIT:
            raise DownloadError(f"the server is busy, and asks for a wait of {seconds / 60:.0f} minutes")
        return seconds


def cache_folder() -> Path:
    return Path(os.environ.get("MIRLIB_CACHE") or platformdirs.user_cache_dir("mirlib")).expanduser()


def mirror_folder() -> Path | None:
    return Path(mirror).expanduser() if (mirror := os.environ.get("MIRLIB_MIRROR")) else None


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def folder() -> Path:
    """Where public files are: the mirror if there is one, and else the cache."""
    return mirror_folder() or cache_folder() / "downloads"


def obtain(name: str, address: str, problem: Callable[[Path], str], download: Callable[[Path], object]) -> Path:
    """The file `name` in `folder()`. If it is missing or has a `problem`, it is downloaded, but never into a mirror."""
    path, mirror = folder() / name, mirror_folder()
    with nullcontext() if mirror else _lock(name):
        if not (found := problem(path) if path.is_file() else "is missing"):
            return path
        if mirror:
            held = listed(f"{path.parent.name}/{other.name}" for other in sorted(path.parent.glob("*")))
            raise (DownloadError if path.is_file() else AbsentError)(
                f"{name} {found} in MIRLIB_MIRROR ({mirror}), which holds {held or 'nothing of its kind'}. Its address "
                f"is {address}. Unset MIRLIB_MIRROR to download it, or use --demo for simulated data."
            )
        try:
            download(path)
        except DownloadError as error:
            raise type(error)(f"Could not download {name} from {address}: {error}. {_ADVICE[type(error)]}") from error
    return path


def fetch(name: str) -> Path:
    """The checked local copy of a catalog file."""
    entry = catalog.file(name)
    address, download = " or ".join(entry["urls"]), partial(_download, entry)
    local = obtain(name, address, lambda path: _DIFFERS * (sha256(path) != entry["sha256"]), download)
    used_checksums[name] = entry["sha256"]
    return local


def _lock(name: str) -> FileLock:
    """Notebooks that run side by side wait for each other rather than do the same work twice."""
    return FileLock(cache_folder() / "locks" / f"{name}.lock")


def get(url: str, name: str, query: Any = None) -> bytes:
    """The content at `url`, or its reply to a JSON `query`. A `.gz` file comes gzipped, however it was sent.

    A `DownloadError` gives the cause alone, for the caller to put in a sentence.
    """
    # urllib3 repeats a request until a reply starts, but not one whose reply breaks off.
    for _ in range(RETRIES):
        with suppress(*_CUT_SHORT):
            return _ask(url, name, query)
    raise DownloadError("the reply was cut short or damaged")


def _ask(url: str, name: str, query: Any) -> bytes:
    busy = (408, 429, 500, 502, 503, 504)
    retry = _Retry(
        RETRIES, connect=1, allowed_methods=None, status_forcelist=busy, backoff_factor=BACKOFF, raise_on_status=False
    )
    with requests.Session() as session:
        session.mount(url.partition("//")[0] + "//", requests.adapters.HTTPAdapter(max_retries=retry))
        session.headers["Accept-Encoding"] = "gzip"
        try:
            reply = session.request("POST" if query else "GET", url, json=query, stream=True, timeout=TIMEOUT)
        except requests.RequestException as error:
            raise DownloadError("no connection") from error
        if not reply.ok:
            raise (AbsentError if reply.status_code == 404 else DownloadError)(f"HTTP {reply.status_code}")
        content, size = bytearray(), int(reply.headers.get("Content-Length", 0)) or None
        with tqdm.wrapattr(reply.raw, "read", size, desc=name, unit="B", leave=False) as stream:
            while chunk := stream.read(1 << 16):
                content += chunk
                files.check_size(name, len(content), files.MAX_BYTES)
    if "gzip" not in reply.headers.get("Content-Encoding", ""):
        return bytes(content)
    # Some servers pack a .gz file once more for the journey, and others only call its own packing an encoding.
    inner = _unpacked(bytes(content), name)
    return bytes(content) if url.endswith(".gz") and not inner.startswith(_GZIP_START) else inner


def _unpacked(content: bytes, name: str) -> bytes:
    inner = gzip.GzipFile(fileobj=io.BytesIO(content)).read(files.MAX_BYTES + 1)
    files.check_size(name, len(inner), files.MAX_BYTES)
    return inner


def _download(entry: dict[str, Any], target: Path) -> str:
    """Try each address until one gives the catalog's bytes."""
    # In a notebook, importing pooch warns of a progress widget that we do not use.
    with warnings.catch_warnings(action="ignore"):
        import pooch
    pooch.get_logger().setLevel("WARNING")

    def save(url: str, scratch: str, _: object) -> None:
        content = get(url, target.name)
        # The archives gzip files that the other addresses hold plain.
        is_packed = content.startswith(_GZIP_START) and url.endswith(".gz") and target.suffix != ".gz"
        write_file(Path(scratch), _unpacked(content, target.name) if is_packed else content)

    causes = []
    for url in entry["urls"]:
        try:
            return pooch.retrieve(url, entry["sha256"], target.name, target.parent, downloader=save)
        except (DownloadError, ValueError, *_CUT_SHORT) as error:
            causes.append(str(error) if isinstance(error, DownloadError) else f"the content {_DIFFERS}")
    raise DownloadError("; ".join(causes))


def parsed(key: str, files: Sequence[str | Path], parse: Callable[..., pd.DataFrame]) -> pd.DataFrame:
    """`parse(*paths)`, cached as Parquet until the files, the parser's module or mirlib's version change.

    A string in `files` names a catalog file. A `Path` is a file that is already at hand.
    """
    paths = [fetch(file) if isinstance(file, str) else file for file in files]
    checksums = {f"{path.parent.name}/{path.name}": sha256(path) for path in paths}
    used_checksums.update(checksums)
    source = Path(getattr(parse, "func", parse).__code__.co_filename)
    stamp = " ".join([__version__, sha256(source) if source.is_file() else "", *checksums.values()])
    cached = cache_folder() / "parsed" / f"{key}-{hashlib.sha256(stamp.encode()).hexdigest()[:16]}.parquet"
    with _lock(cached.name):
        # An entry that is missing or damaged is built anew.
        with suppress(OSError, ValueError, KeyError):
            return pd.read_parquet(cached, page_checksum_verification=True)
        write_file(cached, parse(*paths).to_parquet(write_page_checksum=True))
    return pd.read_parquet(cached)


def read_r(path: Path, encoding: str | None = None) -> Any:
    """The object in an `.rds` file, or the named objects in an `.rda` or `.RData` file.

    `encoding` overrules what the file says of its text.
    """
    import rdata

    # rdata warns of each R class that it returns as a plain object, and of unmarked ASCII text.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        read = rdata.read_rds if path.suffix == ".rds" else rdata.read_rda
        return read(path, default_encoding=encoding, force_default_encoding=encoding is not None)
