"""A search in the words of a manuscript: the methods paragraph, and the TRIPOD+AI checklist."""

from pathlib import Path

import pandas as pd

from mirlib import __version__
from mirlib.errors import listed
from mirlib.evaluate.search.nested import NestedResult
from mirlib.evaluate.search.performance import nested_performance
from mirlib.evaluate.search.permutation import PermutationTest
from mirlib.report.verdict import Verdict

_CHECKLIST = Path(__file__).parent / "templates" / "tripod.csv"
_FOR_CHECKLIST = ("formula", "abstention", "characteristics", "second_characteristics")


def write_up(result: NestedResult, test: PermutationTest, verdict: Verdict, **more: str) -> tuple[str, pd.DataFrame]:
    """The methods paragraph, with every caveat, and the items of TRIPOD+AI (Collins et al. 2024).

    An item that a run cannot answer is marked as left for the author.

    Parameters
    ----------
    result, test, verdict
        From `nested_cv`, `permutation_test` and `panel_verdict`.
    **more
        Sentences on further steps: `screening` (before pooling), `panel` (a given one's origin), `cohorts` (leaving
        one out), `validation`, `updating` (calibration to another laboratory), `planning` (the next study),
        `characteristics` and `second_characteristics` (of each cohort).
    """
    sentences = _sentences(result, test) | more | {"verdict": f"{verdict} Research use only."}
    sentences = {key: text.replace("**", "") for key, text in sentences.items() if text}
    checklist = pd.read_csv(_CHECKLIST, dtype=str, keep_default_na=False, index_col="item")
    answers = [
        " ".join(sentences[key] for key in keys.split() if key in sentences) for keys in checklist.pop("sentences")
    ]
    paragraph = " ".join(text for key, text in sentences.items() if key not in _FOR_CHECKLIST)
    return paragraph, checklist.assign(answer=[answer or "Left for the author." for answer in answers])


def _sentences(result: NestedResult, test: PermutationTest) -> dict[str, str]:
    study, final, candidates = result.study, result.final, result.search.eligible
    nested, names, n_folds = nested_performance(result), study.cohort.values.columns, len(result.repeats[0].winners)
    selectors, sizes, classifiers = (", ".join(map(str, dict.fromkeys(part))) for part in zip(*candidates, strict=True))
    classes = ", ".join(f"{name}: {size}" for name, size in study.sizes["samples"].items())
    recalls = (
        f"{row['recall']:.2f} ({row['low']:.2f} to {row['high']:.2f}) of {name}"
        for name, row in nested.by_class().iterrows()
    )
    aims = [
        f"It calls a case above a probability of {final.threshold:.3g}, a threshold set on held-out samples for a "
        f"{name} of {share:g}."
        for name, share in final.operating_point.items()
    ]
    return {
        "simulated": "These data are SIMULATED." * (study.cohort.provenance.kind == "simulated"),
        "samples": f"We analysed {len(study.codes):,} samples ({classes}) from {study.patients.max() + 1:,} patients, "
        f"with {study.classes[0]} as the control.",
        "software": f"The analysis was notebook 06 of mirlib {__version__}.",
        "checks": "Samples were screened for failed assays and for replicates, and the columns of the sample sheet "
        "and measures of assay quality were tested against the classes.",
        "notes": " ".join(study.notes),
        "normalization": _normalization(result),
        "predictors": f"Of {study.n_features:,} miRNAs, {len(study.normalization.features):,} were detected often "
        "enough to be candidates.",
        "candidates": f"We compared {len(candidates)} combinations of selector ({selectors}), panel size ({sizes}) and "
        f"linear classifier ({classifiers}) by their Brier score, preferring the smaller of two nearly equal panels.",
        "balance": "The classes were weighted equally in fitting and in calibration, and none was resampled.",
        "folds": f"We used {len(result.repeats)} repeats of stratified nested cross-validation, with {n_folds} outer "
        f"and {n_folds - 1} inner folds, keeping each patient's samples together. Normalisation, filtering, selection, "
        "the choice among combinations, calibration and any threshold were all learned within the training folds.",
        "measures": "We measured discrimination by the AUC (with DeLong's interval, clustered by patient) and by "
        "balanced accuracy, and calibration by the Brier score, the calibration slope and a calibration curve.",
        "performance": f"The whole procedure had {nested}, a Brier score of {nested.brier_score:.3f} and a "
        f"calibration slope of {nested.calibration_slope:.2f}. It called {listed(recalls, 20)} correctly. Repeating it "
        f"on {len(test.null)} permutations of the labels gave p = {test.p:.2g}.",
        "locking": f"The best combination ({final.method}) was refitted to all samples and locked. Its panel is "
        f"{listed(names[final.normalization.features], 100)}.",
        "output": "The model gives each class a probability, supposing that the classes are equally common. "
        + (aims[0] if aims else "It calls the likeliest class."),
        "formula": "The probabilities are the softmax of a weighted sum of the standardised panel. All coefficients "
        "are in model.json, which `mirlib predict` applies to each sample alone.",
        "abstention": "The model answers 'unknown' for a sample that lacks part of the panel or most of the "
        "reference, or that is unlike the training samples.",
    }


def _normalization(result: NestedResult) -> str:
    cohort, steps = result.study.cohort, result.final.normalization
    first = "No reference assay was at hand, so the values were taken to be normalised already."
    if len(steps.reference):
        how = "median Ct difference" if cohort.scale == "ct" else "median ratio"
        reference = listed(cohort.values.columns[steps.reference], 100)
        first = f"Each sample was normalised by its {how} to the training average over the reference: {reference}."
    if cohort.scale == "ct":
        return (
            f"{first} The sign was reversed, so that higher means more. An undetected miRNA (a blank, or a Ct of 40 "
            "or more) was set one cycle beyond its faintest normalised training value."
        )
    unit = {"counts": "one read", "intensity": f"{steps.offset:.3g}"}.get(cohort.scale, "1 RPM")
    logs = "" if cohort.scale == "log" else f" Values were log2-transformed after adding {unit}."
    return f"{first}{logs} A missing value was set to the miRNA's training mean."
