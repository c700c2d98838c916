"""GEO and the GDC, played by a loopback server."""

import gzip
import hashlib
import io
import json
import tarfile
from http.server import BaseHTTPRequestHandler

import numpy as np
import pytest

from mirlib.datasets import gdc_api
from mirlib.datasets.fetch import fetch_dataset
from mirlib.datasets.user import load_cohort
from mirlib.errors import DownloadError, InputError
from mirlib.io.gdc import read_cart
from mirlib.io.geo import read_series_matrix
from tests.loopback import serving


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.answer(self.server.files.get(self.path))

    def do_POST(self):
        query = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append(query)
        self.answer(gdc_page(query) if self.path == "/files" else gdc_data(query["ids"], self.server.spoilt))

    def answer(self, content):
        is_busy = len(self.server.asked) in self.server.busy
        self.send_response(429 if is_busy else 404 if content is None else 200)
        self.send_header("Content-Length", len(content or b""))
        self.end_headers()
        is_cut = len(self.server.asked) in self.server.cut
        self.wfile.write((content or b"")[: len(content) * 2 // 3 if is_cut else None])

    def log_message(self, *args):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    """`cut` and `busy` number the replies to cut short or refuse, and `spoilt` holds GDC files to send wrong."""
    with serving(Handler) as server:
        server.files, server.asked, server.cut, server.busy, server.spoilt = {}, [], set(), set(), set()
        for name in ("MIRLIB_GEO_URL", "MIRLIB_GDC_URL"):
            monkeypatch.setenv(name, server.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("MIRLIB_CACHE", str(tmp_path / "cache"))
        monkeypatch.delenv("MIRLIB_MIRROR", raising=False)
        for name, value in {"PAGE_SIZE": 3, "BATCH_SIZE": 3}.items():
            monkeypatch.setattr(gdc_api, name, value)
        yield server


COUNTS = np.random.default_rng(0).integers(10**6, size=(7, 2000))
CONTENTS = {
    f"{number:08d}-0000-0000-0000-000000000000": b"miRNA_ID\tread_count\n"
    + "".join(f"hsa-mir-{row}\t{count}\n" for row, count in enumerate(counts)).encode()
    for number, counts in enumerate(COUNTS)
}
IDS = list(CONTENTS)


def gdc_page(query):
    hits = [
        {
            "file_id": file_id,
            "file_name": f"{number}.mirbase21.mirnas.quantification.txt",
            "md5sum": hashlib.md5(content).hexdigest(),
            "file_size": len(content),
            "cases": [
                {
                    "submitter_id": f"TCGA-AA-000{number}",
                    "project": {"project_id": "TCGA-COAD"},
                    "samples": [{"submitter_id": f"TCGA-AA-000{number}-{'01' if number else '11'}A"}],
                }
            ],
        }
        for number, (file_id, content) in enumerate(CONTENTS.items())
    ]
    page = hits[query["from"] :][: query["size"]]
    return json.dumps({"data": {"hits": page, "pagination": {"total": len(hits)}}}).encode()


def gdc_data(ids, spoilt):
    contents = {file_id: CONTENTS[file_id] + b"x" * (file_id in spoilt) for file_id in ids}
    if len(ids) == 1:
        return contents[ids[0]]
    reply = io.BytesIO()
    with tarfile.open(fileobj=reply, mode="w:gz", compresslevel=1) as tar:
        for file_id, content in {"MANIFEST.txt": b"id\n", **contents}.items():
            member = tarfile.TarInfo(f"{file_id}/file.txt")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return reply.getvalue()


def batches(server):
    return [[IDS.index(file_id) for file_id in query["ids"]] for query in server.asked if "ids" in query]


def test_tcga_is_paged_batched_and_downloaded_once(server):
    cohort = read_cart(*gdc_api.tcga_cart())
    np.testing.assert_array_equal(cohort.values, COUNTS)
    assert list(cohort.samples["sample_type"]) == ["Solid Tissue Normal"] + ["Primary Tumor"] * 6
    assert set(cohort.samples["project"]) == {"TCGA-COAD"}
    gdc_api.tcga_cart()
    assert [query["from"] for query in server.asked if "from" in query] == [0, 3, 6]
    assert batches(server) == [[0, 1, 2], [3, 4, 5], [6]]


@pytest.mark.parametrize("trouble", ["cut", "busy"])
def test_cut_and_refused_replies_are_asked_for_again(server, trouble):
    setattr(server, trouble, {1, 5})
    np.testing.assert_array_equal(read_cart(*gdc_api.tcga_cart()).values, COUNTS)
    assert batches(server) == [[0, 1, 2], [0, 1, 2], [3, 4, 5], [6]]


@pytest.mark.parametrize("part", [0, 1], ids=["archive", "sheet"])
def test_a_damaged_cart_in_the_cache_is_downloaded_again(server, part):
    path = gdc_api.tcga_cart()[part]
    path.write_bytes(path.read_bytes()[:400])
    np.testing.assert_array_equal(read_cart(*gdc_api.tcga_cart()).values, COUNTS)


def test_a_wrong_md5_is_never_kept_and_the_next_run_resumes(server):
    server.spoilt = {IDS[4]}
    with pytest.raises(DownloadError, match=f"{IDS[4]}, their MD5 differs"):
        gdc_api.tcga_cart()
    server.spoilt, server.asked = set(), []
    np.testing.assert_array_equal(read_cart(*gdc_api.tcga_cart()).values, COUNTS)
    assert batches(server) == [[4, 6]]


def test_a_filled_mirror_is_checked_by_its_manifest(server, tmp_path, monkeypatch):
    fetch_dataset("tcga-gdc", tmp_path / "mirror")
    archive, sheet = tmp_path / "mirror" / gdc_api.ARCHIVE, tmp_path / "mirror" / gdc_api.SHEET
    monkeypatch.setenv("MIRLIB_MIRROR", str(tmp_path / "mirror"))
    server.asked = []
    assert gdc_api.tcga_cart() == (archive, sheet)
    with tarfile.open(archive.rename(tmp_path / "whole")) as whole, tarfile.open(archive, "w") as short:
        for member in whole.getmembers()[:-1]:
            short.addfile(member, whole.extractfile(member))
    with pytest.raises(DownloadError, match=f"damaged.*{IDS[-1]}"):
        gdc_api.tcga_cart()
    assert not server.asked


@pytest.mark.parametrize("call", [gdc_api.tcga_cart, lambda: load_cohort("GSE1234")])
def test_offline(server, call):
    server.shutdown()
    server.server_close()
    with pytest.raises(DownloadError, match=rf"(?s)127\.0\.0\.1:{server.server_port}.*MIRLIB_MIRROR.*--demo"):
        call()


ABOUT = """!Series_supplementary_file\t"ftp://host/suppl/GSE1234_counts.csv.gz"
!Series_supplementary_file\t"ftp://host/suppl/GSE1234_RAW.tar"
!Sample_title\t"a"\t"b"
!Sample_geo_accession\t"GSM1"\t"GSM2"
!Sample_characteristics_ch1\t"time: 10:30"\t"disease: none"
!Sample_characteristics_ch1\t"disease: CD"\t"fasting"
!Sample_characteristics_ch1\t"disease: UC"\t""
!Sample_platform_id\t"GPL55"\t"GPL55"
!series_matrix_table_begin
"ID_REF"\t"GSM1"\t"GSM2"
"""
EMPTY = ABOUT + "!series_matrix_table_end\n"
SERIES = ABOUT + '"NA"\t500.5\tNULL\n2\t3\t4\n3\t5\t6\n!series_matrix_table_end\n'
PLATFORM = b"^PLATFORM = GPL55\n!platform_table_begin\nID\tmiRNA_ID\nNA\tmiR-21\n2\t\n3\tmiR-1\n!platform_table_end\n"
FOLDER = "/series/GSE1nnn/GSE1234"
MATRIX = f"{FOLDER}/matrix/GSE1234_series_matrix.txt.gz"
QUERY = "/query/acc.cgi?targ=self&acc=GPL55&form=text&view=full"


def test_characteristics_are_read_by_key(tmp_path):
    (tmp_path / "series.txt").write_text(SERIES)
    values, samples = read_series_matrix(tmp_path / "series.txt")
    assert list(values) == ["NA", "2", "3"]
    assert samples.loc["GSM1"].dropna().to_dict() == {"title": "a", "time": "10:30", "disease": "CD; UC"}
    assert samples.loc["GSM2"].dropna().to_dict() == {"title": "b", "disease": "none", "characteristics": "fasting"}
    (tmp_path / "series.txt").write_text(SERIES[:-30])
    with pytest.raises(InputError, match="cut short"):
        read_series_matrix(tmp_path / "series.txt")


@pytest.mark.parametrize(
    "platform", [{QUERY: PLATFORM}, {"/platforms/GPLnnn/GPL55/annot/GPL55.annot.gz": gzip.compress(PLATFORM)}]
)
def test_a_series_is_named_cached_and_mirrored(server, tmp_path, monkeypatch, platform):
    server.files = {MATRIX: gzip.compress(SERIES.encode()), **platform}
    fetch_dataset("gse1234", tmp_path / "mirror")
    server.asked = []
    cached = load_cohort("GSE1234")
    monkeypatch.setenv("MIRLIB_MIRROR", str(tmp_path / "mirror"))
    for cohort in (cached, load_cohort("GSE1234")):
        assert list(cohort.values) == ["miR-21", "miR-1"]
        np.testing.assert_array_equal(cohort.values, [[500.5, 5], [np.nan, 6]])
        assert len(cohort.provenance.checksums) == 2
    with pytest.raises(DownloadError, match="missing in MIRLIB_MIRROR"):
        load_cohort("GSE99")
    assert not server.asked


def test_an_empty_table_leads_to_the_supplement(server):
    server.files = {
        MATRIX: gzip.compress(EMPTY.encode()),
        f"{FOLDER}/suppl/GSE1234_counts.csv.gz": gzip.compress(b"mirna,b,a\nmiR-21,100,200\n"),
    }
    for accession in ("GSE1234", "GSE1234/GSE1234_counts.csv.gz"):
        assert load_cohort(accession).labels.to_dict() == {"b": "none", "a": "CD; UC"}


def test_one_of_several_platforms_must_be_named(server):
    names = [f"GSE1234-GPL{number}_series_matrix.txt.gz" for number in (55, 66)]
    server.files = {
        f"{FOLDER}/matrix/": "".join(f'<a href="{name}">' for name in names).encode(),
        f"{FOLDER}/matrix/{names[0]}": gzip.compress(SERIES.encode()),
        QUERY: PLATFORM,
    }
    with pytest.raises(InputError, match="GSE1234-GPL55, GSE1234-GPL66"):
        load_cohort("GSE1234")
    assert load_cohort("GSE1234-GPL55").values.shape == (2, 2)


def test_a_cut_series_is_never_cached(server):
    whole = gzip.compress(SERIES.encode())
    server.files, server.cut = {MATRIX: whole[:-5], QUERY: PLATFORM}, {1}
    for _ in ("the connection breaks", "the file itself is short"):
        with pytest.raises(DownloadError, match="cut short"):
            load_cohort("GSE1234")
    server.files[MATRIX] = whole
    assert load_cohort("GSE1234").values.shape == (2, 2)


def test_a_platform_without_a_table_leaves_the_probe_ids(server):
    server.files = {MATRIX: gzip.compress(SERIES.encode()), QUERY: b"^PLATFORM = GPL55\n!Platform_data_row_count = 0\n"}
    assert list(load_cohort("GSE1234").values) == ["NA", "2", "3"]
