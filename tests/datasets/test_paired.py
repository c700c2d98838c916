import numpy as np
import pandas as pd
import pytest

from mirlib.cohort import Cohort
from mirlib.datasets import annotation, gbm, pancreas
from mirlib.datasets.paired import load_blocks
from mirlib.datasets.simulate_pairs import simulate_blocks
from mirlib.errors import InputError
from mirlib.preprocess.gaps import expressed_log

BLOCKS = simulate_blocks("test", 8, 6)
MIRNAS, GENES, SAMPLES = BLOCKS["miRNA"].values, BLOCKS["mRNA"].values.iloc[:, :50], BLOCKS["miRNA"].samples
ENTRY = {"matrix": MIRNAS, "mrna_matrix": GENES, "samples": SAMPLES, "scale": "log", "mrna_scale": "log"}


def test_assays_with_their_own_ids_are_paired_by_a_column():
    sheet = SAMPLES.assign(specimen=[f"piece {number}" for number in range(14)])
    genes, gene_sheet = (table.rename("other-{}".format)[::-1] for table in (GENES, sheet))
    entry = ENTRY | {"samples": sheet, "mrna_matrix": genes, "mrna_samples": gene_sheet, "name": "mine"}
    assert not load_blocks(entry, "discovery").is_paired
    assert load_blocks(entry | {"pair_by": "specimen"}).joined().values["mRNA"].to_numpy() == pytest.approx(
        GENES.to_numpy()
    )


def test_several_labels_can_make_one_class():
    sheet = SAMPLES.assign(label=["early"] * 4 + ["late"] * 4 + ["cyst"] + ["Normal"] * 5)
    labels = load_blocks(ENTRY | {"samples": sheet, "case": ["Early", "late"], "control": "None"}, "discovery")[
        "mRNA"
    ].labels
    assert labels.tolist() == ["tumour"] * 8 + ["normal"] * 5


@pytest.mark.parametrize(
    ("entry", "role", "message"),
    [
        (ENTRY | {"mrna_matrix": None}, "discovery", "needs both assays"),
        (ENTRY | {"case": "tumuor"}, "discovery", "Did you mean 'tumour'"),
        (ENTRY | {"case": "normal"}, "discovery", "both name normal"),
        (ENTRY | {"matrix": MIRNAS[:11]}, "discovery", "At least 4 patients"),
        (ENTRY | {"mrna_matrix": GENES[:3]}, "subtypes", "share 3 sample ids"),
        (ENTRY | {"mrna_samples": SAMPLES.assign(label="normal")}, "subtypes", "another label"),
        (ENTRY, "validation", "repeats discovery samples"),
        (
            ENTRY
            | {"matrix": MIRNAS.rename("x{}".format), "mrna_matrix": None, "samples": SAMPLES.rename("x{}".format)},
            "validation",
            "repeats discovery samples",
        ),
        (ENTRY | {"mrna_matrix": GENES.rename(columns=str.lower)}, "correlation", "No feature of"),
        ({"matirx": "a.csv"}, "validation", "Did you mean 'matrix'"),
        ("a.csv", "validation", "parameter file"),
        (ENTRY, "validaton", "Did you mean 'validation'"),
    ],
)
def test_mistakes_are_named(entry, role, message):
    with pytest.raises(InputError, match=message):
        load_blocks(entry, role, None if role == "discovery" else BLOCKS)


def test_another_cohort_gets_the_discovery_cohort_s_names():
    other, common = simulate_blocks("other", 8, 6, site=1)["miRNA"], [name for name in MIRNAS if "sim" not in name]
    entry = {
        "matrix": other.values[common].rename(columns=lambda name: name[4:]),
        "samples": other.samples,
        "scale": "log",
    }
    assert load_blocks(entry, "validation", BLOCKS)["miRNA"].values.to_numpy() == pytest.approx(
        other.values[common].to_numpy()
    )


def test_the_union_of_targets_keeps_each_pair_s_sources_and_the_cohort_s_spelling(tmp_path):
    (tmp_path / "t.csv").write_text(
        "miRNA,gene,source\nhsa-miR-1,A,y\nhsa-miR-1,B,y\nhsa-miR-1,A,x\nhsa-miR-2,A,x\nhsa-miR-1,A,y\n"
    )
    pairs = annotation.load_targets(["miR_1", "miR-7"], tmp_path / "t.csv")
    assert pairs.to_numpy().tolist() == [["miR_1", "A", "x+y"], ["miR_1", "B", "y"]]
    with pytest.raises(InputError, match="Did you mean 'miRDB'"):
        annotation.load_targets(["miR-1"], "mirDB")


def test_a_dominant_gene_does_not_shift_the_others():
    counts = pd.DataFrame(np.random.default_rng(0).poisson(500, size=(14, 40)).astype(float), SAMPLES.index)
    counts.iloc[8:, 0] *= 200
    levels = expressed_log(Cohort(counts, SAMPLES, "counts"), by_ratios=True).values.iloc[:, 1:]
    assert levels[:8].mean(axis=None) == pytest.approx(levels[8:].mean(axis=None), abs=0.03)


def test_a_user_s_targets_come_from_a_table_or_gmt(tmp_path):
    (tmp_path / "t.csv").write_text("Target Gene;miRNA\nZEB1;miR-200c\nPTEN;miR-21\n")
    (tmp_path / "t.gmt").write_text("miR-200c\t\tZEB1\nmiR-21\t\tPTEN\n")
    for name in ("t.csv", "t.gmt"):
        rows = annotation.load_targets(["miR-200c", "miR-21"], tmp_path / name).to_numpy().tolist()
        assert rows == [["miR-200c", "ZEB1", name], ["miR-21", "PTEN", name]]
    (tmp_path / "t.csv").write_text("from,to\nmiR-21,PTEN\nmiR-22,PTEN\n")
    with pytest.raises(InputError, match="needs the columns"):
        annotation.load_targets(["miR-21"], tmp_path / "t.csv")


@pytest.mark.real
def test_every_source_knows_that_mir_200c_targets_zeb1_under_its_old_name():
    for source in annotation.SOURCES:
        assert "ZEB1" in set(annotation.load_targets(["hsa-miR-200c"], source)["gene"])


@pytest.mark.real
def test_the_paad_tables_are_joined_to_the_right_patients():
    mirnas, genes = (expressed_log(cohort).values for cohort in pancreas.correlation_cohort().values())
    assert len(mirnas) == 130
    assert mirnas["hsa-mir-200c"].corr(genes["ZEB1"]) == pytest.approx(-0.48, abs=0.03)


@pytest.mark.real
def test_golub_s_samples_are_in_order_with_their_labels():
    golub = gbm.golub()
    assert golub.values.shape == (72, 7129) and golub.labels[:38].value_counts().to_dict() == {"ALL": 27, "AML": 11}
    zyxin = golub.values["X95735_at"].groupby(golub.labels).median()
    assert zyxin["AML"] > 5 * zyxin["ALL"]


def test_an_undetected_ct_is_low_and_a_missing_intensity_is_named():
    values = MIRNAS.iloc[:, :3] + 10
    values.iloc[8:, 0] = np.nan
    switched_off = expressed_log(Cohort(values, SAMPLES, "ct")).values.iloc[:, 0]
    assert switched_off[8:].max() <= switched_off[:8].min()
    gappy = expressed_log(Cohort(values, SAMPLES, "intensity"))
    assert gappy.values.shape[1] == 2 and values.columns[0] in gappy.provenance.notes[0]
