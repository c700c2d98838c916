"""Read an unpacked GDC cart into one table of counts. Both sides check each file's MD5 against the manifest."""

import hashlib
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from mirlib.datasets.gdc_api import tcga_cart
from mirlib.io.gdc import read_counts
from tests.benchmarks.harness import REAL, Contest, Peer

N_FILES, N_MIRNAS, PEER_EVERY = 10_997, 1_881, 5
_folders = []


def _scratch():
    """A folder that is removed when the process ends."""
    _folders.append(tempfile.TemporaryDirectory())
    return Path(_folders[-1].name)


def _simulated_cart(n_files):
    """Hard links to 100 distinct files in one folder, so that a large cart needs little disk."""
    cart, store, rng = _scratch(), _scratch(), np.random.default_rng(0)
    abundance = rng.lognormal(-1, 3.5, N_MIRNAS)
    for number in range(100):
        counts = rng.poisson(abundance)
        table = {"miRNA_ID": [f"hsa-mir-{row}" for row in range(N_MIRNAS)], "read_count": counts}
        table |= {"reads_per_million_miRNA_mapped": 1e6 * counts / counts.sum(), "cross-mapped": "N"}
        pd.DataFrame(table).to_csv(store / str(number), sep="\t", index=False, float_format="%.6f")
    sums = [hashlib.md5((store / str(number)).read_bytes()).hexdigest() for number in range(100)]
    manifest = ["id\tfilename\tmd5"]
    for number in range(n_files):
        name = f"{number}.mirnas.quantification.txt"
        (cart / name).hardlink_to(store / str(number % 100))
        manifest.append(f"{name}\t{name}\t{sums[number % 100]}")
    (cart / "MANIFEST.txt").write_text("\n".join(manifest))
    return cart


def contest():
    if REAL:
        cart = _scratch()
        with tarfile.open(tcga_cart()[0]) as archive:
            archive.extractall(cart, filter="data")
    else:
        cart = _simulated_cart(N_FILES)
    paths = sorted(cart.rglob("*.quantification.txt"))
    part = paths[::PEER_EVERY]

    listed = pd.read_csv(next(cart.rglob("MANIFEST.txt")), sep="\t", index_col=0)["md5"].to_dict()
    options = {
        "read_options": csv.ReadOptions(use_threads=False),
        "parse_options": csv.ParseOptions(delimiter="\t"),
        "convert_options": csv.ConvertOptions(include_columns=["miRNA_ID", "read_count"]),
    }

    def with_pyarrow():
        rows, names = {}, None
        for path in part:
            content, file_id = path.read_bytes(), path.parts[len(cart.parts)]
            table = csv.read_csv(pa.BufferReader(content), **options)
            names = names or table["miRNA_ID"]
            assert hashlib.md5(content).hexdigest() == listed[file_id] and table["miRNA_ID"].equals(names)
            rows[file_id] = table["read_count"].to_numpy()
        return pd.DataFrame(np.array(list(rows.values()), dtype=float), list(rows), names.to_pylist())

    def agrees(ours, theirs):
        return ours.columns.equals(theirs.columns) and np.array_equal(ours.loc[theirs.index], theirs)

    peer = Peer("pyarrow's CSV reader for each file", with_pyarrow, len(part) / len(paths), agrees)
    return Contest(f"{len(paths):,} files, with MD5 checks", lambda: read_counts(cart), [peer])


def workload(scale):
    cart = _simulated_cart(N_FILES * scale)
    return lambda: read_counts(cart)
