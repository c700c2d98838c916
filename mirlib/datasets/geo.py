"""GEO series by accession, from the mirror or the network: series matrix, platform table, supplementary file."""

import os
import re
from pathlib import Path
from urllib.parse import quote

from mirlib.datasets.download import OFFLINE_ADVICE, AbsentError, cache_folder, copy_file, get, mirror_folder, sha256
from mirlib.errors import DownloadError, InputError, listed
from mirlib.io import files
from mirlib.io.geo import NO_PROBES, parse_series
from mirlib.io.source import locate
from mirlib.store import replacing

_ACCESSION = re.compile(r"(GSE\d+)(?:-(GPL\d+))?(?:/(\w[^/\\#]*)(?:#(.+))?)?", re.IGNORECASE)
_TABLE = re.compile(r"\w[^/\\#]*\.(txt|tsv|csv|xlsx?)(\.gz)?", re.IGNORECASE)


def is_accession(text: object) -> bool:
    """Whether this is `GSE123`, `GSE123-GPL4` or `GSE123/file.txt.gz`, and not a file of that name."""
    return isinstance(text, str) and bool(_ACCESSION.fullmatch(text)) and not Path(text.partition("#")[0]).is_file()


def _parts(accession: str) -> tuple[str, str, str, str]:
    match = _ACCESSION.fullmatch(accession)
    if match is None:
        raise InputError(f"'{accession}' is not a GEO series. Write it as GSE123, GSE123-GPL4 or GSE123/file.txt.gz.")
    series, platform, file, sheet = match.groups("")
    return series.upper(), platform.upper(), file, sheet


def open_series(accession: str) -> tuple[str, Path | None]:
    """The file of a series' values, and that of its samples if they are described in another.

    A platform table that the probes need is put beside them, where the reader looks for it.
    """
    series, _, file, sheet = _parts(accession)
    if file:
        values = f"{_supplement(series, file)}{f'#{sheet}' * bool(sheet)}"
        try:
            return values, open_samples(accession)
        except AbsentError:
            return values, None
    path = open_samples(accession)
    described = parse_series(files.read_text(path), path.name)
    if not described.is_empty:
        if platform := described.missing_platform:
            _platform(series, platform)
        return str(path), None
    names = [url.rpartition("/")[2] for url in described.about.get("series_supplementary_file", [])]
    tables = [*filter(_TABLE.fullmatch, names)] or [name for name in names if name.endswith("_RAW.tar")]
    if len(tables) != 1:
        choices = listed(f"{accession}/{name}" for name in tables)
        advice = f"Pass one of: {choices}." if tables else "Build a matrix from its raw files, and pass that."
        raise InputError(f"The series matrix of {series} holds no values. {advice}")
    return str(_supplement(series, tables[0])), path


def open_samples(accession: str) -> Path:
    """The series matrix. A series on several platforms has one for each, and one must be named."""
    series, platform, _, _ = _parts(accession)
    name = "-".join(filter(None, [series, platform])) + "_series_matrix.txt.gz"
    try:
        return _file(series, name, _url("series", series, f"matrix/{name}"))
    except AbsentError:
        if mirror := mirror_folder():
            listing = " ".join(path.name for path in (mirror / series).glob("*"))
        else:
            listing = _get(_url("series", series, "matrix/"), series).decode(errors="replace")
        choices = sorted(set(re.findall(rf"({series}(?:-GPL\d+)?)_series_matrix", listing)))
        if not choices or name.partition("_")[0] in choices:
            raise
    if len(choices) == 1 and not platform:
        return open_samples(choices[0])
    raise InputError(f"Name one platform of {series}: {listed(choices)}.")


def fetch_series(accession: str, folder: Path | None = None) -> list[Path]:
    """Get every file that reading this accession needs. With `folder`, copy them there, as in a mirror."""
    paths = [locate(file)[0] for file in open_series(accession) if file]
    paths += sorted(paths[0].parent.glob("GPL*"))
    if folder is None:
        return paths
    return [copy_file(path, folder / _parts(accession)[0] / path.name) for path in paths]


def _url(kind: str, accession: str, path: str) -> str:
    base = os.environ.get("MIRLIB_GEO_URL", "https://ftp.ncbi.nlm.nih.gov/geo").rstrip("/")
    return f"{base}/{kind}/{accession[:3]}{accession[3:-3]}nnn/{accession}/{quote(path)}"


def _supplement(series: str, name: str) -> Path:
    return _file(series, name, _url("series", series, f"suppl/{name}"))


def _platform(series: str, platform: str) -> Path:
    """The curated annotation, which only some platforms have, or else the depositor's table."""
    base = os.environ.get("MIRLIB_GEO_URL", "https://www.ncbi.nlm.nih.gov/geo").rstrip("/")
    query = f"{base}/query/acc.cgi?targ=self&acc={platform}&form=text&view=full"
    annot, soft = f"{platform}.annot.gz", f"{platform}.soft"
    if stored := _stored(series, annot) or _stored(series, soft) or _stored(series, f"{platform}_family.soft"):
        return stored
    try:
        return _file(series, annot, _url("platforms", platform, f"annot/{annot}"))
    except AbsentError:
        return _file(series, soft, query)


def _folder(series: str) -> Path:
    return (mirror_folder() or cache_folder() / "geo") / series


def _stored(series: str, name: str) -> Path | None:
    plain = name.removesuffix(".gz")
    path = next((path for end in ("", ".gz") if (path := _folder(series) / f"{plain}{end}").is_file()), None)
    # A damaged file in the cache is fetched again. A mirror is not ours to change.
    return path if path and (mirror_folder() or _is_intact(path, name)) else None


def _checksum_file(path: Path) -> Path:
    return path.with_name(f".{path.name}.sha256")


def _is_intact(path: Path, name: str) -> bool:
    """Whether a file is as it was downloaded. One that was put there otherwise is judged by its content."""
    recorded = _checksum_file(path)
    return recorded.read_bytes() == sha256(path).encode() if recorded.is_file() else not _problem(path, name)


def _problem(path: Path, name: str) -> str:
    """GEO publishes no checksums, but gzip has its own, and a platform's text has a last line."""
    try:
        unpacked = files.read_bytes(path)
    except InputError as error:
        return f"cannot be used: {str(error).replace(path.name, name)}"
    is_whole = not name.endswith(".soft") or b"!platform_table_end" in unpacked or NO_PROBES.encode() in unpacked
    is_page = unpacked.lstrip()[:1] in (b"<", b"")
    return "sent an error page or an incomplete table. Try again later." if is_page or not is_whole else ""


def _file(series: str, name: str, url: str) -> Path:
    if stored := _stored(series, name):
        return stored
    if mirror := mirror_folder():
        held = listed(f"{series}/{path.name}" for path in sorted(_folder(series).glob("*")))
        raise AbsentError(
            f"{series}/{name} is missing in MIRLIB_MIRROR ({mirror}). Its address is {url}. "
            + (f"The mirror holds {held}, which you can pass instead. " if held else "")
            + "Save it there, or unset MIRLIB_MIRROR to download it."
        )
    content = _get(url, name)
    with replacing(_folder(series) / name) as scratch:
        scratch.write_bytes(content)
        if problem := _problem(scratch, name):
            raise DownloadError(f"{url} {problem}")
        _checksum_file(_folder(series) / name).write_text(sha256(scratch))
    return _folder(series) / name


def _get(url: str, name: str) -> bytes:
    try:
        return get(url, name)
    except AbsentError as error:
        raise AbsentError(f"GEO has no {name} at {url}. Check the accession, and that it is public.") from error
    except DownloadError as error:
        raise DownloadError(f"Could not download {name} from {url}: {error}. Try again.\n{OFFLINE_ADVICE}") from error
