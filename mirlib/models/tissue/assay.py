"""Whether a table is sequencing. The evidence is in the values, since any assay can be written as whole numbers."""

import numpy as np

_MIN_SPREAD = 0.75  # whole tables of reads have about 1, and those cut to 300 miRNAs 0.8 or more
_LIKE_READS = 0.8  # other assays favour other miRNAs, and correlate less with sequencing than this


def unlike_reads(values: np.ndarray, reads: np.ndarray, spread: np.ndarray, correlation: np.ndarray) -> np.ndarray:
    """For each sample, whether it shows a sign of another assay. `reads` are the families' totals of its `values`.

    An array's background narrows the `spread`. A lenient aligner or a batch correction can leave the other signs in
    real reads, so a high `correlation` overrules those.
    """
    doubted = zip(correlation < _LIKE_READS, values, reads, strict=True)
    return (spread < _MIN_SPREAD) | [low and _is_uncounted(sample, totals) for low, sample, totals in doubted]


def _is_uncounted(sample: np.ndarray, totals: np.ndarray) -> bool:
    """Three things hold of a library of reads.

    Its 150 leading families hold 99% of it, whereas an array has noise in hundreds of silent miRNAs. And where it
    misses many miRNAs, its least value is one read. So that value is under a 100,000th of the total, which is beyond
    an array's range; and many miRNAs share a value, which they do not in qPCR.
    """
    ranked = np.sort(totals[totals > 0])
    # An undetected miRNA is empty, or has the sample's least value.
    ties = np.unique(sample[sample > np.fmin.reduce(sample)], return_counts=True)[1]
    noisy, misses_many = ranked[:-150].sum() > 0.02 * ranked.sum(), ties.sum() < 0.8 * len(sample)
    return noisy or (misses_many and (ranked.sum() < 1e5 * ranked[:1].sum() or ties.max(initial=0) < 5))
