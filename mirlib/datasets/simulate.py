"""Seeded simulated cohorts with planted truth, for demos and tests."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort, Provenance, Scale

# Abundant blood miRNAs, spelt as in papers 01 and 02, and then the two haemolysis markers.
_ABUNDANT = [
    "486-5p", "92a", "16", "185", "320a", "15b", "140-3p", "425", "191", "106b", "19b", "30d", "451a", "23a-3p",
]  # fmt: skip
_N_MODULES = 8


def mirna_names(count: int) -> list[str]:
    """Names for simulated miRNAs, most abundant first. Past the first 14 they are made up."""
    made_up = (f"sim{number}" for number in range(len(_ABUNDANT) + 1, count + 1))
    return [f"hsa-miR-{name}" for name in [*_ABUNDANT, *made_up][:count]]


def simulate_cohort(
    sizes: Mapping[str, int],
    n_features: int = 300,
    scale: Scale = "counts",
    n_markers: int = 10,
    effect: float = 1.0,
    seed: int = 0,
    *,
    control: str | None = None,
    marker_pool: int | None = None,
    batch_effect: float = 0.2,
    depth: float = 1e6,
    site: int = 0,
    features: Sequence[str] | None = None,
    name: str = "cohort",
) -> Cohort:
    """A cohort with skewed abundance, correlated miRNAs, two batches and planted markers.

    A sample's log2 level is the miRNA's abundance + its module's factor + batch + class shift + noise
    (SD about 0.6 in all), which is then measured on `scale`. Counts are Poisson, so rare miRNAs have zeros.

    Parameters
    ----------
    sizes
        Samples in each class.
    n_features, scale
        The number of miRNAs, and the scale that they are measured on.
    n_markers, effect, control, marker_pool
        Each class but `control` (by default the last) gets its own markers, shifted up and down in turn by
        `effect` in log2. They are drawn from the `marker_pool` most abundant miRNAs (by default the top third)
        and listed in `provenance.planted`. With `effect=0` nothing is planted.
    batch_effect
        The standard deviation, in log2, of each batch's shift of each miRNA. Batches are dealt at random.
    depth
        The typical number of reads in a sample.
    seed, site
        Cohorts of one `seed` and the same classes share their biology. Each site has its own people and batches.
    features
        Names in place of `mirna_names`, most abundant first.
    name
        What reports call the cohort, after the word "simulated".
    """
    names = list(features) if features is not None else mirna_names(n_features)
    n_features = len(names)
    biology, people = np.random.default_rng([seed, 0]), np.random.default_rng([seed, 1, site])
    labels = np.repeat(list(sizes), list(sizes.values()))
    n_samples = len(labels)

    module = biology.integers(_N_MODULES, size=n_features)
    batch = people.integers(2, size=n_samples)
    level = _abundance(n_features) + 0.35 * people.normal(size=(n_samples, _N_MODULES))[:, module]
    level += batch_effect * people.normal(size=(2, n_features))[batch]
    level += 0.45 * people.normal(size=level.shape)

    planted = {}
    pool = min(n_features, max(marker_pool or n_features // 3, n_markers))
    for label in sizes:
        if effect and label != (control or list(sizes)[-1]):
            markers = biology.choice(pool, min(n_markers, pool), replace=False)
            level[np.ix_(labels == label, markers)] += effect * (-1) ** np.arange(len(markers))
            planted[label] = tuple(names[marker] for marker in markers)

    ids = pd.Index([f"sim{site}-{number + 1:04d}" for number in range(n_samples)], name="sample")
    return Cohort(
        pd.DataFrame(_measure(level, scale, depth, people), index=ids, columns=names),
        pd.DataFrame({"label": labels, "batch": np.array(["A", "B"])[batch]}, index=ids),
        scale,
        Provenance(f"simulated {name}", "simulated", planted=planted),
    )


def _abundance(n_features: int) -> np.ndarray:
    """Log2 abundance by rank: a dozen miRNAs take most reads, and a long tail falls below one a million."""
    rank = np.arange(n_features)
    return np.interp(rank, [0, 11, 14, max(n_features // 3, 15), max(n_features, 16)], [17, 15.5, 13, 6.5, -3])


def _measure(level: np.ndarray, scale: Scale, depth: float, rng: np.random.Generator) -> np.ndarray:
    loading = rng.normal(0, 0.4, size=(len(level), 1))
    if scale == "log":
        return level + loading
    if scale == "ct":
        ct = 37 - level - loading
        return np.where(ct < 38, ct, np.nan)
    if scale == "intensity":
        # Subtracting the background leaves faint probes around zero, on either side.
        return 2 ** (level + loading - 2) + rng.normal(0, 5, size=level.shape)
    share = 2**level / (2**level).sum(axis=1, keepdims=True)
    counts = rng.poisson(share * depth * 2**loading).astype(float)
    if scale == "counts":
        return counts
    rpm = 1e6 * counts / counts.sum(axis=1, keepdims=True)
    return rpm if scale == "rpm" else np.log2(rpm + 1)
