"""Any other table: only features become features, and only samples become samples."""

import numpy as np
import pandas as pd
import pytest

from mirlib.datasets.simulate import simulate_cohort
from mirlib.datasets.user import ScaleInDoubtError, load_cohort
from mirlib.errors import InputError

GENES = ["TP53", "KRAS", "MYC", "KIT", "C1orf43", "HLA-A", "BRCA1", "CDK4", "ERBB2", "CCND1", "MKI67", "Y_RNA"]


def clinical(rng, index):
    """Some clinical columns, under names that the reader knows and names that it does not."""
    n = len(index)
    columns = {
        "PSA": rng.lognormal(2, 1, n).round(2),
        "relapse": np.arange(n) % 2,
        "MSI": np.arange(n) % 2,
        "OS_months": rng.integers(1, 99, n),
        "Age at diagnosis": rng.integers(30, 90, n),
        "Blutdruck": rng.integers(90, 180, n),
        "hospital": rng.choice(["north", "south"], n),
    }
    return pd.DataFrame(columns, index).sample(rng.integers(len(columns) + 1), axis=1, random_state=rng)


def saved(rng, table, values, folder):
    """The table in one of the layouts that the reader supports, and the sample sheet if that layout needs one."""
    layout = rng.choice(["rows", "columns", "long", "files", "xlsx", "parquet", "frame"])
    sep, decimal = [(",", "."), ("\t", "."), (";", ","), ("\t", ",")][rng.integers(4)]
    options = {"sep": sep, "decimal": decimal, "encoding": rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])}
    path = folder / f"table.{layout if layout in ('xlsx', 'parquet') else rng.choice(['csv', 'txt.gz', 'csv.xz'])}"
    facts = table.drop(columns=values.columns)
    if layout == "frame":
        return table, None
    if layout == "files":
        for sample, row in values.iterrows():
            row.rename("value").rename_axis("gene").to_csv(folder / f"{sample}.txt", **options)
        return folder, facts
    if layout == "long":
        wells = values.rename_axis(columns="Target").stack().rename("Value").reset_index(level=1)
        wells.join(facts).to_csv(path, **options)
    elif layout == "columns":
        cells = table.map(lambda cell: str(cell).replace(".", decimal), na_action="ignore")
        cells.T.rename_axis("ID_REF").to_csv(path, **options)
    else:
        {"rows": lambda: table.to_csv(path, **options), "xlsx": lambda: table.to_excel(path)}.get(
            layout, lambda: table.to_parquet(path)
        )()
    return path, None


@pytest.mark.parametrize("seed", range(40))
def test_a_cohort_in_any_layout_loads_equal_or_is_asked_about(tmp_path, seed):
    rng = np.random.default_rng(seed)
    scale = rng.choice(["counts", "rpm", "log_rpm", "intensity", "ct", "log"])
    cohort = simulate_cohort({"case": 4, "control": 4}, n_features=rng.integers(12, 30), scale=scale, seed=seed)
    values = cohort.values.filter(like="hsa-").dropna(axis=1, how="all").round(5).rename_axis("sample")
    if rng.random() < 0.3:
        values = values.iloc[:, : len(GENES)].set_axis(GENES[: values.shape[1]], axis=1)
    table = values.join(clinical(rng, values.index)).assign(diagnosis=cohort.labels)
    table = table.sample(frac=1, axis=1, random_state=rng)
    matrix, sheet = saved(rng, table, values, tmp_path)
    try:
        loaded = load_cohort(matrix, sheet)
    except ScaleInDoubtError:
        assert scale not in ("counts", "rpm")
        loaded = load_cohort(matrix, sheet, scale=scale)
    # Part of a table of RPM is some linear value.
    assert loaded.scale == scale or (scale, loaded.scale) == ("rpm", "intensity")
    pd.testing.assert_frame_equal(loaded.values, values, check_like=True, check_names=False, check_dtype=False)
    assert loaded.labels.to_dict() == cohort.labels.to_dict()
    assert {*table} - {*values, "diagnosis"} <= {*loaded.samples}


def counts(n_samples, names):
    rng = np.random.default_rng(0)
    values = rng.poisson(rng.lognormal(6, 2, len(names)), (n_samples, len(names)))
    return pd.DataFrame(values, [f"S{n}" for n in range(n_samples)], names)


def test_a_dataframe_is_taken_as_given():
    frame = counts(400, [f"G{n}" for n in range(60)]).set_axis([f"k{n:x}z" for n in range(400)])
    pd.testing.assert_frame_equal(load_cohort(frame).values, frame, check_names=False, check_dtype=False)


def test_a_dataframe_with_genes_in_rows_is_turned_by_its_heading_or_refused():
    table = counts(4, GENES[:-1])
    assert list(load_cohort(table.T.reset_index(names="gene")).values) == GENES[:-1]
    with pytest.raises(InputError, match="seem to be genes"):
        load_cohort(table.T)
    assert len(load_cohort(table.T.rename_axis("sample")).values) == len(GENES) - 1


def test_a_counter_is_no_sample_in_any_order(tmp_path):
    table = counts(6, [f"hsa-miR-{n}" for n in range(10)]).T
    table.assign(Lfd1=range(1, 11)).sort_values("S0").to_csv(tmp_path / "a.csv")
    assert list(load_cohort(tmp_path / "a.csv").values.index) == list(table)


def test_a_labelled_row_is_a_sample_whatever_its_values(tmp_path):
    table = counts(6, [f"hsa-miR-{n}" for n in range(20)]).rename({"S5": "Control"})
    table.loc["Control"] = 1
    table.assign(label=list("aaabbb")).to_csv(tmp_path / "a.csv")
    assert list(load_cohort(tmp_path / "a.csv").values.index) == list(table.index)


def test_a_file_whose_shape_is_its_only_sign_is_refused(tmp_path):
    counts(400, [f"G{n}" for n in range(60)]).to_csv(tmp_path / "a.csv")
    with pytest.raises(InputError, match="samples or features"):
        load_cohort(tmp_path / "a.csv")


def test_the_name_decides_and_not_the_place():
    features = [
        "hsa-miR-1",
        "chr1_1234",
        "hsa-piR-016659",
        "hsa-miR-2",
        "tRF-30-RRJ89O9NF5W8",
        "novel_17",
        "miR-BART7",
        "Un0002_87069",
        "rr7335-1a-3p-miR",
    ]
    others = ["cel-miR-39", "PSA", "miR-1 fold change", "miR-2 high", "visit1_2019"]
    cohort = load_cohort(counts(6, [*others[:2], *features[:2], *others[2:], *features[2:]]))
    assert list(cohort.values) == features
    assert all(name in " ".join(cohort.provenance.notes) for name in others)


def test_mirnas_that_are_all_derived_alike_are_features():
    frame = counts(6, ["miR-1 dCt", "miR-2 dCt", "age"]) % 7 + 0.5
    cohort = load_cohort(frame)
    assert (list(cohort.values), cohort.scale) == (["miR-1 dCt", "miR-2 dCt"], "ct")


@pytest.mark.parametrize(
    ("features", "others"),
    [
        (["miR-21", "miR-16"], ["miR-21/miR-16", "miR21_hi", "miR-16 Tm", "ln_miR21", "miR-21FC", "new_tumor_event_1"]),
        (["miR-21", "miR-16"], ["pos_nodes"]),
        (["miR-21 Ct", "miR-16 Ct"], ["miR-21 FC", "miR-16 FC", "miR-21 ΔCt", "miR-16 ΔCt"]),
        (["miR-21 FC", "miR-16 FC"], ["U6 Ct"]),
        (["miR-21-5p_mean", "miR-16-5p_mean"], ["miR-21-5p_1", "miR-21-5p_2", "miR-16-5p_1", "miR-16-5p_2"]),
        (["Ct_miR21", "Ct_miR16"], ["dCt_miR21", "dCt_miR16", "RQ_miR21", "RQ_miR16"]),
        (["hsa_let_7a_5p", "hsa_mi_r_21_5p", "hsa_mi_r_16_5p"], ["age"]),
        (["MIR21", "MIR155", "MIRLET7B"], ["Ki67"]),
        (["miR-21_count", "miR-16_count"], ["miR-21_tpm", "miR-16_tpm"]),
        (["miR-21_serum", "miR-21_saliva", "miR-17/miR-106a", "miR-17"], []),
        (["miR-21", "miR-21*", "miR-21-star", "miR-21_iso_3p:-1", "miR-21_AAA", "mmu-miR-21", "pre-miR-21"], []),
        (["hsa-miR-21-5p", "hsa-miR-21-5p_R+1", "hsa-miR-21-5p_L-1"], []),
        ([gene.lower() for gene in GENES[:-1]], ["hormone_therapy", "cohort", "cellularity", "tp53_mut"]),
        (GENES, ["LYMPH_NODES", "CHEMOTHERAPY", "CA125", "futime", "PC1"]),
        ([f"mRNA_{gene}" for gene in [*GENES[:-1], "PTEN"]], ["blood_sugar"]),
        ([f"ENSG{n:011}" for n in range(12)], ["IL6", "GLU"]),
        ([*GENES, "Contig63649_RC", "tAKR|389932"], ["chemo"]),
        ([*GENES, "Rit1", "Egr2", "Rasgef1b"], ["chemo"]),
        (["TP53", "TP63", "TP73"], ["futime", "fustat", "riskScore", "age"]),
    ],
)
def test_a_table_s_features_are_named_in_one_way(tmp_path, features, others):
    table = counts(8, [*others, *features]).rename_axis("sample")
    table.to_csv(tmp_path / "a.csv")
    for given in (table, tmp_path / "a.csv"):
        cohort = load_cohort(given)
        assert list(cohort.values) == features
        assert {*others} <= {*cohort.samples}


@pytest.mark.parametrize("is_log", [False, True])
def test_values_give_away_what_is_named_like_a_gene(is_log):
    genes, rows = counts(20, GENES) + 50, np.arange(20)
    others = {"T2D": rows % 2, "ER": rows % 3, "GLU": 4 + rows / 10}
    assert list(load_cohort((np.log2(genes) if is_log else genes).assign(**others), scale="intensity").values) == GENES


def test_genes_that_are_rounded_to_significant_digits_all_stay():
    genes = np.log2(counts(20, GENES) + 50).assign(ACTB=lambda table: table["TP53"] + 9)
    assert load_cohort(genes.map(lambda value: float(f"{value:.4g}")), scale="log").values.shape == genes.shape


def test_statistics_below_the_samples_are_no_samples(tmp_path):
    table = counts(6, ["miR-21", "miR-16", "miR-1", "miR-7"])
    footer = table.agg(["mean", "std", "min", "max"]).set_axis(["Mean control", "SD", "Min", "p-value"])
    pd.concat([table, footer, table.sum().to_frame("All").T]).to_csv(tmp_path / "a.csv")
    assert list(load_cohort(tmp_path / "a.csv").values.index) == list(table.index)


def test_unnumbered_columns_are_samples_if_their_values_show_it(tmp_path):
    path, rng = tmp_path / "a.csv", np.random.default_rng(0)
    tissues = counts(3, [f"hsa-miR-{n}" for n in range(30)]).set_axis(["Brain", "Liver", "Heart"]).T
    for table in (tissues.assign(Length=22), tissues.apply(rng.permutation)):
        table.to_csv(path)
        assert list(load_cohort(path).values.index) == list(tissues)
    for measure in (rng.normal(-30, 5, 30), tissues["Brain"] / tissues["Brain"].max()):
        tissues.assign(Mass=measure).to_csv(path)
        with pytest.raises(InputError, match="Mass may be other measures"):
            load_cohort(path)


def test_sample_may_head_a_line_of_ids_above_genes(tmp_path):
    table = counts(4, GENES[:-1]).T.rename_axis("Sample Name")
    table.to_csv(tmp_path / "a.csv")
    with pytest.raises(InputError, match="samples or features"):
        load_cohort(tmp_path / "a.csv")
    pd.concat([pd.DataFrame([list("aabb")], ["diagnosis"], table.columns), table]).rename_axis("Sample").to_csv(
        tmp_path / "a.csv"
    )
    assert list(load_cohort(tmp_path / "a.csv").values) == GENES[:-1]


MEASURES = {
    "a series": {"PC1": np.arange(60) * 7 % 11, "PC2": np.arange(60) * 5 % 13},
    "fractions among counts": {"h2": lambda table: table["S0"] / 7.3},
    "more measures than samples": {f"{name}1": np.arange(60) * step % 17 for step, name in enumerate("uvwxy", 4)},
}


@pytest.mark.parametrize("kind", MEASURES)
def test_a_measure_under_an_unknown_heading_is_no_sample(tmp_path, kind):
    table = counts(3, [f"hsa-miR-{n}" for n in range(60)]).T
    table.assign(**MEASURES[kind]).to_csv(tmp_path / "a.csv")
    with pytest.raises(InputError, match=rf"a.csv, {next(iter(MEASURES[kind]))}.* may be other measures"):
        load_cohort(tmp_path / "a.csv")
    cohort = load_cohort(tmp_path / "a.csv", pd.DataFrame({"sample": list(table)}))
    assert list(cohort.values.index) == list(table)
    assert all(name in " ".join(cohort.provenance.notes) for name in MEASURES[kind])


def test_in_a_small_panel_a_far_larger_column_is_no_sample(tmp_path):
    table = counts(2, [f"hsa-miR-{n}" for n in range(4)]).T
    table.assign(Lage=[9211762, 19223581, 6552413, 2131488]).to_csv(tmp_path / "a.csv")
    with pytest.raises(InputError, match="Lage may be other measures"):
        load_cohort(tmp_path / "a.csv")


def test_words_unlike_the_numbered_samples_are_set_aside_and_a_failed_library_is_not(tmp_path):
    table = counts(6, [f"hsa-miR-{n}" for n in range(40)]).T.assign(S6=np.arange(40) % 3)
    others = {"Zeile": range(5, 45), "Gesamt": table.sum(axis=1), "Eins": 1, "log2 (a/b)": np.arange(40) * 7 % 11 / 3}
    table.assign(**others).to_csv(tmp_path / "a.csv")
    cohort = load_cohort(tmp_path / "a.csv")
    assert list(cohort.values.index) == list(table)
    assert all(name in " ".join(cohort.provenance.notes) for name in others)


def test_clinical_numbers_alone_are_no_genes(tmp_path):
    counts(8, ["albumin", "bili", "copper", "protime", "re74"]).rename_axis("sample").to_csv(tmp_path / "a.csv")
    with pytest.raises(InputError, match="too few to tell from clinical numbers"):
        load_cohort(tmp_path / "a.csv")


def test_a_gene_s_name_among_the_clinical_columns_is_asked_about(tmp_path):
    genes = [f"ZNF{n}" for n in range(30)]
    table = counts(8, ["age", "CD4", "relapse", *genes]).rename_axis("sample")
    table.to_csv(tmp_path / "a.csv")
    for given in (table, tmp_path / "a.csv"):
        with pytest.raises(InputError, match="CD4 may be genes"):
            load_cohort(given)
        assert list(load_cohort(given, covariates=["CD4"]).values) == genes


def test_a_cell_count_is_not_one_of_the_logarithms_beside_it():
    genes = np.log2(counts(20, GENES) + 1) - 9
    assert list(load_cohort(genes.assign(CD4T=np.linspace(3, 900, 20) / 7), scale="log").values) == GENES


def test_a_plant_s_novel_mirnas_are_not_kept_without_its_known_ones():
    with pytest.raises(InputError, match="a worm or a plant"):
        load_cohort(counts(4, [*(f"ath-miR{n}" for n in range(150, 180)), "novel_1", "novel_2"]))


def test_rare_sequences_and_other_species_genes_stay_features():
    sequences = counts(8, [f"{'ACGT' * 4}{'A' * n}" for n in range(6)])
    genes = counts(8, ["B0285.1", "B0285.t1", "Y105C5B.t12", "F11A6.2", "C01G6.3"])
    for frame in (sequences.assign(**{"TG" * 10: np.arange(8) % 2}), genes):
        assert list(load_cohort(frame).values) == list(frame)


@pytest.mark.parametrize(
    "ids",
    [
        ["Start_A", "Start_B", "Mid_A", "Mid_B"],
        ["P1_Norm", "P1_Tum", "CT_pool", "No treatment"],
        ["P1", "P2", "P1_post", "P2_post"],
        ["P1", "P2", "P1_N", "P2_N"],
        ["C1", "C2", "CRC1", "CRC2"],
        ["P1", "P2", "P1 day 7", "P2 day 7"],
        ["NF2_VS_01", "NF2_VS_02", "N_01", "N_02"],
        ["A", "B", "F", "T"],
        ["Cortex", "Cord", "B", "T"],
        ["P1_T", "P1_N", "P2_T", "P2_N"],
        ["SD1", "SD2", "FC1", "CT1"],
        ["1", "2", "3", "4"],
    ],
)
def test_samples_whose_names_resemble_measures_stay(tmp_path, ids):
    table = counts(4, [f"hsa-miR-{n}" for n in range(20)]).set_axis(ids).rename_axis("sample")
    for layout in (table, table.T):
        layout.to_csv(tmp_path / "a.csv")
        assert list(load_cohort(tmp_path / "a.csv").values.index) == ids


@pytest.mark.parametrize(
    ("column", "entries"),
    [
        ("Age of patient", [50 + n for n in range(12)]),
        ("batch", list(range(12))),
        ("Lane_ID", list(range(12))),
        ("collected", [f"2020-01-{n + 10}" for n in range(12)]),
        ("Gruppe", [f"plate {n}" for n in range(12)]),
    ],
)
def test_a_batch_a_date_or_an_age_is_not_the_patient(column, entries):
    values, pairs = counts(24, ["hsa-miR-1", "hsa-miR-2"]), np.arange(24) // 2
    sheet = pd.DataFrame({"label": pairs % 2, column: np.array(entries)[pairs]}, values.index)
    assert load_cohort(values, sheet).patients is None
    assert load_cohort(values, sheet.assign(**{"Patient ID": pairs})).patients.tolist() == [*map(str, pairs)]


def test_only_the_listed_samples_on_request():
    values = counts(4, ["hsa-miR-1", "hsa-miR-2"])
    cohort = load_cohort(values, pd.DataFrame({"sample": ["S3", "S1"]}), listed_only=True)
    assert cohort.values.equals(values.loc[["S1", "S3"]].astype(float))


def test_the_sheet_settles_doubtful_columns_wherever_its_ids_stand(tmp_path):
    counts(3, ["hsa-miR-1", "hsa-miR-2"]).set_axis(["CT", "KO", "WT"]).T.to_csv(tmp_path / "a.csv")
    sheet = pd.DataFrame({"age": [50, 60, 70], "sex": "f", "label": list("abb"), "Sample ID": ["CT", "KO", "WT"]})
    assert list(load_cohort(tmp_path / "a.csv", sheet).values.index) == ["CT", "KO", "WT"]
