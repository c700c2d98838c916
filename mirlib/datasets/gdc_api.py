"""TCGA's miRNA files from the API of the Genomic Data Commons, kept as one cart with its sample sheet."""

import hashlib
import io
import os
import shutil
import tarfile
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import requests

from mirlib.datasets import catalog
from mirlib.datasets.download import OFFLINE_ADVICE, TIMEOUT, cache_folder, copy_file, lock, mirror_folder, sha256
from mirlib.errors import DownloadError, InputError, listed
from mirlib.io.gdc import MANIFEST, cart_files
from mirlib.parallel import progress
from mirlib.store import replacing

ARCHIVE, SHEET = "tcga-gdc/gdc_download.tar.xz", "tcga-gdc/gdc_sample_sheet.tsv"
PROJECTS = (
    "ACC BLCA BRCA CESC CHOL COAD DLBC ESCA GBM HNSC KICH KIRC KIRP LAML LGG LIHC LUAD LUSC MESO OV PAAD PCPG "
    "PRAD READ SARC SKCM STAD TGCT THCA THYM UCEC UCS UVM"
)
PAGE_SIZE, BATCH_SIZE, ATTEMPTS, PAUSE_SECONDS = 1000, 100, 4, 1.0
_SHEET_FIELDS = {
    "File ID": "file_id",
    "File Name": "file_name",
    "Data Category": "data_category",
    "Data Type": "data_type",
    "Project ID": "cases.project.project_id",
    "Case ID": "cases.submitter_id",
    "Sample ID": "cases.samples.submitter_id",
    "Tissue Type": "cases.samples.tissue_type",
    "Tumor Descriptor": "cases.samples.tumor_descriptor",
}
_FIELDS = _SHEET_FIELDS | {"md5": "md5sum", "size": "file_size"}


def tcga_cart(folder: Path | None = None) -> tuple[Path, Path]:
    """The archive of all TCGA miRNA quantification files, and its sample sheet.

    They come from MIRLIB_MIRROR if that is set, and are otherwise downloaded once into the cache.
    With `folder`, they are put there, as in a mirror. An interrupted download resumes.
    """
    mirror = mirror_folder()
    root = mirror or cache_folder() / "downloads"
    archive, sheet = root / ARCHIVE, root / SHEET
    if mirror:
        _check_mirror(archive, sheet)
    else:
        with lock(archive):
            if not (archive.is_file() and sheet.is_file()):
                _download(archive, sheet)
    if folder is None:
        return archive, sheet
    return copy_file(archive, folder / ARCHIVE), copy_file(sheet, folder / SHEET)


def _base_url() -> str:
    return os.environ.get("MIRLIB_GDC_URL", "https://api.gdc.cancer.gov").rstrip("/")


def _check_mirror(archive: Path, sheet: Path) -> None:
    advice = f"Its address is {_base_url()}. Unset MIRLIB_MIRROR to download it, or use --demo for simulated data."
    for name, path in ((ARCHIVE, archive), (SHEET, sheet)):
        if not path.is_file():
            raise DownloadError(f"{name} is missing in MIRLIB_MIRROR ({mirror_folder()}). {advice}")
    # A mirror filled from today's GDC has other bytes than the catalog's, so its own manifest vouches for it.
    checksum = sha256(archive)
    checked = cache_folder() / "checked" / checksum
    if checksum != catalog.file(ARCHIVE).sha256 and not checked.exists():
        try:
            for _ in cart_files(archive, complete=True):
                pass
        except InputError as error:
            raise DownloadError(f"{ARCHIVE} in MIRLIB_MIRROR is damaged: {error} {advice}") from error
        with replacing(checked) as scratch:
            scratch.touch()


def _download(archive: Path, sheet: Path) -> None:
    parts = archive.with_name("parts")
    parts.mkdir(exist_ok=True)
    with requests.Session() as session:
        listing = _list_files(session)
        # A part is named by its MD5 and stored only once checked, so what is there needs no second look.
        md5s = dict(zip(listing["File ID"], listing["md5"], strict=True))
        wanted = [file_id for file_id, md5 in md5s.items() if not (parts / md5).is_file()]
        batches = [wanted[start : start + BATCH_SIZE] for start in range(0, len(wanted), BATCH_SIZE)]
        for batch in progress(batches, "TCGA files from the GDC"):
            _fetch_batch(session, {file_id: md5s[file_id] for file_id in batch}, parts)
    with replacing(sheet) as scratch:
        listing[list(_SHEET_FIELDS)].to_csv(scratch, sep="\t", index=False)
    with replacing(archive) as scratch:
        _pack(listing, parts, scratch)
    shutil.rmtree(parts)


def _unreachable(problem: str) -> DownloadError:
    return DownloadError(
        f"Could not download {ARCHIVE} from {_base_url()}: {problem}. "
        f"Run the command again to resume; finished files are kept.\n{OFFLINE_ADVICE}"
    )


def _list_files(session: requests.Session) -> pd.DataFrame:
    wanted = {
        "cases.project.project_id": [f"TCGA-{project}" for project in PROJECTS.split()],
        "data_type": ["miRNA Expression Quantification"],
    }
    conditions = [{"op": "in", "content": {"field": field, "value": value}} for field, value in wanted.items()]
    query = {"filters": {"op": "and", "content": conditions}, "fields": ",".join(_FIELDS.values())}
    query |= {"format": "JSON", "sort": "file_id:asc"}
    hits: list[dict[str, Any]] = []
    total = 1
    while len(hits) < total:
        page, total = _page(session, query | {"size": PAGE_SIZE, "from": len(hits)})
        if not page:
            raise _unreachable(f"it listed {len(hits)} files, and no more")
        hits += page
    listing = pd.DataFrame([{name: _field(hit, field) for name, field in _FIELDS.items()} for hit in hits])
    if listing["File ID"].duplicated().any() or not listing["md5"].str.fullmatch("[0-9a-f]{32}").all():
        raise _unreachable("its list of files has repeats or lacks checksums")
    return listing.sort_values("File ID")


def _page(session: requests.Session, query: dict[str, Any]) -> tuple[list[dict[str, Any]], int]:
    for attempt in range(ATTEMPTS):
        time.sleep(PAUSE_SECONDS * attempt)
        try:
            reply = session.post(f"{_base_url()}/files", json=query, timeout=TIMEOUT)
            problem = "its reply was not a list of files" if reply.ok else f"HTTP {reply.status_code}"
            data = reply.json()["data"]
            return data["hits"], int(data["pagination"]["total"])
        except (requests.ConnectionError, requests.Timeout) as error:
            problem = "no connection"
            # Offline, the first request fails and is not repeated, so that the run stops within seconds.
            if query["from"] == 0:
                raise _unreachable(problem) from error
        except (ValueError, KeyError, TypeError):
            continue
        except requests.RequestException:
            problem = "its reply was cut short"
    raise _unreachable(problem)


def _field(hit: dict[str, Any], field: str) -> str:
    """A nested field such as `cases.samples.tissue_type`. Several values are joined, as in the portal's sheets."""
    found: list[Any] = [hit]
    for key in field.split("."):
        entries = [item[key] for item in found if item.get(key) is not None]
        found = [item for entry in entries for item in (entry if isinstance(entry, list) else [entry])]
    return ", ".join(map(str, found))


def _fetch_batch(session: requests.Session, md5s: dict[str, str], parts: Path) -> None:
    """Ask for the files until all have come. What a reply brought whole before it broke off is kept."""
    failures = 0
    while md5s:
        time.sleep(PAUSE_SECONDS * failures)
        received, problem = io.BytesIO(), "their MD5 differs from the listed one"
        try:
            with session.post(f"{_base_url()}/data", json={"ids": list(md5s)}, stream=True, timeout=TIMEOUT) as reply:
                problem = problem if reply.ok else f"HTTP {reply.status_code}"
                received.writelines(reply.iter_content(1 << 12))
        except requests.RequestException:
            problem = "the connection broke"
        for content in _contents(received):
            if (md5 := hashlib.md5(content, usedforsecurity=False).hexdigest()) in md5s.values():
                with replacing(parts / md5) as scratch:
                    scratch.write_bytes(content)
        left = {file_id: md5 for file_id, md5 in md5s.items() if not (parts / md5).is_file()}
        md5s, failures = left, failures + 1 if left == md5s else 0
        if failures == ATTEMPTS:
            raise _unreachable(f"for the files {listed(md5s, 3)}, {problem}")


def _contents(reply: io.BytesIO) -> list[bytes]:
    """The reply itself, which for one id is the bare file, and the whole files in it if it is an archive."""
    contents = [reply.getvalue()]
    reply.seek(0)
    with suppress(tarfile.TarError, EOFError, zlib.error), tarfile.open(fileobj=reply, mode="r|*") as tar:
        for member in tar:
            if member.isfile() and (stream := tar.extractfile(member)):
                contents.append(stream.read())
    return contents


def _pack(listing: pd.DataFrame, parts: Path, target: Path) -> None:
    names = listing["File ID"] + "/" + listing["File Name"]
    manifest = pd.DataFrame(
        {"id": listing["File ID"], "filename": names, "md5": listing["md5"], "size": listing["size"]}
    )
    manifest.to_csv(parts / MANIFEST, sep="\t", index=False, lineterminator="\n")
    entries = [(MANIFEST, MANIFEST), *zip(names, listing["md5"], strict=True)]
    # The lightest setting packs half a gigabyte in seconds; the default takes minutes.
    with tarfile.open(target, "w:xz", preset=1) as tar:
        for name, part in progress(entries, "Packing the cart"):
            content, member = (parts / part).read_bytes(), tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
