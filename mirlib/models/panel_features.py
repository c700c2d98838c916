"""The same miRNA on another assay: finding it in a table, and keeping to those that every assay measures well."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from mirlib.cohort import LAST_CYCLE, Cohort
from mirlib.errors import InputError, listed
from mirlib.names import MirBase, is_control
from mirlib.preprocess.families import Family, family_totals, find_families
from mirlib.preprocess.scales import log_levels

# Measured well: above the limit (5 reads, 1 RPM, Ct 35) in most samples. An array reports its background as a
# value, so abundance must decide too, and no tissue expresses more than a few hundred miRNAs well.
_LIMITS = {"counts": np.log2(4.5), "rpm": 0, "log_rpm": 0, "ct": LAST_CYCLE - 35}
_DETECTED_IN, _MOST_ABUNDANT = 0.8, 300


class Mirna(NamedTuple):
    """A feature as the training file spelt it, and its miRBase accession if it has one."""

    name: str
    accession: str | None


def identify(names: Iterable[str], mirbase: MirBase) -> list[Mirna]:
    """All of a table's features with their accessions. The other names settle what an old name means."""
    return [Mirna(name, found or None) for name, found in mirbase.resolve(names)["accession"].fillna("").items()]


def look_up(wanted: Sequence[Mirna], cohort: Cohort, mirbase: MirBase) -> Cohort:
    """Those of the `wanted` that a cohort measures, under the wanted names.

    A miRNA is found by its accession, or by its old name unless that now means another miRNA. Where one side has
    precursors and the other mature miRNAs, a precursor or its main arm is the total of its family.
    """
    columns, names = list(cohort.values.columns), [mirna.name for mirna in wanted]
    if not mirbase.has_history and set(names) <= set(columns):
        return cohort.with_values(cohort.values[list(dict.fromkeys(names))])
    accessions = [mirna.accession for mirna in wanted if mirna.accession]
    by_accession, by_name = mirbase.match(accessions, columns), mirbase.match(names, columns)
    meanings = mirbase.resolve(columns)["accession"].dropna()
    found = {}
    for name, accession in wanted:
        named = [name] if name in cohort.values else by_name[name]
        if accession:
            named = by_accession[accession] or [other for other in named if other not in meanings.index]
        if named:
            found[name] = cohort.values[name] if name in named else cohort.values[named].mean(axis=1)
    absent = [mirna for mirna in wanted if mirna.accession and mirna.name not in found]
    if absent and (_are_precursors(accessions) or _are_precursors(meanings)):
        families = _families([*accessions, *meanings], mirbase)
        totals = _totals(cohort, families, mirbase).dropna(axis=1, how="all")
        homes = {member.split()[0]: k for k in totals for member in families[k].precursors + families[k].main_arms}
        keys = {name: str(accession).partition("/")[0].casefold() for name, accession in absent}
        found |= {name: totals[homes[key]] for name, key in keys.items() if key in homes}
    return cohort.with_values(
        pd.DataFrame({n: found[n] for n in names if n in found}, cohort.values.index, dtype=float)
    )


def shared_features(
    cohorts: Sequence[Cohort], mirbase: MirBase | None = None, measurable: Cohort | Sequence[str] | None = None
) -> list[Cohort]:
    """Cut cohorts down to the miRNAs that all of them, and the next assay, measure well.

    Measured well means among the 300 most abundant miRNAs, and detected in 80% of the samples: with 5 reads, 1 RPM
    or a Ct below 35. Labels play no part. If some tables count precursors and others mature miRNAs, all are summed
    into families of precursors. Control assays such as U6 stay if every table has them.

    Parameters
    ----------
    cohorts
        One or more, on any scales.
    mirbase
        Matches names across releases. Without it, they match by spelling.
    measurable
        A few samples from the assay that the panel must work on, or the names that it measures.

    Returns
    -------
    The cohorts, each on its own scale, with the same columns.
    """
    mirbase, tables = mirbase or MirBase(), list(cohorts)
    if isinstance(measurable, Cohort):
        tables.append(measurable)
    elif measurable is not None:
        ones = pd.DataFrame(1.0, ["names"], list(dict.fromkeys(measurable)))
        tables.append(Cohort(ones, ones[[]], "log"))
    features = [identify(table.values.columns, mirbase) for table in tables]
    accessions = [[mirna.accession for mirna in each if mirna.accession] for each in features]
    wanted, how = features[0], ""
    if len({_are_precursors(each) for each in accessions if each}) > 1:
        families = _families(chain(*accessions), mirbase)
        joined = ["/".join(member.split()[0].upper() for member in family.precursors) for family in families]
        wanted = [Mirna(_joint_name(accession, mirbase), accession) for accession in joined]
        wanted += [mirna for mirna in features[0] if is_control(mirna.name)]
        how = ", summed into families of precursors"
    found = [look_up(wanted, table, mirbase) for table in tables]
    good = [each.values.columns[well_measured(each, table)] for each, table in zip(found, tables, strict=True)]
    kept = [name for name, _ in wanted if all(name in each for each in good)]
    if (n_mirnas := sum(not is_control(name) for name in kept)) < 2:
        examples = "; ".join(listed(table.values.columns, 3) for table in tables)
        raise InputError(
            f"The cohorts and `measurable` share {n_mirnas} miRNAs that all measure well, and a panel needs two. "
            f"Check each scale, and the names: {examples}."
        )
    note = f"Only the {n_mirnas} miRNAs that every assay measures well are kept{how}."
    return [each.with_values(each.values[kept]).with_notes(note) for each in found[: len(cohorts)]]


def well_measured(cohort: Cohort, among: Cohort | None = None) -> np.ndarray:
    """True for the features that most samples detect, and that would be abundant `among` the whole assay's."""
    levels, whole = (pd.DataFrame(log_levels(each)) for each in (cohort, among or cohort))
    is_detected = (levels > _LIMITS.get(cohort.scale, -np.inf)).mean() >= _DETECTED_IN
    is_abundant = levels.median() >= whole.median().nlargest(_MOST_ABUNDANT).min() - 1e-4
    return (is_detected & is_abundant).to_numpy()


def _are_precursors(accessions: Iterable[str]) -> bool:
    return sum(-1 if accession.startswith("MIMAT") else 1 for accession in accessions) > 0


def _joint_name(accession: str, mirbase: MirBase) -> str:
    return "/".join(str(mirbase.current_name(part)) for part in accession.split("/")).replace("/hsa-mir-", "/")


def _families(accessions: Iterable[str], mirbase: MirBase) -> list[Family]:
    """The families that these precursors or mature miRNAs belong to."""
    parts = {part for accession in accessions for part in accession.split("/")}
    names = {mirbase.current_name(found) for part in parts for found in mirbase.precursors_of(part) or [part]}
    return find_families(tuple(sorted(filter(None, names))), mirbase)


def _totals(cohort: Cohort, families: list[Family], mirbase: MirBase) -> pd.DataFrame:
    """Each family's total, on the cohort's own scale."""
    linear = pd.DataFrame(np.exp2(log_levels(cohort)), columns=cohort.values.columns)
    totals = family_totals(linear, families, mirbase).astype(float)
    with np.errstate(divide="ignore"):
        logs = {"log": np.log2(totals), "log_rpm": np.log2(totals + 1), "ct": LAST_CYCLE - np.log2(totals)}
    return pd.DataFrame(logs.get(cohort.scale, totals), cohort.values.index).replace(np.inf, np.nan)
