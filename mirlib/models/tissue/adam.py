"""Adam's update in one pass over the weights; NumPy needs ten, which would take longer than the gradients."""

import numpy as np
from numba import njit


@njit(cache=True, nogil=True, error_model="numpy")
def adam_step(
    weights: np.ndarray, slopes: np.ndarray, mean: np.ndarray, square: np.ndarray, step: int, rate: float, decay: float
) -> None:
    """Update float32 `weights` and the running `mean` and `square` of their slopes (Kingma and Ba 2015)."""
    stride = np.float32(rate * np.sqrt(1 - 0.99**step) / (1 - 0.9**step))
    shrink = np.float32(1 - rate * decay)
    # The floor keeps an idle unit's averages from sinking to subnormal numbers, which are slow.
    fast, slow, floor = np.float32(0.1), np.float32(0.01), np.float32(1e-16)
    for i in range(len(weights)):
        mean[i] += fast * (slopes[i] + floor - mean[i])
        square[i] += slow * (slopes[i] * slopes[i] + floor - square[i])
        weights[i] = shrink * weights[i] - stride * mean[i] / np.sqrt(square[i] + floor)
