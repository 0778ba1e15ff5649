import sys
from pathlib import Path

from inquest.domain.lab import TestRun
from inquest.lab.bisect import Bisector
from tests.support.lab import laboratory_of, script

GOOD = {"shop.py": "def total(prices):\n    return sum(prices)\n"}
BAD = {"shop.py": "def total(prices):\n    return sum(set(prices))\n"}
REPRO = script("import shop\nassert shop.total([2, 2]) == 4")


def innocent(repo, count, topic="notes"):
    return [repo.commit("Write", {f"{topic}.txt": f"{repo.clock}"}) for _ in range(count)]


def history(repo, before, after):
    repo.commit("Start", GOOD)
    earlier = innocent(repo, before)
    return earlier, repo.commit("Tidy", BAD), innocent(repo, after)


def test_a_right_suspect_costs_two_trials_and_a_wrong_one_misleads_nobody(repo, open_lab):
    earlier, culprit, later = history(repo, 6, 9)
    lab = open_lab()
    found = lab.bisect(REPRO, [culprit])
    assert (found.culprit, found.last_good, len(found.steps)) == (culprit, earlier[-1], 3)
    assert lab.bisect(REPRO, [later[3], "no-such-commit", earlier[1]]).culprit == culprit


def test_the_culprit_is_found_inside_a_merged_branch(repo, open_lab):
    repo.commit("Start", GOOD)
    repo.git("checkout", "-qb", "feature")
    innocent(repo, 1, "feature")
    culprit = repo.commit("Tidy", BAD)
    innocent(repo, 1, "feature")
    repo.git("checkout", "-q", "main")
    innocent(repo, 2)
    repo.git("merge", "-q", "--no-ff", "feature")
    innocent(repo, 1)
    assert open_lab().bisect(REPRO).culprit == culprit


def test_a_merge_of_two_healthy_branches_can_be_the_culprit(repo, open_lab):
    repo.commit("Start", {"shop.py": "import a, b\ntotal = lambda p: sum(p) + a.X * b.X", "a.py": "X=0", "b.py": "X=0"})
    repo.git("checkout", "-qb", "feature")
    repo.commit("One", {"a.py": "X=1"})
    repo.git("checkout", "-q", "main")
    repo.commit("Other", {"b.py": "X=1"})
    repo.git("merge", "-q", "--no-ff", "feature")
    assert open_lab().bisect(REPRO).culprit == repo.git("rev-parse", "HEAD")


def test_a_culprit_among_revisions_that_do_not_import_is_found_by_reverting_each(repo, open_lab):
    repo.commit("Start", {"shop.py": "import util\n\n\n" + GOOD["shop.py"], "util.py": ""})
    repo.commit("Break", {"util.py": "def ("})
    culprit = repo.commit("Tidy", {"shop.py": "import util\n\n\n" + BAD["shop.py"]})
    repo.commit("Mend", {"util.py": "LIMIT = 1"})
    found = open_lab().bisect(REPRO)
    assert found.culprit == culprit
    assert "cannot be tested" in found.warnings[0]


def test_a_latent_bug_has_no_culprit(repo, open_lab):
    repo.commit("Start", {"shop.py": "def total():\n    return 0\n"})
    innocent(repo, 2)
    added = repo.commit("Add totals", BAD)
    suspects = innocent(repo, 2)
    found = open_lab().bisect(REPRO, [*suspects, added])
    assert found.culprit is None
    assert f"failed since {added[:10]}" in found.note


def test_a_shallow_clone_says_how_to_see_further(repo, tmp_path):
    history(repo, 0, 2)
    repo.git("clone", "-q", "--depth=2", repo.path.as_uri(), str(tmp_path / "shallow"))
    with laboratory_of(tmp_path / "shallow") as lab:
        assert "--unshallow" in lab.bisect(REPRO).note


def test_a_test_may_use_a_fixture_that_is_younger_than_the_culprit(repo, open_lab):
    _, culprit, _ = history(repo, 0, 0)
    repo.commit("Add", {"tests/conftest.py": "import pytest\n@pytest.fixture\ndef pair():\n    return [2, 2]"})
    test = script("import shop\ndef test_total(pair):\n    assert shop.total(pair) == 4", "test_total.py")
    assert open_lab().bisect(test, [culprit]).culprit == culprit


def test_a_flaky_reproduction_must_pass_many_times(repo, open_lab):
    """Trials share no state, so a fault that shows on every third run needs a stand-in for the trial."""
    _, culprit, later = history(repo, 3, 4)

    class EveryThirdRun:
        def repeat(self, commit, times, files=None):
            fails = [commit in (culprit, *later) and number % 3 == 2 for number in range(times)]
            return [TestRun(revision=commit, outcome="failed" if failed else "passed") for failed in fails]

        def run(self, commit, files):
            return self.repeat(commit, 1)[0]

    found = Bisector(open_lab()._bench, EveryThirdRun(), later[-1]).search([later[2]])
    assert found.culprit == culprit
    assert "only 3 of 10" in found.warnings[0]


def test_python_is_said_to_hide_a_version_change(repo):
    repo.commit("Start", {**BAD, "requirements.txt": "idna==3.6\n"})
    repo.commit("Bump", {"requirements.txt": "idna==3.7\n"})
    with laboratory_of(repo.path, python=Path(sys.executable)) as lab:
        found = lab.bisect(REPRO)
    assert found.culprit is None
    assert "idna 3.6 to 3.7" in found.warnings[0]


def test_a_fault_that_was_mended_and_came_back_is_blamed_on_its_return(repo, open_lab):
    _, first, _ = history(repo, 0, 0)
    repo.commit("Mend", GOOD)
    again = repo.commit("Tidy again", BAD)
    innocent(repo, 1)
    assert open_lab().bisect(REPRO, [first]).culprit == again


def test_a_fault_that_first_showed_another_error_is_traced_to_its_start(repo, open_lab):
    repo.commit("Start", GOOD)
    culprit = repo.commit("Tidy", {"shop.py": "def total(prices):\n    return sum(prices.values())\n"})
    repo.commit("Rewrite", {"shop.py": "from sums import total\n", "sums.py": "total = lambda p: sum({*p})\n"})
    repo.commit("Move", {"shop.py": "from maths import *\n", "sums.py": None, "maths.py": "total = max\n"})
    found = open_lab().bisect(REPRO)
    assert found.culprit == culprit
