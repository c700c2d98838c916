import json
import shutil
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest

from mirlib.datasets.simulate import simulate_cohort
from mirlib.errors import InputError
from mirlib.report import notebooks
from mirlib.report.claims import Claim, claims_of, judge
from mirlib.report.run import Run
from mirlib.report.scorecard import write_index, write_scorecard
from mirlib.store import write_document

CLAIM = Claim("x", "recall", 0.88, None, 0.03, "original", "not run", "")


@pytest.mark.parametrize(
    ("ours", "verdict"),
    [(0.91, "reproduced"), (0.85, "reproduced"), (0.9101, "differs"), (0.84, "differs"), (float("nan"), "not run")],
)
def test_the_tolerance_decides(ours, verdict):
    assert judge(CLAIM, ours).verdict == verdict


def test_a_claim_differs_only_if_every_reading_does():
    partly = judge(CLAIM, {"as written": 0.5, "as drawn": 0.9, "not at hand": float("nan")})
    assert (partly.verdict, partly.ours) == ("reproduced", 0.9)
    assert "1 of 2 readings" in partly.note and "as written: 0.5" in partly.note
    never = judge(CLAIM, pd.Series({"as written": 0.5, "as drawn": 0.7}))
    assert (never.verdict, never.ours) == ("differs", 0.7)


def test_a_statement_is_judged_by_its_truth():
    statement = replace(CLAIM, published=1, tolerance=0)
    assert [judge(statement, holds).verdict for holds in (np.True_, False)] == ["reproduced", "differs"]


def test_totals_keep_original_and_stand_in_data_apart(tmp_path):
    stand_in = replace(CLAIM, data="stand-in")
    claims = [judge(CLAIM, 0.88), judge(CLAIM, {"a": 0.88, "b": 0}), judge(stand_in, 0.88), judge(stand_in, 0)]
    results = {"claims": [asdict(claim) for claim in claims], "changed_parameters": [], "parameters": {}}
    for name, content in {"01_pca_biomarkers": {}, "00_start_here": {"claims": [], "simulated": True}}.items():
        write_document(tmp_path / name / "results.json", "results", results | content)
        shutil.copy(notebooks.find(name), tmp_path / name)
        (tmp_path / name / "report.html").touch()
    write_index(tmp_path)
    write_scorecard(tmp_path)
    index = (tmp_path / "index.html").read_text()
    totals = (
        "On original data: 2 reproduced (1 under only some readings of the paper). "
        "On stand-in data: 1 reproduced, 1 differing."
    )
    assert totals in index and totals in (tmp_path / "README.md").read_text()
    assert index.index("did not hold") < index.index("SIMULATED DATA")


def test_a_claim_without_tolerance_is_not_comparable():
    assert judge(replace(CLAIM, tolerance=None), 0.88).verdict == "not comparable"


@pytest.mark.parametrize(
    ("changes", "simulated", "verdict", "data"),
    [
        ({"seed": 5, "full": True}, False, "reproduced", "original"),
        ({"panel_size": 3}, False, "not comparable", "original"),
        ({"demo": True}, False, "not comparable", "simulated"),
        ({}, True, "not comparable", "simulated"),
    ],
)
def test_only_the_papers_analysis_on_real_data_is_compared(changes, simulated, verdict, data, tmp_path):
    name = "01_pca_biomarkers"
    run = Run(name, notebooks.defaults(notebooks.find(name)) | changes | {"out": tmp_path})
    if simulated:
        run.describe(simulate_cohort({"a": 2, "b": 2}))
    run.claim("01.panel_size", 12)
    run.finish()
    claims = {claim["id"]: claim for claim in json.loads((tmp_path / "results.json").read_text())["claims"]}
    assert (claims["01.panel_size"]["verdict"], claims["01.panel_size"]["data"]) == (verdict, data)
    assert claims["01.common_size"]["verdict"] == "not run"


@pytest.mark.parametrize("paper", ["01", "02", "03", "04", "05"])
def test_claim_files_are_well_formed(paper):
    claims = claims_of(paper).values()
    assert claims and all(claim.id.startswith(f"{paper}.") for claim in claims)
    assert {claim.data for claim in claims} <= {"original", "stand-in", "simulated"}
    # Only a stand-in can make a figure incomparable, and the note says why.
    assert all(claim.data != "original" and claim.note for claim in claims if claim.tolerance is None)


@pytest.mark.parametrize(
    ("changes", "message"), [({"samples": "s.csv"}, "Pass `matrix` too"), ({"matrix": "m.csv", "demo": True}, "--demo")]
)
def test_own_and_built_in_cohorts_are_never_mixed_up(changes, message, tmp_path):
    name = "01_pca_biomarkers"
    with pytest.raises(InputError, match=message):
        Run(name, notebooks.defaults(notebooks.find(name)) | changes | {"out": tmp_path})
