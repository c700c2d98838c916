"""Simulated study designs. Each takes a seed and the size of a planted effect in log2, which is 0 for no disease."""

from dataclasses import replace

import numpy as np
import pandas as pd

import mirlib as ml
from mirlib.datasets.simulate import mirna_names

N_MIRNAS = 100


def people(seed, effect, cases=20, controls=20, features=None):
    """True log2 levels, and a random generator for the laboratory."""
    sizes = {"case": cases, "control": controls}
    markers = 2 if features else 5
    cohort = ml.datasets.simulate_cohort(
        sizes, N_MIRNAS, "log", markers, effect, seed, batch_effect=0, features=features
    )
    return replace(cohort, samples=cohort.samples[["label"]]), np.random.default_rng([seed, 99])


def changed(cohort, shift=0, **columns):
    return replace(cohort, values=cohort.values + shift, samples=cohort.samples.assign(**columns))


def sequenced(cohort, rng, depth=3e5):
    shares = 2**cohort.values
    depths = depth * 2 ** rng.normal(0, 0.4, len(shares))
    expected = shares.mul(depths / shares.sum(axis=1), axis=0)
    return cohort.with_values(expected * 0 + rng.poisson(expected), "counts")


def amplified(cohort):
    ct = 37 - cohort.values
    return cohort.with_values(ct.where(ct < 38), "ct")


def repeated(cohort, rng, times, noise):
    """Each person several times, in a random order, under ids that give no hint."""
    rows = rng.permutation(np.repeat(np.arange(len(cohort.values)), times))
    ids = [f"S{number}" for number in range(len(rows))]
    values = cohort.values.iloc[rows].set_axis(ids) + rng.normal(0, noise, (len(rows), cohort.values.shape[1]))
    return replace(cohort, values=values, samples=cohort.samples.iloc[rows].set_axis(ids))


def is_case(cohort):
    return (cohort.labels == "case").to_numpy()


def plain(seed, effect=0):
    """20 against 20, counts"""
    return sequenced(*people(seed, effect))


def four_against_four(seed, effect=0):
    """4 against 4"""
    return sequenced(*people(seed, effect, 4, 4))


def imbalance(seed, effect=0):
    """8 against 48"""
    return sequenced(*people(seed, effect, 8, 48))


def triplicates(seed, effect=0):
    """12 against 12 in triplicate, Ct, with ids that give no hint"""
    cohort, rng = people(seed, effect, 12, 12)
    return amplified(repeated(cohort, rng, 3, 0.2))


def lanes(seed, effect=0):
    """Each library in one to four lanes"""
    cohort, rng = people(seed, effect, 12, 12)
    return sequenced(repeated(cohort, rng, rng.integers(1, 5, 24), 0.05), rng)


def visits(seed, effect=0):
    """Two visits a person, not declared, with noise of 0.6 of the spread between people"""
    cohort, rng = people(seed, effect, 14, 14)
    return sequenced(repeated(cohort, rng, 2, 0.35), rng)


def pairs(seed, effect=0):
    """15 declared pairs, with large differences between people"""
    cohort, rng = people(seed, effect, 15, 15)
    patient = np.tile(np.arange(15), 2)
    return sequenced(changed(cohort, rng.normal(0, 0.5, (15, N_MIRNAS))[patient], patient=patient), rng)


def plates(seed, effect=0):
    """Eight numbered plates, each of one class"""
    cohort, rng = people(seed, effect)
    plate = rng.permutation(8).repeat(5)
    return amplified(changed(cohort, rng.normal(0, 0.5, (8, N_MIRNAS))[plate], plate=plate + 1))


def balanced_plates(seed, effect=0):
    """Four plates, each with both classes alike"""
    cohort, rng = people(seed, effect)
    plate = np.arange(40) % 4
    return amplified(changed(cohort, rng.normal(0, 0.3, (4, N_MIRNAS))[plate], plate=plate + 1))


def uneven_batches(seed, effect=0):
    """Two batches that hold three quarters of one class each"""
    cohort, rng = people(seed, effect)
    batch = is_case(cohort) ^ (np.arange(40) % 4 == 0)
    return sequenced(changed(cohort, np.outer(batch, rng.normal(0, 0.7, N_MIRNAS)), kit=np.where(batch, "A", "B")), rng)


def dates(seed, effect=0):
    """Cases stored for longer, and miRNAs that decay"""
    cohort, rng = people(seed, effect)
    years = rng.uniform(0, 3, 40) + 2 * is_case(cohort)
    drawn = (pd.Timestamp("2024-01-01") - pd.to_timedelta(365 * years, "D")).strftime("%d/%m/%Y")
    return sequenced(changed(cohort, np.outer(years, rng.normal(0, 0.2, N_MIRNAS)), drawn=drawn), rng)


def depth(seed, effect=0):
    """Cases sequenced a twentieth as deeply"""
    cohort, rng = people(seed, effect)
    return sequenced(cohort, rng, np.where(is_case(cohort), 1.5e4, 3e5))


def failed_libraries(seed, effect=0):
    """Six libraries of about 17 reads, all cases"""
    cohort, rng = people(seed, effect, 24, 20)
    return sequenced(cohort, rng, np.where(np.arange(44) < 6, 17, 3e5))


def haemolysis(seed, effect=0):
    """More burst red cells in the cases, not recorded"""
    cohort, rng = people(seed, effect)
    from_red_cells = cohort.values.columns.str.fullmatch("hsa-miR-(451a|16|486-5p|92a)")
    return amplified(changed(cohort, np.outer(rng.normal(1.5 * is_case(cohort), 1), from_red_cells)))


def rna_input(seed, effect=0):
    """A quarter of the RNA in the cases, so that faint miRNAs go undetected"""
    cohort, _ = people(seed, effect)
    return amplified(changed(cohort, -2 * is_case(cohort)[:, None]))


def u6_and_spike_ins(seed, effect=0, input_gap=2):
    """Eight miRNAs with U6 and two spike-ins, and a quarter of the RNA in the cases"""
    cohort, rng = people(seed, effect, features=mirna_names(8))
    amount = rng.normal(-input_gap * is_case(cohort), 0.7)
    controls = {"U6": amount + cohort.values.median(axis=1), "UniSp6": 18, "cel-miR-39": 16}
    values = cohort.values.add(amount, axis=0).assign(**controls)
    return amplified(cohort.with_values(values + rng.normal(0, 0.15, values.shape)))


def small_table(seed, effect=0):
    """Eight miRNAs with U6 and two spike-ins"""
    return u6_and_spike_ins(seed, effect, input_gap=0)


def missing_block(seed, effect=0):
    """Three assays never run in the controls, and three in half of the cases; blanks in a Ct table"""
    cohort, rng = people(seed, effect)
    cohort, assays = amplified(cohort), rng.choice(50, 6, replace=False)
    cohort.values.iloc[20:, assays[:3]] = cohort.values.iloc[:10, assays[3:]] = np.nan
    return cohort


NO_EFFECT = [
    plain, four_against_four, imbalance, triplicates, lanes, visits, pairs, plates, uneven_batches, dates, depth,
    failed_libraries, haemolysis, rna_input, u6_and_spike_ins, missing_block,
]  # fmt: skip
SOUND = [plain, imbalance, triplicates, pairs, balanced_plates, small_table]
