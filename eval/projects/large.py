"""The Flask service's incident again, with its history buried in that of a large repository."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from harness.cache import cached_folder, interpreter_with
from harness.cases import Case, load_case
from harness.grading import Grade, grade
from harness.histories import git
from harness.running import INQUEST, Investigation
from harness.staging import load_service, staged_case
from inquest.domain.report import Report

COMMITS, FILES = 20_000, 10_000
_BETWEEN_OWN_COMMITS = 25
_SECONDS_APART = 900


def large_repository() -> tuple[Grade, float | None]:
    """The grade, and the seconds from starting the command to its provisional diagnosis."""
    small = staged_case(load_service(Path(__file__).parents[1] / "services/rooms"), "usage-page")
    case = load_case(cached_folder("large", [str(small.folder), Path(__file__)], lambda folder: _build(small, folder)))
    argv = [str(INQUEST), "investigate", case.description, *case.args, "--json"]
    argv.append(f"--python={interpreter_with(case.requirements)}")
    with tempfile.TemporaryDirectory() as home, Path(home, "report.json").open("w+") as output:
        variables = {**os.environ, "INQUEST_HOME": home, "INQUEST_DATABASE_URL": ""}
        started = time.monotonic()
        with subprocess.Popen(argv, cwd=case.folder, env=variables, stdout=output, stderr=subprocess.PIPE) as run:
            times = [time.monotonic() - started for line in run.stderr or () if b"Provisional diagnosis" in line]
        output.seek(0)
        report = None if run.returncode else Report.model_validate_json(output.read())
    found = Investigation(report, time.monotonic() - started, f"exit status {run.returncode}")
    return grade(case, found), min(times, default=None)


def _build(small: Case, folder: Path) -> None:
    repo, source = folder / "repo", small.folder / "repo"
    git(folder, "init", "-q", "-b", "main", "repo")
    subprocess.run(["git", "fast-import", "--quiet"], cwd=repo, input="".join(_stream(source)).encode(), check=True)
    git(repo, "reset", "-q", "--hard")
    for name in ("service.log", "hidden_test.py"):
        shutil.copy(small.folder / name, folder)
    subject = git(source, "log", "-1", "--format=%s", small.expect.commit or "")
    expect = small.expect.model_copy(update={"commit": git(repo, "rev-parse", f":/^{subject}")})
    small.model_copy(update={"folder": folder, "expect": expect}).save()


def _stream(source: Path) -> Iterator[str]:
    """The service's first commit, then years of other teams' work, then its other commits amid more of that."""
    own = [
        line.split(" ", 2)
        for line in git(source, "log", "--first-parent", "--reverse", "--format=%H %ct %s").splitlines()
    ]
    gaps = [COMMITS - len(own) - _BETWEEN_OWN_COMMITS * (len(own) - 2), *[_BETWEEN_OWN_COMMITS] * (len(own) - 2), 0]
    number, before = 0, dict[str, str]()
    for index, ((sha, stamp, subject), gap) in enumerate(zip(own, gaps, strict=True)):
        names = git(source, "ls-tree", "-r", "--name-only", sha).splitlines()
        files = {name: git(source, "show", f"{sha}:{name}") + "\n" for name in names}
        at = int(stamp) if index else int(stamp) - gap * _SECONDS_APART
        others = {} if index else dict(_other_file(each, 0) for each in range(FILES))
        yield _commit(subject, at, files | others) + "".join(f"D {name}\n" for name in before.keys() - files.keys())
        before = files
        for step in range(1, gap + 1):
            number += 1
            path, text = _other_file(number * 7919 % FILES, number)
            yield _commit(f"Tune {path}", at + step * _SECONDS_APART, {path: text})


def _other_file(index: int, version: int) -> tuple[str, str]:
    functions = "".join(
        f"\n\ndef step_{index}_{each}(value):\n    return min(value + {each}, LIMIT)\n" for each in range(8)
    )
    return f"teams/team_{index % 40}/part_{index % 500}/module_{index}.py", f"LIMIT = {version}\n{functions}"


def _commit(subject: str, at: int, files: Mapping[str, str]) -> str:
    changes = "".join(f"M 644 inline {path}\n{_data(text)}" for path, text in files.items())
    return f"commit refs/heads/main\ncommitter Developer <developer@example.com> {at} +0000\n{_data(subject)}{changes}"


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"
