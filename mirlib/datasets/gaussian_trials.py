"""Gaussian trials with known informative features, for comparing selectors."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mirlib.errors import unknown_name
from mirlib.evaluate.two_class.contrast import Contrast

N_INFORMATIVE = 10
# Whether the class difference, and the noise, vary among the informative features.
SCENARIOS = {"I": (False, True), "II": (True, False), "III": (True, True)}


def gaussian_trial(scenario: str, difference: float, noise: float, seed: int | Sequence[int] = 0) -> Contrast:
    """100 cases and 100 controls on 100 standard normal features, of which the first ten are replaced.

    Those have class means `difference` apart, up and down in turn, and the standard deviation `noise`. Where
    the scenario lets one of the two vary, each feature multiplies it by a uniform factor from 0.5 to 1.5.
    """
    if scenario not in SCENARIOS:
        raise unknown_name("scenario", scenario, SCENARIOS)
    rng, is_case = np.random.default_rng(seed), np.arange(200) >= 100
    X = rng.standard_normal((200, 100))
    gaps, spreads = np.where(np.array(SCENARIOS[scenario])[:, None], rng.uniform(0.5, 1.5, (2, N_INFORMATIVE)), 1)
    signs = (-1.0) ** np.arange(N_INFORMATIVE)
    X[:, :N_INFORMATIVE] *= noise * spreads
    X[:, :N_INFORMATIVE] += np.outer(is_case - 0.5, difference * gaps * signs)
    return Contrast(X, is_case, pd.RangeIndex(100), np.arange(200))
