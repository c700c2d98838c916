import doctest
from pathlib import Path


def test_programs_that_follow_the_first_release_s_documentation_still_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(str(Path(__file__).with_name("library_0_1_0.txt")), module_relative=False)
    assert failed == 0 and attempted > 50
