"""The notebooks and data tables that travel with the package."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_PACKAGE = Path(__file__).parent
# A wheel holds them inside the package, and a checkout beside it.
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

NOTEBOOKS = _ROOT / "notebooks"
DATA = _ROOT / "data"
TISSUE_MODEL = _PACKAGE / "models" / "tissue_of_origin" / "model.json"


def published_table(name: str) -> pd.DataFrame:
    """A table that one of the papers printed, from `data/published/<name>.tsv`."""
    import pandas as pd

    return pd.read_csv(DATA / "published" / f"{name}.tsv", sep="\t")
