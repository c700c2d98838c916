"""What the next assay can measure, as a user states it."""

from pathlib import Path

from mirlib.cohort import Cohort
from mirlib.datasets.user import load_cohort
from mirlib.errors import InputError
from mirlib.io.source import read_sheets
from mirlib.stats.classes import as_names


def load_measurable(measurable: object, scale: str | None = None) -> Cohort | list[str]:
    """Read the `measurable` of `shared_features`.

    Parameters
    ----------
    measurable
        Names, as a list, with commas, or in a file of one column; or a few samples, in any form that `load_cohort`
        reads.
    scale
        The scale of those samples; by default inferred.
    """
    is_text, is_file = isinstance(measurable, str), Path(str(measurable).partition("#")[0][:200]).is_file()
    if isinstance(measurable, list | tuple) or (is_text and not is_file and "," in str(measurable)):
        return as_names(measurable)
    try:
        return load_cohort(measurable, scale=scale, keep_controls=True, keep_unlabelled=True)
    except InputError as error:
        tables = list(read_sheets(measurable).values()) if is_file else []
        if tables and 1 in (tables[0].shape[1], len(tables[0]) + 1):
            return [*tables[0].columns, *tables[0].iloc[:, 0].dropna()]
        raise InputError(f"`measurable` cannot be read. {error}".replace("`scale`", "`measurable_scale`")) from error
