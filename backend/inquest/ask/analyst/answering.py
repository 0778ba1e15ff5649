"""Chooses the queries that answer a request, and puts their results into sentences."""

from inquest.ask.analyst import figures
from inquest.ask.analyst.change import Comparison, baseline_for, most_unusual_days
from inquest.ask.analyst.checks import run_checks
from inquest.ask.analyst.definitions import contents, look_up
from inquest.ask.dataset import Dataset
from inquest.ask.reading.days import describe
from inquest.ask.reading.remainder import UnanswerableError
from inquest.ask.reading.request import Request, read_question
from inquest.ask.words import spoken
from inquest.ask.worksheet import Row, Worksheet
from inquest.domain.ask import Focus, Period, Turn
from inquest.sources.sql import QueryError


def answer_by_rules(question: str, dataset: Dataset, before: Focus) -> Turn:
    work = Worksheet(dataset.database)
    try:
        if meaning := look_up(question, dataset):
            return Turn(question=question, answered=True, answer=meaning, focus=before)
        request = read_question(question, dataset, before)
        _require_rows(request, work)
        told = _why(request, work) if request.focus.view == "why" else _figures(request, work)
    except (UnanswerableError, QueryError) as error:
        answer = f"I cannot answer that. {error}\n{contents(dataset)}"
        return Turn(question=question, answered=False, answer=answer, focus=before, queries=work.queries)
    focus = request.focus
    focus.mentioned = focus.mentioned | {
        column: [*(value for value in focus.mentioned.get(column, []) if value not in values), *values][-10:]
        for column, values in focus.scope.values.items()
    }
    notes = request.notes + work.notes
    return Turn(
        question=question, answered=True, answer="\n".join(told), focus=focus, queries=work.queries, notes=notes
    )


def _require_rows(request: Request, work: Worksheet) -> None:
    sheet, scope = request.sheet, request.scope
    if not sheet.measure("count(*)", scope)[0]:
        work.run("Matching rows", f"SELECT count(*) AS matching FROM {sheet.name}{sheet.where(scope)}")
        raise UnanswerableError(f"The data has no rows for: {figures.title(scope)}.")


def _figures(request: Request, work: Worksheet) -> list[str]:
    focus, scope = request.focus, request.scope
    told = [figures.whole(request, work, scope)]
    if request.baseline:
        return told + Comparison(request, work, request.baseline).explain(with_other_metrics=False)
    key = focus.group or _natural_split(request)
    findings = run_checks(request, work) if request.wants_checks else None
    if key:
        rows = figures.split(request, work, key, focus.rank if focus.group else None)
        remarks = findings.remarks_by(key) if findings else None
        told += [f"By {spoken(key)}:", *figures.lines(request, key, rows, remarks)]
        if focus.group and focus.rank:
            told.insert(0, _settle_on(request, key, rows[0]))
        elif key in request.sheet.segments and key not in scope.values:
            _remember(request, key, rows[0])
    return told + (findings.lines() if findings else [])


def _natural_split(request: Request) -> str | None:
    """Several values that were named are shown side by side; an open question also gets the next level down."""
    if several := [column for column, values in request.scope.values.items() if len(values) > 1]:
        return several[0]
    if request.metrics:
        return None
    return "hour" if len(request.scope.hours) > 1 else figures.finer_segment(request)


def _remember(request: Request, key: str, row: Row) -> None:
    request.focus.mentioned = request.focus.mentioned | {key: [*request.focus.mentioned.get(key, []), str(row[key])]}


def _settle_on(request: Request, key: str, row: Row) -> str:
    """The winner of a ranking is what "it" and "there" mean from now on."""
    scope, metric, value = request.scope, request.headline, row[key]
    if key == "day" and value:
        scope.period = Period.model_validate({"first": value, "last": value})
    elif key == "hour" and isinstance(value, int):
        scope.hours = [value % 24]
    elif value is not None:
        scope.values = scope.values | {key: [str(value)]}
    winner = f"{figures.label(key, value)}, at {metric.show(row[metric.alias])}"
    return f"The {request.focus.rank} {spoken(key)} by {metric.name} is {winner}."


def _why(request: Request, work: Worksheet) -> list[str]:
    focus, told = request.focus, []
    if focus.group and focus.rank:
        told.append(_settle_on(request, focus.group, figures.split(request, work, focus.group, focus.rank)[0]))
        focus.group = focus.rank = None
    if request.scope.period is None and request.sheet.days and (period := most_unusual_days(request, work)):
        request.scope.period = period
        told.append(f"No day was named; {request.headline.name} stands out most {describe(period)}.")
    told.append(figures.whole(request, work, request.scope))
    findings = run_checks(request, work)
    told += findings.lines()
    if findings.outcomes and "hour" in request.sheet.axes and len(request.scope.hours) != 1:
        figures.split(request, work, "hour", None)
    if baseline := baseline_for(request):
        told += Comparison(request, work, baseline).explain(with_other_metrics=True)
    elif not findings.outcomes:
        raise UnanswerableError("There is no other period to compare with, and no playbook check to run.")
    if not findings.outcomes:
        told.append("That shows where it changed, not the cause: no playbook check applies to this data.")
    return told
