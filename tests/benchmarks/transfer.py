"""The tissue model on other laboratories' cohorts: `python -m tests.benchmarks.transfer FOLDER [--model PATH]`.

FOLDER holds the two development cohorts of docs/methods/07.md. Each goes through `mirlib predict` as it is.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from mirlib.evaluate.metrics import proportion_interval


def endometrial(sheet):
    tumour = sheet["Proteomics_Tumor_Normal"] == "Tumor"
    return pd.DataFrame(
        {
            "group": tumour.map({True: "endometrial tumours", False: "normal uterus"}),
            "truth": tumour.map({True: "UCEC", False: "normal uterus"}),
        }
    )


def colorectal(sheet):
    normal = "normal " + sheet["site"].replace({"colorect": "colorectum"})
    group = sheet["type"].map({"tumor": "colorectal primaries", "metastasis": "colorectal metastases"})
    return pd.DataFrame({"group": group.fillna(normal), "truth": normal.where(group.isna(), "COAD/READ")})


COHORTS = [
    ("cptac_endometrial/endometrial_miRNA.cct.gz", "cptac_endometrial/endometrial_samples.tsv", endometrial),
    ("colorectal_metastases/counts.tsv.gz", "colorectal_metastases/samples.tsv", colorectal),
]


def predict(model, matrix):
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "origins.csv")
        command = [sys.executable, "-m", "mirlib", "predict", model, matrix, "--out", out]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return pd.read_csv(out, index_col="sample")


def summary(calls):
    right, unknown = calls["best_guess"] == calls["truth"], calls["prediction"] == "unknown"
    low, high = proportion_interval(right.sum(), len(calls))
    return pd.Series(
        {
            "samples": len(calls),
            "best guess right": right.mean(),
            "low": low,
            "high": high,
            "in top three": calls[["best_guess", "second", "third"]].eq(calls["truth"], axis=0).any(axis=1).mean(),
            "mean probability": calls["probability"].mean(),
            "unknown": unknown.mean(),
            "right if answered": right[~unknown].mean(),
        }
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="tissue")
    args = parser.parse_args()
    calls = pd.concat(
        predict(args.model, args.folder / matrix).join(truths(pd.read_csv(args.folder / sheet, sep="\t", index_col=0)))
        for matrix, sheet, truths in COHORTS
    )
    print(calls.groupby("group").apply(summary).astype({"samples": int}).round(3).to_string())


if __name__ == "__main__":
    main()
