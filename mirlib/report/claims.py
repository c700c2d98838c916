"""The papers' published figures (`data/claims/`), and the verdict on ours."""

import csv
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from mirlib.bundled import DATA

COLUMNS = ["id", "claim", "published", "ours", "tolerance", "data", "verdict", "note"]
VERDICTS = ["reproduced", "differs", "not comparable", "not run"]
# One figure, or one for each reading of a paper that allows several.
Ours = float | Mapping[str, float]


@dataclass(frozen=True)
class Claim:
    id: str
    claim: str
    published: float
    ours: float | None
    tolerance: float | None
    data: str
    verdict: str
    note: str


def claims_of(notebook: str) -> dict[str, Claim]:
    """A notebook's claims by id, none of them run yet."""
    path = DATA / "claims" / f"{notebook.partition('_')[0]}.tsv"
    if not path.is_file():
        return {}
    return {
        row["id"]: Claim(
            id=row["id"],
            claim=row["claim"],
            published=float(row["published"]),
            ours=None,
            tolerance=float(row["tolerance"]) if row["tolerance"] else None,
            data=row["data"],
            verdict="not run",
            note=row["note"] or "",
        )
        for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines(), delimiter="\t")
    }


def judge(claim: Claim, ours: Ours, note: str = "", obstacle: str = "") -> Claim:
    """The claim with our figure and its verdict. An `obstacle` is a reason why the two cannot be compared.

    Of several readings the nearest is judged, so that a claim differs only if all do. The note lists them all.
    """
    given = ours.items() if hasattr(ours, "items") else [("", ours)]
    readings = {name: float(value) for name, value in given if not math.isnan(value)}
    note = obstacle or note or claim.note
    if not readings:
        return replace(claim, note=note)
    # The margin is for binary fractions only: 0.91 - 0.88 must count as 0.03.
    margin = (claim.tolerance or 0) * (1 + 1e-9)
    n_within = sum(abs(value - claim.published) <= margin for value in readings.values())
    comparable = not obstacle and claim.tolerance is not None
    if len(readings) > 1:
        figures = "; ".join(f"{name}: {value:.4g}" for name, value in readings.items())
        count = f"Holds under {n_within} of" if comparable else "The nearest of"
        note = f"{count} {len(readings)} readings, tried with the published figure known ({figures}). {note}".strip()
    verdict = "not comparable" if not comparable else "reproduced" if n_within else "differs"
    nearest = min(readings.values(), key=lambda value: abs(value - claim.published))
    return replace(claim, ours=nearest, verdict=verdict, note=note)
