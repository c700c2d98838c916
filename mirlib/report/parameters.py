"""Turn what users type, on the command line or in YAML, into notebook parameters of the right type."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from mirlib.errors import InputError, unknown_name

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


def refuse_unknown(given: Iterable[str], known: Iterable[str]) -> None:
    known = list(known)
    for name in given:
        if name not in known:
            raise unknown_name("parameter", name, known)


def typed(given: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the `given` parameters that a notebook has, each read as the type of its default."""
    if "out" in given:
        raise InputError("Set the output folder with --out, not with the parameter `out`.")
    return {name: _convert(name, value, defaults[name]) for name, value in given.items() if name in defaults}


def _convert(name: str, value: Any, default: Any) -> Any:
    if isinstance(default, list | tuple):
        if isinstance(value, str):
            value = [] if value in _NOTHING else [item.strip(" '\"") for item in value.strip("[]").split(",")]
        if isinstance(value, list):
            return [_convert(name, item, next(iter(default), None)) for item in value if item != ""]
    if isinstance(default, int | float):
        return _number(name, str(value).strip(), default)
    if isinstance(value, list):
        return [_convert(name, item, None) for item in value]
    if isinstance(value, dict):
        return {key: _convert(name, item, None) for key, item in value.items()}
    if not isinstance(value, str):
        return value
    if value in _NOTHING:
        return None
    if default is None and (number := _NUMBER.fullmatch(value)):
        return float(value) if number["real"] else int(value)
    return str(Path(value).expanduser()) if value.startswith("~/") else value


def _number(name: str, text: str, default: float) -> float:
    try:
        return _BOOLEANS[text.lower()] if isinstance(default, bool) else type(default)(text)
    except (KeyError, ValueError):
        kind = {bool: "true or false", int: "a whole number", float: "a number"}[type(default)]
        raise InputError(f"The parameter '{name}' takes {kind}, such as {default}, not '{text}'.") from None
