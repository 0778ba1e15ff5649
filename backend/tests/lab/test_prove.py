"""Someone else's patch, such as a model's, must earn the name of fix."""

import difflib

import pytest

from inquest.lab.guard import asserts_a_result
from inquest.lab.suite import Suite, SuiteRun
from tests.support.lab import laboratory_of, script
from tests.support.repos import RepoBuilder

FILES = {
    "shop.py": "def total(prices):\n    return sum(set(prices))\n\n\nHAS_TAX = True\n",
    "pyproject.toml": "[tool.pytest.ini_options]\naddopts = '-x'\n",
    ".github/workflows/ci.yml": "run: pytest\n",
    "tests/test_shop.py": (
        "import pytest, shop\n\ndef test_already_broken():\n    assert False\n\n"
        "@pytest.mark.skipif(not shop.HAS_TAX, reason='no tax')\ndef test_tax():\n    assert shop.total([]) == 0\n"
    ),
}
TEST = script("import shop\n\ndef test_total():\n    assert shop.total([2, 2]) == 4\n", "tests/test_total.py", "model")


def change(path, old, new):
    before = FILES[path]
    lines = [text.splitlines(keepends=True) for text in (before, before.replace(old, new))]
    return "".join(difflib.unified_diff(*lines, f"a/{path}", f"b/{path}"))


FIX = change("shop.py", "set(prices)", "prices")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    repo = RepoBuilder(tmp_path_factory.mktemp("prove"))
    repo.git("tag", "deployed", repo.commit("Start", FILES))
    repo.git("tag", "moved-on", repo.commit("Write", {"notes.txt": "More"}))
    repo.commit("Mend", {"shop.py": FILES["shop.py"].replace("set(prices)", "prices")})
    return repo


@pytest.fixture(scope="module")
def lab(project):
    with laboratory_of(project.path, revision="deployed") as opened:
        yield opened


def test_a_fix_is_proven_despite_a_test_that_already_fails_and_again_on_another_base(lab, project):
    patch = lab.prove(TEST, FIX, "model").patch
    assert (patch.kind, patch.proof.suite.passed_before, patch.proof.suite.passed_after) == ("fix", 1, 2)
    assert lab.prove(TEST, patch.patch, "model", "moved-on").patch.proof.base == project.git("rev-parse", "moved-on")
    assert "passes at" in lab.prove(TEST, patch.patch, "model", "main").refusal


@pytest.mark.parametrize(
    ("patch", "refusal"),
    [
        (FIX + change("tests/test_shop.py", "assert False", "pass"), "CI: tests/test_shop.py"),
        (FIX + change("pyproject.toml", "-x", "-k total"), "CI: pyproject.toml"),
        (FIX + change(".github/workflows/ci.yml", "pytest", "true"), "CI: .github/workflows/ci.yml"),
        (change("shop.py", "set(prices))", "prices)  # password = 'hunter2hunter2'"), "holds a secret"),
        (change("shop.py", "set(prices)", "set(prices), 0"), "passed in 0 of 3 runs after"),
        (change("shop.py", "set(prices))\n\n\nHAS_TAX = True", "prices)\n\n\nHAS_TAX = False"), "::test_tax"),
        ("not a patch", "does not apply"),
    ],
    ids=["test", "settings", "ci", "secret", "no cure", "now skipped", "garbage"],
)
def test_a_patch_is_refused(lab, patch, refusal):
    attempt = lab.prove(TEST, patch, "model")
    assert attempt.patch is None
    assert refusal in attempt.refusal
    assert "hunter2" not in attempt.model_dump_json()


def test_a_suite_that_cannot_run_gives_no_fix_and_one_that_times_out_only_part_of_one(project):
    with laboratory_of(project.path, revision="deployed", test_command="python -m pytest absent") as lab:
        assert "No test of `python -m pytest absent` passed" in lab.prove(TEST, FIX, "model").refusal
    with laboratory_of(project.path, {"suite_seconds": 0.2}, revision="deployed", test_command="sleep 200") as lab:
        patch = lab.prove(TEST, FIX, "model").patch
    assert patch.kind == "partly_verified"
    assert "time limit" in patch.warnings[0]


@pytest.mark.parametrize(
    ("check", "is_enough"),
    [
        ("assert reply.status_code == 201", True),
        ("self.assertEqual(total, 4)", True),
        ("assert reply.status_code != 500", False),
        ("assert reply.status_code < 500", False),
        ("charge()", False),
    ],
)
def test_the_absence_of_the_error_is_not_a_result(check, is_enough):
    assert asserts_a_result(check) is is_enough


class ScriptedSuite(Suite):
    """Trials share no state, so a test that fails only once, or a slow suite, has to be scripted."""

    def __init__(self, lab, cache, outcomes):
        super().__init__(lab._bench, "python -m pytest", cache)
        self.outcomes, self.asked = outcomes, []

    def _run(self, tree, selection=None):
        self.asked.append((tree, selection and sorted(selection)))
        passed = set(self.outcomes[tree].pop(0))
        return SuiteRun(passed=passed, reported=set("abc"), complete=True, seconds=900, output="")


def test_a_flaky_test_is_told_from_a_broken_one(lab, tmp_path):
    suite = ScriptedSuite(lab, tmp_path, {lab.revision: ["abc", "bc", "abc"], "patched": ["a", "b", "ab"]})
    compared = suite.compare(lab.revision, "patched", ["shop.py"])
    assert (compared.broken, compared.flaky) == (["c"], ["b"])


def test_a_slow_baseline_is_kept_and_related_tests_go_first(lab, tmp_path):
    ScriptedSuite(lab, tmp_path, {lab.revision: ["abc"], "patched": ["abc"]}).compare(
        lab.revision, "patched", ["shop.py"]
    )
    suite = ScriptedSuite(lab, tmp_path, {lab.revision: ["a"], "patched": ["a", "abc"]})
    assert suite.compare(lab.revision, "patched", ["shop.py"]).passed_before == 3
    assert sorted(suite.asked[:2]) == [(lab.revision, ["tests/test_shop.py"]), ("patched", ["tests/test_shop.py"])]
    assert suite.asked[2:] == [("patched", None)]


def test_a_few_tests_are_run_without_importing_the_others(repo, open_lab, tmp_path):
    repo.commit("Start", {**FILES, "tests/test_fatal.py": "import os\nos._exit(1)\n"})
    lab, wanted = open_lab(), ["tests/test_shop.py::test_tax", "tests/test_shop.py::test_already_broken"]
    assert Suite(lab._bench, "python -m pytest", tmp_path).still_broken(lab.revision, wanted) == {wanted[1]}
