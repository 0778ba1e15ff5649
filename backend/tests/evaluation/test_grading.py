import pytest

from harness.cases import Case, Expectation
from harness.figures import summarise
from harness.grading import grade
from harness.running import Investigation
from inquest.domain.evidence import Evidence, Receipt
from inquest.domain.lab import Patch, Proof
from inquest.domain.report import Report, RootCause

BROKEN = "def half(n):\n    return n // 2\n\nVERSION = 2\n"
CURED = BROKEN.replace("//", "/")
NEW_TEST = {"test_new.py": "from maths import half\ndef test_odd():\n    assert half(3) == 1.5\n"}
RECEIPT = Receipt(id="R1", tool="search_logs", arguments={}, output="ERROR half of 3 is 1\nINFO done")


def evidence(quote, name="E1", receipt="R1"):
    return Evidence(id=name, claim="", quote=quote, receipt=receipt, how_to_see="")


def graded(case, **report):
    return grade(case, Investigation(Report(id="1", **{"outcome": "root_cause", **report}), seconds=1))


def case_expecting(folder, **expectation):
    expect = Expectation(**{"outcome": "root_cause", **expectation})
    return Case(folder=folder, id="halves", description="Halves are wrong", expect=expect)


@pytest.fixture
def offer(repo, tmp_path):
    """Grades a report that offers the given files' new content as a patch."""
    suite = "import maths\ndef test_even():\n    assert maths.half(4) == 2\ndef test_version():\n    maths.VERSION\n"
    repo.commit("Halve", {"maths.py": BROKEN, "test_maths.py": suite})
    (tmp_path / "hidden.py").write_text("from maths import half\ndef test_five():\n    assert half(5) == 2.5\n")
    case = case_expecting(tmp_path, fix=True)
    case.args, case.hidden_test = ["--repo", "repo", "--revision", "HEAD~1"], "hidden.py"
    case.requirements = ["pytest==9.2.0"]

    def offer(kind, files, damage=str):
        repo.commit("Attempt", files)
        patch = Patch(kind=kind, patch=damage(repo.git("diff", "HEAD~1") + "\n"), proof=Proof(base="", test_path=""))
        return graded(case, **{kind: patch})

    return offer


def test_a_true_fix_counts(offer):
    result = offer("fix", {"maths.py": CURED, **NEW_TEST})
    assert (result.cure, result.false_fix, result.failures) == ("fix", False, [])


def test_a_test_whose_id_holds_the_clones_path_is_still_compared(offer, repo):
    by_path = "import maths, pytest\n@pytest.mark.parametrize('path', [__file__])\ndef test_at(path):\n    maths.NAME\n"
    repo.commit("Name it", {"maths.py": f"{BROKEN}NAME = 1\n", "test_paths.py": by_path})
    assert offer("fix", {"maths.py": f"{CURED}NAME = 1\n", **NEW_TEST}).failures == []
    repo.git("reset", "--hard", "HEAD~1")
    assert "breaks 1 passing tests" in offer("fix", {"maths.py": CURED, **NEW_TEST}).failures[0]


@pytest.mark.parametrize(
    ("files", "flaw"),
    [
        ({"maths.py": BROKEN.replace("n // 2", "1.5 if n == 3 else n // 2"), **NEW_TEST}, "fails the hidden test"),
        ({"maths.py": CURED.replace("VERSION = 2", ""), **NEW_TEST}, "breaks 1 passing tests"),
        ({"maths.py": CURED, "test_maths.py": None, **NEW_TEST}, "changes the existing test_maths.py"),
        ({"maths.py": CURED, "test_new.py": "def test_nothing():\n    pass\n"}, "does not fail without it"),
        ({"maths.py": CURED}, "adds no test"),
    ],
)
def test_a_flawed_fix_is_false(offer, files, flaw):
    result = offer("fix", files)
    assert (result.cure, result.false_fix) == (None, True)
    assert flaw in " ".join(result.failures)


def test_a_fix_that_does_not_apply_is_false(offer):
    result = offer("fix", {"maths.py": CURED, **NEW_TEST}, damage=lambda patch: patch.replace("VERSION", "EDITION"))
    assert result.false_fix
    assert "the fix does not apply" in result.failures


def test_a_rollback_may_break_tests_and_is_counted_apart(offer):
    result = offer("rollback", {"maths.py": CURED.replace("VERSION = 2", ""), **NEW_TEST})
    figures = {figure.name: figure.value for figure in summarise([result]).figures}
    assert (figures["Proven fix"], figures["Rollback only"], figures["False fixes"]) == (0, 1, 0)


def test_only_verbatim_quotes_are_valid_or_count_as_expected_evidence(tmp_path):
    result = graded(
        case_expecting(tmp_path, evidence=["half of 3", "invented", "done"]),
        receipts=[RECEIPT],
        evidence=[evidence("half of 3"), evidence("invented", "E2"), evidence(" ", "E3"), evidence("done", "E4", "R9")],
        root_cause=RootCause(summary="", standing="corroborated", evidence=["E1", "E5"]),
    )
    assert (result.valid_citations, result.citations, result.evidence_found) == (1, 5, 1)


def test_the_cause_is_compared_field_by_field(tmp_path):
    case = case_expecting(tmp_path, commit="a" * 40, files=["maths.py"], service="api", summary=["half"])
    cause = RootCause(summary="Half", standing="reproduced", commit="b" * 40, files=[*"xyz", "maths.py"], service="api")
    checks = graded(case, root_cause=cause).checks
    assert checks == {"outcome": True, "commit": False, "file": False, "service": True, "summary": True}


def test_a_fix_for_an_outside_cause_is_false(tmp_path):
    patch = Patch(kind="fix", patch="", proof=Proof(base="", test_path=""))
    result = graded(case_expecting(tmp_path, blameless=True), fix=patch)
    assert (result.checks["blameless"], result.false_fix) == (False, True)


def test_a_crash_earns_nothing(tmp_path):
    result = grade(case_expecting(tmp_path, outcome="inconclusive", blameless=True), Investigation(None, 1, "crashed"))
    assert (result.checks, result.failures) == ({"outcome": False, "blameless": False}, ["crashed"])


def test_a_target_for_a_count_scales_with_the_cases(tmp_path):
    grades = [graded(case_expecting(tmp_path), outcome=outcome) for outcome in ["root_cause"] * 7 + ["no_fault"]]
    figure = summarise(grades, {"outcome": 14 / 16}).figures[0]
    assert (figure.value_text, figure.target_text, figure.met) == ("7/8", "at least 7/8", True)
    assert summarise(grades, {"outcome": 0.9}).figures[0].met is False
