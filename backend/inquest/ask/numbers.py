"""Holds the numbers of a model's answer to the results of its queries."""

import re
from collections.abc import Iterable

from sqlglot import exp

from inquest.domain.ask import Query
from inquest.sources.sql.guard import parse_one_statement

_NUMBER = re.compile(r"(?<![\w.])(?<![A-Za-z]-)(\d+(?:,\d{2,3})*(?:\.\d+)?)( ?%| percent\b| ?(?:k|million)\b)?")
_NOT_FIGURES = re.compile(r"(?m)^\s*\d+[.)] |(?<=\d):[05][09]\b")
_AFTERNOON = re.compile(r"(?i)\b(\d\d?) ?pm\b")
_SCALES = {"%": (1, 100), "percent": (1, 100), "k": (1e-3,), "million": (1e-6,)}


def unsupported(answer: str, queries: Iterable[Query], tables: set[str], texts: Iterable[str]) -> list[str]:
    """Those that are no result, however rounded, and stand in none of the texts."""
    known = [number for text in texts for number in _numbers_in(text)]
    known += [number for query in queries for number in _results(query, tables)]
    plain = _AFTERNOON.sub(lambda hour: str(int(hour[1]) % 12 + 12), _NOT_FIGURES.sub("", answer))
    return [found[0] for found in _NUMBER.finditer(plain) if not _is_among(found[1], found[2] or "", known)]


def _results(query: Query, tables: set[str]) -> list[float]:
    """A query that reads no table vouches for nothing, and no query for a constant that it merely selects."""
    tree = parse_one_statement(query.sql, "duckdb")
    if all(table.name.lower() not in tables for table in tree.find_all(exp.Table)):
        return []
    selected = [each.unalias() for select in tree.find_all(exp.Select) for each in select.selects]
    constants = {number for each in selected if isinstance(each, exp.Literal) for number in _numbers_in(each.name)}
    found: list[float] = []
    for cell in (cell for row in query.rows for cell in row.values()):
        found += [abs(cell)] if isinstance(cell, int | float) else _numbers_in(cell or "")
    return [len(query.rows), *(number for number in found if number not in constants)]


def _numbers_in(text: str) -> list[float]:
    return [float(found[1].replace(",", "")) for found in _NUMBER.finditer(text)]


def _is_among(digits: str, suffix: str, known: list[float]) -> bool:
    stated, margin = float(digits.replace(",", "")), 0.5 * 10 ** -len(digits.partition(".")[2]) + 1e-9
    return any(abs(value * scale - stated) <= margin for value in known for scale in _SCALES.get(suffix.strip(), (1,)))
