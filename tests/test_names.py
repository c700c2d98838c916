import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirlib.datasets.mirbase import load_mirbase
from mirlib.names import HISTORY_COLUMNS, MirBase, clean_name, control_kind, is_control

# A made-up history in which miR-1 names one arm in v1 and the other in v2.
TOY = MirBase(
    pd.DataFrame(
        [
            ("v1", "MI0000001", "hsa-mir-1", "MIMAT0000013", "hsa-miR-1"),
            ("v1", "MI0000002", "hsa-mir-2-1", "MIMAT0000025", "hsa-miR-2"),
            ("v2", "MI0000001", "hsa-mir-1", "MIMAT0000015", "hsa-miR-1"),
            ("v2", "MI0000001", "hsa-mir-1", "MIMAT0000013", "hsa-miR-1*"),
            ("v3", "MI0000001", "hsa-mir-1", "MIMAT0000015", "hsa.miR.1.3p"),
            ("v3", "MI0000001", "hsa-mir-1", "MIMAT0000013", "hsa-miR-1-3p"),
            ("v3", "MI0000002", "hsa-mir-2-1", "MIMAT0000023", "hsa-miR-2-5p"),
            ("v3", "MI0000002", "hsa-mir-2-1", "MIMAT0000025", "hsa-miR-2-3p"),
        ],
        columns=HISTORY_COLUMNS,
    )
)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("has-miR-155-4395459", "hsa-miR-155"),
        ("hsa-miR-19b-1#-002425", "hsa-miR-19b-1*"),
        (" miR_21_5P", "hsa-miR-21-5p"),
        ("hsa.let.7a.5p", "hsa-let-7a-5p"),
        ("hsa-miR-21-star_st", "hsa-miR-21*"),
        ("hsa-miR-16-5p-477860_mir", "hsa-miR-16-5p"),
        ("hsa-miR-6859", "hsa-miR-6859"),
        ("hsa-let-7a-000377_A", "hsa-let-7a"),
        ("002228_hsa-miR-126", "hsa-miR-126"),
        ("hsa.miR.21.5p", "hsa-miR-21-5p"),
        ("hsa-miR-21-5p|0.014", "hsa-miR-21-5p"),
        ("miRNA-21 Ct", "hsa-miR-21"),
        ("TP53", "TP53"),
    ],
)
def test_clean_name(typed, clean):
    assert clean_name(typed) == clean


@given(st.from_regex(r"(hsa-|has-|)(miR|let)[-_ ]?[1-9][0-9]{0,3}[a-c]?(-[35][pP]|#|)(-[0-9]{6})?", fullmatch=True))
def test_cleaning_twice_changes_nothing(name):
    assert clean_name(name).startswith("hsa-") and clean_name(clean_name(name)) == clean_name(name)


def test_controls():
    assert all(map(is_control, ["U6 snRNA-001973", "MammU6-4395470", "RNU48", "cel-miR-39-3p", "UniSp6", "NEG_A"]))
    assert not any(map(is_control, ["hsa-miR-16", "CPA1", "NEGR1", "POSTN", "CP"]))


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("endogenous", ["001973_U6 rRNA", "RNU44-001094_B", "HK_PPIA", "B2M|0", "SNORD38B", "Ct U6", "Human U6 snRNA"]),
        ("spike-in", ["cel-miR-248|0", "ath-miR159a-000338", "UniSp6 CP", "spike_in-control-2_st", "dmr_285"]),
        ("technical", ["UniSp3 IPC", "POS_A(128)", "LIG_NEG_A|0", "CTRL_ANT1", "AFFX-BioB-5_at", "DarkCorner"]),
        ("endogenous", ["Hs_RNU6-2_11", "Hs_SNORD61_11"]),
        ("spike-in", ["Ce_miR-39_1", "cel_mi_r_39"]),
        ("technical", ["BkGr-GC10_st"]),
        (None, ["HS_10", "hsa-miR-6", "ERCC1", "U2AF1", "MR1", "CTRL1", "POSTN"]),
    ],
)
def test_kinds_of_control(kind, names):
    assert [control_kind(name) for name in names] == [kind] * len(names)


def test_an_assay_is_found_under_any_spelling():
    card = ["MammU6-4395470", "001973_U6 snRNA", "RNU6B", "RNU48-001006_A", "cel-miR-39-3p", "MIMAT0000013_st"]
    assert TOY.find("U6", card) == card[:2]
    assert [TOY.find(name, card) for name in ("SNORD48", "cel-mir-39", "hsa.miR.1.3p")] == [[name] for name in card[3:]]
    assert TOY.resolve(["MIMAT0000013_1", "hsa.miR.1.3p|0"])["accession"].tolist() == ["MIMAT0000013"] * 2
    assert TOY.resolve(["miR13p", "miR-1-3p copies"])["accession"].tolist() == ["MIMAT0000013"] * 2
    assert TOY.find("hsa-miR-1-3p", ["hsa_mi_r_1_3p"]) == ["hsa_mi_r_1_3p"]
    with pytest.raises(ValueError, match="Unknown feature 'RNU44'"):
        TOY.find("RNU44", card)


def test_a_name_that_changed_meaning_is_read_in_the_lists_release():
    assert TOY.resolve(["miR-1"])["status"].item() == "ambiguous"
    assert TOY.resolve(["miR-1", "miR-2"])["current"].tolist() == ["hsa-miR-1-3p", "hsa-miR-2-3p"]
    assert TOY.resolve(["miR-1", "miR-1#"])["current"].tolist() == ["hsa.miR.1.3p", "hsa-miR-1-3p"]
    assert TOY.resolve(["miR-1"], release=2)["accession"].item() == "MIMAT0000015"


def test_other_names_tell_precursors_from_mature_mirnas():
    assert TOY.resolve(["hsa-mir-1", "hsa-mir-2-1"])["kind"].tolist() == ["precursor"] * 2
    assert TOY.resolve(["hsa-mir-1", "hsa-mir-2"])["kind"].tolist() == ["mature"] * 2


def test_matching_goes_through_the_accession():
    available = ["hsa-miR-2-5p", "hsa-mir-2-1:hsa-miR-2-3p", "MIMAT0000013", "novel-7"]
    assert TOY.match(["miR-2", "miR-1", "Novel-7", "miR-9"], available, 1) == {
        "miR-2": ["hsa-mir-2-1:hsa-miR-2-3p"],
        "miR-1": ["MIMAT0000013"],
        "Novel-7": ["novel-7"],
        "miR-9": [],
    }
    assert TOY.match(["miR-1"], ["miR-1", "miR-1*"], 1) == {"miR-1": ["miR-1*"]}
    assert TOY.match(["miR-2-3p"], ["miR-1-5p/2-3p"]) == {"miR-2-3p": ["miR-1-5p/2-3p"]}


def test_a_precursor_stands_for_its_mature_mirna_only_on_request():
    assert TOY.match(["miR-2-3p"], ["hsa-mir-2-1"]) == {"miR-2-3p": []}
    assert TOY.match(["miR-2-3p"], ["hsa-mir-2-1"], across_kinds=True) == {"miR-2-3p": ["hsa-mir-2-1"]}


def test_without_history_only_spelling_matches():
    assert MirBase().match(["miR-1", "miR-2"], ["hsa-miR-1", "hsa-miR-2-5p"]) == {"miR-1": ["hsa-miR-1"], "miR-2": []}


@pytest.mark.real
def test_the_real_history():
    mirbase = load_mirbase()
    current = mirbase.resolve(["hsa-miR-425", "hsa-miR-320", "hsa-let-7a#", "MIMAT0000076"], release=14)["current"]
    assert current.tolist() == ["hsa-miR-425-5p", "hsa-miR-320a-3p", "hsa-let-7a-3p", "hsa-miR-21-5p"]
    assert [mirbase.current_name(found) for found in mirbase.precursors_of("MIMAT0000069")] == [
        "hsa-mir-16-1",
        "hsa-mir-16-2",
    ]


def test_one_spelling_of_two_mirnas_is_no_match():
    history = [
        ("v8", "MI0001448", "hsa-mir-425", "MIMAT0001343", "hsa-miR-425"),
        ("v8", "MI0000001", "hsa-mir-1", "MIMAT0000001", "hsa-miR-1-old"),
        ("v14", "MI0001448", "hsa-mir-425", "MIMAT0003393", "hsa-miR-425"),
    ]
    mirbase, old_array = MirBase(pd.DataFrame(history, columns=HISTORY_COLUMNS)), ["hsa-miR-425", "hsa-miR-1-old"]
    assert mirbase.match(["hsa-miR-425"], old_array, 8) == {"hsa-miR-425": ["hsa-miR-425"]}
    assert mirbase.match(["hsa-miR-425"], old_array, 14) == {"hsa-miR-425": []}
