import pathspec
import pytest


@pytest.mark.parametrize(("path", "ignored"), [("a.log", True), ("keep.log", False), ("a.txt", False)])
def test_the_answer_is_a_boolean(path, ignored):
    lines = ["*.log", "!keep.log"]
    assert pathspec.PathSpec.from_lines("gitwildmatch", lines).match_file(path) is ignored
    assert pathspec.GitIgnoreSpec.from_lines(lines).match_file(path) is ignored
