"""Compares the work that two revisions do for one input. Counts and plans are compared, and never wall time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from inquest.lab.replay.finding import Check, Meter
from inquest.lab.replay.probe import meters
from inquest.lab.replay.probe.script import Observation

# SQLite's plan and PostgreSQL's: how to find a look-up by index, and how a test asks for one.
_LOOK_UPS = (
    (r"SEARCH (?:TABLE )?(\w+) [^\n]*?\((.*)\)", r"SEARCH {table} .*\b{column}\b"),
    (r" on (\w+) .*\n.*(?:Index|Recheck) Cond: (.*)", r" on {table} .*\n.*Cond: .*\b{column}\b"),
)
_SORT = "USE TEMP B-TREE FOR ORDER BY"


@dataclass(frozen=True)
class Reading:
    meter: Meter
    variable: str
    key: str = ""

    @property
    def expression(self) -> str:
        return f'{self.variable}["{self.key}"]' if self.key else self.variable

    def of(self, seen: Observation) -> list[Any]:
        readings = seen.work.get(self.meter.__name__)
        return list((readings[self.key] if self.key else readings) if readings else [])

    def check(self, assertion: str, contrast: str, topic: str) -> Check:
        return Check(f"assert {assertion}", contrast, topic, meter=self.meter, variable=self.variable)


_DATABASES = (
    (Reading(meters.sqlalchemy_queries, "queries"), Reading(meters.sqlalchemy_plans, "plans")),
    (Reading(meters.django_queries, "queries"), Reading(meters.django_plans, "plans")),
    (Reading(meters.sqlite_statements, "work", "queries"), Reading(meters.sqlite_statements, "work", "plans")),
)
_UNRETURNED = Reading(meters.unreturned_connections, "unreturned")
_PAUSES = Reading(meters.pauses, "waited")


def more_work(healthy: Observation, deployed: Observation) -> Iterator[Check]:
    for queries, plans in _DATABASES:
        before, after = len(queries.of(healthy)), len(queries.of(deployed))
        if after >= max(2 * before, before + 5):
            yield queries.check(
                f"len({queries.expression}) <= {before + 2}", f"it runs {after} queries, not {before}", "slow"
            )
        yield from _lost_indexes(plans, healthy, deployed, queries.of(deployed), queries.of(healthy))
    if _UNRETURNED.of(deployed) and not _UNRETURNED.of(healthy):
        yield _UNRETURNED.check("len(unreturned) == 0", "it never returns its connection to the pool", "exhausted")
    was, now = sum(_PAUSES.of(healthy)), sum(_PAUSES.of(deployed))
    if was >= 0.05 and now <= was / 10:
        contrast = f"it waits {now:.2g} s between attempts, not {was:.2g} s"
        yield _PAUSES.check(f"sum(waited) >= {was / 5:.2g}", contrast, "retries")
    if now >= max(0.5, 5 * was):
        yield _PAUSES.check(
            f"sum(waited) <= {max(0.1, 2 * was):.2g}", f"it sleeps {now:.2g} s, not {was:.2g} s", "slow"
        )


def _lost_indexes(
    plans: Reading, healthy: Observation, deployed: Observation, queries: list[str], earlier: list[str]
) -> Iterator[Check]:
    """A column that the code still filters by, and that no index serves any more."""
    before, after = "\n".join(plans.of(healthy)), "\n".join(plans.of(deployed))
    for finder, shape in _LOOK_UPS:
        for table, condition in dict.fromkeys(re.findall(finder, before)):
            for column in re.findall(r"(\w+)\)?(?:::\w+)? ?[=<>]", condition):
                pattern = shape.format(table=table, column=column)
                is_filtered = any(
                    re.search(rf"(?is)\b{table}\b.*\b(?:WHERE|ON)\b.*\b{column}\b", query) for query in queries
                )
                if is_filtered and not re.search(pattern, after):
                    assertion = f're.search(r"{pattern}", "\\n".join({plans.expression}))'
                    yield plans.check(assertion, f"no index serves its look-up of {table} by {column}", "slow")
    if _SORT in after and _SORT not in before and len(queries) == len(earlier) and "ORDER BY" in "".join(earlier):
        yield plans.check(f'"{_SORT}" not in str({plans.expression})', "no index serves its ORDER BY", "slow")
