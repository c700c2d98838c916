"""miRNA names as people write them, resolved to miRBase accessions across releases."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Literal

import pandas as pd

from mirlib.errors import unknown_name

HISTORY_COLUMNS = ["release", "precursor_accession", "precursor", "accession", "name"]
COORDINATE_COLUMNS = ["accession", "name", "kind", "chromosome", "start", "end", "strand"]

ControlKind = Literal["technical", "spike-in", "endogenous"]
# Each pattern is tried on the start of a name in lower case, with its punctuation as dashes.
_CONTROLS: dict[ControlKind, str] = {
    "technical": r"(uni-?sp3|ipc|ppc|ntc|h2o|water|empty|dna-?ctrl|affx|ctrl|(nc[12]|er)-\d{5,})\b|blank|.*corner\d*$"
    r"|(lig-)?(pos|neg)(itive|ative)?-?([a-h]\b|ctrl|control|\d*$)|(hur|mr)-\d$|gi:?\d{6}|e1a-r60|etg\d\d-"
    r"|(nc|pos|gdna)-[a-z-]*\d{1,4}\b|bkgr\b",
    "spike-in": r".*spike|uni-?sp|mirtc\b|ercc-\d{5}|dmr-\d|(syn-)?(cel?|ath|osa)-?(mi-?r|lin|lsy|let)",
    "endogenous": r"(mamm)?(u6(?!\d)|rnu-?\d|u(4[3-9]|75|87)\b|snor?(rna|[ad])?-?\d|y1$|z30$|(5|5-8|18)s\b)|hk-"
    r"|(gapdh|actb|b2m|rpl19|rplp0)$",
}
_BEFORE_A_CONTROL = "hsa?|human|snrna"
_CONTROL = re.compile("|".join(_CONTROLS.values()))
# All names and accessions in miRBase have this, and few of 60,000 genes do.
_HINT = re.compile(r"mi([_ ]?r|cro|mat|\d)|let", re.IGNORECASE)
_MIRNA = re.compile(r"^(?:(?:hsa|has)-?)?(mi-?r(?:na)?|micro-?rna|let)-?(\d.*)$", re.IGNORECASE)
_ACCESSION = re.compile(r"(?<![a-z])MI(?:MAT)?\d{7}(?!\d)", re.IGNORECASE)
# What tools add to a name: NanoString's correction factor or concentration, a TaqMan assay number and card,
# an Affymetrix probe set, a heading's `Ct`. Real names end in at most two digits after their last dash.
_ADDED = re.compile(
    r"^x?\d{6,7}-(mir-)?(?=[a-z])|^(d?c[tq]|hp|v11)-|\|-?[\d-]*$|\(\+*[\d-]*\)$|-\(?(d?c[tq]|copies|counts?|rpm|rq|expression)\)?$"
    r"|(?<=.\w|.\*)(-\d{6,7}(-mir)?(-[ab])?|(-[sx])?-st)$",
    re.IGNORECASE,
)


@cache
def _bare(name: object) -> str:
    """A name with dashes for its punctuation, and without what tools add to it."""
    dashed = re.sub(r"[\s_.\u2010-\u2015\u2212]+", "-", str(name).strip()).replace("#", "*")
    return re.sub("-star", "*", _ADDED.sub("", dashed), flags=re.IGNORECASE)


@cache
def control_kind(name: object) -> ControlKind | None:
    """What kind of control a feature is, or None for a feature that may be a marker.

    `endogenous` RNAs such as U6 follow the amount of RNA in a sample. A `spike-in` is added in a fixed amount, and
    does not. A `technical` control, such as a blank or a plate calibrator, says nothing about the sample.
    """
    bare = re.sub(f"^({_BEFORE_A_CONTROL})-", "", _bare(name).lower())
    return next(kind for kind in _CONTROLS if re.match(_CONTROLS[kind], bare)) if _CONTROL.match(bare) else None


def is_control(name: object) -> bool:
    """Whether a feature is a spike-in, a reference RNA such as U6, or a technical control."""
    return control_kind(name) is not None


@cache
def clean_name(name: object) -> str:
    """Undo typing and export habits: `has-miR-155-4395459`, `miR_21`, `hsa.let.7a#`. Other text is kept."""
    found = _MIRNA.match(_bare(name))
    if found is None:
        return str(name).strip()
    stem = found[1].lower() if found[1].lower() in ("let", "mir") and found[1] != "miR" else "miR"
    return f"hsa-{stem}-" + re.sub(r"(?<=\w)(?=[35]p$)", "-", found[2].lower())


def _members(name: str) -> list[str]:
    """The cleaned names or accessions that one feature stands for: two or more for a joint probe."""
    if accessions := [found.upper() for found in _ACCESSION.findall(name)]:
        return [found for found in accessions if found.startswith("MIMAT")] or accessions
    # In `precursor:mature` the mature name is what was measured.
    first, *others = (clean_name(part) for part in re.split(r"-?[/+|]-?", _bare(name.rpartition(":")[2])))
    stem = "-".join(first.split("-")[:2])
    return [first, *(f"{stem}-{part}" if part[:1].isdigit() else part for part in others if part)]


def _kind(accession: str) -> str:
    return "mature" if accession.startswith("MIMAT") else "precursor"


class MirBase:
    """Human miRNA names in every miRBase release.

    Parameters
    ----------
    history
        One row for each mature miRNA of each precursor in each release, oldest release first
        (`HISTORY_COLUMNS`). Without it, names match by spelling alone.
    coordinates
        Genomic positions in the newest release (`COORDINATE_COLUMNS`).
    """

    def __init__(self, history: pd.DataFrame | None = None, coordinates: pd.DataFrame | None = None) -> None:
        history = pd.DataFrame(columns=HISTORY_COLUMNS) if history is None else history
        self.coordinates = pd.DataFrame(columns=COORDINATE_COLUMNS) if coordinates is None else coordinates
        self.releases: list[str] = list(history["release"].unique())
        self._meanings: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        self._current: dict[str, str] = {}
        self._precursors: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self._matures: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for release, hairpin_id, hairpin, mature_id, mature in history[HISTORY_COLUMNS].to_numpy().tolist():
            self._meanings[hairpin.casefold()][hairpin_id].add(release)
            self._meanings[mature.casefold()][mature_id].add(release)
            self._current[hairpin_id], self._current[mature_id] = hairpin, mature
            self._precursors[mature_id][release].append(hairpin_id)
            self._matures[hairpin_id][release].append(mature_id)
        self._meanings = dict(self._meanings)
        self._names: dict[str, list[str]] = defaultdict(list)
        for name, meanings in self._meanings.items():
            for accession in meanings:
                self._names[accession].append(name)

    @property
    def has_history(self) -> bool:
        return bool(self.releases)

    def precursors_of(self, accession: str) -> list[str]:
        """The precursors that give a mature miRNA, in the last release that lists it."""
        return list(next(reversed(self._precursors.get(accession, {}).values()), []))

    def matures_of(self, accession: str) -> list[str]:
        """The mature miRNAs of a precursor, in the last release that lists it."""
        return list(next(reversed(self._matures.get(accession, {}).values()), []))

    def current_name(self, accession: str) -> str | None:
        return self._current.get(accession)

    def names_of(self, accession: str) -> list[str]:
        """Every name that an accession has had, in lower case."""
        return list(self._names.get(accession, []))

    def accessions_in(self, release: str | int) -> set[str]:
        """The precursors and mature miRNAs that a release lists. There are none without the history."""
        wanted = self._release(release)
        return {found for meanings in self._meanings.values() for found, seen in meanings.items() if wanted in seen}

    def resolve(self, names: Iterable[object], release: str | int | None = None) -> pd.DataFrame:
        """Find each name's accession.

        A name that changed its meaning, such as `hsa-miR-425`, is read in `release` (`"v14"` or `14`), or else
        in the releases that know most of the other names. If these disagree, it is ambiguous.

        Returns
        -------
        One row a name, with `accession`, `current` (today's name), `kind` (mature, precursor, or joint for a
        probe of several miRNAs, whose accessions are joined by `/`) and `status` (matched, ambiguous, unknown
        or control). For an ambiguous name, `current` lists what it may mean.
        """
        index = pd.Index([str(name) for name in names], name="name")
        members = [_members(name) if _HINT.search(name) else [] for name in index.tolist()]
        spelt = [member for group in members for member in group]
        kind = self._prevailing_kind(spelt)
        releases = self._likely_releases(spelt, kind) if release is None else {self._release(release)}
        rows = [
            (None, None, None, "control")
            if is_control(name)
            else self._row([self._candidates(member, kind, releases) for member in group])
            for name, group in zip(index.tolist(), members, strict=True)
        ]
        return pd.DataFrame(rows, index=index, columns=["accession", "current", "kind", "status"], dtype="str")

    def match(
        self,
        wanted: Iterable[object],
        available: Iterable[object],
        wanted_release: str | int | None = None,
        across_kinds: bool = False,
    ) -> dict[str, list[str]]:
        """The available features that measure each wanted miRNA; an empty list where there is none.

        Names match through their accession, or by spelling where one of the two has none. Failing that, a joint
        probe serves; and with `across_kinds`, a precursor serves for its mature miRNA and the reverse.
        """
        by_accession, by_spelling, by_member = defaultdict(list), defaultdict(list), defaultdict(list)
        accessions = self.resolve(wanted, wanted_release)["accession"].fillna("")
        spellings = {*map(_spelling, accessions.index)}
        names = [name for name in map(str, available) if _HINT.search(name) or _spelling(name) in spellings]
        for name, accession in self.resolve(names)["accession"].fillna("").items():
            by_accession[accession].append(name)
            by_spelling[_spelling(name)].append((name, accession))
            for member in accession.split("/"):
                by_member[member].append(name)

        matches = {}
        for name, accession in accessions.items():
            found = [other for other, known in by_spelling[_spelling(name)] if not (known and accession)]
            if accession:
                found = by_accession[accession] or found or by_member[accession]
            if accession and across_kinds and not found:
                relatives = self.precursors_of(accession) + self.matures_of(accession)
                found = [other for relative in relatives for other in by_accession[relative]]
            matches[name] = list(dict.fromkeys(found))
        return matches

    def find(self, wanted: object, available: Iterable[object]) -> list[str]:
        """The available features that measure one assay, however either is spelt. It is an error if there is none."""
        names = [str(name) for name in available]
        if found := self.match([wanted], names)[str(wanted)]:
            return found
        raise unknown_name("feature", wanted, names)

    def _release(self, release: str | int) -> str:
        name = f"v{str(release).removeprefix('v')}"
        if self.has_history and name not in self.releases:
            raise unknown_name("miRBase release", release, self.releases)
        return name

    def _prevailing_kind(self, names: list[str]) -> str:
        """Case alone (`mir` for precursors) is often lost, so names that can be only one kind decide."""
        kinds = [{_kind(found) for found in self._meanings.get(name.casefold(), {})} for name in names]
        lead = kinds.count({"precursor"}) - kinds.count({"mature"})
        lead = lead or sum(("-mir-" in name) - ("-miR-" in name) for name in names)
        return "precursor" if lead > 0 else "mature"

    def _of_kind(self, name: str, kind: str) -> dict[str, set[str]]:
        meanings = self._meanings.get(name.casefold(), {})
        return {found: seen for found, seen in meanings.items() if _kind(found) == kind} or meanings

    def _likely_releases(self, names: list[str], kind: str) -> set[str]:
        votes = Counter(r for name in names for r in set().union(*self._of_kind(name, kind).values()))
        most = max(votes.values(), default=0)
        return {release for release, count in votes.items() if count == most}

    def _candidates(self, name: str, kind: str, releases: set[str]) -> list[str]:
        if name in self._current:
            return [name]
        meanings = self._of_kind(name, kind)
        candidates = [found for found, seen in meanings.items() if seen & releases] or list(meanings)
        # One release listed miR-516a-5p twice. The entry that outlasted its twin stands for both.
        return sorted(found for found in candidates if not any(meanings[found] < meanings[twin] for twin in candidates))

    def _row(self, candidates: list[list[str]]) -> tuple[str | None, str | None, str | None, str]:
        accessions = list(dict.fromkeys(found for member in candidates for found in member))
        current = [self._current[accession] for accession in accessions]
        if not accessions:
            return None, None, None, "unknown"
        if any(len(member) > 1 for member in candidates):
            return None, " or ".join(current), None, "ambiguous"
        kind = "joint" if len(accessions) > 1 else _kind(accessions[0])
        return "/".join(accessions), "/".join(current), kind, "matched"


@cache
def _spelling(name: str) -> str:
    """What is left of a name when no tool's habits count. U6 is sold as `MammU6`, `U6 snRNA` and `RNU6-1` too."""
    bare = _bare(clean_name(name.rpartition(":")[2])).casefold()
    if not is_control(name):
        return bare
    bare = re.sub(
        rf"^({_BEFORE_A_CONTROL}|hk|syn)-|^mamm|^rn(?=u)|-?(sn|sno|r)rna$|(?<=cel-mir-39)-3p$|(?<=u6)-1$", "", bare
    )
    return re.sub(r"^snord(?=4[3-9])", "u", bare.replace("-", ""))
