"""What is known of each public file: addresses, checksum, citation and terms (`data/catalog.yaml`)."""

from dataclasses import dataclass
from functools import cache

import yaml

from mirlib.bundled import DATA
from mirlib.cohort import Provenance
from mirlib.errors import unknown_name


@dataclass(frozen=True)
class File:
    path: str
    bytes: int
    sha256: str
    urls: list[str]


@dataclass(frozen=True)
class Dataset:
    title: str
    citation: str
    terms: str
    files: list[File]


@cache
def datasets() -> dict[str, Dataset]:
    entries = yaml.safe_load((DATA / "catalog.yaml").read_text(encoding="utf-8"))
    for name, entry in entries.items():
        entry["files"] = [File(f"{name}/{file}", **facts) for file, facts in entry["files"].items()]
    return {name: Dataset(**entry) for name, entry in entries.items()}


def dataset(name: str) -> Dataset:
    if name not in datasets():
        raise unknown_name("data set", name, datasets())
    return datasets()[name]


def file(path: str) -> File:
    """The entry of a file, named as in a mirror: `GSE31568/GSE31568_raw.txt`."""
    files = {entry.path: entry for entry in dataset(path.partition("/")[0]).files}
    if path not in files:
        raise unknown_name("file", path, files)
    return files[path]


def provenance(name: str, title: str | None = None, notes: tuple[str, ...] = ()) -> Provenance:
    """The provenance of a cohort made from the data set `name`, shown under `title` if that is given."""
    return Provenance(title or name, "public", dataset(name).citation, notes=notes)
