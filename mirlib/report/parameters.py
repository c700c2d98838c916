"""Turn what users type, on the command line or in YAML, into notebook parameters of the right type."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from mirlib.bundled import NOTEBOOKS
from mirlib.errors import InputError, listed, unknown_name
from mirlib.report.notebooks import literals

# These change how a run is done, but not what is being estimated.
NEUTRAL = ("seed", "demo", "full", "out")
# These have an entry for each cohort, where a notebook takes several.
_PER_COHORT = ("matrix", "samples", "scale")
# These name classes or columns, so 1.10 is not 1.1.
_NAMES = ("case", "control", "classes", "label", "group", "site", "covariates")
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_NOTHING = ("", "~", "null", "None")
# No leading zeros, so that an id such as 007 stays text.
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(?P<real>(\.\d+)?([eE]-\d+)?)")


def read_yaml(path: Path) -> dict[str, Any]:
    """A YAML mapping whose scalars are all still text: YAML itself would read the class `no` as false."""
    try:
        content = yaml.load(path.read_bytes(), yaml.BaseLoader) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold lines of the form `name: value`.")
    return content


def from_options(pairs: Sequence[tuple[str, str]], **flags: bool) -> dict[str, Any]:
    """The last `-p` of a name wins, except that each `-p matrix`, `samples` or `scale` adds a cohort."""
    repeated = {name: [value for key, value in pairs if key == name] for name in _PER_COHORT}
    lists = {name: values for name, values in repeated.items() if len(values) > 1}
    return dict(pairs) | lists | {name: True for name, is_set in flags.items() if is_set}


def refuse_unknown(given: Iterable[str], known: Iterable[str]) -> None:
    if unknown := [name for name in given if name not in known]:
        raise unknown_name("parameter", unknown[0], known)


def typed(given: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the `given` parameters that a notebook has, each read as the type of its default."""
    if "out" in given:
        raise InputError("Set the output folder with --out, not with the parameter `out`.")
    return {name: _convert(name, value, defaults[name]) for name, value in given.items() if name in defaults}


def _convert(name: str, value: Any, default: Any) -> Any:
    if isinstance(default, int | float):
        return _number(name, str(value).strip(), default)
    is_list = isinstance(default, list | tuple)
    if isinstance(value, str) and (is_list or (name in _PER_COHORT and "," in value and not files_named(value))):
        value = [] if value in _NOTHING else [item.strip(" '\"") for item in value.strip("[]").split(",") if item]
    if isinstance(value, list):
        first = next(iter(default), None) if is_list else None
        return [item if name in _NAMES else _convert(name, item, first) for item in value]
    if isinstance(value, dict):
        return {key: _convert(key, item, None) for key, item in value.items()}
    # A class may be called None. Only the cohort can tell, so the notebook decides.
    if not isinstance(value, str) or (value == "None" and name in ("case", "control")):
        return value
    if value in _NOTHING:
        return None
    if default is None and name not in _NAMES and (number := _NUMBER.fullmatch(value)):
        return float(value) if number["real"] else int(value)
    return str(Path(value).expanduser()) if value.startswith("~/") else value


def _number(name: str, text: str, default: float) -> float:
    try:
        return _BOOLEANS[text.lower()] if isinstance(default, bool) else type(default)(text)
    except (KeyError, ValueError):
        kind = {bool: "true or false", int: "a whole number", float: "a number"}[type(default)]
        raise InputError(f"The parameter '{name}' takes {kind}, such as {default}, not '{text}'.") from None


def check(given: Mapping[str, Any]) -> None:
    """Refuse a bad seed, and settings under which a user would take a built-in cohort's results for their own."""
    if not isinstance(seed := given.get("seed", 0), int) or not 0 <= seed < 2**32:
        raise InputError(f"The seed must be a whole number from 0 to {2**32 - 1}, not {seed!r}.")
    if given.get("matrix") is not None and given.get("demo"):
        raise InputError("--demo runs on simulated data, and `matrix` names your own. Leave one of them out.")
    described = [f"`{name}`" for name in ("samples", "label", "group", "scale") if given.get(name) is not None]
    if described and given.get("matrix", "") is None:
        raise InputError(f"You described a cohort of your own with {listed(described)}. Pass `matrix` too.")


def injected(namespace: Mapping[str, Any]) -> list[str]:
    """The parameters that papermill added. It only warns of a misspelt one, which would go unused."""
    cells = namespace.get("In", [])
    for position, cell in enumerate(cells):
        if cell.startswith("# Parameters\n") and position > 1:
            refuse_unknown(literals(cell), literals(cells[position - 1]))
            return list(literals(cell))
    return []


def files_named(value: Any) -> list[Path]:
    """The files that a parameter names: itself, by a sheet (`book.xlsx#Counts`), or by their folder."""
    if isinstance(value, dict | list):
        # A class or a column may share its name with a folder, most often the one for the results.
        items = [value[name] for name in value if name not in (*_NAMES, "out")] if isinstance(value, dict) else value
        return [file for item in items for file in files_named(item)]
    names = {str(value), str(value).rpartition("#")[0]} if isinstance(value, str | Path) else set()
    # Unlike pathlib, os.path takes text that is too long to be a file's name.
    paths = [Path(name) for name in sorted(names) if os.path.exists(name)]  # noqa: PTH110
    return [file for path in paths for file in [path, *sorted(path.rglob("*"))] if file.is_file()]


def with_examples_found(value: Any) -> Any:
    """The templates name their example files from the top of a checkout. Find them from any other folder too."""
    if isinstance(value, dict):
        return {key: with_examples_found(item) for key, item in value.items()}
    if isinstance(value, list):
        return [with_examples_found(item) for item in value]
    is_lost = isinstance(value, str) and value.startswith("notebooks/params/") and not files_named(value)
    return str(NOTEBOOKS.parent / value) if is_lost else value
