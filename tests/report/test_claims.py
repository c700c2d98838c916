import json
from dataclasses import replace

import pytest

from mirlib.datasets.simulate import simulate_cohort
from mirlib.errors import InputError
from mirlib.report import notebooks
from mirlib.report.claims import Claim, claims_of, judge
from mirlib.report.run import Run

CLAIM = Claim("x", "recall", 0.88, None, 0.03, "original", "not run", "")


@pytest.mark.parametrize(
    ("ours", "verdict"),
    [(0.91, "reproduced"), (0.85, "reproduced"), (0.9101, "differs"), (0.84, "differs"), (float("nan"), "not run")],
)
def test_the_tolerance_decides(ours, verdict):
    assert judge(CLAIM, ours).verdict == verdict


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


@pytest.mark.parametrize(
    ("changes", "message"), [({"samples": "s.csv"}, "Pass `matrix` too"), ({"matrix": "m.csv", "demo": True}, "--demo")]
)
def test_own_and_built_in_cohorts_are_never_mixed_up(changes, message, tmp_path):
    name = "01_pca_biomarkers"
    with pytest.raises(InputError, match=message):
        Run(name, notebooks.defaults(notebooks.find(name)) | changes | {"out": tmp_path})
