import tomllib

import pytest
import yaml

from mirlib.bundled import DATA
from mirlib.errors import InputError
from mirlib.report import notebooks
from mirlib.report.parameters import NEUTRAL, from_options, read_yaml, typed


@pytest.mark.parametrize(
    ("text", "default", "value"),
    [
        ("007", None, "007"),
        ("12", None, 12),
        ("-0.3", None, -0.3),
        ("1e-3", 0.5, 0.001),
        ("12", "CD", "12"),
        ("None", "CD", None),
        ("TRUE", False, True),
        ("age, sex", [], ["age", "sex"]),
        ("[5, 10]", [1], [5, 10]),
        ("", ["pca"], []),
    ],
)
def test_a_value_takes_the_type_of_its_default(text, default, value):
    converted = typed({"x": text}, {"x": default})["x"]
    assert converted == value and type(converted) is type(value)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("case", "1.10", "1.10"),
        ("control", "None", "None"),
        ("control", "null", None),
        ("group", "None", None),
        ("matrix", "a.tsv, b.tsv", ["a.tsv", "b.tsv"]),
        ("matrix", "lung, 2024.csv", "lung, 2024.csv"),
        ("samples", ["a.csv", "None"], ["a.csv", None]),
    ],
)
def test_classes_stay_text_and_cohorts_may_be_several(name, text, value, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lung, 2024.csv").touch()
    assert typed({name: text}, {name: None}) == {name: value}


def test_only_a_cohorts_parameters_add_up_when_repeated():
    pairs = [("matrix", "a"), ("seed", "1"), ("matrix", "b"), ("seed", "2"), ("scale", "log")]
    assert from_options(pairs, demo=False, full=True) == {
        "matrix": ["a", "b"],
        "seed": "2",
        "scale": "log",
        "full": True,
    }


def test_the_recorded_defaults_name_each_notebooks_parameters():
    recorded = yaml.safe_load((DATA / "defaults.yaml").read_bytes())
    saved = {name: notebooks.defaults(path).keys() - NEUTRAL for name, path in notebooks.shipped().items()}
    assert {name: set(values) for name, values in recorded.items()} == saved


def test_the_wheel_holds_every_notebook():
    build = tomllib.loads((DATA.parent / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    assert {f"notebooks/{name}.ipynb" for name in notebooks.shipped()} <= set(
        build["targets"]["wheel"]["force-include"]
    )


def test_yaml_keeps_labels_that_look_like_other_things(tmp_path):
    path = tmp_path / "p.yaml"
    path.write_text("case: yes\ncontrol: 010\nfull: yes\nsizes: [5, 10]\n", encoding="utf-16")
    defaults = {"case": None, "control": None, "full": False, "sizes": [1]}
    assert typed(read_yaml(path), defaults) == {"case": "yes", "control": "010", "full": True, "sizes": [5, 10]}


@pytest.mark.parametrize("text", ["- a list", "a: [unclosed"])
def test_bad_yaml_names_the_file(text, tmp_path):
    (tmp_path / "p.yaml").write_text(text)
    with pytest.raises(InputError, match=r"p\.yaml"):
        read_yaml(tmp_path / "p.yaml")
