"""R's answers on small simulated inputs. `generate.R` wrote them, and each file names its versions."""

import json
from pathlib import Path

import numpy as np


def cases(name):
    document = json.loads((Path(__file__).parent / f"{name}.json").read_text(encoding="utf-8"))
    return [{key: np.array(value) for key, value in case.items()} for case in document["cases"]]
