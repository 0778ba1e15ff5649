"""Stamps a measurement with where it came from, stores it, and writes the results page from what is stored."""

import os
import platform
import subprocess
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from inquest.domain.evaluation import CaseRow, Measurement, SuiteResult

ROOT = Path(__file__).resolve().parents[2]
RESULTS = Path("eval/results")
PAGE = Path("docs/results.md")
INTRODUCTION = """\
# Results

`eval/evaluate.py --write` generates this page from the files in `eval/results/`; do not edit it.
[Evaluation](evaluation.md) says how cases are built and graded."""


def code_state(root: Path = ROOT) -> tuple[str, bool]:
    """The commit, and whether anything but published results differs from it."""

    def git(*arguments: str) -> str:
        return subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True).stdout.strip()

    commit = git("rev-parse", "--verify", "--quiet", "HEAD")
    changes = git("status", "--porcelain", "--", ".", f":!{RESULTS}", f":!{PAGE}")
    return commit or "unknown", bool(changes) or not commit


def stamp(measurement: Measurement, state: tuple[str, bool], **identity: str) -> SuiteResult:
    system = f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    return SuiteResult(
        **dict(measurement),
        **identity,
        commit=state[0],
        dirty=state[1],
        measured_at=datetime.now(UTC).replace(microsecond=0),
        machine=f"{os.cpu_count()} cores at a load of {os.getloadavg()[0]:.1f}, {system}",
    )


def publish(result: SuiteResult, root: Path = ROOT) -> None:
    (root / RESULTS).mkdir(parents=True, exist_ok=True)
    (root / RESULTS / f"{result.suite}.json").write_text(result.model_dump_json(indent=2) + "\n", "utf-8")
    write_page(root)


def write_page(root: Path = ROOT) -> None:
    (root / PAGE).parent.mkdir(exist_ok=True)
    (root / PAGE).write_text(render_page(root), "utf-8")


def render_page(root: Path = ROOT) -> str:
    results = [SuiteResult.model_validate_json(file.read_bytes()) for file in sorted((root / RESULTS).glob("*.json"))]
    return "\n\n".join([INTRODUCTION, *map(render_result, results)]) + "\n"


def render_result(result: SuiteResult) -> str:
    missed = " (**missed**)"
    figures = [
        [figure.name, figure.value_text, figure.target_text + missed * (figure.met is False), figure.method]
        for figure in result.figures
    ]
    parts = [f"## {result.title}", result.description, _table(["Figure", "Result", "Target", "Method"], figures)]
    parts += result.notes
    parts.append(
        f"Measured by `{result.command}` on {result.measured_at:%Y-%m-%d}, at commit `{result.commit[:10]}`"
        f"{' with uncommitted changes' if result.dirty else ''}. Reasoner: {result.reasoner}. {result.machine}."
    )
    if result.failures:
        parts += ["Failures:", "\n".join(f"- {_plain(failure)}" for failure in result.failures)]
    if result.cases:
        parts += [f"<details><summary>All {len(result.cases)} cases</summary>", _cases(result.cases), "</details>"]
    return "\n\n".join(parts)


def _cases(cases: list[CaseRow]) -> str:
    columns = list(dict.fromkeys(name for case in cases for name in case.values))
    columns = [name for name in columns if any(case.values.get(name) is not None for case in cases)]
    return _table(["Case", *columns], [[case.id, *map(case.values.get, columns)] for case in cases])


def _table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(_cell, row))} |" for row in [headings, ["---"] * len(headings), *rows])


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "**no**"
    text = "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
    return _plain(text).replace("|", "\\|")


def _plain(text: str) -> str:
    return " ".join(text.split()).replace("<", "&lt;")
