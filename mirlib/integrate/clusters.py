"""miRNAs that lie together in the genome, and so tend to be transcribed together."""

from collections.abc import Iterable
from itertools import combinations

import pandas as pd
from scipy.stats import binom

from mirlib.names import MirBase


def genomic_neighbours(
    mirnas: Iterable[str], mirbase: MirBase, cohort_names: Iterable[str] = (), distance: int = 1000
) -> list[tuple[str, str]]:
    """The pairs of `mirnas` with precursors on one strand and at most `distance` bases apart.

    `cohort_names`, the other names of the same platform, tell which miRBase release an old name belongs to.
    """
    mirnas = list(mirnas)
    accessions = mirbase.resolve(dict.fromkeys([*mirnas, *cohort_names]))["accession"].fillna("")
    known = mirbase.coordinates
    places = {
        name: list(
            known[known["accession"].isin([accessions[name], *mirbase.precursors_of(accessions[name])])].itertuples()
        )
        for name in mirnas
    }
    return [
        (first, second)
        for first, second in combinations(mirnas, 2)
        if any(
            (a.chromosome, a.strand) == (b.chromosome, b.strand) and max(a.start - b.end, b.start - a.end) <= distance
            for a in places[first]
            for b in places[second]
        )
    ]


def sign_agreement(effects: pd.DataFrame, pairs: Iterable[tuple[str, str]]) -> pd.DataFrame:
    """For each pair of rows of `effects`: the columns with `both` values, those that `agree` in sign, and `p`.

    p is the one-sided binomial tail, as if each column tossed a fair coin.
    """
    products = {f"{first} and {second}": (effects.loc[first] * effects.loc[second]).dropna() for first, second in pairs}
    counts = [(len(product), (product > 0).sum()) for product in products.values()]
    table = pd.DataFrame(counts, pd.Index(list(products), name="pair"), ["both", "agree"], dtype=int)
    return table.assign(p=binom.sf(table["agree"] - 1, table["both"], 0.5))
