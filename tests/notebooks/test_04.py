import gzip
from functools import partial
from http.server import SimpleHTTPRequestHandler

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from mirlib.bundled import NOTEBOOKS
from mirlib.datasets import annotation
from mirlib.datasets.simulate_pairs import simulate_blocks
from mirlib.report.parameters import read_yaml
from tests.loopback import serving
from tests.notebooks.in_process import definitions


def write_files(folder, noise=False):
    """The files that the parameter files name. With `noise`, the labels say nothing."""
    first, other, paired = (simulate_blocks("user", 20, 16, site=site) for site in (1, 2, 3))
    tables = {"mirna": first["miRNA"].values, "mrna": first["mRNA"].values[::-1], "other_mrna": other["mRNA"].values}
    tables |= {"paired_mirna": paired["miRNA"].values, "paired_mrna": paired["mRNA"].values}
    for name, values in tables.items():
        values.T.round(3).to_csv(folder / f"{name}.csv")
    for name, cohort in {"samples": first["miRNA"], "other_samples": other["mRNA"]}.items():
        labels = np.resize(["tumour", "normal"], 36) if noise else cohort.labels
        cohort.samples.assign(label=labels).to_csv(folder / f"{name}.csv")
    annotation.simulated_targets().head(7000).to_csv(folder / "targets.csv", index=False)
    sets = annotation.load_gene_sets(demo=True)
    (folder / "sets.gmt").write_text("".join("\t".join([name, "", *genes]) + "\n" for name, genes in sets.items()))
    return {(mirna, gene) for mirna, genes in first["mRNA"].provenance.planted.items() for gene in genes}


def test_demo_finds_markers_and_the_controls_do_not(demo_run):
    run = demo_run("04")
    assert run.results["marker_pairs"] >= 35
    assert run.results["shuffled_label_pairs"] < 0.5 and run.results["random_gene_pairs"] < 3
    assert run.results["anticorrelated_share"] > 5 * run.results["background_share"]
    assert run.claims.query("verdict == 'not run'").index.tolist() == ["04.weak_in_lymphoma"]
    network = nx.read_graphml(run.folder / "network.graphml")
    assert set(network.edges) == set(run.table("markers")[["mirna", "gene"]].itertuples(index=False, name=None))
    errors = run.table("estimators").set_index("estimator")["markers"]
    assert errors["regression"] < errors["target mean"]


def test_a_user_s_paired_cohort(user_run, tmp_path, monkeypatch):
    planted = write_files(tmp_path)
    monkeypatch.chdir(tmp_path)
    files = {name: f"{name}.csv" for name in ("samples", "targets")} | {
        "matrix": "mirna.csv",
        "mrna_matrix": "mrna.csv",
    }
    validation = [
        {"name": "second", "mrna_matrix": "other_mrna.csv", "samples": "other_samples.csv", "mrna_scale": "log"}
    ]
    settings = {"case": "tumour", "control": "normal", "scale": "log", "mrna_scale": "log", "other_cancers": []}
    run = user_run("04", **files, **settings, gene_sets="sets.gmt", validation=validation)
    found = set(run.table("markers")[["mirna", "gene"]].itertuples(index=False, name=None))
    assert len(found & planted) >= 0.7 * len(planted)
    assert run.results["pair_balanced_accuracy"] > 0.9 and "targets beat random genes" in run.results["findings"][0]


def test_three_cohorts_with_meaningless_labels_give_no_marker(tmp_path, monkeypatch):
    write_files(tmp_path, noise=True)
    monkeypatch.chdir(tmp_path)
    steps = definitions("04", tmp_path, **read_yaml(NOTEBOOKS / "params" / "04_three_cohorts.yaml"))
    assert steps.markers.empty and steps.best["leak-free"].max() < 0.7


def publish(root, accession, platform, cohort, entry):
    """A series matrix of probes and its platform table, where GEO keeps them."""
    series, values = accession.partition("-")[0], cohort.values.T.round(3)
    probes = [f"{1000 + number}_at" for number in range(len(values))]
    ids = [f"GSM{platform[3:]}{series[3:]}{number}" for number in range(values.shape[1])]
    labels = cohort.labels.map({"tumour": np.ravel(entry["case"])[0], "normal": np.ravel(entry["control"])[0]})
    field = "source_name" if entry["label"] == "source" else "characteristics"
    cells = labels if entry["label"] in ("source", "characteristics") else entry["label"] + ": " + labels
    lines = [("geo_accession", ids), ("platform_id", [platform] * len(ids)), (f"{field}_ch1", cells)]
    lines += [("characteristics_ch1", [f"patient: {number % 10}" for number in range(len(ids))])]
    head = "".join("\t".join([f"!Sample_{key}", *(f'"{cell}"' for cell in row)]) + "\n" for key, row in lines)
    table = values.set_axis(probes).set_axis(ids, axis=1).to_csv(sep="\t", index_label="ID_REF")
    names = pd.DataFrame({"ID": probes, "miRNA_ID" if platform == "GPL7723" else "Gene symbol": values.index})
    files = {
        f"series/{series[:-3]}nnn/{series}/matrix/{accession}_series_matrix.txt.gz": (head, "series_matrix", table),
        f"platforms/{platform[:-3]}nnn/{platform}/annot/{platform}.annot.gz": (
            "",
            "platform",
            names.to_csv(sep="\t", index=False),
        ),
    }
    for path, (top, kind, body) in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(gzip.compress(f"{top}!{kind}_table_begin\n{body}!{kind}_table_end\n".encode()))


def test_the_geo_parameter_file_on_a_loopback_server(tmp_path, monkeypatch):
    file = NOTEBOOKS / "params" / "04_geo.yaml"
    entries = [entry for role in read_yaml(file).values() for entry in role]
    for site, entry in enumerate(entries, 20):
        assays = simulate_blocks("GEO", 10, 10, site=site)
        publish(tmp_path, entry["mrna_matrix"], "GPL570", assays["mRNA"], entry)
        if "matrix" in entry:
            publish(tmp_path, entry["matrix"], "GPL7723", assays["miRNA"], entry)
    with serving(partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        for name, value in {"GEO_URL": server.url, "MIRROR": "", "CACHE": str(tmp_path / "cache")}.items():
            monkeypatch.setenv(f"MIRLIB_{name}", value)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        steps = definitions("04", tmp_path, "again = ", **read_yaml(file))
    assert steps.again.columns.tolist() == [entry["name"] for entry in entries]
    assert steps.again.mean().min() > 0.9 and len(steps.markers) >= 30


def test_the_real_replication(real_run):
    run = real_run("04")
    results, claims = run.results, run.claims
    # Recomputed independently: 995 pairs in the breast, against 1,025 with random genes; 94 and 46 in the pancreas.
    assert claims.loc["04.paired_screened_pairs", "ours"] == results["screened_pairs"] == pytest.approx(995, abs=15)
    assert results["screened_random_low"] < results["screened_pairs"] < results["screened_random_high"]
    assert "no better than random genes" in results["findings"][0]
    assert run.table("held_out_validation")["share that holds"].min() > 0.95
    assert run.table("pancreas_funnel")["pairs"].tolist() == [39847, 1695, 103, 103, 94, 46, 27]
    assert results["shuffled_label_pairs"] < 0.2 and results["named_mirnas"] == 1
    errors = run.table("estimators").set_index("estimator")
    assert errors["markers"][["regression", "target mean"]].tolist() == pytest.approx([0.014, 0.030], abs=0.003)
    assert errors.loc["regression", "all miRNAs"] > errors.loc["target mean", "all miRNAs"]
    assert claims.query("verdict == 'not run'").index.tolist() == ["04.weak_in_lymphoma"]


def test_the_template_runs_offline(tmp_path, monkeypatch):
    monkeypatch.chdir(NOTEBOOKS.parent)
    steps = definitions("04", tmp_path, **read_yaml(NOTEBOOKS / "params" / "04_template.yaml"))
    assert steps.run.simulated and len(steps.markers) >= 2 and steps.shuffled < 0.5
