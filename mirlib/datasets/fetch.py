"""`mirlib fetch`: get data ahead of time, into the cache or into a folder that will serve as a mirror."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from mirlib.datasets import catalog, download, gdc_api, geo


def fetch_datasets(names: Sequence[str], folder: Path | None = None) -> Iterator[str]:
    """Fetch catalog data sets (all, by default) and GEO accessions, yielding each name once it is at hand."""
    names = list(names or catalog.datasets())
    # A misspelt name is refused before the first download.
    entries = {
        name: catalog.dataset(name) for name in names if name in catalog.datasets() or not geo.is_accession(name)
    }
    for name in names:
        if name == "tcga-gdc":
            gdc_api.tcga_cart(folder)
        elif name in entries:
            for file in entries[name].files:
                download.fetch(file.path, folder)
        else:
            geo.fetch_series(name, folder)
        yield name
