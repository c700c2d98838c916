"""A GEO file that is damaged in the cache is fetched again."""

import gzip
from functools import partial
from http.server import SimpleHTTPRequestHandler

import pytest

from mirlib.datasets.user import load_cohort
from tests.loopback import serving

TABLE = b"miRNA\tS1\tS2\nhsa-miR-21-5p\t300\t500\nhsa-miR-16-5p\t20\t7000\n"


@pytest.mark.parametrize(("name", "content"), [("counts.txt", TABLE), ("counts.txt.gz", gzip.compress(TABLE, mtime=0))])
def test_a_damaged_download_is_fetched_again(tmp_path, monkeypatch, name, content):
    (folder := tmp_path / "series/GSE1nnn/GSE1000/suppl").mkdir(parents=True)
    (folder / name).write_bytes(content)
    (folder.parent / "matrix").mkdir()
    with serving(partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        for key, value in {"GEO_URL": server.url, "MIRROR": "", "CACHE": str(tmp_path / "cache")}.items():
            monkeypatch.setenv(f"MIRLIB_{key}", value)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        load_cohort(f"GSE1000/{name}")
        for damaged in (content[:-2], b"other bytes", b""):
            (tmp_path / "cache/downloads/GSE1000" / name).write_bytes(damaged)
            assert load_cohort(f"GSE1000/{name}").values.to_numpy().tolist() == [[300, 20], [500, 7000]]
