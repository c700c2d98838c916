"""The miRBase name history and coordinates, from the catalog."""

from functools import cache
from pathlib import Path

import pandas as pd

from mirlib.datasets.download import fetch, parsed, read_r
from mirlib.errors import DownloadError
from mirlib.names import COORDINATE_COLUMNS, HISTORY_COLUMNS, MirBase


def load_mirbase(demo: bool = False, required: bool = True) -> MirBase:
    """The names of human miRNAs in miRBase releases 6 to 22.

    The result's `resolve` finds accessions, and its `match` and `find` find the same miRNA in another table.

    Parameters
    ----------
    demo
        Download nothing. Then there is no history (`has_history` is false), and names match by spelling alone.
    required
        If false, a failed download gives the same as `demo`, and no error.
    """
    if demo:
        return MirBase()
    try:
        return _full_mirbase(fetch("mirbase/sysdata.rda"))
    except DownloadError:
        if required:
            raise
        return MirBase()


@cache
def _full_mirbase(history: Path) -> MirBase:
    return MirBase(
        parsed("mirbase-history", [history], _parse_history),
        parsed("mirbase-coordinates", ["mirbase/hsa.gff3"], _parse_coordinates),
    )


def _parse_history(path: Path) -> pd.DataFrame:
    objects = read_r(path)
    arms = []
    for release, table in objects["miRNA_data"].items():
        for arm in ("Mature1", "Mature2"):
            # The tables hold 1-based codes into ACC and SYM.
            codes = table[["Precursor_Acc", "Precursor", f"{arm}_Acc", arm]].dropna().to_numpy(int).T - 1
            columns = [objects[kind][code] for kind, code in zip(["ACC", "SYM"] * 2, codes, strict=True)]
            names = [str(release).replace("_", "."), *columns]
            arms.append(pd.DataFrame(dict(zip(HISTORY_COLUMNS, names, strict=True))))
    history = pd.concat(arms, ignore_index=True)
    return history[history["precursor"].str.startswith("hsa-")].reset_index(drop=True)


def _parse_coordinates(path: Path) -> pd.DataFrame:
    columns = ["chromosome", "source", "type", "start", "end", "score", "strand", "phase", "attributes"]
    table = pd.read_csv(path, sep="\t", comment="#", names=columns)
    table[["accession", "name"]] = table["attributes"].str.extract(r"Alias=(\w+);Name=([^;]+)")
    table["kind"] = table["type"].map({"miRNA": "mature", "miRNA_primary_transcript": "precursor"})
    return table[COORDINATE_COLUMNS]
