from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mirlib as ml
from mirlib.names import HISTORY_COLUMNS, MirBase
from tests.no_effect import designs
from tests.no_effect.designs import changed

COHORT = designs.plain(0, effect=1.5)


@pytest.mark.parametrize(
    ("cohort", "options", "message"),
    [
        (COHORT.with_labels("case"), {}, "holds only: case"),
        (COHORT.take(np.arange(40) < 23), {}, "control has 3"),
        (changed(COHORT, patient=np.arange(40) // 10), {}, "case has 2"),
        (COHORT, {"case": "case", "control": "Case"}, "cannot be both"),
        (COHORT.with_values(COHORT.values.mul(np.arange(40) > 17, axis=0)), {}, "case has 2.*failed.*sim0-0001"),
        (COHORT.with_values(COHORT.values * 0 + 7), {}, "No miRNA both varies"),
        (ml.datasets.simulate_cohort({"a": 2600, "control": 2600}, 3), {}, "at most 5,000 samples"),
    ],
)
def test_what_cannot_be_validated_is_refused(cohort, options, message):
    with pytest.raises(ml.InputError, match=message):
        ml.evaluate.design_study(cohort, **options)


def test_a_sample_that_was_entered_twice_joins_its_declared_patients():
    values = COHORT.values.copy()
    values.iloc[5] = values.iloc[2] * 2
    study = ml.evaluate.design_study(changed(COHORT.with_values(values), patient=np.arange(40) // 2))
    assert len(set(study.patients[2:6])) == 1
    assert len(set(study.patients)) == 19
    assert "sim0-0003 = " in study.notes[0]
    assert ml.evaluate.design_study(COHORT).notes == ()


@pytest.mark.parametrize("rescale", [lambda cohort: cohort, ml.preprocess.to_rpm, ml.preprocess.log_expression])
@pytest.mark.parametrize("as_log", [False, True])
def test_failed_libraries_are_left_out_by_name_whatever_their_labels(rescale, as_log):
    cohort = rescale(designs.failed_libraries(0))
    cohort = replace(ml.preprocess.log_expression(cohort), scale="log") if as_log else cohort
    for labels in (cohort.labels, np.resize(["case", "control"], 44)):
        study = ml.evaluate.design_study(changed(cohort, label=labels))
        assert study.cohort.values.index.equals(cohort.values.index[6:])
        assert all(name in study.notes[0] for name in cohort.values.index[:6])


def test_shallow_libraries_are_kept():
    assert len(ml.evaluate.design_study(designs.depth(0)).codes) == 40


@pytest.mark.parametrize("scale", ["ct", "log", "counts"])
def test_assays_that_a_class_never_ran_are_no_candidates(scale):
    cohort = ml.datasets.simulate_cohort({"case": 20, "control": 20}, 60, scale, effect=0)
    cohort.values.iloc[20:, 3] = cohort.values.iloc[:12, 4] = cohort.values.iloc[[0, 30], 5] = np.nan
    study = ml.evaluate.design_study(cohort)
    assert cohort.values.columns[:20].difference(study.cohort.values.columns).tolist() == [
        "hsa-miR-185",
        "hsa-miR-320a",
    ]
    assert "hsa-miR-185" in study.notes[0]


def test_a_marker_that_the_file_calls_undetected_in_all_controls_is_kept():
    cohort = designs.amplified(designs.people(0, 0)[0])
    cohort.values.iloc[20:, [3, 4]] = np.nan
    skipped = cohort.values.isna() & (cohort.values.columns == "hsa-miR-320a")
    study = ml.evaluate.design_study(replace(cohort, skipped=skipped))
    assert "hsa-miR-185" in study.log_values
    assert "hsa-miR-320a" not in study.cohort.values


def test_a_sample_without_its_reference_is_left_out():
    cohort = designs.small_table(0)
    cohort.values.loc["sim0-0007", "U6"] = np.nan
    study = ml.evaluate.design_study(cohort)
    assert study.reference == ["U6"]
    assert study.notes == ("Left out, since no reference assay was detected in them: sim0-0007.",)


def test_quality_finds_the_unusual_and_the_haemolysed_sample():
    values = COHORT.values.copy()
    values.iloc[3] = np.random.default_rng(0).permutation(values.iloc[3])
    values.loc["sim0-0008", "hsa-miR-451a"] = 256 * values.loc["sim0-0008", "hsa-miR-23a-3p"]
    table = ml.evaluate.design_study(COHORT.with_values(values)).quality()
    assert table["distance"].idxmax() == "sim0-0004"
    assert table.loc["sim0-0004", "outlier"]
    assert table.loc["sim0-0008", "haemolysis"] == pytest.approx(8)
    assert table["depth"].tolist() == values.sum(axis=1).tolist()


def test_a_training_set_learns_nothing_from_other_rows():
    cohort = ml.datasets.simulate_cohort({"case": 15, "control": 15}, 60, "intensity")
    study, rows = ml.evaluate.design_study(cohort), np.arange(5, 25)
    alone = ml.preprocess.ReferenceNormalizer("intensity", min_share=0.25)
    for name, learned in vars(alone.fit(cohort.values.iloc[rows], cohort.labels.iloc[rows]).normalization_).items():
        np.testing.assert_allclose(getattr(study.learn(rows), name), learned)


def test_a_training_set_keeps_to_usable_columns_and_spares_markers():
    study = ml.evaluate.design_study(COHORT)
    markers = study.normalization.reference
    steps = study.learn(slice(None), n_reference=3, usable=np.arange(100) % 2 == 0, markers=markers)
    assert len(steps.reference) == 3
    assert not set(steps.reference) & set(markers)
    assert not (np.append(steps.reference, steps.features) % 2).any()


def flagged(cohort, reference=None):
    study = ml.evaluate.design_study(cohort, reference=reference)
    return ml.stats.confounders(study.cohort).query("confounded")["column"].tolist()


@pytest.mark.parametrize("n_mirnas", [8, 100])
def test_a_named_reference_that_differs_by_class_is_flagged(n_mirnas):
    cohort = designs.people(0, 0)[0]
    cohort = cohort.with_values(cohort.values.iloc[:, :n_mirnas])
    assert flagged(designs.amplified(cohort), "miR-16") == []
    shift = np.outer(designs.is_case(cohort), 2 * (cohort.values.columns == "hsa-miR-16"))
    assert flagged(designs.amplified(changed(cohort, shift)), "miR-16") == ["level of the reference"]


def test_markers_that_all_rise_pass_for_rna_input_only_without_an_endogenous_reference():
    cohort = designs.small_table(0)
    cohort = changed(cohort, np.outer(designs.is_case(cohort), [-2] * 8 + [0] * 3))
    assert flagged(cohort) == []
    assert flagged(cohort.with_values(cohort.values.iloc[:, [0, 1, 2, 9, 10]])) == ["RNA input"]


@pytest.mark.parametrize("spelling", ["hsa-miR-9016-000391_A", "000391_hsa-miR-9016", "MIMAT0000069_st"])
def test_a_reference_is_found_under_an_older_name_or_its_accession(spelling):
    releases = {"v10": "hsa-miR-9016", "v22": "hsa-miR-9016-5p"}
    rows = [(release, "MI0000070", "hsa-mir-9016", "MIMAT0000069", name) for release, name in releases.items()]
    mirbase = MirBase(pd.DataFrame(rows, columns=HISTORY_COLUMNS))
    cohort = COHORT.with_values(COHORT.values.rename(columns={COHORT.values.mean().idxmax(): spelling}))
    assert ml.evaluate.design_study(cohort, reference="hsa-miR-9016-5p", mirbase=mirbase).reference == [spelling]
