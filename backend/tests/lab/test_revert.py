"""From a culprit to a proven patch."""

import subprocess

from inquest.lab.revert.cures import Cures
from tests.support.investigating import investigate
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


def test_an_untested_check_beside_the_bug_stays(repo, open_lab):
    shop = HEAD + "    amount = sum({})\n{}    return amount\n"
    check = "    if amount < 0:\n        raise ValueError(amount)\n"
    repo.commit("Start", {"shop.py": shop.format("prices", ""), **SUITE})
    culprit = repo.commit("Refuse debts", {"shop.py": shop.format("set(prices)", check)})
    assert applied(repo, open_lab().revert(REPRO, culprit).patch)("shop.py") == shop.format("prices", check)


def test_an_untested_line_beside_the_bug_stays_unless_the_bug_is_made_with_it(repo, open_lab):
    shop = HEAD + "    count = len(prices)\n{}    amount = sum({})\n    return amount if count else 0\n"
    wanted = "    count = min(count, 100)\n"
    repo.commit("Start", {"shop.py": shop.format("", "prices"), **SUITE})
    culprit = repo.commit("Cap", {"shop.py": shop.format(f"{wanted}    prices.sort()\n", "set(prices)")})
    patch = open_lab().revert(REPRO, culprit).patch
    assert applied(repo, patch)("shop.py") == shop.format(wanted, "prices")
    assert f"takes out code that {culprit[:8]} added" in patch.warnings[0]


def test_a_revert_that_breaks_a_test_is_a_rollback(repo, open_lab):
    repo.commit("Start", {"shop.py": HEAD + "    return sum(prices)\n", **SUITE})
    faulty = {"shop.py": HEAD + "    return sum(set(prices))\n", "migrations/002_unique.sql": "SELECT 1;\n"}
    culprit = repo.commit("Ignore repeats", {**faulty, **feature_test("shop.total([1, 1]) == 1")})
    patch = open_lab().revert(REPRO, culprit).patch
    assert (patch.kind, patch.breaks) == ("rollback", ["tests/test_feature.py::test_feature"])
    assert ["migrations/002_unique.sql stays applied" in warning for warning in patch.warnings] == [True]


def test_a_unittest_project_gets_a_unittest(repo, open_lab):
    tests = (
        "import unittest, shop\n\nclass Total(unittest.TestCase):\n    def test_none(self):\n        shop.total([])\n"
    )
    repo.commit("Start", {"shop.py": HEAD + "    return sum(prices)\n", "test_shop.py": tests})
    culprit = repo.commit("Tidy", {"shop.py": HEAD + "    return sum(set(prices))\n"})
    patch = open_lab(test_command="python -m unittest").revert(REPRO, culprit).patch
    assert (patch.kind, patch.proof.suite.passed_before, patch.proof.suite.passed_after) == ("fix", 1, 2)
    assert "(unittest.TestCase)" in applied(repo, patch)("test_shop_regression.py")


def test_functions_that_the_reproduction_never_runs_cost_no_trials(repo, open_lab, monkeypatch):
    others = "".join(f"def part_{number}():\n    return OLD\n\n\n" for number in range(30))
    repo.commit("Start", {"shop.py": others.replace("OLD", "1") + HEAD + "    return sum(prices)\n", **SUITE})
    faulty = others.replace("OLD", "2") + HEAD + "    return sum(set(prices))\n"
    culprit = repo.commit("Release", {"shop.py": faulty})
    tried, works = [], Cures.works
    monkeypatch.setattr(Cures, "works", lambda cures, steps: tried.append(steps) or works(cures, steps))
    patch = open_lab(lab={"parallel": 1}).revert(REPRO, culprit).patch
    assert applied(repo, patch)("shop.py") == faulty.replace("set(prices)", "prices")
    assert len(tried) == 1


def test_a_failed_import_is_the_fault_when_it_is_what_was_reported(repo, tmp_path):
    repo.commit("Start", {"shop.py": HEAD + "    return sum(prices)\n\n\nadd_up = total\n", **SUITE})
    culprit = repo.commit("Drop the old name", {"shop.py": HEAD + "    return sum(prices)\n"})
    repro = tmp_path / "repro.py"
    repro.write_text("from shop import add_up\n\nassert add_up([1]) == 1\n")
    report = investigate("Workers die with: cannot import name 'add_up' from 'shop'", repo=repo.path, repro=repro)
    assert report.root_cause.commit == culprit
    assert "+add_up = total" in report.fix.patch


def test_a_rollback_takes_back_enough_for_the_older_tests_to_pass(repo, open_lab):
    source = (
        "def parts(prices):\n    return {}\n\n\n" + HEAD + "    return sum({})\n\n\ndef count(prices):\n    return {}\n"
    )
    healthy = source.format("list(prices)", "parts(prices)", "parts(prices).index(7)")
    older = {"tests/test_count.py": "import shop\n\ndef test_count():\n    assert shop.count([7]) == 0\n"}
    repo.commit("Start", {"shop.py": healthy, **older, **SUITE})
    faulty = source.format("{p: n for n, p in enumerate(prices)}", "parts(prices)", "parts(prices)[7]")
    culprit = repo.commit("Index the parts", {"shop.py": faulty, **feature_test("shop.parts([7]) == {7: 0}")})
    patch = open_lab().revert(REPRO, culprit).patch
    assert patch.breaks == ["tests/test_feature.py::test_feature"]
    assert applied(repo, patch)("shop.py") == healthy


CODES = (
    "def kind(code):\n    return {label!r} if code.isdigit() else None\n\n\n"
    "def wanted():\n    return {label!r}\n\n\n"
    "def long_enough(code):\n    return len(code) >= {least}\n\n\n"
    "def accepts(code):\n    return long_enough(code) and kind(code) == wanted()\n"
)
MANY_CODES = {
    "tests/test_good_codes.py": "import pytest, shop\n\n@pytest.mark.parametrize('n', range(1000, 1120))\n"
    "def test_accepted(n):\n    assert shop.accepts(str(n))\n"
}
SHORT_CODE = script("import shop\n\nassert not shop.accepts('12')")


def relabel(repo, least_before):
    repo.commit("Start", {"shop.py": CODES.format(least=least_before, label="#"), **MANY_CODES})
    relabelled = CODES.format(least=1, label="a number")
    return repo.commit("Relabel", {"shop.py": relabelled, **feature_test("shop.kind('1') == 'a number'")})


def test_a_revert_that_passes_by_refusing_everything_gives_way_to_a_true_one(repo, open_lab):
    culprit = relabel(repo, least_before=4)
    patch = open_lab().revert(SHORT_CODE, culprit).patch
    assert (patch.kind, patch.breaks) == ("fix", [])
    assert applied(repo, patch)("shop.py") == CODES.format(least=4, label="a number")


def test_a_rollback_that_does_harm_of_its_own_says_so(repo, open_lab):
    culprit = relabel(repo, least_before=1)
    patch = open_lab().revert(SHORT_CODE, culprit).patch
    assert patch.kind == "rollback"
    assert f"passed before {culprit[:8]} too, such as tests/test_good_codes.py" in patch.warnings[-1]
