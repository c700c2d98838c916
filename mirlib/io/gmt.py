"""Gene sets and target lists in the GMT format."""

from pathlib import Path

from mirlib.errors import InputError
from mirlib.io.files import read_text


def read_gmt(path: Path | str) -> dict[str, list[str]]:
    """Each set's members, without repeats or `,weight` suffixes. Sets of one name are merged."""
    sets: dict[str, list[str]] = {}
    for line in read_text(path).splitlines():
        name, *fields = line.split("\t")
        genes = [gene for field in fields[1:] if (gene := field.partition(",")[0].strip())]
        if genes:
            sets.setdefault(name.strip(), []).extend(genes)
    if not sets:
        raise InputError(
            f"{Path(path).name} holds no sets. A GMT line has a name, a description and genes, split by tabs."
        )
    return {name: list(dict.fromkeys(genes)) for name, genes in sets.items()}
