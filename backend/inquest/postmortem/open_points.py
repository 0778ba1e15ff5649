"""What is still not known, and what is still to be done."""

import re
from collections.abc import Iterator

from inquest.analysis.spells import Spell
from inquest.domain.postmortem import Answer, CheckName, CheckResult, Unknown
from inquest.postmortem.story import Story
from inquest.postmortem.wording import in_all

_PREVENTION = {
    "disk": "Alert on the disk's free space well before it runs out, and bound whatever filled it.",
    "memory": "Alert on memory use well below the limit, and find what grew.",
    "connections": "Alert on the pool's use before it is exhausted, and find what holds the connections.",
    "dependency": "Decide how the service should behave while this dependency fails (time-out, fallback), and test it.",
    "traffic": "Limit the rate of requests for each client.",
    "certificate": "Renew certificates automatically, and alert weeks before one expires.",
    "credentials": "Record when each credential expires, and alert well before it does.",
    "throttling": "Keep the rate of calls below the limit, and back off when it is reached.",
    "queries": "Check the plans of the busiest queries against production-sized data before a schema change.",
    "change": "Gate each rollout on the errors and latency of its first instances, so that such a change stops early.",
}
_MISSING_DATA = {
    "customers|users": ("the failed requests, counted by customer", "Count the customers whose requests failed."),
    "revenue|money|cost": ("the value of the orders that failed", "Work out the loss from the failed requests."),
    "alert|pag|notic|detect": ("the alert's or the pager's history", "Review the alerts of that day."),
}
_SLOW_RESPONSE_SECONDS = 15 * 60


def open_points(
    story: Story, checks: dict[CheckName, CheckResult], answers: list[Answer]
) -> tuple[list[Unknown], list[str]]:
    points = [*_about_cause(story, checks), *_about_recovery(story, checks), *_about_data(story)]
    points += [_about_question(answer.question) for answer in answers if not answer.statements]
    actions = [*_prevention(story), *(action for _, action in points if action)]
    return [unknown for unknown, _ in points if unknown], list(dict.fromkeys(actions))


_Point = tuple[Unknown | None, str | None]


def _about_question(question: str) -> _Point:
    needs, action = next(
        (missing for topic, missing in _MISSING_DATA.items() if re.search(topic, question, re.IGNORECASE)),
        ("a source that records it", None),
    )
    return Unknown(what=f"The answer to “{question}”", needs=needs), action


def _about_cause(story: Story, checks: dict[CheckName, CheckResult]) -> Iterator[_Point]:
    finding = story.finding
    if finding is None or not finding.is_conclusive:
        needs = "the repository, and logs, metrics or traces from before and during the incident"
        if story.observed:
            needs = "the failing service's errors with their stack traces, and its repository"
        yield Unknown(what="What set it off", needs=needs), "Establish what set it off; the data at hand do not."
    elif finding.releases and not finding.commit:
        unknown = Unknown(what="Which change in the release is at fault", needs="the repository, and a reproduction")
        yield unknown, "Find the faulty change before the release goes out again."
    elif finding.kind == "dependency" and not (story.agrees and story.claim and story.claim.mechanisms):
        unknown = Unknown(what="Why the dependency failed", needs="its own logs, or its owner's incident report")
        yield unknown, "Ask the dependency's owner for their account of the outage."
    elif finding.kind == "resource" and not finding.releases:
        unknown = Unknown(what="What used the resource up", needs="its use over time, by consumer")
        yield unknown, "Record the resource's use over time, by consumer."
    if finding and checks["same_cause"].made and not checks["same_cause"].passed:
        yield None, "Settle the difference between the reported cause and the one that was found."


def _about_recovery(story: Story, checks: dict[CheckName, CheckResult]) -> Iterator[_Point]:
    observed = story.observed
    if observed is None:
        unknown = Unknown(what="When it began and ended", needs="logs that cover the incident and an hour either side")
        yield unknown, "Collect logs in which this failure shows."
    elif not observed.course.is_end_seen:
        yield Unknown(what="Whether it has ended", needs="later logs"), "Confirm the recovery with later logs."
    elif not checks["fix_worked"].passed or story.may_be_coincidence:
        unknown = Unknown(
            what="What ended the failures",
            needs=f"a record of what changed at about {observed.clock(observed.course.end)}",
        )
        yield unknown, "Establish what ended the failures; until then they may return."
    if observed and not observed.course.is_start_seen:
        yield Unknown(what="When it began", needs="earlier logs"), None
    if observed and story.account.fix and story.logged_fix is None:
        yield None, "Log operators' actions where the service's logs are kept; the fix left no record there."


def _about_data(story: Story) -> Iterator[_Point]:
    observed = story.observed
    if observed and not len(observed.history.index.columns.requests):
        unknown = Unknown(what="What share of requests failed", needs="an access log with each request's status")
        yield unknown, "Keep an access log with each request's route and status."
    if story.times.noticed is None:
        yield Unknown(what="When and how it was noticed", needs="the alert's or the pager's history"), None


def _prevention(story: Story) -> Iterator[str]:
    report, finding, observed = story.report, story.finding, story.observed
    cause = report.root_cause
    if cause and cause.commit and not report.already_fixed_at:
        patch = report.fix or report.rollback
        ready = f"; investigation {report.id} holds a proven {patch.kind}" if patch else ""
        yield f"Make sure that commit {cause.commit[:8]} is mended, with a test, before it ships again{ready}."
    if finding:
        kinds = [
            *sorted(story.claim.mechanisms if story.claim and story.agrees else ()),
            cause.subjects.get("resource") if cause else None,
            "change" if finding.releases else None,
            finding.kind,
        ]
        yield from [_PREVENTION[kind] for kind in kinds if kind in _PREVENTION][:1]
    if observed:
        start, noticed = observed.course.start, story.times.noticed
        periods = [Spell(start, noticed.timestamp())] if noticed else observed.course.spells
        if sum(period.end - period.start for period in periods) > _SLOW_RESPONSE_SECONDS:
            state = "by the account they went unnoticed" if noticed else "they went on"
            yield f"Make sure that such failures page someone within minutes; {state} for {in_all(periods)}."
