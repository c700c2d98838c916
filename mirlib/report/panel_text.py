"""The sentences of a biomarker report that depend on what was measured and found."""

from mirlib import __version__
from mirlib.errors import listed
from mirlib.evaluate.search.nested import NestedResult
from mirlib.evaluate.search.performance import nested_performance
from mirlib.evaluate.search.permutation import PermutationTest
from mirlib.evaluate.search.study import Study
from mirlib.models.panel import PanelModel
from mirlib.models.panel_validation import Validation


def normalization(study: Study) -> str:
    """How the values were normalised, in the past tense of a methods section."""
    scale, n_reference, offset = study.cohort.scale, len(study.reference), study.normalization.offset
    if n_reference:
        how = "median Ct difference" if scale == "ct" else "median ratio"
        assays = "reference assay" + "s" * (n_reference > 1)
        first = f"Each sample was normalised by its {how} to the training average over {n_reference} {assays}."
    else:
        first = "No reference assay was at hand, so the values were taken to be normalised already."
    if scale == "ct":
        return (
            f"{first} The sign was reversed, so that higher means more. An undetected miRNA (a blank, or a Ct of 40 "
            "or more) was set one cycle beyond its faintest normalised training value."
        )
    unit = {"counts": "one read", "intensity": f"{offset:.3g}"}.get(scale, "1 RPM")
    logs = "" if scale == "log" else f" Values were log2-transformed after adding {unit}."
    return f"{first}{logs} A missing value was set to the miRNA's training mean."


def what_to_measure(model: PanelModel) -> str:
    panel = f"**What to measure.** The panel's {len(model.mirnas)} miRNAs, on the same kind of assay (`{model.scale}`)"
    if not model.reference:
        return f"{panel}. The model has no reference assay, so normalise new samples exactly as these were."
    return (
        f"{panel}, and the reference that each sample is normalised by: "
        f"{listed((mirna.name for mirna in model.reference), 100)}. At least half of the reference must be detected. "
        "Nothing else is needed, and no other sample."
    )


def signal(result: NestedResult, test: PermutationTest) -> str:
    """The answer to "is there a biomarker in here?"."""
    classes = result.study.classes
    figures = (
        f"In nested cross-validation of {' against '.join(reversed(classes))}: {nested_performance(result)}; chance is "
        f"a balanced accuracy of {1 / len(classes):.2f}. Permutation p = {test.p:.2g}"
    )
    if test.p >= 0.05:
        return f"**No signal was found.** The search did not clearly beat shuffled labels. {figures}."
    smallest = "" if (test.null >= test.observed).any() else f", the smallest that {len(test.null)} shuffles can give"
    return f"**There is a signal.** {figures}{smallest}."


def recommendation(model: PanelModel) -> str:
    names = listed((mirna.name for mirna in model.mirnas), 5)
    if model.training.permutation_p >= 0.05:
        return f"No panel can be recommended. For the record, `model.json` holds the best-scoring one: {names}."
    return f"The recommended panel ({model.training.method}) is {names}."


def methods(result: NestedResult, test: PermutationTest, model: PanelModel, validation: Validation | None) -> str:
    """A paragraph for a paper."""
    study, candidates, n_folds = result.study, result.search.eligible, result.repeats[0].folds.max() + 1
    selectors, sizes, classifiers = (", ".join(map(str, dict.fromkeys(part))) for part in zip(*candidates, strict=True))
    classes = ", ".join(f"{name}: {size}" for name, size in study.sizes["samples"].items())
    n_patients = study.patients.max() + 1
    grouped = (
        f", keeping the samples of each of {n_patients} patients together" if n_patients < len(study.codes) else ""
    )
    sentences = [
        "These data are SIMULATED." if model.training.simulated else "",
        f"We analysed {study.assay.is_candidate.sum():,} miRNAs in {len(study.codes):,} samples ({classes}) with "
        f"mirlib {__version__}.",
        normalization(study),
        f"We compared {len(candidates)} combinations of selector ({selectors}), panel size ({sizes}) and classifier "
        f"({classifiers}) in {len(result.repeats)} repeats of stratified nested cross-validation, with {n_folds} outer "
        f"and {n_folds - 1} inner folds{grouped}.",
        "Normalisation, filtering of rarely detected miRNAs, selection, the choice among combinations and calibration "
        "were all learned within the training folds.",
        f"The whole procedure had {nested_performance(result)}; repeating it on {len(test.null)} permutations of the "
        f"labels gave p = {test.p:.2g}.",
        f"The best combination ({model.training.method}) was refitted to all samples and locked.",
    ]
    if validation is not None:
        n_samples = len(validation.predictions)
        sentences.append(
            f"Applied unchanged to {n_samples} samples of a second cohort, it had {validation.performance}."
        )
    return " ".join(sentences).strip()
