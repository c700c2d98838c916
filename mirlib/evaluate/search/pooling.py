"""Several cohorts as one."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from mirlib.cohort import Cohort, Provenance, label_key
from mirlib.errors import InputError
from mirlib.preprocess.scales import log_levels


def pool_cohorts(cohorts: Mapping[str, Cohort]) -> Cohort:
    """Stack cohorts on the features that all of them have, with each sample's cohort in the column `site`.

    Cohorts on one scale keep it. Otherwise all become log2 levels, in which an undetected value lies 1 below that
    feature's lowest in its cohort. Nothing is centred. Sample ids are prefixed with the cohort's name, but patient
    ids are not: one id is one person, in whichever cohort.

    Parameters
    ----------
    cohorts
        By name. Pass them through `shared_features` first if they spell their miRNAs differently.
    """
    scales, sources = {each.scale for each in cohorts.values()}, [each.provenance for each in cohorts.values()]
    tables = {name: each.values if len(scales) == 1 else _logs(each) for name, each in cohorts.items()}
    values = pd.concat(tables, join="inner")
    if values.empty:
        raise InputError("The cohorts have no feature in common. Match their names with `shared_features`.")
    samples = pd.concat([each.samples.assign(site=name) for name, each in cohorts.items()])
    samples.index = values.index = pd.Index([f"{name}: {sample}" for name, sample in values.index])
    if "label" in samples:
        # "Tumour" in one sheet and "tumour" in another are one class, under its first spelling.
        samples["label"] = samples["label"].groupby(samples["label"].map(label_key, "ignore")).transform("first")
    source = Provenance(
        " + ".join(cohorts),
        "simulated" if any(each.kind == "simulated" for each in sources) else "user",
        checksums={name: checksum for each in sources for name, checksum in each.checksums.items()},
    )
    return Cohort(values, samples, scales.pop() if len(scales) == 1 else "log", source)


def _logs(cohort: Cohort) -> pd.DataFrame:
    levels = pd.DataFrame(log_levels(cohort), cohort.values.index, cohort.values.columns)
    undetected = np.isneginf(levels)
    return levels.mask(undetected, levels.mask(undetected).min() - 1, axis=1)
