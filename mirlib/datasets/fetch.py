"""`mirlib fetch`: get data ahead of time, into the cache or into a folder that will serve as a mirror."""

from pathlib import Path

from mirlib.datasets import catalog, download, gdc_api, geo


def fetch_dataset(name: str, folder: Path | None = None) -> None:
    """Fetch a data set of the catalog, or a GEO accession. With `folder`, copy it there too."""
    if name not in catalog.datasets() and geo.is_accession(name):
        geo.fetch_series(name, folder)
        return
    paths = [f"{name}/{file}" for file in catalog.dataset(name)["files"]]
    files = gdc_api.tcga_cart() if name == "tcga-gdc" else [download.fetch(path) for path in paths]
    if folder:
        for file in files:
            download.copy_file(file, folder / name / file.name)
