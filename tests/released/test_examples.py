import doctest
import json
from pathlib import Path

from mirlib.store import read_document


def test_programs_that_follow_the_first_release_s_documentation_still_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(str(Path(__file__).with_name("library_0_1_0.txt")), module_relative=False)
    assert failed == 0 and attempted > 50


def test_results_of_the_first_release_open_whole():
    path = Path(__file__).with_name("results_format_1.json")
    assert read_document(path, "results") == json.loads(path.read_text(encoding="utf-8"))
