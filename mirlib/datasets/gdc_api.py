"""TCGA's miRNA files from the API of the Genomic Data Commons, kept as one cart with its sample sheet."""

import hashlib
import io
import json
import os
import shutil
import tarfile
import zlib
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from mirlib.datasets import catalog
from mirlib.datasets.download import RETRIES, cache_folder, folder, get, obtain, sha256
from mirlib.errors import DownloadError, InputError, listed
from mirlib.io.gdc import MANIFEST, cart_files
from mirlib.parallel import progress
from mirlib.store import replacing, write_file

ARCHIVE, SHEET = "tcga-gdc/gdc_download.tar.xz", "tcga-gdc/gdc_sample_sheet.tsv"
PROJECTS = (
    "ACC BLCA BRCA CESC CHOL COAD DLBC ESCA GBM HNSC KICH KIRC KIRP LAML LGG LIHC LUAD LUSC MESO OV PAAD PCPG "
    "PRAD READ SARC SKCM STAD TGCT THCA THYM UCEC UCS UVM"
)
PAGE_SIZE, BATCH_SIZE = 1000, 100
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


def tcga_cart() -> tuple[Path, Path]:
    """The archive of all TCGA miRNA quantification files, and its sample sheet.

    They come from MIRLIB_MIRROR if that is set, and are otherwise downloaded once into the cache.
    An interrupted download resumes.
    """
    url, sheet = os.environ.get("MIRLIB_GDC_URL", "https://api.gdc.cancer.gov").rstrip("/"), folder() / SHEET
    return obtain(ARCHIVE, url, partial(_problem, sheet), partial(_download, url, sheet)), sheet


def _problem(sheet: Path, archive: Path) -> str:
    """Why a stored cart cannot be used; empty if it can."""
    if not sheet.is_file():
        return f"lacks its {sheet.name}"
    checksums = [sha256(archive), sha256(sheet)]
    checked = cache_folder() / "checked" / "-".join(checksums)
    # A cart from today's GDC has other bytes than the catalog's, so its own manifest vouches for it.
    if checksums != [catalog.file(name)["sha256"] for name in (ARCHIVE, SHEET)] and not checked.exists():
        try:
            ids = {file_id for file_id, _ in cart_files(archive, complete=True)}
        except InputError as error:
            return f"is damaged ({error})"
        rows = [line.split("\t") for line in sheet.read_text("utf-8", "replace").splitlines()]
        if ids - {row[0] for row in rows if len(row) == len(rows[0])}:
            return f"has a damaged {sheet.name}"
        write_file(checked, "")
    return ""


def _download(url: str, sheet: Path, archive: Path) -> None:
    parts, listing = archive.with_name("parts"), _list_files(url)
    # A part is named by its MD5, and stored only once checked.
    at_hand = {_md5(part.read_bytes()) for part in parts.glob("[!.]*")}
    wanted = listing[~listing["md5"].isin(at_hand)].set_index("File ID")["md5"]
    for start in progress(range(0, len(wanted), BATCH_SIZE), "TCGA files from the GDC"):
        _fetch_batch(url, wanted.iloc[start : start + BATCH_SIZE].to_dict(), parts)
    write_file(sheet, listing[list(_SHEET_FIELDS)].to_csv(sep="\t", index=False, lineterminator="\n"))
    with replacing(archive) as scratch:
        _pack(listing, parts, scratch)
    shutil.rmtree(parts)


def _list_files(url: str) -> pd.DataFrame:
    wanted = {
        "cases.project.project_id": [f"TCGA-{project}" for project in PROJECTS.split()],
        "data_type": ["miRNA Expression Quantification"],
    }
    conditions = [{"op": "in", "content": {"field": field, "value": value}} for field, value in wanted.items()]
    query = {
        "filters": {"op": "and", "content": conditions},
        "fields": ",".join(_FIELDS.values()),
        "format": "JSON",
        "sort": "file_id:asc",
    }
    hits: list[dict[str, Any]] = []
    total = 1
    while len(hits) < total:
        try:
            data = json.loads(get(f"{url}/files", "GDC", query | {"size": PAGE_SIZE, "from": len(hits)}))["data"]
            page, total = data["hits"], int(data["pagination"]["total"])
        except (ValueError, KeyError, TypeError) as error:
            raise DownloadError("its reply was not a list of files") from error
        if not page:
            raise DownloadError(f"it listed {len(hits)} files, and no more")
        hits += page
    listing = pd.DataFrame([{name: _field(hit, field) for name, field in _FIELDS.items()} for hit in hits])
    if listing["File ID"].duplicated().any() or not listing["md5"].str.fullmatch("[0-9a-f]{32}").all():
        raise DownloadError("its list of files has repeats or lacks checksums")
    return listing.sort_values("File ID")


def _field(hit: dict[str, Any], field: str) -> str:
    """A nested field such as `cases.samples.tissue_type`. Several values are joined, as in the portal's sheets."""
    found: list[Any] = [hit]
    for key in field.split("."):
        entries = [item[key] for item in found if item.get(key) is not None]
        found = [item for entry in entries for item in (entry if isinstance(entry, list) else [entry])]
    return ", ".join(map(str, found))


def _md5(content: bytes) -> str:
    return hashlib.md5(content, usedforsecurity=False).hexdigest()


def _fetch_batch(url: str, md5s: dict[str, str], parts: Path) -> None:
    """Ask for the files, given by id with their MD5, until all have come intact."""
    for _ in range(RETRIES):
        # For one id the reply is the bare file, and for more an archive.
        contents = [get(f"{url}/data", "GDC", {"ids": list(md5s)})]
        with suppress(tarfile.TarError, EOFError, zlib.error), tarfile.open(fileobj=io.BytesIO(contents[0])) as tar:
            contents += (stream.read() for member in tar if member.isfile() and (stream := tar.extractfile(member)))
        received = {_md5(content): content for content in contents}
        for md5 in received.keys() & md5s.values():
            write_file(parts / md5, received[md5])
        if not (md5s := {file_id: md5 for file_id, md5 in md5s.items() if md5 not in received}):
            return
    raise DownloadError(f"for the files {listed(md5s, 3)}, their MD5 differs from the listed one")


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
