"""What is known of each public file: addresses, checksum, citation and terms (`data/catalog.yaml`)."""

from functools import cache
from typing import Any

import yaml

from mirlib.bundled import DATA
from mirlib.cohort import Provenance
from mirlib.errors import unknown_name


@cache
def datasets() -> dict[str, Any]:
    """Each data set's `title`, `citation`, `terms` and `files`, by its name."""
    return yaml.safe_load((DATA / "catalog.yaml").read_bytes())


def dataset(name: str) -> dict[str, Any]:
    if name not in datasets():
        raise unknown_name("data set", name, datasets())
    return datasets()[name]


def file(path: str) -> dict[str, Any]:
    """The `bytes`, `sha256` and `urls` of a file, named as in a mirror: `GSE31568/GSE31568_raw.txt`."""
    name, _, file_name = path.partition("/")
    return dataset(name)["files"][file_name]


def provenance(name: str, title: str | None = None, notes: tuple[str, ...] = ()) -> Provenance:
    """The provenance of a cohort made from the data set `name`, shown under `title` if that is given."""
    return Provenance(title or name, "public", dataset(name)["citation"], notes=notes)
