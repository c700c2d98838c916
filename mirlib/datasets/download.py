"""Get a catalog file once, from the mirror or the network, check it, and cache what is parsed from it."""

import gzip
import hashlib
import os
import shutil
import warnings
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import platformdirs
import requests
from filelock import FileLock

from mirlib import __version__
from mirlib.datasets import catalog
from mirlib.errors import DownloadError
from mirlib.io import files
from mirlib.parallel import byte_progress
from mirlib.store import replacing

# Seconds to connect, and to wait for the next bytes. The first keeps a run without network short.
TIMEOUT = (3.05, 60)
OFFLINE_ADVICE = (
    "Without network, set MIRLIB_MIRROR to a folder that `mirlib fetch --into` filled elsewhere, "
    "or use --demo for simulated data."
)

# The SHA-256 of every catalog file that this process has used, for results.json.
used_checksums: dict[str, str] = {}


class AbsentError(DownloadError):
    """The server, or the mirror, has no such file."""


def cache_folder() -> Path:
    return Path(os.environ.get("MIRLIB_CACHE") or platformdirs.user_cache_dir("mirlib")).expanduser()


def mirror_folder() -> Path | None:
    mirror = os.environ.get("MIRLIB_MIRROR")
    return Path(mirror).expanduser() if mirror else None


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def fetch(path: str, folder: Path | None = None) -> Path:
    """The checked local copy of a catalog file. With `folder`, the copy is put there, as in a mirror."""
    entry = catalog.file(path)
    mirror = mirror_folder()
    local = (folder or mirror or cache_folder() / "downloads") / path
    if not (local.is_file() and sha256(local) == entry.sha256):
        if folder is not None:
            copy_file(fetch(path), local)
        elif mirror is not None:
            problem = "differs from the catalog's checksum" if local.is_file() else "is missing"
            raise DownloadError(
                f"{path} {problem} in MIRLIB_MIRROR ({mirror}). Its address is {entry.urls[-1]}. "
                "Unset MIRLIB_MIRROR to download it, or use --demo for simulated data."
            )
        else:
            with lock(local):
                if not (local.is_file() and sha256(local) == entry.sha256):
                    _download(entry, local)
    used_checksums[path] = entry.sha256
    return local


def copy_file(source: Path, target: Path) -> Path:
    with replacing(target) as scratch:
        shutil.copyfile(source, scratch)
    return target


def lock(path: Path) -> FileLock:
    """Notebooks that run side by side wait for each other rather than do the same work twice."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(f"{path}.lock")


def get(url: str, name: str) -> bytes:
    """The content at `url`. A `DownloadError` gives the cause alone, for the caller to put in a sentence."""
    content = bytearray()
    try:
        with requests.get(url, stream=True, timeout=TIMEOUT) as reply:
            if not reply.ok:
                raise (AbsentError if reply.status_code == 404 else DownloadError)(f"HTTP {reply.status_code}")
            size = int(reply.headers.get("Content-Length", 0)) or None
            for chunk in byte_progress(reply.iter_content(1 << 16), name, size):
                content += chunk
                files.check_size(name, len(content), files.MAX_BYTES)
    except (requests.ConnectionError, requests.Timeout) as error:
        raise DownloadError("no connection") from error
    except requests.RequestException as error:
        raise DownloadError("the reply was cut short") from error
    return bytes(content)


def _download(entry: catalog.File, target: Path) -> None:
    failures = []
    for url in entry.urls:
        try:
            content = get(url, entry.path)
            # The archives gzip files that the pinned copies hold plain.
            if url.endswith(".gz") and not entry.path.endswith(".gz"):
                content = gzip.decompress(content)
            if hashlib.sha256(content).hexdigest() != entry.sha256:
                raise DownloadError("the content differs from the catalog's checksum")
        except (EOFError, gzip.BadGzipFile, zlib.error):
            failures.append(f"{url}: the reply was cut short or damaged")
        except DownloadError as error:
            failures.append(f"{url}: {error}")
        else:
            with replacing(target) as scratch:
                scratch.write_bytes(content)
            return
    raise DownloadError("\n  ".join([f"Could not download {entry.path}.", *failures]) + f"\n{OFFLINE_ADVICE}")


def parsed(key: str, files: Sequence[str | Path], parse: Callable[..., pd.DataFrame]) -> pd.DataFrame:
    """`parse(*paths)`, cached as Parquet until the files, the parser's module or mirlib's version change.

    A string in `files` names a catalog file. A `Path` is a file that is already at hand.
    """
    paths, checksums = [], []
    for file in files:
        name = file if isinstance(file, str) else f"{file.parent.name}/{file.name}"
        if isinstance(file, Path):
            used_checksums[name] = sha256(file)
        paths.append(fetch(file) if isinstance(file, str) else file)
        checksums.append(used_checksums[name])
    source = Path(getattr(parse, "func", parse).__code__.co_filename)
    stamp = " ".join([__version__, sha256(source) if source.is_file() else "", *checksums])
    cached = cache_folder() / "parsed" / f"{key}-{hashlib.sha256(stamp.encode()).hexdigest()[:16]}.parquet"
    with lock(cached):
        if not cached.is_file():
            with replacing(cached) as scratch:
                parse(*paths).to_parquet(scratch)
    return pd.read_parquet(cached)


def read_r(path: Path) -> Any:
    """The object in an `.rds` file, or the named objects in an `.rda` or `.RData` file."""
    import rdata

    with warnings.catch_warnings():
        # rdata warns of each R class that it returns as a plain object, and of unmarked ASCII text.
        warnings.simplefilter("ignore", UserWarning)
        return rdata.read_rds(path) if path.suffix == ".rds" else rdata.read_rda(path)
