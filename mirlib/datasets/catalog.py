"""What is known of each public file: addresses, checksum, citation and terms (`data/catalog.yaml`)."""

from functools import cache
from typing import Any

import pandas as pd
import yaml

from mirlib.bundled import DATA
from mirlib.cohort import Cohort, Provenance, Scale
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


def cohort(name: str, title: str, values: pd.DataFrame, scale: Scale, *notes: str, **columns: Any) -> Cohort:
    """A cohort from the data set `name`, shown under `title`. `columns` make up its sample table."""
    values = values.astype(float).rename_axis(index="sample", columns=None)
    source = Provenance(title, "public", dataset(name)["citation"], notes=notes)
    return Cohort(values, pd.DataFrame(columns, values.index), scale, source)
