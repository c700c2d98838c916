"""Discrimination between every two classes of a cohort."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort
from mirlib.errors import InputError
from mirlib.evaluate.two_class.contrast import Contrast
from mirlib.evaluate.two_class.protocols import Method
from mirlib.parallel import progress

MOST_CLASSES = 30


def all_pairs(cohort: Cohort, classes: Sequence[str], method: Method, fewest_components: int = 2) -> pd.DataFrame:
    """`method.leave_one_out` for each pair of `classes`, of which the earlier is the `reference`.

    Returns
    -------
    One row a pair: `reference`, `case`, `n_components`, `tn`, `fp`, `fn`, `tp`, `accuracy`, and the selected
    `mirnas`, best first and joined by spaces.
    """
    if len(classes) > MOST_CLASSES:
        raise InputError(
            f"There are {len(classes)} classes, and the limit is {MOST_CLASSES}. Check `label`, or pass `case`."
        )

    pairs, rows = list(combinations(map(cohort.find_label, classes), 2)), []
    names = cohort.values.columns.astype(str).str.replace(" ", "_").to_numpy(str)
    for pair, contrast in zip(progress(pairs, "Pairs"), Contrast.of_pairs(cohort, pairs), strict=True):
        fit = method.leave_one_out(contrast, fewest_components)
        cells = np.bincount(2 * contrast.is_case + (fit.scores > 0), minlength=4)
        rows.append((*pair, fit.setting, *cells, round(fit.accuracy, 4), " ".join(names[fit.columns])))
    columns = ["reference", "case", "n_components", "tn", "fp", "fn", "tp", "accuracy", "mirnas"]
    return pd.DataFrame(rows, columns=columns)


def pair_measures(pairs: pd.DataFrame) -> pd.DataFrame:
    """Accuracy, sensitivity, specificity and precision of each row of `all_pairs`."""
    tn, fp, fn, tp = (pairs[cell] for cell in ("tn", "fp", "fn", "tp"))
    measures = {
        "accuracy": (tp + tn) / (tp + tn + fp + fn),
        "sensitivity": tp / (tp + fn),
        "specificity": tn / (tn + fp),
        "precision": tp / (tp + fp),
    }
    return pd.DataFrame(measures).set_axis(pd.MultiIndex.from_frame(pairs[["reference", "case"]]))
