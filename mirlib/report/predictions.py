"""`mirlib predict`: a stored model, a user's file, and one table of predictions."""

from pathlib import Path

from mirlib.bundled import TISSUE_MODEL
from mirlib.datasets.mirbase import load_mirbase
from mirlib.datasets.user import load_cohort
from mirlib.errors import InputError, listed
from mirlib.models.panel import PanelModel
from mirlib.models.tissue.model import TissueModel
from mirlib.store import read_document, write_csv


def write_predictions(model_name: str, file: str, out: Path, scale: str | None) -> str:
    """Write the predictions, and return a summary of what was read and called."""
    path = TISSUE_MODEL if model_name == "tissue" else Path(model_name)
    if out.resolve() in (path.resolve(), Path(file.partition("#")[0]).resolve(), Path(file).resolve()):
        raise InputError(f"--out would overwrite {out}, which is an input. Choose another name.")
    if out.is_dir():
        raise InputError(f"--out names the file to write, such as {out / 'predictions.csv'}, not a folder.")
    model: PanelModel | TissueModel
    if read_document(path, "panel", "tissue")["kind"] == "panel":
        model = PanelModel.load(path)
        # A panel may be normalised by a reference RNA such as U6.
        cohort = load_cohort(file, scale=scale, expected_scale=model.scale, keep_controls=True, keep_unlabelled=True)
        simulated = model.training.simulated
    else:
        model = TissueModel.load(path)
        cohort = load_cohort(file, scale=scale, expected_scale="rpm", keep_unlabelled=True)
        simulated = model.simulated
    predictions = model.predict(cohort, load_mirbase(required=False))
    write_csv(predictions, out)
    calls = (f"{label} {count}" for label, count in predictions["prediction"].value_counts().items())
    warning = ["SIMULATED: this model was trained on simulated data."] if simulated else []
    return "\n".join([*cohort.provenance.notes, *warning, f"Wrote {out}: {listed(calls)}. Research use only."])
