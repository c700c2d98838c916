import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax

from mirlib.bundled import TISSUE_MODEL
from mirlib.cohort import Cohort
from mirlib.datasets import tcga
from mirlib.errors import InputError
from mirlib.evaluate.splits import share_splits
from mirlib.models.tissue.families import family_totals, find_families
from mirlib.models.tissue.model import TissueModel
from mirlib.models.tissue.network import Network, average, gradients
from mirlib.models.tissue.testing import cross_test, left_out_splits, scored, spoiled
from mirlib.models.tissue.training import Recipe, train_tissue_model
from mirlib.names import HISTORY_COLUMNS, MirBase
from mirlib.preprocess.scales import log_expression, to_rpm

RECIPE = Recipe(steps=200, width=64, hosts={"normal liver": 1})


@pytest.fixture(scope="module")
def parts():
    """Training samples, test samples, and a cancer that training lacks."""
    atlas = tcga.tissue_classes(tcga.tcga_samples(demo=True))
    known = atlas.with_labels(*np.unique(atlas.labels)[:14], "normal liver")
    train, test = (known.take(known.labels.index[rows]) for rows in share_splits(known.labels, 0.7)[0])
    return train, test, atlas.with_labels("UVM")


@pytest.fixture(scope="module")
def model(parts):
    return train_tissue_model(parts[0], MirBase(), RECIPE)


def test_it_names_planted_classes_and_abstains_on_a_new_one(model, parts):
    known, new = scored(model, parts[1]), scored(model, parts[2])
    assert known["right"].mean() > 0.95 and known["unknown"].mean() < 0.15
    assert new["unknown"].mean() > 0.8 and new["best_guess"].isin(model.classes).all()
    assert known["note"].str.startswith("SIMULATED").all()
    markers = {name.removeprefix("hsa-") for name in parts[1].provenance.planted["BRCA"]}
    strongest = known.query("label == 'BRCA'")["evidence"].str.split().str[0]
    assert strongest.isin(markers).all()


def test_it_learns_nothing_from_shuffled_labels(parts):
    train = parts[0]
    shuffled = train.samples.assign(label=np.random.default_rng(0).permutation(train.labels))
    calls = scored(train_tissue_model(replace(train, samples=shuffled), MirBase(), RECIPE), parts[1])
    assert calls["right"].mean() < 0.25 and calls["probability"].mean() < 0.3


def test_distortion_is_what_keeps_it_right_on_another_kit(model, parts):
    plain = train_tissue_model(parts[0], MirBase(), replace(RECIPE, distorted=0))
    biased = spoiled(parts[1])["another kit (bias of SD 2 in log2)"]
    assert scored(model, biased)["right"].mean() > 0.85
    assert scored(model, biased)["unknown"].mean() < scored(plain, biased)["unknown"].mean() - 0.2


def test_the_home_network_is_silent_on_another_kit(model, parts):
    def say(cohort):
        reads = model.read(cohort)
        return model.encoding.at_home(model.encoding.encode(reads, reads >= 0), reads >= 0)

    assert say(parts[1]).mean() > 0.5
    assert say(spoiled(parts[1])["another kit (bias of SD 2 in log2)"]).max() == 0


@given(row=st.integers(0, 100), seed=st.integers(0, 100))
def test_a_sample_alone_in_any_column_order_gets_the_same_answer(model, parts, row, seed):
    cohort = parts[1].take(parts[1].labels.index[row : row + 5])
    alone = cohort.take(cohort.labels.index[:1])
    alone = alone.with_values(alone.values.sample(frac=1, axis=1, random_state=seed))
    pd.testing.assert_frame_equal(model.predict(alone), model.predict(cohort).head(1), atol=1e-4)


def test_scales_agree_and_a_gap_is_no_zero(model, parts):
    cohort, half = parts[1], parts[1].values.columns[::2]
    expected = model.predict(cohort)["probability"].to_numpy()
    unnamed = [replace(log_expression(cohort), scale="log"), replace(to_rpm(cohort), scale="intensity")]
    for other in (to_rpm(cohort), log_expression(cohort), *unnamed):
        assert model.predict(other)["probability"].to_numpy() == pytest.approx(expected, abs=1e-4)
    dropped, empty, zero = (
        model.predict(cohort.with_values(values))
        for values in (
            cohort.values.drop(columns=half),
            cohort.values.assign(**dict.fromkeys(half, np.nan)),
            cohort.values.assign(**dict.fromkeys(half, 0.0)),
        )
    )
    pd.testing.assert_frame_equal(dropped, empty)
    assert dropped["probability"].mean() > zero["probability"].mean() + 0.1


def test_an_empty_sample_is_unknown_and_leaves_the_others_alone(model, parts):
    values = parts[1].values.copy()
    values.iloc[0], values.iloc[1] = 0, np.nan
    calls = model.predict(parts[1].with_values(values))
    assert (calls["prediction"][:2] == "unknown").all() and calls["note"][:2].str.contains("Too few").all()
    pd.testing.assert_frame_equal(calls[2:], model.predict(parts[1])[2:])


def test_an_assay_with_a_background_is_not_taken_for_reads(model, parts):
    calls = model.predict(parts[1].with_values(parts[1].values + 300))
    assert (calls["prediction"] == "unknown").all() and calls["note"].str.contains("too narrow").all()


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


def test_a_saved_model_answers_alike_and_damage_is_named(model, parts, tmp_path):
    path = tmp_path / "model.json"
    model.save(path)
    pd.testing.assert_frame_equal(TissueModel.load(path).predict(parts[1]), model.predict(parts[1]), check_exact=True)
    document = json.loads(path.read_text())
    for change in ({"classes": {"a": "a"}}, {"families": 3}, {"temperature": None}):
        path.write_text(json.dumps(document | change))
        with pytest.raises(InputError, match="damaged"):
            TissueModel.load(path)
    model.save(path)
    arrays = tmp_path / "model.npz"
    arrays.write_bytes(arrays.read_bytes()[:-100])
    with pytest.raises(InputError, match="damaged"):
        TissueModel.load(path)
    arrays.unlink()
    with pytest.raises(InputError, match="beside it"):
        TissueModel.load(path)


def test_every_type_is_hidden_once(parts):
    cohort = parts[0]
    splits = left_out_splits(cohort, 4)
    hidden = [label for train, _ in splits for label in set(cohort.labels) - set(cohort.labels.iloc[train])]
    assert sorted(hidden) == sorted(set(cohort.labels) - {"normal liver"})
    assert all(set(train).isdisjoint(test) for train, test in splits)


def test_gradients_match_finite_differences_and_averaging_is_exact():
    rng = np.random.default_rng(0)
    network, step = (Network(*(rng.normal(size=shape) for shape in [(4, 5), 5, (5, 3), 3])) for _ in range(2))
    inputs, targets = rng.normal(size=(6, 4)), rng.dirichlet(np.ones(3), 6)

    def loss(length):
        moved = Network(*(part + length * change for part, change in zip(network, step, strict=True)))
        return -(targets * log_softmax(moved.scores(inputs), axis=1)).sum() / 6

    slopes = gradients(network, inputs, targets, np.ones((6, 5), bool))
    along = sum((slope * change).sum() for slope, change in zip(slopes, step, strict=True))
    assert along == pytest.approx((loss(1e-6) - loss(-1e-6)) / 2e-6)
    assert average([network, step]).scores(inputs) == pytest.approx((network.scores(inputs) + step.scores(inputs)) / 2)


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


def test_the_shipped_model_reads_mature_names_without_mirbase():
    model = TissueModel.load(TISSUE_MODEL)
    names = [family.main_arms[0].split()[1] for family in model.families if family.main_arms]
    levels = [level for level, family in zip(model.encoding.typical, model.families, strict=True) if family.main_arms]
    values = pd.DataFrame([levels], ["average"], names)
    assert not model.simulated and len(model.classes) == 41
    assert np.isfinite(model.read(Cohort(values, values[[]], "counts"))).mean() > 0.99


@pytest.mark.real
def test_the_shipped_model_knows_its_training_data():
    cohort = tcga.tissue_classes(tcga.tcga_samples())
    calls = scored(TissueModel.load(TISSUE_MODEL), cohort.take(cohort.labels.index[::10]))
    assert calls["right"].mean() > 0.96 and calls["unknown"].mean() < 0.05


def test_neither_test_samples_nor_those_that_set_the_threshold_are_trained_on(parts):
    cohort = parts[0]
    train, test = share_splits(cohort.labels, 0.7, 1, cohort.patients)[0]
    seen = cohort.take(cohort.labels.index[train])
    held = train[share_splits(seen.labels, 1 - RECIPE.held_out, 1, seen.patients, RECIPE.seed)[0][1]]
    values, unseen = cohort.values.copy(), np.r_[test, held]
    values.iloc[unseen] = values.iloc[unseen, ::-1].to_numpy()
    before, after = (
        cross_test(each, MirBase(), replace(RECIPE, steps=4), [(train, test)])[0][0]
        for each in (cohort, cohort.with_values(values))
    )
    np.testing.assert_array_equal(after.encoding.centres, before.encoding.centres)
    np.testing.assert_array_equal(after.robust.hidden, before.robust.hidden)
    assert after.threshold != before.threshold


def test_the_shipped_model_abstains_on_noise():
    model = TissueModel.load(TISSUE_MODEL)
    names = [family.precursors[0].split()[1] for family in model.families]
    noise = pd.DataFrame(np.random.default_rng(0).lognormal(3, 3, (30, len(names))).round(), columns=names)
    assert set(model.predict(Cohort(noise, noise[[]], "counts"))["prediction"]) == {"unknown"}
