"""One computed answer to "should I trust this panel?"."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from mirlib.errors import listed

# The panel adds to the covariates if the interval of its gain in AUC lies above this.
_WORTHWHILE_GAIN = 0.01
# The worst that applies decides.
_OPENINGS = {
    "no signal": "No signal was found, so no panel can be recommended.",
    "confounded": "Do not trust this panel: it may be measuring something other than the condition.",
    "not replicated": "Do not trust this panel: it was not shown to hold in another cohort.",
    "qualified signal": "There is a signal, but trust this panel only with care.",
    "signal": "There is a signal, and no check explains it away.",
}


@dataclass(frozen=True)
class Verdict:
    """What `panel_verdict` returns: the `level`, and the `reasons` for it, the gravest first."""

    level: str
    reasons: tuple[str, ...]

    def __str__(self) -> str:
        return " ".join([f"**{_OPENINGS[self.level]}**", *self.reasons])


def panel_verdict(
    p: float,
    confounders: pd.DataFrame | None = None,
    added: pd.DataFrame | None = None,
    elsewhere: pd.DataFrame | None = None,
    doubts: Sequence[str] = (),
) -> Verdict:
    """Weigh the evidence on a panel.

    The `level` is the first of these that applies.

    - `no signal`: the search did not beat shuffled labels.
    - `confounded`: the classes differ in something else, and the panel is not shown to add 0.01 to its AUC.
    - `not replicated`: in another cohort, the interval of the AUC reaches down to 0.5.
    - `qualified signal`: the classes differ in something else, the panel adds nothing to the covariates, or
      there are `doubts`.
    - `signal`: none of the above.

    Parameters
    ----------
    p
        The p-value of `permutation_test`.
    confounders
        The table of `mirlib.stats.confounders`.
    added
        The table of `nested_performance(result).added_value`.
    elsewhere
        A row for each cohort that took no part in training, and three columns: the AUC and its bounds.
    doubts
        Sentences on anything else that limits the panel's use.
    """
    found: dict[str, list[str]] = {level: [] for level in _OPENINGS}
    level, beat = ("signal", "beat") if p < 0.05 else ("no signal", "did not clearly beat")
    found[level].append(f"The search {beat} shuffled labels (p = {p:.2g}).")
    flagged = [] if confounders is None else confounders[confounders["confounded"]].to_dict("records")
    adds = added is not None and added["low"].iloc[-1] > _WORTHWHILE_GAIN
    grave = "confounded" if flagged and not adds else "qualified signal"
    if flagged:
        columns = (f"{row['column']} (AUC {row['AUC']:.3f} alone; {row['by class']})" for row in flagged)
        found[grave].append(f"The classes also differ in {listed(columns, 5)}.")
    if added is not None:
        gain = "{:+z.3f} (95% interval {:+z.3f} to {:+z.3f})".format(*added.iloc[-1])
        rivals = added.attrs["covariates"]
        found["signal" if adds else grave].append(f"Beyond {rivals}, the panel changes the AUC by {gain}.")
    tested = {} if elsewhere is None else elsewhere.T
    for name, (area, low, high) in tested.items():
        figure = f"In {name}, the AUC is {area:.2f} (95% interval {low:.2f} to {high:.2f})."
        found["signal" if low > 0.5 else "not replicated"].append(figure)
    found["signal"] += ["The panel has not been tested in another cohort."] * (not len(tested))
    found["qualified signal"] += doubts
    level = next(level for level, reasons in found.items() if reasons)
    return Verdict(level, tuple(reason for reasons in found.values() for reason in reasons))
