"""Something that the logs measure has kept growing: a leak, or a backlog."""

import re
from collections.abc import Iterator

from inquest.agent.analyst.shifts import shift_behind
from inquest.agent.case import CaseFile
from inquest.domain.evidence import Hypothesis, Lead, Quote

_FELT_AS = {
    "memory": r"memory|oom|leak|swap|restart|crash|killed",
    "disk": r"disk|space|storage",
    "backlog": r"\blag|\blate\b|delay|behind|backlog|queue|stuck|stale",
}


def leads(case: CaseFile, parent: Hypothesis | None) -> Iterator[Lead]:
    for climb in case.survey.logs.climbs if case.survey.logs else []:
        # Healthy systems fill their caches too, so a climb counts only where it would explain what is wrong.
        if parent is None:
            explains = bool(re.search(_FELT_AS.get(climb.resource, climb.resource), case.incident.description, re.I))
        else:
            shift = shift_behind(case, parent)
            explains = parent.subjects.get("resource") == climb.resource or bool(shift and shift.kind == "slowdown")
        if explains:
            owner, is_backlog = climb.owner or "the service", climb.resource == "backlog"
            does = "falls behind" if is_backlog else f"takes ever more {climb.resource}"
            receipt = case.survey.receipts["summarise_logs"]
            yield Lead(
                claim=f"{'Before that, ' * bool(parent)}{owner} {does}: {climb.what}.",
                kind="resource",
                prediction="The figure climbs steadily, up to the trouble.",
                service=climb.owner,
                subjects={"process": climb.owner} if climb.owner and not is_backlog else {},
                strength=0.73 if parent and parent.kind == "resource" else 0.54,
                mitigation="Add consumers, or find what slows them."
                if is_backlog
                else f"Restart {owner}, and look for what it never frees.",
                quotes=[Quote(receipt=receipt, text=climb.quote, claim="It grew without pause.")],
            )
