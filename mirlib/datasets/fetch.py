"""`mirlib fetch`: get data ahead of time, into the cache or into a folder that will serve as a mirror."""

from pathlib import Path

from mirlib.datasets import catalog, download, gdc_api, geo
from mirlib.store import make_way, write_file


def fetch_dataset(name: str, mirror: Path | None = None) -> None:
    """Fetch a data set of the catalog, or a GEO accession. With `mirror`, copy it there too, and replace nothing."""
    if name not in catalog.datasets() and geo.is_accession(name):
        files = geo.series_files(name)
    else:
        names = (f"{name}/{file}" for file in catalog.dataset(name)["files"])
        files = list(gdc_api.tcga_cart() if name == "tcga-gdc" else map(download.fetch, names))
    if mirror is None:
        return
    for file in files:
        copy = mirror / file.parent.name / file.name
        if not (copy.is_file() and download.sha256(copy) == download.sha256(file)):
            make_way(copy)
            write_file(copy, file.read_bytes())
