"""Reads per million cut into three levels (Rasnic, Linial and Linial 2017, NAR 45:5048).

Nothing is learned, so a whole cohort can be cut before it is split. The cut works in a `FunctionTransformer`.
"""

import numpy as np
from numpy.typing import ArrayLike

from mirlib.errors import InputError


def trichotomy(rpm: ArrayLike, threshold: float = 30, floor: float = 0) -> np.ndarray:
    """Each amount as 0 (absent), 1 (low) or 2 (high).

    Parameters
    ----------
    rpm
        Reads per million, with no gaps.
    threshold
        An amount above this is high.
    floor
        An amount up to this is absent.
    """
    values = np.asarray(rpm)
    if not (0 <= floor <= threshold and threshold > 0):
        raise InputError(f"The threshold ({threshold} RPM) must be above 0 and not below the floor ({floor} RPM).")
    if np.isnan(values).any():
        raise InputError("An unmeasured miRNA has no level. Leave out the miRNAs that some samples lack.")
    return np.add(values > floor, values > threshold, dtype=np.int8)
