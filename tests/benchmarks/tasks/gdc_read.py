"""Read an unpacked GDC cart into one table of counts. Neither side checks MD5s, which cost both the same."""

import io
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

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
    for number in range(n_files):
        name = f"{number}.mirnas.quantification.txt"
        (cart / name).hardlink_to(store / str(number % 100))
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

    def with_pandas():
        tables = {}
        for path in part:
            table = pd.read_csv(
                io.BytesIO(path.read_bytes()), sep="\t", usecols=["miRNA_ID", "read_count"], index_col=0
            )
            tables[path.parts[len(cart.parts)]] = table
        return pd.concat({name: table["read_count"] for name, table in tables.items()}, axis=1).T

    def agrees(ours, theirs):
        return ours.columns.equals(theirs.columns) and np.array_equal(ours.loc[theirs.index], theirs)

    peer = Peer("pandas.read_csv for each, then a join", with_pandas, len(part) / len(paths), agrees)
    return Contest(f"{len(paths):,} files, without MD5 checks", lambda: read_counts(cart), [peer])


def workload(scale):
    cart = _simulated_cart(N_FILES * scale)
    return lambda: read_counts(cart)
