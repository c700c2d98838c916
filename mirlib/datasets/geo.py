"""GEO series by accession, from the mirror or the network: series matrix, platform table, supplementary file."""

import os
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from mirlib.datasets.download import AbsentError, folder, get, mirror_folder, obtain, sha256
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
        choices = sorted(set(re.findall(rf"({series}(?:-GPL\d+)?)_series_matrix", _listing(series))))
        if not choices or name.partition("_")[0] in choices:
            raise
    if len(choices) == 1 and not platform:
        return open_samples(choices[0])
    raise InputError(f"Name one platform of {series}: {listed(choices)}.")


def _listing(series: str) -> str:
    """Text that names each of a series' matrix files. It is empty if there is no such series."""
    if mirror := mirror_folder():
        return " ".join(path.name for path in (mirror / series).glob("*"))
    try:
        return get(_url("series", series, "matrix/"), series).decode("latin-1")
    except AbsentError:
        return ""
    except DownloadError as error:
        raise DownloadError(f"Could not list the platforms of {series}: {error}. Try again.") from error


def series_files(accession: str) -> list[Path]:
    """Every file that reading this accession needs."""
    paths = [locate(file)[0] for file in open_series(accession) if file]
    return paths + sorted(paths[0].parent.glob("GPL*"))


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
    name = _stored(series, annot, soft, f"{platform}_family.soft") or annot
    with suppress(AbsentError):
        return _file(series, name, _url("platforms", platform, f"annot/{annot}") if ".annot" in name else query)
    return _file(series, soft, query)


def _stored(series: str, *names: str) -> str | None:
    """The first of these files that is at hand, gzipped or plain."""
    spellings = (f"{name.removesuffix('.gz')}{end}" for name in names for end in ("", ".gz"))
    return next((name for name in spellings if (folder() / series / name).is_file()), None)


def _checksum_file(path: Path) -> Path:
    return path.with_name(f".{path.name}.sha256")


def _problem(path: Path) -> str:
    """GEO publishes no checksums. A download leaves its own, and any other file is judged by its content."""
    if mirror_folder():  # It cannot be downloaded again, and the reader will name any damage.
        return ""
    if (recorded := _checksum_file(path)).is_file():
        return "has changed since it was downloaded" * (recorded.read_bytes() != sha256(path).encode())
    try:
        unpacked = files.read_bytes(path)
    except InputError as error:
        return f"cannot be used ({error})"
    is_whole = path.suffix != ".soft" or b"!platform_table_end" in unpacked or NO_PROBES.encode() in unpacked
    return "is an error page or an incomplete table" * (unpacked.lstrip()[:1] in (b"<", b"") or not is_whole)


def _file(series: str, name: str, url: str) -> Path:
    def download(path: Path) -> None:
        with replacing(path) as scratch:
            scratch.write_bytes(get(url, name))
            if problem := _problem(scratch):
                raise DownloadError(f"the reply {problem}")
            _checksum_file(path).write_text(sha256(scratch))

    return obtain(f"{series}/{_stored(series, name) or name}", url, _problem, download)
