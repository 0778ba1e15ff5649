import json

import pytest

import evaluate
from harness.cache import cached_folder
from harness.cases import load_cases
from harness.publishing import PAGE, ROOT, code_state, publish, render_page, stamp
from inquest.domain.evaluation import CaseRow, Figure, Measurement

CASE = {"description": "It is slow", "expect": {"outcome": "no_fault"}}


def write_case(folder, text=None, encoding="utf-8"):
    folder.mkdir(parents=True)
    (folder / "case.json").write_text(text or json.dumps(CASE, indent=1), encoding, newline="\r\n")


def test_cases_are_found_at_any_depth_but_not_inside_a_case(tmp_path):
    write_case(tmp_path / "set/first", encoding="utf-8-sig")
    write_case(tmp_path / "set/first/repo")
    write_case(tmp_path / "second", encoding="utf-16")
    assert [case.id for case in load_cases(tmp_path)] == ["second", "first"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "is not a JSON object"),
        ("[]", "is not a JSON object"),
        ('{"description": "x"}', "expect: Field required"),
        ('{"description": "x", "expect": {"outcome": "no_fault", "evidence": ["("]}}', "expect.evidence.0"),
        (json.dumps({**CASE, "hidden_test": "gone.py"}), "gone.py"),
    ],
)
def test_a_bad_case_is_one_line_and_status_2(tmp_path, capsys, text, message):
    write_case(tmp_path / "bad", text)
    assert evaluate.main(["--cases", str(tmp_path)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_a_run_that_is_refused_is_listed_as_a_failure(tmp_path, capsys):
    write_case(tmp_path / "lost", json.dumps({**CASE, "args": ["--logs", "missing.log"]}))
    assert evaluate.main(["--cases", str(tmp_path), "--check"]) == 1
    assert "- lost: exit status 2" in capsys.readouterr().out


def test_part_of_a_suite_cannot_be_published(capsys):
    with pytest.raises(SystemExit):
        evaluate.main(["--quick", "--write"])
    assert "whole suites only" in capsys.readouterr().err


def test_the_page_shows_misses_failures_and_uncommitted_code(repo):
    commit = repo.commit("Start", {"code.py": "a = 1\n"})
    (repo.path / "code.py").write_text("a = 2\n")
    measurement = Measurement(
        figures=[Figure(name="Found", value=1, out_of=2, target=2, method="By counting.")],
        cases=[CaseRow(id="one", values={"Found": False, "Said": "a|b"}, failures=["said <b>a|b</b>"])],
    )
    publish(
        stamp(
            measurement, code_state(repo.path), suite="s", title="S", description="", command="c", reasoner="analyst"
        ),
        repo.path,
    )
    page = (repo.path / PAGE).read_text()
    assert "| Found | 1/2 | at least 2/2 (**missed**) | By counting. |" in page
    assert "- one: said &lt;b>a|b&lt;/b>" in page
    assert "| one | **no** | a\\|b |" in page
    assert f"`{commit[:10]}` with uncommitted changes" in page

    repo.git("checkout", "code.py")
    assert code_state(repo.path) == (commit, False)


def test_the_committed_page_is_what_the_stored_results_generate():
    assert (ROOT / PAGE).read_text("utf-8") == render_page(), "run eval/evaluate.py --page"


def test_a_folder_is_rebuilt_only_when_its_inputs_change_or_its_build_failed(tmp_path, monkeypatch):
    monkeypatch.setenv("INQUEST_CACHE", str(tmp_path / "cache"))
    source, builds = tmp_path / "source.txt", []
    source.write_text("one")
    with pytest.raises(ZeroDivisionError):
        cached_folder("thing", [source], lambda _: 1 / 0)
    for text in ("one", "one", "two"):
        source.write_text(text)
        cached_folder("thing", [source], builds.append)
    assert len(builds) == len(set(builds)) == 2
