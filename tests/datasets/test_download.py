import gzip
import hashlib
import os
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pandas as pd
import pytest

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
            body = server.bodies[self.path]
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if server.cut else body)

        def log_message(self, *_):
            pass

    with serving(Handler) as server:
        server.requests, server.cut = [], False
        server.bodies = {"/a.csv.gz": gzip.compress(CONTENT), "/a.csv": CONTENT}
        urls = [server.url + path for path in server.bodies]
        entry = catalog.File("set/a.csv", len(CONTENT), hashlib.sha256(CONTENT).hexdigest(), urls)
        monkeypatch.setattr(catalog, "datasets", lambda: {"set": catalog.Dataset("", "", "", [entry])})
        monkeypatch.setenv("MIRLIB_CACHE", str(tmp_path / "cache"))
        monkeypatch.delenv("MIRLIB_MIRROR", raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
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
    assert not list(tmp_path.rglob("*a.csv"))
    archive.cut = False
    assert download.fetch("set/a.csv").read_bytes() == CONTENT


def test_without_network_the_message_says_what_to_do(archive):
    archive.shutdown()
    archive.server_close()
    with pytest.raises(DownloadError, match=r"(?s)set/a\.csv.*http://127.*no connection.*MIRLIB_MIRROR.*--demo"):
        download.fetch("set/a.csv")


def test_a_filled_mirror_replaces_the_network_and_is_checked(archive, tmp_path, monkeypatch):
    copy = download.fetch("set/a.csv", tmp_path / "mirror")
    monkeypatch.setenv("MIRLIB_MIRROR", str(tmp_path / "mirror"))
    assert download.fetch("set/a.csv") == copy
    copy.write_bytes(b"edited")
    with pytest.raises(DownloadError, match="differs from the catalog"):
        download.fetch("set/a.csv")
    assert len(archive.requests) == 1


@pytest.mark.real
def test_the_catalog_describes_the_mirror():
    for name, dataset in catalog.datasets().items():
        # A mirror filled from the GDC holds that day's files.
        for file in dataset.files if name != "tcga-gdc" else []:
            assert download.sha256(Path(os.environ["MIRLIB_MIRROR"], file.path)) == file.sha256
