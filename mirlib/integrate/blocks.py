"""The miRNAs and the genes of one study, and how they go together."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property, reduce

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort, Provenance, patient_codes
from mirlib.errors import listed
from mirlib.evaluate.splits import shuffled_labels
from mirlib.integrate.screen import SCORES, screen_markers
from mirlib.preprocess.gaps import complete_log
from mirlib.preprocess.scales import standardized

_BLOCK_OF = {"mirna": "miRNA", "gene": "mRNA"}


def _positions(names: pd.Series, features: pd.Index) -> np.ndarray:
    """Each name's position among the features, or -1. A name that recurs is looked up once."""
    codes, distinct = pd.factorize(names)
    return features.get_indexer(distinct.astype(features.dtype))[codes]


class Blocks(dict[str, Cohort]):
    """A dictionary with a `miRNA` cohort, an `mRNA` cohort or both, of the same samples or of different ones.

    Correlations and marker scores are remembered, so make a new one rather than changing its cohorts.

    Parameters
    ----------
    name
        What tables call the study.
    cohorts
        The cohort of each block. A sample that is in both has the same id in both.
    """

    def __init__(self, name: str, cohorts: Mapping[str, Cohort]) -> None:
        super().__init__(cohorts)
        self.name = name
        # The last row stays NaN, for the features that are not measured.
        self._scores = {block: np.full((part.values.shape[1] + 1, len(SCORES)), np.nan) for block, part in self.items()}

    @cached_property
    def shared(self) -> pd.Index:
        """The ids of the samples that every block has."""
        return reduce(pd.Index.intersection, (cohort.values.index for cohort in self.values()))

    @property
    def is_paired(self) -> bool:
        """Whether eight samples or more have both miRNAs and genes."""
        return len(self) == 2 and len(self.shared) >= 8

    @cached_property
    def samples(self) -> pd.DataFrame:
        """Every sample's `label`, a number for its `patient`, and the `blocks` that measured it."""
        tables = [cohort.samples.filter(["label", "patient"]).assign(blocks=block) for block, cohort in self.items()]
        rows = pd.concat(tables).groupby(level=0, sort=False)
        table = rows.first().assign(blocks=rows["blocks"].sum())
        return table.assign(patient=patient_codes(table.get("patient"), len(table)))

    @cached_property
    def correlations(self) -> pd.DataFrame:
        """Pearson's r of each miRNA (a row) with each gene, over the shared samples."""
        mirnas, genes = (self[block].values.loc[self.shared] for block in ("miRNA", "mRNA"))
        left, right = (standardized(values.to_numpy()).astype(np.float32) for values in (mirnas, genes))
        return pd.DataFrame(left.T / (len(left) - 1) @ right, mirnas.columns, genes.columns, copy=False)

    def correlate(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """The pairs whose miRNA and gene are both measured, with their correlation `r`.

        Parameters
        ----------
        pairs
            A table with the columns `mirna` and `gene`. These become categories of all the measured features.
        """
        r = self.correlations
        row, column = _positions(pairs["mirna"], r.index), _positions(pairs["gene"], r.columns)
        mirnas, genes = pd.Categorical.from_codes(row, r.index), pd.Categorical.from_codes(column, r.columns)
        return pairs.assign(mirna=mirnas, gene=genes, r=r.to_numpy()[row, column])[(row >= 0) & (column >= 0)]

    def screen(self, pairs: pd.DataFrame, kind: str) -> pd.DataFrame:
        """The pairs with the scores that `screen_markers` gives their miRNA or their gene, as `mirna_ba` and so on.

        Parameters
        ----------
        pairs
            A table with the column `kind`. A feature that is not measured gets NaN.
        kind
            `mirna` or `gene`.
        """
        cohort, known = self[_BLOCK_OF[kind]], self._scores[_BLOCK_OF[kind]]
        rows = _positions(pairs[kind], cohort.values.columns)
        if len(new := np.setdiff1d(rows[np.isnan(known[rows, 0])], -1)):
            known[new] = screen_markers(cohort, cohort.values.columns[new])
        return pd.concat([pairs, pd.DataFrame(known[rows], pairs.index, [f"{kind}_{name}" for name in SCORES])], axis=1)

    def without(self, ids: Iterable[str]) -> Blocks:
        """The other samples.

        Parameters
        ----------
        ids
            The samples to leave out. Ids that no block has are ignored.
        """
        return Blocks(self.name, {block: part.take(~part.values.index.isin(ids)) for block, part in self.items()})

    def shuffled(self, rng: np.random.Generator) -> Blocks:
        """The same values with the labels shuffled by patient. Each block keeps its class sizes.

        Parameters
        ----------
        rng
            The source of the shuffle.
        """
        people, (codes, classes) = self.samples, pd.factorize(self.samples["label"], sort=True)
        codes = shuffled_labels(codes, people["patient"].to_numpy(), pd.factorize(people["blocks"])[0], rng)
        labels = pd.Series(classes[codes], people.index)
        new = {block: replace(cohort, samples=cohort.samples.assign(label=labels)) for block, cohort in self.items()}
        return Blocks(self.name, new)

    def joined(self) -> Cohort:
        """The shared samples as one cohort on a log scale, whose columns are (block, feature).

        The first block that has labels gives the sample table. The provenance's notes name what is left out.
        """
        parts, notes = {block: complete_log(cohort.take(self.shared)).values for block, cohort in self.items()}, []
        for block, cohort in self.items():
            if len(alone := cohort.values.index.difference(self.shared)):
                notes.append(f"Left out, because another assay lacks them: {block} samples {listed(alone)}.")
            if len(gaps := cohort.values.columns.difference(parts[block].columns)):
                notes.append(f"Left out, because some sample lacks a value: {block} features {listed(gaps)}.")
        first = max(self.values(), key=lambda cohort: "label" in cohort.samples)
        provenance = Provenance(" and ".join(self), first.provenance.kind, notes=tuple(notes))
        values = pd.concat(parts, axis=1, names=["block", "feature"])
        return Cohort(values, first.samples.loc[self.shared], "log", provenance)
