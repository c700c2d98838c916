"""miRNA-target pairs: listed by the databases, and anticorrelated in a cohort."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from mirlib.names import MirBase


def match_targets(table: pd.DataFrame, mirnas: Iterable[str], mirbase: MirBase) -> pd.DataFrame:
    """The union of a target table's pairs for these miRNAs, under their own names.

    `table` has the columns `mirna`, `gene` and `source`. A precursor gets the targets of both its arms.

    Returns
    -------
    One row a pair, with `mirna`, `gene` and `sources`, such as `miRTarBase+TargetScan`.
    """
    matches = mirbase.match(dict.fromkeys(mirnas), table["mirna"].unique(), across_kinds=True)
    names = pd.DataFrame(
        [(name, listed) for name, found in matches.items() for listed in found],
        columns=["mirna", "listed"],
        dtype="str",
    )
    rows = names.merge(table.rename(columns={"mirna": "listed"}), on="listed")
    pair = rows.groupby(["mirna", "gene"], sort=False).ngroup().to_numpy()
    source, source_names = pd.factorize(rows["source"], sort=True)
    pairs = rows.loc[~pd.Index(pair).duplicated(), ["mirna", "gene"]].reset_index(drop=True)
    # A label is made once for each combination of sources, not once for each of a million pairs.
    combination, labels = np.zeros(len(pairs), dtype=int), [""]
    for code, name in enumerate(source_names):
        has_source = np.bincount(pair[source == code], minlength=len(pairs)) > 0
        combination, kinds = pd.factorize(2 * combination + has_source)
        labels = [labels[kind // 2] + (f"+{name}" if kind % 2 else "") for kind in kinds]
    return pairs.assign(sources=pd.Index(labels, dtype="str").str.removeprefix("+").take(combination))
