"""Where the notebooks, data tables and model that travel with the package are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel holds them inside the package, and a checkout beside it.
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

NOTEBOOKS = _ROOT / "notebooks"
DATA = _ROOT / "data"
TISSUE_MODEL = _PACKAGE / "models" / "tissue_of_origin" / "model.json"
