"""True and false accounts of incidents with a recovery in their logs; blindness; and the way from chat to a link."""

import tempfile
from pathlib import Path

from harness.figures import count
from harness.options import Options, progress
from inquest.domain.evaluation import CaseRow, Figure, Measurement
from postmortems.incidents import CASES, Incident, load_incidents
from postmortems.judging import Case, cases_of
from tests.support.blindness import MARKER, sightings
from tests.support.chat.journey import mention_to_link

TITLE = "Postmortems"
REASONER = "analyst"

_FIGURES = {
    "true-account": ("A true account is High", "All five checks pass."),
    "wrong-start": ("A wrong start is caught", "Only `times_match` fails, with its evidence quoted."),
    "wrong-cause": ("A wrong cause is caught", "Only the three checks of the cause fail, each with evidence quoted."),
    "late-fix": ("A fix after the recovery is caught", "Only `fix_worked` and `no_contradiction` fail, with evidence."),
    "relapse": ("A relapse is caught", "The same two fail, on a true account of logs in which the failures return."),
    "all-day-error": ("Blaming an all-day error is caught", "Only the three checks of the cause fail, with evidence."),
    "blind": (
        "The investigation stays blind",
        "A marker in the claimed fix is in no input, model request, tool argument or tool output, even when an "
        "earlier telling is in memory and among the docs.",
    ),
    "chat": (
        "Mention to published link",
        "Of Slack, Google Chat, Teams and Outline, those whose local stand-in saw the whole exchange and no breach.",
    ),
}
_BLIND = {"blind-analyst": False, "blind-model": True}
_MARKED = f"checkout threw 502s from 14:05 UTC on 3 March; we rolled back 2.8.1 with the {MARKER} script at 14:50"


def run(options: Options) -> Measurement:
    cases = cases_of(load_incidents(options.cases or CASES))
    rows = []
    for name in options.select([*cases, *_BLIND, "chat"], quick=[name for name in cases if name.startswith("disk")]):
        progress(name)
        with tempfile.TemporaryDirectory(prefix="inquest-eval-") as folder:
            if name in cases:
                rows.append(_account(name, cases[name], Path(folder), options.reports))
            elif name in _BLIND:
                rows.append(_blindness(name, load_incidents()["release"], Path(folder)))
            else:
                faults = mention_to_link(Path(folder))
                rows += [CaseRow(id=service, values={"kind": "chat"}, failures=faults[service]) for service in faults]
    return Measurement(
        figures=[figure for kind in _FIGURES if (figure := _figure(kind, rows))],
        cases=rows,
        notes=[
            "The logs are generated, and the accounts and their expected checks are model-labelled. The product was "
            "developed against them, so expect less on other phrasings. No real chat service or Outline was called."
        ],
    )


def _account(name: str, case: Case, folder: Path, reports: Path | None) -> CaseRow:
    written = case.write(folder)
    if reports:
        reports.mkdir(parents=True, exist_ok=True)
        (reports / f"{name}.md").write_text(written.markdown)
    failed = ", ".join(check.name for check in written.checks if not check.passed)
    values = {"kind": case.kind, "level": written.level, "not passed": failed}
    return CaseRow(id=name, values=dict(values), failures=case.faults(written))


def _blindness(name: str, incident: Incident, folder: Path) -> CaseRow:
    seen = sightings(folder / "home", incident.build(folder), _MARKED, with_model=_BLIND[name])
    return CaseRow(id=name, values={"kind": "blind"}, failures=[f"The marker is in {place}." for place in seen])


def _figure(kind: str, rows: list[CaseRow]) -> Figure | None:
    results = [not row.failures for row in rows if row.values["kind"] == kind]
    name, method = _FIGURES[kind]
    return count(name, results, method).model_copy(update={"target": len(results)}) if results else None
