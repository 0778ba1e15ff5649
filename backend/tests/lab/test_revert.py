"""From a culprit to a proven patch."""

import subprocess

from tests.support.lab import script

HEAD = "def total(prices):\n"
REPRO = script("import shop\n\nassert shop.total([2, 2]) == 4")
SUITE = {"tests/test_shop.py": "import shop\n\ndef test_none():\n    assert shop.total([]) == 0\n"}


def feature_test(assertion):
    return {"tests/test_feature.py": f"import shop\n\ndef test_feature():\n    assert {assertion}\n"}


def applied(repo, patch):
    subprocess.run(["git", "apply"], cwd=repo.path, input=patch.patch, text=True, check=True)
    return lambda path: (repo.path / path).read_text()


def test_only_the_guilty_hunk_goes_with_its_twin_and_its_import(repo, open_lab):
    healthy = HEAD + "    return sum(prices)\n\n\ndef fees(rates):\n    return sum(rates)\n\n\nNAME = 'shop'\n"
    repo.commit("Start", {"shop.py": healthy, **SUITE})
    faulty = healthy.replace("(prices)\n", "(Counter(prices))\n").replace("(rates)\n", "(Counter(rates))\n")
    culprit = repo.commit(
        "Tidy", {"shop.py": "from collections import Counter\n" + faulty.replace("'shop'", "'store'")}
    )
    patch = open_lab().revert(REPRO, culprit).patch
    assert (patch.kind, patch.proof.test_path) == ("fix", "tests/test_shop_regression.py")
    assert [run.outcome for run in patch.proof.red + patch.proof.green] == ["failed"] * 3 + ["passed"] * 3
    assert applied(repo, patch)("shop.py") == healthy.replace("'shop'", "'store'")


def test_a_bug_inside_a_wanted_feature_is_reverted_by_the_line(repo, open_lab):
    repo.commit("Start", {"shop.py": HEAD + "    return sum(prices)\n", **SUITE})
    wanted = "    prices = [price for price in prices if price > 0]\n"
    faulty = HEAD + wanted + "    prices = set(prices)\n    return sum(prices)\n"
    culprit = repo.commit("Skip refunds", {"shop.py": faulty, **feature_test("shop.total([2, -1]) == 2")})
    patch = open_lab().revert(REPRO, culprit).patch
    assert (patch.kind, patch.proof.suite.passed_before) == ("fix", 2)
    assert applied(repo, patch)("shop.py") == HEAD + wanted + "    return sum(prices)\n"


def test_a_revert_that_breaks_a_test_is_a_rollback(repo, open_lab):
    repo.commit("Start", {"shop.py": HEAD + "    return sum(prices)\n", **SUITE})
    faulty = {"shop.py": HEAD + "    return sum(set(prices))\n", "migrations/002_unique.sql": "SELECT 1;\n"}
    culprit = repo.commit("Ignore repeats", {**faulty, **feature_test("shop.total([1, 1]) == 1")})
    patch = open_lab().revert(REPRO, culprit).patch
    assert (patch.kind, patch.breaks) == ("rollback", ["tests/test_feature.py::test_feature"])
    assert "migrations/002_unique.sql stays applied" in patch.warnings[0]


def test_a_unittest_project_gets_a_unittest(repo, open_lab):
    tests = (
        "import unittest, shop\n\nclass Total(unittest.TestCase):\n    def test_none(self):\n        shop.total([])\n"
    )
    repo.commit("Start", {"shop.py": HEAD + "    return sum(prices)\n", "test_shop.py": tests})
    culprit = repo.commit("Tidy", {"shop.py": HEAD + "    return sum(set(prices))\n"})
    patch = open_lab(test_command="python -m unittest").revert(REPRO, culprit).patch
    assert (patch.kind, patch.proof.suite.passed_before, patch.proof.suite.passed_after) == ("fix", 1, 2)
    assert "(unittest.TestCase)" in applied(repo, patch)("test_shop_regression.py")
