import pytest

from mirlib.errors import InputError
from mirlib.report.parameters import read_yaml, typed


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
