"""`mirlib predict` and `mirlib calibrate`: a stored model and a user's file in, one file out."""

from dataclasses import replace
from pathlib import Path

from mirlib.bundled import TISSUE_MODEL
from mirlib.cohort import Cohort
from mirlib.datasets.mirbase import load_mirbase
from mirlib.datasets.user import ScaleInDoubtError, load_cohort
from mirlib.errors import InputError, listed
from mirlib.models.panel import PanelModel
from mirlib.models.panel_calibration import class_codes
from mirlib.models.tissue.model import TissueModel
from mirlib.store import DOCUMENT_START, make_way, read_document, write_csv


def write_predictions(model: str, file: str, out: Path, scale: str | None, tumours: bool = False) -> str:
    """Write the predictions, and return a summary of what was read and called."""
    path = TISSUE_MODEL if model == "tissue" else Path(model)
    if read_document(path, "panel", "tissue")["kind"] == "tissue":
        tissue = TissueModel.load(path)
        cohort, simulated = load_cohort(file, scale=scale, expected_scale="rpm", keep_unlabelled=True), tissue.simulated
        predictions = tissue.predict(cohort, load_mirbase(required=False), tumours=tumours)
    elif tumours:
        raise InputError(f"--tumours is for a tissue-of-origin model, and {model} is a panel. Leave it out.")
    else:
        panel = PanelModel.load(path)
        cohort = _samples_for(panel, file, scale)
        predictions, simulated = panel.predict(cohort, load_mirbase(required=False)), panel.training.simulated
    make_way(out, b"sample,prediction,probability", inputs=[path, file.partition("#")[0], file])
    write_csv(predictions, out)
    calls = listed(f"{label} {count}" for label, count in predictions["prediction"].value_counts().items())
    n_foreign = predictions["note"].str.contains("mirlib calibrate").sum()
    lines = [
        *cohort.provenance.notes,
        "SIMULATED: this model was trained on simulated data." * simulated,
        f"{n_foreign} of {len(predictions)} samples are unlike those that the model knows. If they come from another "
        "laboratory or assay, run `mirlib calibrate` on a few of known class, and trust no call until then."
        * bool(n_foreign),
        f"Wrote {out}: {calls}. Research use only.",
    ]
    return "\n".join(filter(None, lines))


def write_calibration(model: str, file: str, samples: str, label: str | None, scale: str | None, out: Path) -> str:
    """Write the panel as calibrated on the local samples, and return what they showed."""
    path = TISSUE_MODEL if model == "tissue" else Path(model)
    panel = PanelModel.load(path)
    cohort = load_cohort(file, samples, label=label, scale=scale, keep_controls=True, listed_only=True)
    if label is None:
        # A column such as `smoker` can say "no" too, so the one that names most of the classes is taken.
        named = {name: len({*class_codes(column, panel.classes)} - {-1}) for name, column in cohort.samples.items()}
        columns = [name for name, count in named.items() if count == max(1, *named.values())]
        if len(columns) != 1 and "label" not in columns:
            raise InputError(
                f"Name the column that holds the classes ({listed(panel.classes)}) with --label. One is needed even "
                "if all are controls. "
                f"Those in {samples} are: {listed(cohort.samples.columns, 20) or 'only the ids'}."
            )
        labels = cohort.samples["label" if "label" in columns else columns[0]]
        cohort = replace(cohort, samples=cohort.samples.assign(label=labels))
    codes = class_codes(cohort.labels, panel.classes)
    if codes.max() == 0 and len(others := cohort.labels[codes < 0].dropna().unique()):
        # These may be the cases under another name or, beside "no" or 0, even the controls.
        raise InputError(
            f"These labels in {samples} are none of the model's classes: {listed(others)}. Write the classes as the "
            f"model does ({listed(panel.classes)}), and leave out samples of any other."
        )
    calibrated = panel.calibrate(cohort, load_mirbase(required=False))
    make_way(out, DOCUMENT_START, inputs=[path, file.partition("#")[0], file, samples])
    calibrated.save(out)
    return "\n".join(
        [*cohort.provenance.notes, *_account(panel, calibrated, cohort), f"Wrote {out}. Research use only."]
    )


def _samples_for(panel: PanelModel, file: str, scale: str | None) -> Cohort:
    """In doubt, the model's own scale is taken, provided that the model would abstain if that were wrong."""
    try:
        # A panel may be normalised by a reference RNA such as U6.
        return load_cohort(file, scale=scale, expected_scale=panel.scale, keep_controls=True, keep_unlabelled=True)
    except ScaleInDoubtError as doubt:
        if f" {panel.scale} (" not in doubt.question or not (panel.profiles or panel.farthest):
            raise
        return _samples_for(panel, file, panel.scale)


def _account(panel: PanelModel, calibrated: PanelModel, cohort: Cohort) -> list[str]:
    """What was used, how sure the threshold is, and whether the panel works here."""
    found = calibrated.calibration
    assert found is not None
    unused, (specificity, low, high) = cohort.labels.count() - sum(found.samples.values()), found.specificity
    lost = [mirna.name for mirna in panel.mirnas if mirna not in calibrated.mirnas]
    if found.p is None:
        verdict = "Controls alone cannot show that the panel separates the classes here. A few known cases would."
    else:
        verdict = (found.doubt or "the local samples separate in the expected direction").capitalize()
        verdict += f" (AUC {found.auc:.2f}, one-sided p = {found.p:.2g})."
    lines = [
        "SIMULATED: this model rests on simulated data." * calibrated.training.simulated,
        f"Calibrated on: {listed(f'{name} {count}' for name, count in found.samples.items())}.",
        f"{unused} labelled samples were not used: they failed, repeat a patient, or are of a class that has under 3 "
        f"or is none of the model's ({listed(panel.classes)})." * bool(unused),
        f"The new panel does without these miRNAs, which are absent or undetected: {listed(lost, 20)}." * bool(lost),
        f"With so few samples the threshold is uncertain. It should pass {specificity:.0%} of new controls, with a "
        f"95% interval of {low:.0%} to {high:.0%}. More samples would narrow that.",
        verdict,
        "The cases score no higher than the controls, so the new model answers `unknown` for every sample. Check "
        "the labels and --scale; if they are right, the panel does not work here." * found.failed,
        "Do not rely on its calls until more samples show that it works here." * bool(found.doubt and not found.failed),
    ]
    return list(filter(None, lines))
