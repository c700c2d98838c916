"""Reads per million cut into two or three levels (Rasnic, Linial and Linial 2017, NAR 45:5048).

Nothing is learned, so a whole cohort can be cut before it is split. Both cuts work in a `FunctionTransformer`.
"""

import numpy as np
from numpy.typing import ArrayLike

from mirlib.errors import InputError

LEVELS = ("absent", "low", "high")


def trichotomy(rpm: ArrayLike, threshold: float = 30, floor: float = 0) -> np.ndarray:
    """0 up to `floor` RPM, 2 above `threshold`, and 1 between."""
    values = np.asarray(rpm)
    if not (0 <= floor <= threshold and threshold > 0):
        raise InputError(f"The threshold ({threshold} RPM) must be above 0 and not below the floor ({floor} RPM).")
    if np.isnan(values).any():
        raise InputError("An unmeasured miRNA has no level. Leave out the miRNAs that some samples lack.")
    return np.add(values > floor, values > threshold, dtype=np.int8)


def dichotomy(rpm: ArrayLike, threshold: float = 30, floor: float = 0) -> np.ndarray:
    """1 for the trichotomy's low level, and 0 for absent and high alike."""
    return trichotomy(rpm, threshold, floor) % 2
