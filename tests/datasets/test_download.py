import gzip
import hashlib
import os
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pandas as pd
import pytest

from mirlib.cli import main
from mirlib.datasets import catalog, download
from mirlib.errors import DownloadError
from tests.loopback import serving

CONTENT = b"id,value\n" + b"miR-1,5\n" * 500


@pytest.fixture
def archive(tmp_path, monkeypatch):
    """A loopback server with a gzipped archive copy and a plain pinned copy of the catalog's only file."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            status, headers = server.refusals.pop(0) if server.refusals else (200, server.headers)
            body = server.bodies[self.path] if status == 200 else b""
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if server.cut else body)

        def log_message(self, *_):
            pass

    with serving(Handler) as server:
        server.requests, server.cut, server.refusals, server.headers = [], False, [], {}
        server.waits = []
        monkeypatch.setattr("urllib3.util.retry.time", SimpleNamespace(sleep=server.waits.append))
        server.bodies = {"/a.csv.gz": gzip.compress(CONTENT), "/a.csv": CONTENT}
        urls = [server.url + path for path in server.bodies]
        entry = {"sha256": hashlib.sha256(CONTENT).hexdigest(), "urls": urls}
        monkeypatch.setattr(catalog, "datasets", lambda: {"set": {"files": {"a.csv": entry}}})
        monkeypatch.setenv("MIRLIB_CACHE", str(tmp_path / "cache"))
        monkeypatch.delenv("MIRLIB_MIRROR", raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download, "used_checksums", {})
        yield server


def test_a_file_downloads_once_and_is_parsed_once(archive):
    parses = []

    def parse(path):
        parses.append(path)
        return pd.read_csv(path)

    assert [download.parsed("a", ["set/a.csv"], parse)["value"].sum() for _ in range(2)] == [2500, 2500]
    assert archive.requests == ["/a.csv.gz"] and len(parses) == 1


@pytest.mark.parametrize(
    "body", [gzip.compress(b"revised"), gzip.compress(CONTENT)[:10] + b"\xff" * 50], ids=["revised", "corrupt"]
)
def test_other_content_at_the_archive_falls_back_to_the_pinned_copy(archive, body):
    archive.bodies["/a.csv.gz"] = body
    assert download.fetch("set/a.csv").read_bytes() == CONTENT


def test_a_cut_download_is_not_cached_and_the_next_run_recovers(archive, tmp_path):
    archive.cut = True
    with pytest.raises(DownloadError, match="cut short"):
        download.fetch("set/a.csv")
    assert not list(tmp_path.rglob("*a.csv")) and not download.used_checksums
    archive.cut = False
    assert download.fetch("set/a.csv").read_bytes() == CONTENT


def test_without_network_the_message_says_what_to_do(archive):
    archive.shutdown()
    archive.server_close()
    with pytest.raises(DownloadError, match=r"(?s)set/a\.csv.*http://127.*no connection.*MIRLIB_MIRROR.*--demo"):
        download.fetch("set/a.csv")


def test_a_filled_mirror_replaces_the_network_and_is_checked(archive, tmp_path, monkeypatch):
    assert main(["fetch", "--into", str(tmp_path / "mirror")]) == 0
    copy = tmp_path / "mirror/set/a.csv"
    monkeypatch.setenv("MIRLIB_MIRROR", str(tmp_path / "mirror"))
    with monkeypatch.context() as patch:
        # A mirror serves even where no cache can be written.
        patch.setenv("MIRLIB_CACHE", str(copy / "impossible"))
        assert download.fetch("set/a.csv") == copy
    copy.write_bytes(b"edited")
    with pytest.raises(DownloadError, match="differs from the catalog"):
        download.fetch("set/a.csv")
    monkeypatch.delenv("MIRLIB_MIRROR")
    assert main(["fetch", "--into", str(tmp_path / "mirror")]) == 2
    assert len(archive.requests) == 1 and copy.read_bytes() == b"edited"


def test_a_busy_server_is_asked_again_later_or_when_it_says(archive):
    archive.refusals = [(503, {}), (502, {}), (503, {}), (429, {"Retry-After": "17"})]
    assert download.fetch("set/a.csv").read_bytes() == CONTENT
    assert archive.requests == ["/a.csv.gz"] * 5 and archive.waits == [2, 4, 17]


@pytest.mark.parametrize("refusals", [[(503, {})] * 5, [(429, {"Retry-After": "3600"})], [(404, {})]])
def test_an_address_that_will_not_serve_gives_way_to_the_next(archive, refusals):
    archive.refusals = list(refusals)
    assert download.fetch("set/a.csv").read_bytes() == CONTENT
    assert archive.requests == ["/a.csv.gz"] * len(refusals) + ["/a.csv"] and sum(archive.waits) < 60


@pytest.mark.parametrize("layers", [1, 2])
def test_a_gz_file_sent_with_gzip_encoding_is_unpacked_once(archive, layers):
    packed = archive.bodies["/a.csv.gz"]
    archive.headers = {"Content-Encoding": "gzip"}
    archive.bodies = {"/a.csv.gz": gzip.compress(packed) if layers == 2 else packed, "/a.csv": packed}
    assert download.fetch("set/a.csv").read_bytes() == CONTENT and archive.requests == ["/a.csv.gz"]
    assert [download.get(archive.url + path, "a") for path in archive.bodies] == [packed, CONTENT]


@pytest.mark.parametrize(
    "damage", [lambda old: b"", lambda old: old[:-20], lambda old: old.replace(b"miR-1", b"miR-2")]
)
def test_damaged_cache_entries_are_rebuilt(archive, tmp_path, damage):
    def load():
        return download.parsed("a", ["set/a.csv"], lambda path: pd.read_csv(path))

    whole = load()
    for path in [*tmp_path.rglob("a.csv"), *tmp_path.rglob("*.parquet")]:
        path.write_bytes(damage(path.read_bytes()))
    pd.testing.assert_frame_equal(load(), whole)
    assert len(archive.requests) == 2


def test_fetch_goes_on_after_a_failure(archive, monkeypatch, capsys):
    good = catalog.dataset("set")
    lost = {"files": {"b.csv": {"sha256": "0" * 64, "urls": [archive.url + "/a.csv"]}}}
    monkeypatch.setattr(catalog, "datasets", lambda: {"lost": lost, "set": good})
    assert main(["fetch"]) == 2
    printed = capsys.readouterr()
    assert printed.out == "set: ready\n" and "Could not download lost/b.csv" in printed.err


def test_every_file_has_addresses_on_two_hosts():
    # The GDC alone serves TCGA's files.
    files = [
        file for name, entry in catalog.datasets().items() if name != "tcga-gdc" for file in entry["files"].values()
    ]
    assert files and all(len({urlsplit(url).hostname for url in file["urls"]}) >= 2 for file in files)


@pytest.mark.real
def test_the_catalog_describes_the_mirror():
    for name, dataset in catalog.datasets().items():
        # A mirror filled from the GDC holds that day's files.
        for file, entry in dataset["files"].items() if name != "tcga-gdc" else []:
            assert download.sha256(Path(os.environ["MIRLIB_MIRROR"], name, file)) == entry["sha256"]
