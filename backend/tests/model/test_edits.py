"""Edits become diffs that git applies; patches that only hide the error are told from cures."""

import subprocess

import pytest

from inquest.agent.model.edits import ChangedFile, Edit, apply_edits, as_diff
from inquest.agent.model.excerpts import Code, within
from inquest.agent.model.swallowing import swallows
from inquest.llm import UnusableReplyError
from inquest.sources.git import GitRepository

SOURCE = "def rate(plan):\n    if plan:\n        return RATES[plan]\n    return 0\n"
EDITED = SOURCE.replace("RATES[plan]", "RATES[plan.lower()]")


def edited(search, replace, source=SOURCE, path="rates.py"):
    return apply_edits([Edit(path=path, search=search, replace=replace)], {"rates.py": source}.get)


@pytest.mark.parametrize(
    ("search", "replace"),
    [
        ("RATES[plan]", "RATES[plan.lower()]"),
        ("        return RATES[plan]\n", "        return RATES[plan.lower()]"),
        ("if plan:  \n    return RATES[plan]", "if plan:\n    return RATES[plan.lower()]"),
        ("if plan:\n        return RATES[plan]", "if plan:\n        return RATES[plan.lower()]"),
    ],
)
def test_a_search_may_be_loose_about_white_space(search, replace):
    assert edited(search, replace)[0].after == EDITED


@pytest.mark.parametrize(
    "source",
    [SOURCE, SOURCE.replace("\n", "\r\n"), SOURCE.rstrip(), "\ufeff" + SOURCE, "# a\x0cb\u2028c\n" + SOURCE],
    ids=["plain", "crlf", "no final newline", "bom", "odd separators"],
)
def test_git_applies_the_diff_and_the_rest_keeps_its_bytes(source, repo):
    (repo.path / "my rates.py").write_bytes(source.encode())
    edits = [
        Edit(path="./my rates.py", search="    if plan:\n        return RATES[plan]", replace=EDITED[16:-14]),
        Edit(path="new/plans.py", search="", replace="PLANS = []"),
    ]
    diff = as_diff(apply_edits(edits, {"my rates.py": source}.get))
    subprocess.run(["git", "apply"], input=diff.encode(), cwd=repo.path, check=True)
    assert (repo.path / "my rates.py").read_bytes().decode() == source.replace("[plan]", "[plan.lower()]")
    assert (repo.path / "new/plans.py").read_text() == "PLANS = []\n"


@pytest.mark.parametrize(
    ("edit", "told"),
    [
        (("return", "yield"), "2 times"),
        (("RATES[name]", "1"), "0 times"),
        (("return 0", "return 0"), "change nothing"),
        (("return 0", "return ("), "not valid Python"),
        (("", "x = 1"), "exists"),
        (("return 0", "return '[masked]'"), "secret"),
        (("a", "b", SOURCE, "absent.py"), "no file absent.py"),
        (("", "b", SOURCE, "../outside.py"), "not a path"),
        (("", "b", SOURCE, ".git/config"), "not a path"),
    ],
)
def test_an_edit_that_cannot_be_applied_is_explained(edit, told):
    with pytest.raises(UnusableReplyError, match=told):
        edited(*edit)


def guarded(handler):
    return f"def rate(plan):\n    try:\n        return RATES[plan]\n    {handler}\n"


@pytest.mark.parametrize(
    ("after", "is_swallowed"),
    [
        (guarded("except KeyError: pass"), True),
        (guarded("except (OSError, LookupError): return 0"), True),
        (guarded("except: log.warning('no %s', plan); return {}"), True),
        ("def rate(plan):\n    with contextlib.suppress(Exception):\n        return RATES[plan]\n", True),
        (guarded("except KeyError: return RATES[plan.lower()]"), False),
        (guarded("except KeyError: raise UnknownPlan(plan) from None"), False),
        (guarded("except OSError: pass"), False),
        (EDITED, False),
    ],
)
def test_swallowing(after, is_swallowed):
    assert swallows(ChangedFile("rates.py", SOURCE, after), "KeyError", None) is is_swallowed


def test_restoring_a_handler_is_a_cure():
    old = guarded("except KeyError: return 0")
    assert not swallows(ChangedFile("rates.py", SOURCE, old), "KeyError", last_good=old)


def test_an_empty_catch_swallows_in_other_languages():
    assert swallows(ChangedFile("rates.js", "load();", "try { load(); } catch (error) { return null; }"), None, None)


def test_code_is_found_by_name_place_or_test_id(repo):
    source = "class A:\n    def run(self):\n        return 'a'\n\nclass B:\n    def run(self):\n        return 'b'\n"
    code = Code(GitRepository(repo.path), repo.commit("Add", {"src/jobs.py": source}))
    for request in ("B.run", "src/jobs.py::B::run[1]", "src/jobs.py:7", "src/jobs.py:6-7", "jobs.B.run"):
        assert [found.text for found in code.requested(request)] == ["    def run(self):\n        return 'b'"]
    assert code.requested("absent") == code.requested("--help") == code.requested("") == []
    assert within([*code.requested("B"), *code.requested("B.run")], 500) == code.requested("B")
