"""The tissue model on other laboratories' cohorts: `python -m tests.benchmarks.transfer FOLDER [--model PATH]`.

FOLDER holds the development cohorts of docs/methods/07.md. Each goes through `mirlib predict` as it is.
"""

import argparse
import contextlib
import io
import tempfile
from pathlib import Path

import pandas as pd

from mirlib import cli
from mirlib.models.tissue.labels import CANCERS


def endometrial(sample):
    return ("endometrial tumours", "UCEC") if sample["Proteomics_Tumor_Normal"] == "Tumor" else ("uterus", "uterus")


def colorectal(sample):
    organ = sample["site"].replace("colorect", "colorectum")
    tumours = {"tumor": ("colorectal primaries", "COAD/READ"), "metastasis": ("colorectal metastases", "COAD/READ")}
    return tumours.get(sample["type"], (organ, organ))


def lung(sample):
    return {"control": "lung, controls", "COPD": "lung, COPD"}.get(sample["label"], "lung, fibrosis"), "lung"


COHORTS = {
    "cptac_endometrial": endometrial,
    "colorectal_metastases": colorectal,
    "fibrosis_sequencing": lung,
    "vesicles_PRJNA779718": lambda _: ("vesicles, PRJNA779718", "plasma or platelets"),
    "vesicles_PRJNA290097": lambda _: ("vesicles, PRJNA290097", "plasma or platelets"),
}


def predict(model, matrix, *options):
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        out = Path(folder, "origins.csv")
        assert cli.main(["predict", model, str(matrix), "--out", str(out), *options]) == 0
        return pd.read_csv(out, index_col="sample")["prediction"]


def outcomes(model, folder, group_and_truth):
    (matrix,), (sheet,) = folder.glob("*.gz"), folder.glob("*samples.tsv")
    default, confirmed = predict(model, matrix), predict(model, matrix, "--tumours")
    samples = pd.read_csv(sheet, sep="\t", index_col=0).loc[default.index]
    group, truth = (samples.apply(group_and_truth, axis=1).str[part] for part in (0, 1))
    shares = {
        "right": default == truth,
        "cancer named": default.isin(CANCERS),
        "unknown": default == "unknown",
        "right with --tumours": (confirmed == truth).where(truth.isin(CANCERS)),
    }
    return pd.DataFrame(shares).astype(float).groupby(group).mean().assign(samples=group.value_counts())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="tissue")
    args = parser.parse_args()
    table = pd.concat(outcomes(args.model, args.folder / name, truths) for name, truths in COHORTS.items())
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
