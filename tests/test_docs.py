import doctest
import re
from pathlib import Path

import pytest

from mirlib.report import notebooks

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "data/README.md", *ROOT.glob("reports/*.md")]


def test_the_library_reference_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(str(ROOT / "docs/library.md"), module_relative=False, encoding="utf-8")
    assert failed == 0 and attempted > 20


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("name", notebooks.shipped())
def test_every_parameter_is_documented(name):
    section = (ROOT / "docs/parameters.md").read_text(encoding="utf-8").split(f"### {name}\n")[1].split("###")[0]
    assert re.findall(r"(?m)^\| `(\w+)`", section) == list(notebooks.defaults(notebooks.find(name)))[4:]
