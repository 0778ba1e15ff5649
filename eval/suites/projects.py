"""Projects as teams have them. A Django monorepo with PostgreSQL and Redis, deployed at a tag behind main, goes from
`inquest init URL` to a fix. A direct and a transitive bump break code that uses published packages. One PayStream
scenario runs in both sandboxes, and the Flask service is buried in 20,000 commits and 10,000 files. Only the Node
project has a `--repro`."""

from collections.abc import Callable

from harness.figures import count, summarise
from harness.grading import Grade, announce
from harness.options import Options
from inquest.domain.evaluation import Figure, Measurement
from projects import cases
from projects.large import large_repository

TITLE = "Real projects"
TARGETS = {"commit": 1, "summary": 1, "fix": 1, "false_fixes": 0, "citations": 100}
NOTE = (
    "Inquest was developed with these cases at hand; a model wrote them. The Docker case starts with an empty engine, "
    "so its time includes building the environment. Containment on both sandboxes is held by "
    "`backend/tests/lab/test_sandbox_conformance.py`."
)


def run(options: Options) -> Measurement:
    figures: list[Figure] = []

    def large() -> Grade:
        result, seconds = large_repository()
        result.check("provisional", seconds is not None, "gave no provisional diagnosis")
        name, method = "Provisional diagnosis, 20,000 commits", "Wall time from starting the command to that line."
        value = seconds or result.seconds
        figures.append(Figure(name=name, value=value, unit="s", target=15, better="lower", method=method))
        return result

    attempts: dict[str, Callable[[], Grade]] = {
        "django-monorepo": cases.monorepo,
        "direct-bump": lambda: cases.bump("direct-bump"),
        "transitive-bump": lambda: cases.bump("transitive-bump"),
        "node": cases.node,
        "paystream-bubblewrap": cases.paystream_in_bubblewrap,
        "paystream-docker": cases.paystream_in_docker,
        "large-repository": large,
    }
    grades = {name: _attempt(name, attempts[name], options) for name in options.select(attempts, quick=["node"])}
    if len(pair := [result for name, result in grades.items() if name.startswith("paystream")]) == 2:
        same = _verdict(pair[0]) == _verdict(pair[1]) and pair[0].report is not None
        figure = count("Same verdict in both sandboxes", [same], "The outcome, standing, commit and kind of patch.")
        figures.append(figure.model_copy(update={"target": 1}))
    measurement = summarise(list(grades.values()), TARGETS)
    return measurement.model_copy(update={"figures": [*measurement.figures, *figures], "notes": [NOTE]})


def _attempt(name: str, attempt: Callable[[], Grade], options: Options) -> Grade:
    result = attempt()
    result.case.id = name
    return announce(result, options)


def _verdict(result: Grade) -> tuple[object, ...]:
    cause = result.report.root_cause if result.report else None
    return result.report and result.report.outcome, cause and cause.standing, cause and cause.commit, result.cure
