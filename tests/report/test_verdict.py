import pandas as pd
import pytest

import mirlib as ml

AGE = pd.DataFrame({"column": ["age", "sex"], "AUC": [0.99, 0.5], "by class": "...", "confounded": [True, False]})


def gain(low):
    table = pd.DataFrame([[low + 0.003, low, low + 0.01]], columns=["AUC", "low", "high"])
    table.attrs["covariates"] = "age"
    return table


def abroad(low):
    return pd.DataFrame([[0.7, low, 0.9]], ["Sweden"])


@pytest.mark.parametrize(
    ("evidence", "level", "reason"),
    [
        ({"p": 0.05, "confounders": AGE}, "no signal", "p = 0.05"),
        ({"confounders": AGE}, "confounded", "age"),
        ({"confounders": AGE, "added": gain(0.001), "elsewhere": abroad(0.6)}, "confounded", "+0.004"),
        ({"confounders": AGE, "added": gain(0.1)}, "qualified signal", "age"),
        ({"added": gain(-0.01)}, "qualified signal", "Beyond age"),
        ({"elsewhere": abroad(0.45)}, "not replicated", "Sweden"),
        ({"doubts": ["It abstains."]}, "qualified signal", "It abstains."),
        ({"confounders": AGE[1:], "added": gain(0.1)}, "signal", "not been tested"),
        ({"elsewhere": abroad(0.6)}, "signal", "Sweden"),
    ],
)
def test_the_gravest_reason_decides(evidence, level, reason):
    verdict = ml.panel_verdict(**{"p": 0.01} | evidence)
    assert verdict.level == level
    assert reason in str(verdict) and "sex" not in str(verdict)
