"""Tell the scale of values from their range and sums, and check a scale that the user gave."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mirlib.cohort import LAST_CYCLE, SCALES, SEQUENCING_SCALES, Scale
from mirlib.errors import InputError, unknown_name

MEANINGS: dict[Scale, str] = {
    "counts": "read counts",
    "rpm": "reads per million",
    "log_rpm": "log2(RPM + 1)",
    "intensity": "any other linear value, such as array signal or 2^-dCt",
    "ct": "Ct or dCt, where lower means more",
    "log": "any other log2 value, where higher means more",
}
# What some instruments write for a well that never rose.
_NO_SIGNAL = (0, -1, 999, -999)


@dataclass(frozen=True)
class Guess:
    """The scales that the values fit, likeliest first. More than one means doubt."""

    scales: tuple[Scale, ...]
    reason: str

    def question(self) -> str:
        choices = "; ".join(f"{scale} ({MEANINGS[scale]})" for scale in self.scales)
        return f"The scale is in doubt: {self.reason}. Pass `scale` as one of: {choices}."


def _sums_to_a_million(linear: np.ndarray, least: float = 0.8e6) -> bool:
    """Filtering loses some reads, but a sample's share of a million does not vary as its depth would."""
    sums = np.nansum(linear, axis=1)
    low, high = np.percentile(sums[sums > 0] if sums.any() else sums, [10, 90])
    return bool(low >= least and high <= 1.02e6)


def _is_raw_ct(found: np.ndarray) -> bool:
    cycles = found[~np.isin(found, _NO_SIGNAL)]
    return bool(len(cycles) and cycles.min() > 0 and cycles.max() <= 50 and np.median(cycles) >= 19)


def guess_scale(values: pd.DataFrame, is_qpcr: bool = False, has_genes: bool = False) -> Guess:
    """`is_qpcr` says that the file shows signs of qPCR, and `has_genes` that its features are not miRNAs."""
    array = values.to_numpy()
    found = array[~np.isnan(array)]
    low, high, is_whole = found.min(), found.max(), bool((found == found.round()).all())
    span = f"the values run from {low:.4g} to {high:.4g}"
    if _is_raw_ct(found):
        if is_whole and not is_qpcr:
            return Guess(("ct", "counts"), f"{span}, all whole numbers")
        return Guess(("ct",), f"{span}, as PCR cycles do")
    if low >= 0 and _sums_to_a_million(array, 0.99e6 if is_whole else 0.8e6) and (len(array) > 2 or not is_whole):
        return Guess(("rpm",), "each sample sums to about a million")
    if low >= 0 and is_whole:
        return Guess(("counts",), "the values are whole numbers, none negative")
    if high > 100:
        if low >= 0 and not is_qpcr and (values.shape[1] < 100 or (found == 0).mean() > 0.05):
            reason = f"{span}, on a linear scale that does not sum to a million"
            return Guess(("intensity",), f"{reason}; pass `scale` rpm if they are part of a table of RPM")
        return Guess(("intensity",), f"{span}, too wide for logarithms")
    if 0 <= low < 1 and high <= 20 and _sums_to_a_million(2**array - 1):
        return Guess(("log_rpm",), "2^x - 1 sums to about a million in each sample")
    if high > 30 or (low >= 0 and np.median(found[found > 0]) < 0.5):
        return Guess(("intensity", "log", "ct"), f"{span}, which may be linear or logarithms")
    # Most features are scarce, so log abundances have their long tail above and dCt has it below.
    means = values.mean()
    is_abundance = len(means) >= 100 and (means.skew() > (-0.3 if low >= 0 else 0.3) or has_genes)
    if is_abundance and not is_qpcr:
        return Guess(("log",), f"{span}, as log2 abundances do")
    scales: tuple[Scale, ...] = ("log", "log_rpm", "ct") if low >= 0 else ("log", "ct")
    return Guess(scales, f"{span}, and logarithms and dCt point in opposite directions")


def with_expectation(guess: Guess, values: pd.DataFrame, expected: str, is_qpcr: bool) -> Guess:
    """Settle a doubt for the expected scale. Where sequencing is expected, part of a table of RPM is one too."""
    low, high = values.min().min(), values.max().max()
    if expected in SEQUENCING_SCALES and guess.scales[0] in ("intensity", "log") and low >= 0 and not is_qpcr:
        # Arrays have a background, where a long list of sequenced miRNAs comes down to nothing.
        if high > 100 and (low < 5 or values.shape[1] < 100):
            return Guess(("rpm",), "the values fit part of a table of RPM, and sequencing is expected")
        if 13 < high <= 20 and (low < 1 or values.shape[1] < 100):
            return Guess(("log_rpm",), "the values fit part of a table of log2(RPM + 1), and sequencing is expected")
    fitting = tuple(scale for scale in guess.scales if scale == expected)
    return Guess(fitting, "the values fit the expected scale") if fitting and len(guess.scales) > 1 else guess


def check_scale(values: pd.DataFrame, scale: object, name: str) -> Scale:
    """The scale that the user named, unless the values cannot be on it."""
    chosen = next((known for known in SCALES if known == str(scale).strip().lower().replace("-", "_")), None)
    if chosen is None:
        raise unknown_name("scale", scale, SCALES)
    array = values.to_numpy()
    found = array[~np.isnan(array)]
    if chosen == "ct" and _is_raw_ct(found):
        return chosen
    low, high = found.min(initial=np.inf), found.max(initial=0)
    is_logged = high < 25 and values.shape[1] >= 50 and (found != found.round()).any()
    if chosen in SEQUENCING_SCALES and low < 0:
        problem = "cannot be negative"
    elif chosen in ("counts", "rpm") and is_logged:
        problem = "would be far larger; these look like logarithms"
    elif chosen in ("log", "log_rpm", "ct") and max(high, -low) > 100:
        problem = "would be far smaller; these look linear"
    else:
        return chosen
    raise InputError(
        f"The values of {name} run from {low:.4g} to {high:.4g}, but values on the scale '{chosen}' {problem}. "
        f"Pass another `scale`: {', '.join(known for known in SCALES if known != chosen)}."
    )


def without_undetected(ct: pd.DataFrame) -> pd.DataFrame:
    """Raw Ct with NaN for cycle 40 or later and for the instruments' codes. dCt is left as it is."""
    array = ct.to_numpy()
    return ct.where((ct > 0) & (ct < LAST_CYCLE)) if _is_raw_ct(array[~np.isnan(array)]) else ct
