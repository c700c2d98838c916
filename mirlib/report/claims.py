"""The papers' published figures (`data/claims/`), and the verdict on ours."""

import csv
import math
from dataclasses import dataclass, replace

from mirlib.bundled import DATA

COLUMNS = ["id", "claim", "published", "ours", "tolerance", "data", "verdict", "note"]
VERDICTS = ["reproduced", "differs", "not comparable", "not run"]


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


def judge(claim: Claim, ours: float, obstacle: str = "", note: str = "") -> Claim:
    """The claim with our figure and its verdict. An `obstacle` is a reason why the two cannot be compared."""
    if math.isnan(ours):
        return replace(claim, note=note or claim.note)
    if obstacle or claim.tolerance is None:
        verdict = "not comparable"
    else:
        # The margin is for binary fractions only: 0.91 - 0.88 must count as 0.03.
        verdict = "reproduced" if abs(ours - claim.published) <= claim.tolerance * (1 + 1e-9) else "differs"
    return replace(claim, ours=ours, verdict=verdict, note=obstacle or note or claim.note)
