import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax

from mirlib.cohort import Cohort
from mirlib.datasets import blood, cells, liver, tcga
from mirlib.errors import InputError
from mirlib.evaluate.held_out import cross_predict
from mirlib.evaluate.splits import share_splits
from mirlib.models.tissue.labels import BLOOD, CANCERS
from mirlib.models.tissue.model import TissueModel
from mirlib.models.tissue.network import Network, average, gradients
from mirlib.models.tissue.training import TissueClassifier, as_precursors
from mirlib.names import HISTORY_COLUMNS, MirBase
from mirlib.preprocess.families import family_totals, find_families
from mirlib.preprocess.scales import log_expression, to_rpm

FROZEN = Path(__file__).parent / "frozen"


def trained(cohort, **settings):
    settings = {"steps": 600, "width": 64, "min_normals": 10, "provenance": cohort.provenance} | settings
    return TissueClassifier(**settings).fit(cohort.values, cohort.labels).model_


def scored(model, cohort, **options):
    calls = model.predict(cohort, **options).set_index("sample").assign(label=cohort.labels)
    return calls.assign(right=calls["best_guess"] == calls["label"], unknown=calls["prediction"] == "unknown")


def another_kit(cohort):
    return cohort.with_values(cohort.values * 2 ** np.random.default_rng(0).laplace(0, 2**0.5, cohort.values.shape))


@pytest.fixture(scope="module")
def parts():
    """Training samples, test samples, and a cancer that training lacks. Only the liver has enough normals."""
    atlas = tcga.tcga_samples(demo=True)
    known = atlas.with_labels("BRCA", "COAD", "KIRC", "LAML", "LGG", "LIHC", "LUAD", "SARC", "normal liver")
    others = [atlas.take(atlas.with_labels("normal kidney").labels.index[:8]), cells.micrornaome(demo=True)]
    values, samples = (pd.concat([getattr(part, name) for part in [known, *others]]) for name in ("values", "samples"))
    both = replace(known, values=values, samples=samples)
    train, test = (both.take(both.labels.index[rows]) for rows in share_splits(both.labels, 0.7)[0])
    return train, test, atlas.with_labels("UVM")


@pytest.fixture(scope="module")
def model(parts):
    return trained(parts[0])


@pytest.fixture(scope="module")
def shipped():
    return TissueModel.load()


def test_it_names_planted_classes_and_abstains_on_a_new_one(model, parts):
    known, new = scored(model, parts[1]), scored(model, parts[2])
    assert known["right"].mean() > 0.95 and known["unknown"].mean() < 0.15
    assert new["unknown"].mean() > 0.8 and new["best_guess"].isin(model.classes).all()
    assert known["note"].str.startswith("SIMULATED").all()
    markers = {name.removeprefix("hsa-") for name in parts[1].provenance.planted["BRCA"]}
    strongest = known.query("label == 'BRCA'")["evidence"].str.split().str[0]
    assert strongest.isin(markers).all()


@pytest.mark.parametrize(
    ("label", "answer"),
    [
        ("LIHC", ["LIHC", "liver", "yes"]),
        ("normal liver", ["liver", "liver", "no"]),
        ("LGG", ["brain", "brain", "cannot tell"]),
        ("KIRC", ["kidney", "kidney", "cannot tell"]),
        ("LAML", ["blood", "blood", "cannot tell"]),
        ("immune cells", ["immune cells", "immune cells", "cannot tell"]),
    ],
)
def test_a_cancer_is_named_only_in_an_organ_learned_with_and_without_it(model, parts, label, answer):
    calls = replace(model, temperature=0.3, threshold=-np.inf).predict(parts[1].with_labels(label))
    assert model.compared == ["liver"]
    assert calls[["prediction", "origin", "malignant"]].value_counts().idxmax() == tuple(answer)
    assert (calls["prediction"].isin(CANCERS) == (calls["malignant"] == "yes")).all()


def test_a_doubtful_cancer_is_not_named(model, parts):
    calls = replace(model, temperature=3.0).predict(parts[1].with_labels("LIHC"))
    assert set(calls["best_guess"]) == {"LIHC"} and set(calls["malignant"]) == {"cannot tell"}


def test_confirmed_tumours_get_a_cancer_type_or_unknown(model, parts):
    calls = scored(model, parts[1], tumours=True)
    assert calls["prediction"].isin([*CANCERS, "unknown"]).all() and calls["best_guess"].isin(CANCERS).all()
    assert (calls["prediction"] == calls["label"])[calls["label"].isin(CANCERS)].mean() > 0.95
    fluid = replace(model, temperature=0.1).predict(parts[1].with_labels(BLOOD), tumours=True)
    assert fluid["note"].str.contains("body fluid").mean() > 0.5


def test_it_learns_nothing_from_shuffled_labels(parts):
    train = parts[0]
    shuffled = train.samples.assign(label=np.random.default_rng(0).permutation(train.labels))
    calls = scored(trained(replace(train, samples=shuffled)), parts[1])
    assert calls["right"].mean() < 0.25 and calls["probability"].mean() < 0.3


def test_distortion_is_what_keeps_it_right_on_another_kit(model, parts):
    robust, plain = (scored(each, another_kit(parts[1])) for each in (model, trained(parts[0], distorted=0)))
    assert robust["right"].mean() > 0.85 and robust["unknown"].mean() < plain["unknown"].mean() - 0.1


def test_a_tumour_from_the_materials_laboratory_is_still_a_tumour(parts):
    kit = 2 ** np.random.default_rng(1).normal(0, 2, parts[0].values.shape[1])
    values = parts[0].values.copy()
    values[parts[0].samples["project"].isna()] *= kit
    tumours = parts[1].take(parts[1].labels.isin(CANCERS))
    calls = scored(trained(parts[0].with_values(values)), tumours.with_values(tumours.values * kit))
    # Without the shift between the laboratories in training, 1% are right.
    assert calls["right"].mean() > 0.7


def test_the_home_network_is_silent_on_another_kit(model, parts):
    def weight(cohort):
        reads = family_totals(cohort.values, model.families)
        return model.encoding.at_home(model.encoding.encode(reads, reads >= 0), reads >= 0)

    assert (
        weight(parts[1].take(parts[1].labels.isin(CANCERS))).mean() > 0.3 and weight(another_kit(parts[1])).max() == 0
    )


@given(row=st.integers(0, 100), seed=st.integers(0, 100), tumours=st.booleans())
def test_a_sample_alone_in_any_column_order_gets_the_same_answer(model, parts, row, seed, tumours):
    table = parts[1].values.iloc[row : row + 5]
    alone = model.predict(table.head(1).sample(frac=1, axis=1, random_state=seed), tumours=tumours)
    pd.testing.assert_frame_equal(alone, model.predict(table, tumours=tumours).head(1), atol=1e-4)


def test_scales_agree_and_a_gap_is_no_zero(model, parts):
    cohort, half = parts[1], parts[1].values.columns[::2]
    expected = model.predict(cohort)["probability"].to_numpy()
    unnamed = [replace(log_expression(cohort), scale="log"), replace(to_rpm(cohort), scale="intensity")]
    for other in (to_rpm(cohort), log_expression(cohort), *unnamed):
        assert model.predict(other)["probability"].to_numpy() == pytest.approx(expected, abs=1e-4)
        pd.testing.assert_frame_equal(model.predict(other.values, scale=other.scale), model.predict(other))
    dropped = model.predict(cohort.values.drop(columns=half))
    empty, zero = (model.predict(cohort.values.assign(**dict.fromkeys(half, fill))) for fill in (np.nan, 0.0))
    pd.testing.assert_frame_equal(dropped, empty)
    right = [(calls["best_guess"] == cohort.labels.to_numpy()).mean() for calls in (dropped, zero)]
    assert right[0] > right[1] + 0.1


def test_an_empty_sample_is_unknown_and_leaves_the_others_alone(model, parts):
    values = parts[1].values.copy()
    values.iloc[0], values.iloc[1] = 0, np.nan
    calls = model.predict(values)
    assert (calls["prediction"][:2] == "unknown").all() and calls["note"][:2].str.contains("Too few").all()
    pd.testing.assert_frame_equal(calls[2:], model.predict(parts[1])[2:])


@pytest.fixture(scope="module")
def levels(shipped):
    """RPM of 30 samples of an average tissue, made with a kit as unlike TCGA's as an array or qPCR is."""
    rng, names = np.random.default_rng(0), [family.precursors[0].split()[1] for family in shipped.families]
    table = (shipped.encoding.typical - 0.99) * 2 ** (rng.normal(0, 4, len(names)) + rng.normal(0, 1, (30, len(names))))
    return pd.DataFrame(1e6 * table / table.sum(axis=1, keepdims=True), columns=names)


ASSAYS = {
    "array": lambda rpm, rng: (rpm / 10 + rng.normal(100, 10, rpm.shape)).round(),
    "array less its background": lambda rpm, rng: (rpm / 10 + rng.normal(0, 50, rpm.shape)).clip(lower=0).round(),
    "qPCR with gaps": lambda rpm, _: (100 * rpm).where(rpm > 0.3).round(2),
    "qPCR filled with Ct 40": lambda rpm, _: (1000 * rpm).where(rpm > 0.3, 1).round(),
}


@pytest.mark.parametrize("assay", ASSAYS)
@pytest.mark.parametrize("tumours", [False, True])
def test_other_assays_passed_off_as_counts_are_unknown(shipped, levels, assay, tumours):
    calls = shipped.predict(ASSAYS[assay](levels, np.random.default_rng(0)), tumours=tumours)
    assert (
        set(calls["prediction"]) == {"unknown"} and calls["note"].str.contains("not look like sequencing").mean() > 0.8
    )


@pytest.mark.parametrize("depth", [1, 30])
def test_sequencing_of_the_same_samples_is_taken_for_reads(shipped, levels, depth):
    counts = levels * 0 + np.random.default_rng(0).poisson(depth * levels)
    for table in (counts, counts / depth, counts[levels.mean().nlargest(300).index]):
        assert not shipped.predict(table)["note"].str.contains("not look like sequencing").any()


def test_a_table_of_the_top_150_is_unknown_whether_the_rest_is_dropped_or_zero(shipped, levels):
    top = levels.mean().nlargest(150).index
    for table in (levels[top], levels * levels.columns.isin(top)):
        assert shipped.predict(table, tumours=True)["note"].str.startswith("Too few").all()


def test_unusable_input_is_refused(model, parts):
    cohort = parts[1]
    cases = {
        "too small": cohort.with_values(cohort.values.iloc[:, :40]),
        "features are GENE": cohort.with_values(cohort.values.add_prefix("GENE")),
        "scale 'ct'": replace(log_expression(cohort), scale="ct"),
        "do not span": cohort.with_values(np.log1p(cohort.values), "log"),
        "above 40": replace(cohort, scale="log_rpm"),
        "negative": cohort.with_values(cohort.values - 1),
    }
    for message, bad in cases.items():
        with pytest.raises(InputError, match=message):
            model.predict(bad)


def test_training_says_what_it_needs(parts):
    values, labels = parts[0].values, parts[0].labels
    for table, names in ((values, "my " + labels), (values.mask(values == 7), labels), (values.iloc[:, :40], labels)):
        with pytest.raises(InputError, match="Training needs"):
            TissueClassifier(steps=2).fit(table, names)


def test_a_saved_model_answers_alike_and_damage_is_named(model, parts, tmp_path):
    path, arrays = tmp_path / "model.json", tmp_path / "model.npz"
    model.save(path)
    for tumours in (False, True):
        stored, fresh = (each.predict(parts[1], tumours=tumours) for each in (TissueModel.load(path), model))
        pd.testing.assert_frame_equal(stored, fresh, check_exact=True)
    document = json.loads(path.read_text())
    for change in ({"classes": {"a": "a"}}, {"families": 3}, {"temperature": None}, {"compared": None}):
        path.write_text(json.dumps(document | change))
        with pytest.raises(InputError, match="damaged"):
            TissueModel.load(path)
    path.write_text(json.dumps(document))
    arrays.write_bytes(arrays.read_bytes()[:-100])
    with pytest.raises(InputError, match="npz is damaged"):
        TissueModel.load(path)
    arrays.unlink()
    with pytest.raises(InputError, match=r"model\.npz"):
        TissueModel.load(path)


@pytest.mark.parametrize("version", [1, 2])
def test_stored_models_keep_their_guesses_and_follow_the_rule(version):
    """Each was made on simulated data, with its answers, by the release that wrote that format."""
    stored = TissueModel.load(FROZEN / f"tissue_format_{version}.json")
    samples = pd.read_csv(FROZEN / "tissue_samples.csv", index_col=0)
    calls, then = stored.predict(samples), pd.read_csv(FROZEN / f"tissue_format_{version}_answers.csv")
    same = ["best_guess", "probability", "second", "second_probability", "third", "familiarity", "evidence"]
    pd.testing.assert_frame_equal(calls[same], then[same], atol=2e-4)
    assert calls["prediction"][:8:2].tolist() == ["LIHC", "brain", "breast", "liver"]
    assert calls["malignant"][:8:2].tolist() == ["yes", "cannot tell", "cannot tell", "no"]
    assert stored.predict(samples, tumours=True)["prediction"][:6:2].tolist() == ["LIHC", "LGG", "BRCA"]


def test_gradients_match_finite_differences_and_averaging_keeps_the_mean_score():
    rng = np.random.default_rng(0)
    network, step = (Network(*(rng.normal(size=shape) for shape in [(4, 5), 5, (5, 3), 3])) for _ in range(2))
    inputs, targets = rng.normal(size=(6, 4)), rng.dirichlet(np.ones(3), 6)

    def loss(length):
        moved = Network(*(part + length * change for part, change in zip(network, step, strict=True)))
        return -(targets * log_softmax(moved.scores(inputs), axis=1)).sum() / 6

    slopes = gradients(network, inputs, targets, np.ones((6, 5), bool))
    along = sum((slope * change).sum() for slope, change in zip(slopes, step, strict=True))
    assert along == pytest.approx((loss(1e-6) - loss(-1e-6)) / 2e-6)
    assert average([network, step]).scores(inputs) == pytest.approx(
        (network.scores(inputs) + step.scores(inputs)) / 2, abs=0.02
    )


@pytest.mark.parametrize(
    ("reads", "totals"),
    [
        ({"hsa-mir-1-1": 3, "hsa-mir-1-2": 4, "hsa-mir-2": 5}, [7, 5]),
        ({"hsa-miR-1-3p": 7, "hsa-miR-2-5p": 4, "hsa-miR-2-3p": 1}, [7, 5]),
        ({"hsa-miR-1": 7, "miR-2": 4, "hsa-miR-2*": 1}, [7, 5]),
        ({"MIMAT0000001": 7, "MIMAT0000002": 0}, [7, 0]),
        ({"hsa-mir-1-1:hsa-miR-1-3p": 7, "hsa-mir-1-2:hsa-miR-1-3p": 7, "hsa-miR-2-3p": 1}, [7, np.nan]),
    ],
)
def test_every_naming_gives_the_same_families(reads, totals):
    rows = [
        (release, precursor_id, precursor, mature_id, names[release == "v22"])
        for release in ("v14", "v22")
        for precursor_id, precursor, mature_id, *names in [
            ("MI0000001", "hsa-mir-1-1", "MIMAT0000001", "hsa-miR-1", "hsa-miR-1-3p"),
            ("MI0000002", "hsa-mir-1-2", "MIMAT0000001", "hsa-miR-1", "hsa-miR-1-3p"),
            ("MI0000003", "hsa-mir-2", "MIMAT0000002", "hsa-miR-2", "hsa-miR-2-5p"),
            ("MI0000003", "hsa-mir-2", "MIMAT0000003", "hsa-miR-2*", "hsa-miR-2-3p"),
        ]
    ]
    mirbase = MirBase(pd.DataFrame(rows, columns=HISTORY_COLUMNS))
    families = find_families(("hsa-mir-1-1", "hsa-mir-1-2", "hsa-mir-2"), mirbase)
    for history in (mirbase, None):
        np.testing.assert_array_equal(family_totals(pd.DataFrame([reads]), families, history), [totals])


def test_mature_counts_join_a_table_of_precursors():
    rows = [
        ("v22", f"MI000000{n}", f"hsa-mir-{name}", f"MIMAT000000{name[0]}", f"hsa-miR-{name[0]}-3p")
        for n, name in enumerate(["1-1", "1-2", "2", "3"])
    ]
    mature = pd.DataFrame([{"hsa-miR-1-3p": 7, "hsa-miR-2-3p/3-3p": 5}])
    table = as_precursors(mature, [row[2] for row in rows], MirBase(pd.DataFrame(rows, columns=HISTORY_COLUMNS)))
    np.testing.assert_array_equal(table, [[7, np.nan, np.nan, np.nan]])


def test_neither_test_samples_nor_those_that_set_the_threshold_are_trained_on(parts):
    cohort = parts[0].take(parts[0].samples["project"].notna())
    train, test = share_splits(cohort.labels, 0.7, 1, cohort.patients)[0]
    seen, recipe = cohort.take(cohort.labels.index[train]), TissueClassifier(groups=cohort.patients, steps=4)
    held = train[share_splits(seen.labels, 1 - recipe.held_out, 1, seen.patients, recipe.seed)[0][1]]
    values, unseen = cohort.values.copy(), np.r_[test, held]
    values.iloc[unseen] = values.iloc[unseen, ::-1].to_numpy()
    before, after = (
        cross_predict(recipe, each, cv=[(train, test)], keep=lambda fit, _: fit.model_).kept[0]
        for each in (cohort, cohort.with_values(values))
    )
    np.testing.assert_array_equal(after.encoding.centres, before.encoding.centres)
    np.testing.assert_array_equal(after.robust.hidden, before.robust.hidden)
    assert after.threshold != before.threshold


def test_the_shipped_model_reads_mature_names_without_mirbase(shipped):
    names = [family.main_arms[0].split()[1] for family in shipped.families if family.main_arms]
    assert not shipped.simulated and shipped.classes["COAD/READ"] == "colorectal adenocarcinoma"
    assert {"liver", "lung"} <= set(shipped.compared) and not {"brain", "colorectum", "blood"} & set(shipped.compared)
    assert np.isfinite(family_totals(pd.DataFrame(1, [0], names), shipped.families)).mean() > 0.99


def test_the_shipped_model_abstains_on_noise(shipped, levels):
    noise = levels * 0 + np.random.default_rng(0).lognormal(3, 3, levels.shape).round()
    assert set(shipped.predict(Cohort(noise, noise[[]], "counts"), tumours=True)["prediction"]) == {"unknown"}


@pytest.mark.real
def test_the_shipped_model_on_other_laboratories(shipped):
    sequenced = liver.cohorts()["GSE76903"]
    assert (shipped.predict(sequenced.with_labels("tumour"), tumours=True)["prediction"] == "LIHC").sum() >= 18
    assert shipped.predict(sequenced.with_labels("normal"))["prediction"].isin(CANCERS).sum() <= 2
    assert set(shipped.predict(blood.ibd("sweden"))["prediction"]) <= {BLOOD, "unknown"}
