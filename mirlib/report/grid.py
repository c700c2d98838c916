"""A sweep's grid file, spelt out as one set of parameters a run."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from mirlib.errors import InputError
from mirlib.report.parameters import refuse_unknown, typed

MOST_RUNS = 10_000


@dataclass(frozen=True)
class Point:
    """`position` is where a run lies on each axis; `parameters` is all that it is given."""

    position: dict[str, Any]
    parameters: dict[str, Any]


def expand(grid: Mapping[str, Any], defaults: Mapping[str, Any]) -> list[Point]:
    """Every combination of the grid's axes.

    A plain value is fixed, and a list is an axis. An axis may also hold sets of parameters that go together, such
    as a cohort's files, either as a list or under names.
    """
    axes = [_axis(name, values, defaults) for name, values in grid.items()]
    if (size := math.prod(map(len, axes))) > MOST_RUNS:
        raise InputError(f"This grid has {size:,} runs, and a sweep takes at most {MOST_RUNS:,}.")
    points = {}
    for steps in product(*axes):
        position = {name: value for step in steps for name, value in step.position.items()}
        parameters = {name: value for step in steps for name, value in step.parameters.items()}
        if len(parameters) < sum(len(step.parameters) for step in steps):
            raise InputError("The grid sets one parameter in two places.")
        points[repr(parameters)] = Point(position, parameters)
    return list(points.values())


def _axis(name: str, values: Any, defaults: Mapping[str, Any]) -> list[Point]:
    def checked(given: Mapping[str, Any]) -> dict[str, Any]:
        refuse_unknown(given, defaults)
        return typed(given, defaults)

    if isinstance(values, list | dict) and not values:
        raise InputError(f"The grid's axis '{name}' is empty.")
    if isinstance(values, dict) and name not in defaults:
        if not all(isinstance(group, dict) for group in values.values()):
            raise InputError(f"'{name}' is not a parameter, so each entry under it must be a set of parameters.")
        return [Point({name: label}, checked(group)) for label, group in values.items()]
    if not isinstance(values, list):
        return [Point({}, checked({name: values}))]
    sets = [checked(value if isinstance(value, dict) and name not in defaults else {name: value}) for value in values]
    return [Point({key: ", ".join(map(str, v)) if isinstance(v, list) else v for key, v in s.items()}, s) for s in sets]
