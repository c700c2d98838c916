"""The features that precursor counts and mature counts have in common: families of precursors."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster.hierarchy import DisjointSet

from mirlib.names import MirBase, clean_name

# Their main mature miRNAs have one sequence under two accessions.
_SAME_SEQUENCE = [
    ("hsa-mir-199a-1", "hsa-mir-199b"),
    ("hsa-mir-365a", "hsa-mir-365b"),
    ("hsa-mir-517a", "hsa-mir-517b"),
]


@dataclass(frozen=True)
class Family:
    """Precursors that share a mature miRNA, so that a read of it cannot be given to one of them.

    Each member is one string: its accession, its usual name and its other names, in lower case, between spaces.
    """

    name: str
    precursors: list[str]
    main_arms: list[str]
    minor_arms: list[str]

    @property
    def stem(self) -> str:
        """What names of nearly one sequence share: `mir-200` for mir-200a and mir-200c."""
        return re.sub(r"(?<=\d)\D.*", "", self.name)


@lru_cache(maxsize=1)
def find_families(precursors: tuple[str, ...], mirbase: MirBase) -> list[Family]:
    """Group precursors by their mature miRNAs. Without miRBase's history, each stands alone."""
    accessions = mirbase.resolve(precursors)["accession"].fillna("").to_dict()
    linked, first_source = DisjointSet(precursors), dict[str, str]()
    for name, accession in accessions.items():
        for mature in mirbase.matures_of(accession):
            linked.merge(first_source.setdefault(mature, name), name)
    for pair in _SAME_SEQUENCE:
        if all(name in linked for name in pair):
            linked.merge(*pair)

    def member(accession: str, *names: str) -> str:
        spellings = [accession, *names, *mirbase.names_of(accession)]
        return " ".join(dict.fromkeys(name.casefold() for name in spellings if name))

    families = []
    for group in sorted(sorted(group) for group in linked.subsets()):
        matures = dict.fromkeys(found for name in group for found in mirbase.matures_of(accessions[name]))
        arms = [member(mature, mirbase.current_name(mature) or "") for mature in matures]
        main = _main_arms(arms)
        title = group[0].removeprefix("hsa-") + (" family" if len(group) > 1 else "")
        members = [member(accessions[name], name) for name in group]
        families.append(Family(title, members, main, [arm for arm in arms if arm not in main]))
    return families


def _main_arms(arms: list[str]) -> list[str]:
    """Old releases starred the rare arm, and named the common one without -5p or -3p."""
    unstarred = [arm for arm in arms if "*" not in arm] or arms
    plain = [arm for arm in unstarred if any(not re.search(r"-[35]p$", name) for name in arm.split()[1:])]
    return plain or unstarred


def family_totals(values: pd.DataFrame, families: Sequence[Family], mirbase: MirBase | None = None) -> np.ndarray:
    """Sum linear values over each family's precursors or mature miRNAs, whichever kind the columns are.

    A family is NaN in a sample unless a precursor or a main arm was measured: a rare arm alone would read as a
    nearly silent gene. Columns that repeat a miRNA, once for each of its precursors, count once.
    """
    accessions = (mirbase or MirBase()).resolve(values.columns)["accession"].fillna("").str.casefold()
    precursors = [(i, member, True) for i, family in enumerate(families) for member in family.precursors]
    matures = [
        (i, member, member in family.main_arms)
        for i, family in enumerate(families)
        for member in family.main_arms + family.minor_arms
    ]
    # Case alone tells mir-21 from miR-21, and is often lost: the kind that explains more columns wins.
    members, columns = max(
        ((members, _columns_of(members, accessions)) for members in (precursors, matures)),
        key=lambda reading: sum(map(len, reading[1].values())),
    )
    table = values.to_numpy(np.float32).T
    found = np.empty((len(columns), len(values)), np.float32)
    for row, positions in zip(found, columns.values(), strict=True):
        row[:] = np.fmax.reduce(table[positions])
    family = np.array([members[member][0] for member in columns], int)
    main = np.array([members[member][2] for member in columns], bool)
    belongs = sparse.csr_array(
        (np.ones(len(family), np.float32), (family, np.arange(len(family)))), (len(families), len(family))
    )
    measured = ~np.isnan(found)
    totals = belongs @ np.where(measured, found, 0)
    totals[belongs @ (measured & main[:, None]) == 0] = np.nan
    return np.ascontiguousarray(totals.T)


def _columns_of(members: list[tuple[int, str, bool]], accessions: pd.Series) -> dict[int, list[int]]:
    """The positions of the columns that measure each member, by accession or else by any of its names."""
    spellings = [(position, member.split()) for position, (_, member, _) in enumerate(members)]
    # A name that has had two meanings takes its usual one.
    meaning = {name: position for position, names in spellings for name in names[2:]}
    meaning |= {name: position for position, names in spellings for name in names[:2]}
    columns = defaultdict(list)
    for column, (name, accession) in enumerate(accessions.items()):
        written = re.search(r"MIMAT\d{7}", str(name), re.IGNORECASE)
        spelling = written[0] if written else clean_name(str(name).rpartition(":")[2])
        found = meaning.get(accession.partition("/")[0], meaning.get(spelling.casefold()))
        if found is not None:
            columns[found].append(column)
    return columns
