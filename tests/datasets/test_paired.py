import numpy as np
import pandas as pd
import pytest

from mirlib.cohort import Cohort
from mirlib.datasets import annotation, pancreas
from mirlib.datasets.paired import load_assays, load_study
from mirlib.datasets.simulate_pairs import simulate_assays
from mirlib.errors import InputError
from mirlib.names import MirBase
from mirlib.preprocess.gaps import expressed_log

ASSAYS = simulate_assays("test", 8, 6)
MIRNAS, GENES, SAMPLES = ASSAYS.mirnas.values, ASSAYS.genes.values.iloc[:, :50], ASSAYS.mirnas.samples
ENTRY = {"matrix": MIRNAS, "mrna_matrix": GENES, "samples": SAMPLES, "scale": "log", "mrna_scale": "log"}


def test_assays_with_their_own_ids_are_paired_by_a_column():
    sheet = SAMPLES.assign(specimen=[f"piece {number}" for number in range(14)])
    genes, gene_sheet = (table.rename("other-{}".format)[::-1] for table in (GENES, sheet))
    entry = ENTRY | {"samples": sheet, "mrna_matrix": genes, "mrna_samples": gene_sheet, "name": "mine"}
    assert not load_assays(entry).is_paired
    assert load_assays(entry | {"pair_by": "specimen"}).paired()[1].values.to_numpy() == pytest.approx(GENES.to_numpy())


def test_several_labels_can_make_one_class():
    sheet = SAMPLES.assign(label=["early"] * 4 + ["late"] * 4 + ["cyst"] + ["Normal"] * 5)
    labels = load_assays(ENTRY | {"samples": sheet, "case": ["Early", "late"], "name": "mine"}).genes.labels
    assert labels.tolist() == ["tumour"] * 8 + ["normal"] * 5


@pytest.mark.parametrize(
    ("change", "checks", "message"),
    [
        ({"mrna_matrix": None}, [], "needs both assays"),
        ({"case": "tumuor"}, [], "Did you mean 'tumour'"),
        ({"case": "normal"}, [], "both name normal"),
        ({"matrix": MIRNAS[:11]}, [], "too few patients"),
        (
            {"mrna_matrix": GENES.rename("x{}".format), "mrna_samples": SAMPLES.rename("x{}".format)},
            [],
            "`correlation`",
        ),
        ({}, [ENTRY | {"name": "again"}], "repeats discovery samples"),
        ({}, [{"matirx": "a.csv"}], "Did you mean 'matrix'"),
        ({}, ["a.csv"], "parameter file"),
    ],
)
def test_mistakes_are_named(change, checks, message):
    with pytest.raises(InputError, match=message):
        load_study(ENTRY | change, None, checks, [], MirBase())


def test_a_dominant_gene_does_not_shift_the_others():
    counts = pd.DataFrame(np.random.default_rng(0).poisson(500, size=(14, 40)).astype(float), SAMPLES.index)
    counts.iloc[8:, 0] *= 200
    levels = expressed_log(Cohort(counts, SAMPLES, "counts"), by_ratios=True).values.iloc[:, 1:]
    assert levels[:8].mean(axis=None) == pytest.approx(levels[8:].mean(axis=None), abs=0.03)


def test_a_user_s_targets_come_from_a_table_or_gmt(tmp_path):
    (tmp_path / "t.csv").write_text("Target Gene;miRNA\nZEB1;miR-200c\nPTEN;miR-21\n")
    (tmp_path / "t.gmt").write_text("miR-200c\t\tZEB1\nmiR-21\t\tPTEN\n")
    for name in ("t.csv", "t.gmt"):
        rows = annotation.read_targets(tmp_path / name).to_numpy().tolist()
        assert rows == [["miR-200c", "ZEB1", name], ["miR-21", "PTEN", name]]
    (tmp_path / "t.csv").write_text("from,to\nmiR-21,PTEN\nmiR-22,PTEN\n")
    with pytest.raises(InputError, match="needs the columns"):
        annotation.read_targets(tmp_path / "t.csv")


@pytest.mark.real
def test_every_source_knows_that_mir_200c_targets_zeb1_under_its_old_name():
    for source in annotation.SOURCES:
        assert "ZEB1" in annotation.target_sets(["hsa-miR-200c"], sources=[source])["hsa-miR-200c"]


@pytest.mark.real
def test_the_paad_tables_are_joined_to_the_right_patients():
    mirnas, genes = (expressed_log(cohort).values for cohort in pancreas.correlation_cohort().paired())
    assert len(mirnas) == 130
    assert mirnas["hsa-mir-200c"].corr(genes["ZEB1"]) == pytest.approx(-0.48, abs=0.03)


def test_an_undetected_ct_is_low_and_a_missing_intensity_is_named():
    values = MIRNAS.iloc[:, :3] + 10
    values.iloc[8:, 0] = np.nan
    switched_off = expressed_log(Cohort(values, SAMPLES, "ct")).values.iloc[:, 0]
    assert switched_off[8:].max() <= switched_off[:8].min()
    gappy = expressed_log(Cohort(values, SAMPLES, "intensity"))
    assert gappy.values.shape[1] == 2 and values.columns[0] in gappy.provenance.notes[0]
