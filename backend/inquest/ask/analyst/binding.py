"""Narrows a playbook's query to the rows that a question is about."""

from dataclasses import dataclass
from textwrap import indent

from sqlglot import exp

from inquest.ask.reading.names import column_stems
from inquest.ask.sheet import Sheet, identifier, literal
from inquest.ask.words import stems, words
from inquest.domain.ask import Cell, Scope
from inquest.sources.sql import QueryError

MAX_BINDINGS = 72

_NAMES = {"day": ("day", "date"), "hour": ("hour", "hr")}
_STARTS, _ENDS = stems("start from since first begin"), stems("end to until last")


@dataclass
class Narrowed:
    sql: str
    keys: dict[str, str]
    """The result's column for each segment or axis that it has."""


def bind(query: exp.Query, sheet: Sheet, scope: Scope) -> Narrowed:
    """A result is filtered after the query where it can be, so that a window still sees the hours around the scope."""
    parameters = {each.name: _key_for(each.name, sheet) for each in query.find_all(exp.Placeholder)}
    looped = list(dict.fromkeys(key for name, key in parameters.items() if not stems(name) & (_STARTS | _ENDS)))
    bindings = _bindings(sheet, scope, looped)
    instances = [_instance(query, sheet, scope, parameters, binding) for binding in bindings]
    columns = sheet.database.query(f"SELECT * FROM ({instances[0].sql('duckdb')}) LIMIT 0").columns
    keys = {key: column for column in reversed(columns) if (key := _shown_key(column, sheet))}
    outer = {key: identifier(column) for key, column in keys.items()}
    for axis in sheet.axes.keys() - keys.keys():
        if any(identifier(column) in sheet.axes[axis] for column in columns if column in sheet.table.columns):
            outer[axis] = sheet.axes[axis]
    if "day" in keys:
        outer["day"] = f"CAST({outer['day']} AS DATE)"

    inner = [test for key, test in sheet.conditions(scope).items() if key not in {*outer, *parameters.values()}]
    inner += sheet.subtotals
    parts = []
    for instance, binding in zip(instances, bindings, strict=True):
        added = [f"{sql} AS {key}" for key, sql in outer.items() if key not in keys]
        added += [f"{literal(value)} AS {identifier(key)}" for key, value in binding.items() if key not in outer]
        tests = [
            test.replace(sheet.key(key), outer[key], 1) for key, test in sheet.conditions(scope).items() if key in outer
        ]
        body = _narrowed(instance, sheet, inner).sql("duckdb", pretty=True, comments=False)
        where = f"\nWHERE {' AND '.join(tests)}" if tests else ""
        parts.append(f"SELECT {', '.join([*added, '*'])} FROM (\n{indent(body, '  ')}\n){where}")
    keys = {key: keys.get(key, key) for key in [*sheet.segments, *sorted(sheet.axes)] if key in outer or key in looped}
    order = f"\nORDER BY {', '.join(map(identifier, keys.values()))}" if keys else ""
    return Narrowed("\nUNION ALL\n".join(parts) + order, keys)


def _shown_key(column: str, sheet: Sheet) -> str | None:
    if segment := next((name for name in sheet.segments if words(name) == words(column)), None):
        return segment
    return next(
        (
            axis
            for axis, sql in sheet.axes.items()
            if sql.lower() == identifier(column).lower() or column.lower() in _NAMES[axis]
        ),
        None,
    )


def _key_for(parameter: str, sheet: Sheet) -> str:
    named = stems(parameter)
    for axis, sql in sheet.axes.items():
        if named & stems(" ".join(_NAMES[axis])) or identifier(parameter) == sql:
            return axis
    if segments := [column for column in sheet.segments if named & column_stems(column)]:
        return min(segments, key=lambda column: len(stems(column) ^ named))
    if sheet.days and named <= _STARTS | _ENDS and named:
        return "day"
    raise QueryError(f"Its parameter {parameter or '?'} is not named after a column, day or hour.")


def _bindings(sheet: Sheet, scope: Scope, keys: list[str]) -> list[dict[str, Cell]]:
    if not keys:
        return [{}]
    sql = f"SELECT DISTINCT {', '.join(map(sheet.selected, keys))} FROM {sheet.name}{sheet.where(scope)} ORDER BY ALL"
    found = sheet.database.run_unchecked(sql, MAX_BINDINGS)
    if found.is_cut:
        raise QueryError(f"It would have to run over {MAX_BINDINGS} times; ask about one {' and '.join(keys)}.")
    return found.rows


def _instance(
    query: exp.Query, sheet: Sheet, scope: Scope, parameters: dict[str, str], binding: dict[str, Cell]
) -> exp.Expr:
    period = scope.period or sheet.days
    ends: dict[str, tuple[Cell, Cell]] = {"hour": (min(scope.hours, default=0), max(scope.hours, default=23))}
    ends |= {"day": (str(period.first), str(period.last))} if period else {}

    def filled(node: exp.Expr) -> exp.Expr:
        if not isinstance(node, exp.Placeholder):
            return node
        key, named = parameters[node.name], stems(node.name)
        value = ends[key][bool(named & _ENDS)] if key in ends and named & (_STARTS | _ENDS) else binding.get(key)
        return exp.cast(exp.convert(value), "DATE") if key == "day" else exp.convert(value)

    return query.transform(filled)


def _narrowed(query: exp.Expr, sheet: Sheet, conditions: list[str]) -> exp.Expr:
    for table in list(query.find_all(exp.Table)) if conditions else []:
        if table.name.lower() == sheet.table.name:
            rows = exp.select("*").from_(sheet.name, dialect="duckdb").where(*conditions, dialect="duckdb")
            table.replace(rows.subquery(exp.to_identifier(table.alias_or_name)))
    return query
