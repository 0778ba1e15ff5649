"""Chooses the queries that answer a request, and puts their results into sentences."""

from datetime import date

from inquest.ask.analyst import figures
from inquest.ask.analyst.change import Comparison, baseline_for, most_unusual_days
from inquest.ask.analyst.checks import Findings, flagged_rows, run_checks
from inquest.ask.analyst.definitions import contents, look_up
from inquest.ask.dataset import Dataset
from inquest.ask.metrics import show
from inquest.ask.playbook import Playbook
from inquest.ask.reading.days import days_of, describe, months_of, whole_months
from inquest.ask.reading.question import read_question
from inquest.ask.reading.remainder import UnanswerableError
from inquest.ask.reading.request import Request, finer_segment
from inquest.ask.scopes import title
from inquest.ask.words import spoken
from inquest.ask.worksheet import Row, Worksheet
from inquest.domain.ask import Focus, Scope, Turn
from inquest.sources.sql import QueryError

_THRESHOLDS_QUOTED = 8


def answer_by_rules(question: str, dataset: Dataset, before: Focus) -> Turn:
    work = Worksheet(dataset.database)
    try:
        if meaning := look_up(question, dataset):
            return Turn(question=question, answered=True, answer=meaning, focus=before)
        request = read_question(question, dataset, before)
        _require_rows(request, work)
        told = _figures(request, work) if request.focus.view == "figures" else _explanation(request, work)
        if not request.subject.recipes.checks and (request.focus.view == "why" or _asks_about_one_hour(request)):
            told += flagged_rows(request, work) + _thresholds_in_prose(dataset.playbook)
    except (UnanswerableError, QueryError) as error:
        answer = f"I cannot answer that. {error}\n{contents(dataset)}"
        return Turn(question=question, answered=False, answer=answer, focus=before, queries=work.queries)
    focus = request.focus
    focus.mentioned = focus.mentioned | {
        column: [*(value for value in focus.mentioned.get(column, []) if value not in values), *values][-10:]
        for column, values in focus.scope.values.items()
    }
    notes = request.notes + work.notes
    notes += dict.fromkeys(metric.basis for metric in request.metrics or request.subject.metrics if metric.basis)
    return Turn(
        question=question, answered=True, answer="\n".join(told), focus=focus, queries=work.queries, notes=notes
    )


def _asks_about_one_hour(request: Request) -> bool:
    return request.wants_checks and len(request.scope.hours) == 1


def _thresholds_in_prose(playbook: Playbook) -> list[str]:
    """They are quoted and not run, since a guess at their columns would give verdicts that only look sure."""
    quoted = [f"- {passage.text} ({passage.place})" for passage in playbook.thresholds[:_THRESHOLDS_QUOTED]]
    lead = "The docs state these limits in prose, and I did not check them. Write each as SQL, or configure a model:"
    return [lead, *quoted] if quoted else []


def _require_rows(request: Request, work: Worksheet) -> None:
    """No events is a count of zero, but only on days that the data covers."""
    sheet, scope = request.sheet, request.scope
    for period in filter(None, [scope.period, request.baseline]):
        if sheet.grain == "month" and not whole_months(period):
            raise UnanswerableError(f"{sheet.table.name} has one row a month; ask about whole months.")
        if sheet.days and (period.first < sheet.days.first or period.last > sheet.days.last):
            work.notes.append(f"The data covers only the days {describe(sheet.days)}.")
    is_a_count = sheet.lists_events and request.metrics == [request.subject.size] and not request.focus.group
    if not sheet.measure("count(*)", Scope(period=scope.period) if is_a_count else scope)[0]:
        work.run("Matching rows", f"SELECT count(*) AS matching FROM {sheet.name}{sheet.where(scope)}")
        raise UnanswerableError(f"The data has no rows for: {title(scope)}.")


def _figures(request: Request, work: Worksheet) -> list[str]:
    focus, scope = request.focus, request.scope
    if request.having:
        return _groups_that_meet_a_limit(request, work, focus.group or "")
    told = [figures.whole(request, work, scope)]
    if request.baseline:
        told.append(figures.whole(request, work, scope.model_copy(update={"period": request.baseline})))
        return told + Comparison(request, work, request.baseline).explain(with_other_metrics=False)
    key = focus.group or _natural_split(request)
    findings = run_checks(request, work) if request.wants_checks else None
    if key:
        rows = figures.split(request, work, key, focus.rank if focus.group else None)
        remarks = findings.remarks_by(key) if findings else None
        told += [f"By {spoken(key)}:", *figures.lines(request, key, rows, remarks)]
        if focus.group and focus.rank:
            told.insert(0, _settle_on(request, key, rows))
        elif key in request.sheet.segments and key not in scope.values:
            _remember(request, key, rows[0])
    if _asks_about_one_hour(request) and not request.subject.recipes.checks and (baseline := baseline_for(request)):
        told += Comparison(request, work, baseline).explain(with_other_metrics=True)
    return told + (findings.lines() if findings else [])


def _groups_that_meet_a_limit(request: Request, work: Worksheet, key: str) -> list[str]:
    if key == "hour" and len(request.sheet.distinct("day", request.scope) if request.sheet.days else []) > 1:
        raise UnanswerableError("I can hold hours against a limit on one day at a time; name the day.")
    rows = figures.split(request, work, key, request.focus.rank)
    by_name = {metric.name: metric for metric in request.metrics}
    limits = " and ".join(
        f"{each.name} {each.operator} {by_name[each.name].show(each.value)}" for each in request.having
    )
    count = f"{'over ' * work.queries[-1].is_cut}{show(len(rows))}"
    return [f"{title(request.scope)}, by {spoken(key)}: {count} with {limits}.", *figures.lines(request, key, rows)]


def _natural_split(request: Request) -> str | None:
    """Several values that were named are shown side by side; an open question also gets the next level down."""
    if several := [column for column, values in request.scope.values.items() if len(values) > 1]:
        return several[0]
    if request.metrics:
        return None
    return "hour" if len(request.scope.hours) > 1 else finer_segment(request.sheet, request.scope)


def _remember(request: Request, key: str, row: Row) -> None:
    request.focus.mentioned = request.focus.mentioned | {key: [*request.focus.mentioned.get(key, []), str(row[key])]}


def _settle_on(request: Request, key: str, rows: list[Row]) -> str:
    """The winner of a ranking is what "it" and "there" mean from now on."""
    scope, metric, value = request.scope, request.headline, rows[0][key]
    if key in request.sheet.segments and value is not None:
        scope.values = scope.values | {key: [str(value)]}
    elif key == "hour" and isinstance(value, int):
        scope.hours = [value % 24]
    elif key in ("day", "week", "month") and value:
        first = date.fromisoformat(f"{value}-01"[:10])
        scope.period = months_of(first) if key == "month" else days_of(first, 7 if key == "week" else 1)
    tied = [figures.label(key, row[key]) for row in rows if row[metric.alias] == rows[0][metric.alias]]
    winner = tied[0] if len(tied) == 1 else f"a tie of {', '.join(tied[:5])}{' and more' * bool(tied[5:])}"
    rank, figure = request.focus.rank, metric.show(rows[0][metric.alias])
    end = "highest" if figures.descends(metric, rank) else "lowest"
    return f"The {spoken(key)} with the {end} {metric.name} is {winner}, at {figure}."


def _explanation(request: Request, work: Worksheet) -> list[str]:
    focus, told, asks_why = request.focus, [], request.focus.view == "why"
    if request.having or (focus.group in request.sheet.times and not focus.rank):
        return _figures(request, work)
    if focus.group and focus.rank:
        told.append(_settle_on(request, focus.group, figures.split(request, work, focus.group, focus.rank)))
        focus.group = focus.rank = None
    if request.scope.period is None and request.sheet.days and (period := most_unusual_days(request, work)):
        request.scope.period = period
        lead = "Of all days," if request.asks_since_when else "No day was named;"
        told.append(f"{lead} {request.headline.name} stands out most {describe(period)}.")
    told.append(figures.whole(request, work, request.scope))
    findings = run_checks(request, work) if asks_why or request.wants_checks else Findings()
    told += findings.lines()
    if findings.outcomes and "hour" in request.sheet.axes and len(request.scope.hours) != 1:
        figures.split(request, work, "hour", None)
    if baseline := baseline_for(request):
        told += Comparison(request, work, baseline).explain(with_other_metrics=asks_why)
    elif not findings.outcomes:
        raise UnanswerableError("There is no other period to compare with, and no playbook check to run.")
    if asks_why and not findings.outcomes:
        told.append("That shows where it changed, not the cause: there is no SQL check to run on this data.")
    return told
