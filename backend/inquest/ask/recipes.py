"""Sorts a playbook's SQL into metrics and checks, and fits it to a table."""

import re
from dataclasses import dataclass, field

from sqlglot import exp

from inquest.ask.metrics import flag_subject
from inquest.ask.playbook import NamedSql
from inquest.ask.sheet import Sheet, identifier
from inquest.ask.words import spoken, words
from inquest.sources.sql import QueryError
from inquest.sources.sql.guard import parse_one_statement

_TEMPLATED = re.compile(r"'?\$?\{\{?\s*(\w+)\s*\}\}?'?|%\((\w+)\)s|'[:$]([A-Za-z_]\w*)'|(?<![\w:'])[:@]([A-Za-z_]\w*)")
_TYPED_PARAMETER = re.compile(r"(?i)\b(date|timestamp) (\$\w+)")
_CONDITIONS = (exp.Predicate, exp.Connector, exp.Not, exp.Column)


@dataclass
class Check:
    name: str
    place: str
    query: exp.Query
    judges: bool
    """Whether a row in its result is a finding. If not, it is one only where a yes-or-no column says so."""


@dataclass
class Recipes:
    formulas: dict[str, exp.Expr] = field(default_factory=dict)
    checks: list[Check] = field(default_factory=list)
    unusable: dict[str, str] = field(default_factory=dict)
    """Why, by name."""


def recipes_for(sheet: Sheet, blocks: list[NamedSql], tables: set[str]) -> Recipes:
    recipes = Recipes()
    fenced = {block.name for block in blocks if not block.is_inline}
    for block in blocks:
        if block.is_inline and block.name in fenced:
            continue
        try:
            _sort(recipes, sheet, block, _fitted(block.sql, sheet, tables))
        except QueryError as error:
            if not block.is_inline:
                recipes.unusable[block.name] = f"{block.name} ({block.place}) could not be used. {error}"
    marks = [name for name in sheet.flags if "problem" in words(name)]
    if marks and recipes.checks and not any("problem" in words(check.name) for check in recipes.checks):
        marked = _as_query(sheet, parse_one_statement(sheet.flags[marks[0]], "duckdb"))
        recipes.checks.insert(0, Check(flag_subject(marks[0]).capitalize(), f"column {marks[0]}", marked, judges=True))
    return recipes


def _fitted(sql: str, sheet: Sheet, tables: set[str]) -> exp.Expr:
    """A playbook outlives a file's name and the spelling of its headings."""
    plain = _TEMPLATED.sub(lambda found: f"${found[found.lastindex or 0]}", sql)
    plain = _TYPED_PARAMETER.sub(r"CAST(\2 AS \1)", plain)
    tree = parse_one_statement(plain, "duckdb")
    own = {cte.alias.lower() for cte in tree.find_all(exp.CTE)}
    for table in tree.find_all(exp.Table):
        is_parameter = isinstance(table.this, exp.Placeholder)
        is_unknown = isinstance(table.this, exp.Identifier) and table.name.lower() not in own | tables
        if is_parameter or (is_unknown and len(tables) == 1):
            table.set("alias", table.args.get("alias") or exp.TableAlias(this=exp.to_identifier(table.name)))
            table.set("this", exp.to_identifier(sheet.table.name, quoted=sheet.name != sheet.table.name))
            table.set("db", None)
    aliases = {alias.alias.lower() for alias in tree.find_all(exp.Alias)}
    headings = {tuple(words(name)): name for name in sheet.table.columns}
    for column in tree.find_all(exp.Column):
        heading = headings.get(tuple(words(column.name)), column.name)
        if column.name.lower() not in {heading.lower(), *aliases}:
            column.set("this", exp.to_identifier(heading, quoted=True))
    return tree


def _sort(recipes: Recipes, sheet: Sheet, block: NamedSql, tree: exp.Expr) -> None:
    tree = tree.unalias().unnest()
    if isinstance(tree, exp.Query):
        if all(table.name.lower() != sheet.table.name for table in tree.find_all(exp.Table)):
            raise QueryError("It reads none of the tables.")
        judges = _has_own_condition(tree)
        recipes.checks.append(Check(block.name, block.place, tree, judges))
        if not judges and isinstance(tree, exp.Select) and not tree.find(exp.Join, exp.CTE, exp.Subquery):
            named = [each for each in tree.selects if each.alias and _is_formula(each.unalias())]
            recipes.formulas |= {spoken(each.alias): each.unalias() for each in named if _runs(sheet, each)}
    elif _is_formula(tree):
        sheet.database.query(f"SELECT {tree.sql('duckdb')} FROM {sheet.name} LIMIT 0")
        recipes.formulas[spoken(block.name)] = tree
    elif isinstance(tree, _CONDITIONS):
        query = _as_query(sheet, tree)
        sheet.database.query(query.limit(0).sql("duckdb"))
        recipes.checks.append(Check(block.name, block.place, query, judges=True))
    else:
        raise QueryError("It is neither a query, a condition nor an aggregate.")


def _aggregates(tree: exp.Expr) -> bool:
    return any(not each.find_ancestor(exp.Window, exp.Subquery) for each in tree.find_all(exp.AggFunc))


def _is_formula(tree: exp.Expr) -> bool:
    return _aggregates(tree) and not isinstance(tree, _CONDITIONS)


def _runs(sheet: Sheet, formula: exp.Expr) -> bool:
    try:
        sheet.database.query(f"SELECT {formula.sql('duckdb')} FROM {sheet.name} LIMIT 0")
    except QueryError:
        return False
    return True


def _has_own_condition(query: exp.Query) -> bool:
    """One that does more than pick the rows that were asked about."""
    clauses = query.find_all(exp.Where, exp.Having, exp.Qualify)
    parts = [
        part
        for clause in clauses
        if not isinstance(clause.parent, exp.Filter)
        for part in (clause.this.flatten() if isinstance(clause.this, exp.And) else [clause.this])
    ]
    return any(not part.find(exp.Placeholder) for part in parts)


def _as_query(sheet: Sheet, condition: exp.Expr) -> exp.Query:
    """The rows that meet a condition, with the numbers that it looks at. One on totals judges the whole scope."""
    test = condition.sql("duckdb")
    if _aggregates(condition):
        totals = [each.sql("duckdb") for each in condition.find_all(exp.AggFunc)]
        shown = [f"{each} AS {identifier(each.lower())}" for each in totals]
        sql = f"SELECT {', '.join(shown)} FROM {sheet.name} HAVING {test}"
    else:
        used = {column.name.lower() for column in condition.find_all(exp.Column)}
        shown = [sheet.selected(key) for key in [*sheet.segments, *sorted(sheet.axes)]]
        shown += [identifier(name) for name in sheet.table.columns if name in sheet.numbers and name.lower() in used]
        sql = (
            f"SELECT {', '.join(shown)} FROM {sheet.name} {'QUALIFY' if condition.find(exp.Window) else 'WHERE'} {test}"
        )
    query = parse_one_statement(sql, "duckdb")
    assert isinstance(query, exp.Query)
    return query
