"""Panels in other laboratories: `python -m tests.benchmarks.panel_transfer [FOLDER]`.

The liver and IBD cohorts come from the catalog. FOLDER adds the uterus, fibrosis and vesicle cohorts of
docs/methods/08.md. A panel is trained as notebook 06 does by default, with five unlabelled samples of the other
cohort as `measurable`, and is then scored by the methods behind `mirlib calibrate` and `mirlib predict`.
"""

import argparse
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import pandas as pd

import mirlib as ml
from mirlib.datasets import blood, liver, tcga
from mirlib.evaluate import design_study, nested_cv, plan_search, stratified_folds


def two_classes(cohort, case, control):
    cohort = cohort.with_labels(case, control)
    return replace(cohort, samples=cohort.samples.assign(label=cohort.labels.map({case: "case", control: "control"})))


def tidy(folder, scale, case, control):
    cohort = ml.load_cohort(folder / "matrix.tsv.gz", folder / "samples.tsv", label="label", scale=scale)
    return two_classes(cohort, case, control)


def problems(folder):
    yield "liver", {name: two_classes(cohort, "tumour", "normal") for name, cohort in liver.cohorts().items()}
    for problem, case in (("Crohn's disease", "CD"), ("colitis", "UC")):
        yield problem, {country: two_classes(blood.ibd(country), case, "HC") for country in ("germany", "sweden")}
    if folder is None:
        return
    everyone = tcga.tcga_samples()
    uterus = two_classes(everyone.take(everyone.samples["project"] == "TCGA-UCEC"), "UCEC", "normal uterus")
    files = [folder / "cptac_endometrial" / name for name in ("endometrial_miRNA.cct.gz", "endometrial_samples.tsv")]
    cptac = ml.load_cohort(*files, label="Proteomics_Tumor_Normal", scale="log_rpm")
    yield "uterus", {"TCGA-UCEC": uterus, "CPTAC": two_classes(cptac, "Tumor", "Adjacent_normal")}
    lungs = {"fibrosis_array": "log", "fibrosis_sequencing": "counts"}
    yield "fibrosis", {name: tidy(folder / name, scale, "IPF", "control") for name, scale in lungs.items()}
    plasma, classes = (
        {"vesicles_PRJNA779718": "counts", "vesicles_PRJNA290097": "rpm"},
        ("Colorectal cancer", "Healthy donor"),
    )
    yield "vesicles", {name: tidy(folder / name, scale, *classes) for name, scale in plasma.items()}


def train(cohort, mirbase, measurable=None, n_repeats=5, **choices):
    if measurable is not None:
        (shared,) = ml.models.shared_features([design_study(cohort, "case", "control").cohort], mirbase, measurable)
        choices["measurable"] = shared.values.columns
        cohort = cohort if shared.values.columns.isin(cohort.values.columns).all() else shared
    study = design_study(cohort, "case", "control")
    # The permutation p changes only the note of a call.
    return ml.models.lock_panel(nested_cv(study, plan_search(study, mirbase, **choices), n_repeats), 0.01, mirbase)


def abroad(home, other, mirbase, **choices):
    model = train(home, mirbase, other.take(other.values.sample(5, random_state=0).index), **choices)
    validation = ml.models.validate_panel(model, home, other, mirbase, n_draws=50)
    table, locked = validation.comparison, validation.comparison.loc["locked"]
    return {
        "AUC": validation.performance.auc,
        "locked, best guess": validation.performance.balanced_accuracy,
        "locked, unknown": locked["unknown"],
        "locked, sure and wrong": locked["sure and wrong"],
        **{name.removeprefix("calibrated on "): value for name, value in table["balanced accuracy"].iloc[1:].items()},
        "calibrated, unknown": table["unknown"].iloc[1:].mean(),
        "calibrated, sure and wrong": table["sure and wrong"].iloc[1:].mean(),
        "warned": table["warned"].iloc[-1],
    }


def unknown_at_home(cohort, mirbase):
    calls = []
    for seen, unseen in stratified_folds(cohort.labels, 5, groups=cohort.patients):
        ids = cohort.values.index
        model = train(
            cohort.take(ids[seen]), mirbase, None, 1, selectors="t-test", classifiers="logistic", panel_size=20
        )
        calls.append(model.predict(cohort.take(ids[unseen]), mirbase)["prediction"])
    return (pd.concat(calls) == "unknown").mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    mirbase, pairs, homes = ml.datasets.load_mirbase(), {}, {}
    for problem, cohorts in problems(parser.parse_args().folder):
        homes |= {(problem, name): unknown_at_home(cohort, mirbase) for name, cohort in cohorts.items()}
        pairs |= {(problem, a, b): abroad(cohorts[a], cohorts[b], mirbase) for a, b in permutations(cohorts, 2)}
    table, home = pd.DataFrame(pairs).T, pd.Series(homes, name="unknown at home")
    means = table.groupby(level=0, sort=False).mean().join(home.groupby(level=0).mean())
    print(table.round(3).to_string(), home.round(3).to_string(), means.round(3).to_string(), sep="\n\n")


if __name__ == "__main__":
    main()
