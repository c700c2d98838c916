"""The cohorts of a miRNA-mRNA study, each in its role and on a common footing."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from mirlib.cohort import Cohort, label_key
from mirlib.errors import InputError, listed, unknown_name
from mirlib.integrate.blocks import shared_samples
from mirlib.names import MirBase

TUMOUR, NORMAL = "tumour", "normal"
_FEWEST_IN_CLASS, _FEWEST_PAIRED = 4, 8


@dataclass(frozen=True, eq=False)
class Assays:
    """miRNAs, genes or both, in the same samples or in different ones."""

    name: str
    mirnas: Cohort | None = None
    genes: Cohort | None = None

    @property
    def cohorts(self) -> list[Cohort]:
        return [cohort for cohort in (self.mirnas, self.genes) if cohort is not None]

    @property
    def is_paired(self) -> bool:
        if self.mirnas is None or self.genes is None:
            return False
        return len(self.mirnas.values.index.intersection(self.genes.values.index)) >= _FEWEST_PAIRED

    def both(self) -> tuple[Cohort, Cohort]:
        if self.mirnas is None or self.genes is None:
            raise InputError(f"{self.name} needs both assays: pass `matrix` for miRNAs and `mrna_matrix` for genes.")
        return self.mirnas, self.genes

    def paired(self) -> tuple[Cohort, Cohort]:
        """The miRNAs and the genes of the samples that have both."""
        mirnas, genes = self.both()
        ids = shared_samples({"miRNA": mirnas, "mRNA": genes}, _FEWEST_PAIRED)
        return mirnas.take(ids), genes.take(ids)

    def apply(self, change: Callable[[Cohort], Cohort]) -> Assays:
        return Assays(self.name, self.mirnas and change(self.mirnas), self.genes and change(self.genes))


@dataclass(frozen=True, eq=False)
class IntegrationStudy:
    """Who does what.

    Attributes
    ----------
    correlation
        Paired samples, for correlations and regressions. Labels are not needed.
    discovery
        Tumours and normals in which markers are chosen. Its two assays may come from different people.
    validation, other_cancers
        Independent tumours and normals, with either assay or both.
    estimation
        Paired tumours and normals on which to judge the estimates of miRNAs, if there are any.
    """

    correlation: Assays
    discovery: Assays
    validation: Sequence[Assays] = ()
    other_cancers: Sequence[Assays] = ()
    estimation: Assays | None = None

    def roles(self) -> list[Cohort]:
        """Every cohort once, named by its first role."""
        cast = {"Discovery": [self.discovery], "Correlation": [self.correlation], "Validation": self.validation}
        cast |= {"Other cancer": self.other_cancers, "Estimation": [self.estimation] if self.estimation else []}
        named: dict[tuple[str, tuple[int, int]], Cohort] = {}
        for role, members in cast.items():
            for cohort in (cohort for assays in members for cohort in assays.cohorts):
                source = replace(cohort.provenance, name=f"{role}, {cohort.provenance.name}")
                named.setdefault((cohort.provenance.name, cohort.values.shape), replace(cohort, provenance=source))
        return list(named.values())

    def with_common_names(self, mirbase: MirBase) -> IntegrationStudy:
        """Give the miRNAs of the correlation and validation cohorts the discovery cohort's names."""
        names = self.discovery.both()[0].values.columns

        def renamed(assays: Assays) -> Assays:
            if assays.mirnas is None or assays is self.discovery:
                return assays
            values = assays.mirnas.values
            matches = mirbase.match(names, values.columns, across_kinds=True)
            columns = {name: values[found].mean(axis=1) for name, found in matches.items() if found}
            if not columns:
                raise InputError(
                    f"No miRNA of {assays.name} ({listed(values.columns, 3)}) is among those of "
                    f"{self.discovery.name} ({listed(names, 3)})."
                )
            return replace(assays, mirnas=assays.mirnas.with_values(pd.DataFrame(columns)))

        return replace(
            self,
            correlation=renamed(self.correlation),
            validation=[renamed(assays) for assays in self.validation],
            other_cancers=[renamed(assays) for assays in self.other_cancers],
        )


def tumours_and_normals(cohort: Cohort, case: Sequence[object], control: Sequence[object]) -> Cohort:
    """The samples that have one of these labels, relabelled `tumour` and `normal`."""
    if both := {label_key(label) for label in case} & {label_key(label) for label in control}:
        raise InputError(f"`case` and `control` both name {listed(both)}.")
    keys, new = cohort.labels.map(label_key), pd.Series(None, cohort.labels.index, dtype="str")
    for name, wanted in ((TUMOUR, case), (NORMAL, control)):
        found = keys.isin([label_key(label) for label in wanted])
        if not found.any():
            raise unknown_name(f"class of {cohort.provenance.name}", wanted[0], cohort.labels.dropna().unique())
        people = cohort.values.index[found] if cohort.patients is None else cohort.patients[found]
        if people.nunique(dropna=False) < _FEWEST_IN_CLASS:
            raise InputError(
                f"{cohort.provenance.name} has too few patients labelled {listed(wanted)}: {listed(people.unique())}. "
                f"At least {_FEWEST_IN_CLASS} are needed."
            )
        new[found] = name
    return replace(cohort, samples=cohort.samples.assign(label=new)).take(new.notna())
