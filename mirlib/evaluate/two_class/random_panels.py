"""Does a fixed panel beat as many features drawn at random?"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mirlib.evaluate.metrics import empirical_p
from mirlib.evaluate.two_class.contrast import Contrast
from mirlib.evaluate.two_class.protocols import Method
from mirlib.parallel import progress

N_NEIGHBOURS = 10


def draw_panels(
    X: np.ndarray, panel: Sequence[int], n_panels: int, matched: bool, excluded: Sequence[int] = (), seed: int = 0
) -> np.ndarray:
    """Panels by members: positions of features outside `panel` and `excluded`, none twice in a panel.

    Only features that are detected, which is above the sample's lowest value, in half of the samples are drawn.
    With `matched`, each member of `panel` is replaced by one of the ten free features nearest to it in rank of
    mean abundance. If too few features are left, there are no panels.
    """
    free = (X.min(axis=1, keepdims=True) < X).mean(axis=0) >= 0.5
    free[[*panel, *excluded]] = False
    pool, rng = np.flatnonzero(free), np.random.default_rng(seed)
    if len(pool) <= len(panel):
        return np.empty((0, len(panel)), dtype=int)
    rank = np.argsort(np.argsort(X.mean(axis=0), kind="stable"))
    taken, draws = np.zeros((n_panels, len(pool)), dtype=bool), np.arange(n_panels)
    for n_taken, member in enumerate(panel):
        nearest = np.argsort(np.abs(rank[pool] - rank[member]), kind="stable")
        n_choices = min(N_NEIGHBOURS if matched else len(pool), len(pool) - n_taken)
        nth_free = np.cumsum(~taken[:, nearest], axis=1) > rng.integers(n_choices, size=(n_panels, 1))
        taken[draws, nearest[nth_free.argmax(axis=1)]] = True
    return pool[np.nonzero(taken)[1]].reshape(n_panels, len(panel))


def panel_accuracies(method: Method, contrast: Contrast, panels: np.ndarray) -> np.ndarray:
    """The accuracy of `method.leave_one_out` with each panel in place of its selection."""
    X = method.prepared(contrast.X)
    rest = Method(None, method.classifier, "after" if method.zscore == "after" else "never")
    fits = (rest.leave_one_out(replace(contrast, X=X[:, panel])) for panel in progress(panels, "Random panels"))
    return np.array([fit.accuracy for fit in fits])


def standing(observed: float, null: np.ndarray) -> dict[str, float]:
    """The random panels' `median`, the `percentile` of `observed` (ties count half) and its empirical `p`."""
    if not len(null):
        return dict.fromkeys(("median", "percentile", "p"), np.nan)
    percentile = 50 * ((null < observed).mean() + (null <= observed).mean())
    return {"median": float(np.median(null)), "percentile": percentile, "p": float(empirical_p(observed, null))}
