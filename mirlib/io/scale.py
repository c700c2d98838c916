"""The scale of values, from evidence. A range alone never decides between Ct, logarithms and copies."""

import re

import numpy as np
import pandas as pd

from mirlib.cohort import LAST_CYCLE, SCALES, SEQUENCING_SCALES, Scale
from mirlib.errors import InputError, unknown_name
from mirlib.io import vocabulary as words
from mirlib.io.matrix import Matrix
from mirlib.io.numbers import CODES, NO_SIGNAL, matches

MEANINGS: dict[str, str] = {
    "counts": "read counts",
    "rpm": "reads per million",
    "log_rpm": "log2(RPM + 1)",
    "intensity": "any other linear value, such as array signal, copies or 2^-dCt",
    "ct": "Ct or dCt, where lower means more",
    "log": "any other log2 value or -dCt, where higher means more; for other bases, log10 or ln",
}
# The factor that turns each logarithm into log2.
_BASES = {"log2": 1.0, "log10": np.log2(10), "ln": np.log2(np.e)}
_DELTA = r"(delta[ _]?|[δ∆]|\bd+)+[ _]?c[tq]"
# What a title or a heading may say of the values. Each phrase counts for the first entry that it fits.
_SAYINGS = {
    "linear": rf"2\W{{0,3}}[-^]\W*({_DELTA})|copies|copy n|concentration|\brq\b",
    "turned": rf"(-|minus|negative|neg)\W*({_DELTA})|\d\d ?- ?c[tq]\b"
    r"|c[tq]\W*(ref|u6|rnu|control|mean)\w*\W*-\W*c[tq]",
    "delta": _DELTA,
    "cycles": r"\bc[tq]\b|cycle threshold",
    "log10": r"log ?10",
    "log": r"log ?(2|[cr]pm|tpm)|log.(transf|scale|expr|intens|norm)|\b(rma|vst|rlog|voom)\b",
    # These name no scale, and show that the values may be derived from one that is named.
    "derived": r"\b(log|ln)\b|relative expr|fold.change",
}
_UNITS = {"rpm": r"\b[rc]pm\b|per million", "counts": r"^(?!.*(norm|tpm|scaled|adj)).*\b(reads|counts?)\b"}

# The scales that the values fit, likeliest first, and why. More than one means doubt.
Finding = tuple[tuple[str, ...], str]


def _sums_to_a_million(linear: np.ndarray, least: float = 0.8e6) -> bool:
    """Filtering loses some reads, but a sample's share of a million does not vary as its depth would."""
    sums = np.where(np.isfinite(linear), linear, 0).sum(axis=1)
    low, high = np.percentile(sums[sums > 0] if (sums > 0).any() else sums, [10, 90])
    return bool(low >= least and high <= 1.02e6)


def _measured(array: np.ndarray) -> np.ndarray:
    """The extremes and about 100,000 of the finite values, which show a table's habits as well as all do."""
    found = array.ravel("K")
    found = found if np.isfinite(found).all() else found[np.isfinite(found)]
    return found if len(found) < 200_000 else np.append(found[:: len(found) // 100_000 | 1], [found.min(), found.max()])


def _middle_cycle(found: np.ndarray) -> float:
    """The median, if nearly all values but the instruments' codes could be raw Ct, and else 0."""
    is_cycle = ~np.isin(found, NO_SIGNAL)
    fits = ((found >= 5) & (found <= 50)).sum() >= 0.95 * is_cycle.sum() > 0 and found[is_cycle].min() > 0
    return float(np.median(found[is_cycle])) if fits else 0


def _said(title: str) -> set[str]:
    pattern = "|".join(f"(?P<{name}>{saying})" for name, saying in _SAYINGS.items())
    plain = re.sub("[\u2013\u2212]", "-", title.lower().replace("_", " "))
    return {str(found.lastgroup) for found in re.finditer(pattern, plain)}


def find_scale(matrix: Matrix, expected: str | None = None) -> Finding:
    """What the format, titles, headings and values show. `expected` settles only doubts that keep the direction."""
    array, names = matrix.values.to_numpy(), matrix.values.columns
    found = _measured(array)
    if matrix.scale and not _misfit(matrix.scale, found, len(names)):
        return (matrix.scale,), "the format says so"
    low, high, middle = found.min(), found.max(), _middle_cycle(found)
    span, is_whole = f"the values run from {low:.4g} to {high:.4g}", (found == found.round()).all()
    is_log_rpm = 0 <= low < 1 and high <= 20 and _sums_to_a_million(2**array - 1)
    said = _said(" ".join([matrix.title, *names[matches(names, words.MIRNA)][:1]]))
    if said - {"cycles"} == {"delta"} and not _misfit("ct", found, len(names)):
        return ("ct",), "a title or heading says delta Ct"
    if said == {"linear"} and low >= 0:
        return ("intensity",), "a title or heading says that they are linear"
    if (bases := said - {"derived"}) in ({"log"}, {"log10"}) and high <= 50 and not is_log_rpm:
        return (*bases,), "a title or heading says that they are logarithms"

    # Signs of raw Ct, and then signs of qPCR that dCt and 2^-dCt show as well.
    has_codes = not is_whole and (
        (found == 999).any() or (found == LAST_CYCLE).sum() > max(1, 2 * (found > LAST_CYCLE).sum())
    )
    is_raw = has_codes or (array == np.inf).any()
    # An array has a probe for U6 too, so there only assay numbers throughout are a sign.
    has_assays = words.are_mirnas(names) and matches(names, words.PCR_ASSAY).mean() > 0.3 * (matrix.is_pcr is False)
    is_pcr = matrix.is_pcr or has_assays or bool(said & {"cycles", "delta", "turned"})
    if middle >= (12 if not is_whole and (is_pcr or matrix.is_pcr is None) else 19):
        is_shown = is_raw or (middle >= 19 and (is_pcr or expected == "ct"))
        if is_shown and said <= {"cycles"} and found[found != 999].max() <= 50:
            return ("ct",), f"{span} as PCR cycles do, and the file shows signs of qPCR"
        return ("ct", "counts" if is_whole else "intensity", "log"), f"{span}, as cycles, copies and logarithms may"

    if low >= 0 and _sums_to_a_million(array, 0.99e6 if is_whole else 0.8e6) and (len(array) > 2 or not is_whole):
        return ("rpm",), "each sample sums to about a million"
    # A read that fits two miRNAs may count half for each.
    if low >= 0 and (is_whole or (high > 100 and len(found) > 50 and (found[found > 0] % 0.5 == 0).mean() > 0.8)):
        return ("counts",), "nearly all values are whole numbers, and none is negative"
    if low >= 0 and high > 100 and not said:
        for scale, unit in _UNITS.items():
            if re.search(unit, words.worded(matrix.title)):
                return (scale,), f"a title or heading says that they are {MEANINGS[scale]}"
    # Arrays have a background, where a long list of sequenced miRNAs comes down to nothing.
    is_part = expected in SEQUENCING_SCALES and low >= 0 and not is_pcr
    if high > 100 and is_part and (low < 5 or len(names) < 100):
        return ("rpm",), "the values fit part of a table of RPM, and sequencing is expected"
    # One typing error, or one code for a missing value, does not make logarithms linear.
    if found[found != 999].max() > 100 and (found[found < high].max(initial=0) > 50 or len(found) < 20):
        return ("intensity",), f"{span}, too wide for logarithms; pass `scale` rpm if they are part of a table of RPM"
    if is_log_rpm or (is_part and 13 < high <= 20 and (found == 0).mean() > 0.01):
        return ("log_rpm",), "2^x - 1 fits reads per million"
    if high > 30 or (low >= 0 and np.median(found[found > 0]) < (1.5 if low else 0.5)):
        return ("intensity", "log", "ct"), f"{span}, which may be linear or logarithms"
    is_array = matrix.is_pcr is False or matches(names, words.ARRAY_PROBE).mean() > 0.5
    # No qPCR panel measures a thousand genes.
    is_array |= len(names) >= 1000 and not words.are_mirnas(names)
    if is_array and not (is_pcr or is_raw or "log10" in said):
        return ("log",), f"{span}, and they come from an array or from sequencing"
    choices = ("log", "ct", "log_rpm", "intensity") if low >= 0 else ("log", "ct")
    return choices, f"{span}, and logarithms and dCt point in opposite directions"


def _misfit(scale: str, found: np.ndarray, n_features: int) -> str:
    """Why these values cannot be on a scale, or nothing if they can."""
    low, high = found.min(initial=np.inf), found.max(initial=0)
    if scale in SEQUENCING_SCALES and low < 0:
        return "cannot be negative"
    if scale in ("counts", "rpm") and high < 25 and n_features >= 50 and (found != found.round()).any():
        return "would be far larger; these look like logarithms"
    found = found[~np.isin(found, CODES)] if scale == "ct" else found
    is_small = scale in ("counts", "rpm", "intensity") or np.abs(found).max(initial=0) < 99
    return "" if is_small else "would be far smaller; these look linear"


def named_scale(matrix: Matrix, scale: object, name: str) -> Finding:
    """The scale that the user named, unless the values cannot be on it."""
    chosen = str(scale).strip().lower().replace("-", "_")
    if chosen not in (*SCALES, *_BASES):
        raise unknown_name("scale", scale, (*SCALES, *_BASES))
    found = _measured(matrix.values.to_numpy())
    if problem := _misfit(chosen, found, matrix.values.shape[1]):
        raise InputError(
            f"The values of {name} run from {found.min():.4g} to {found.max():.4g}, but values on the scale "
            f"'{chosen}' {problem}. Pass another `scale`: {', '.join(known for known in SCALES if known != chosen)}."
        )
    return (chosen,), "you said so"


def on_scale(matrix: Matrix, scale: str) -> tuple[Scale, pd.DataFrame | None]:
    """Turn other logarithms into log2, and all that is undetected into NaN.

    Returns the scale, and which wells were never run, if the file tells them from the undetected ones.
    """
    array, skipped = matrix.values.to_numpy(), None
    is_undetected = np.isinf(array)
    if scale == "ct":
        # A dCt may be 0 or -1, but a raw Ct may not.
        is_raw = _middle_cycle(_measured(array)) >= 12 and "delta" not in _said(matrix.title)
        is_undetected |= np.isin(array, NO_SIGNAL if is_raw else CODES)
        if matrix.lists_wells or is_undetected.any() or (array == LAST_CYCLE).any():
            skipped = matrix.values.isna()
        is_undetected |= array >= LAST_CYCLE
        matrix.notes.append(f"A lower Ct means more. Undetermined and raw Ct of {LAST_CYCLE} or more are undetected.")
    if is_undetected.any():
        matrix.values = matrix.values.mask(is_undetected)
    if _BASES.get(scale, 1) != 1:
        matrix.values *= _BASES[scale]
        matrix.notes.append(f"The values were {scale}, and are turned into log2.")
    return next((known for known in SCALES if known == scale), "log"), skipped
