"""A sick workload in Kubernetes, and why: its node, its last rollout or a ConfigMap that it reads."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from inquest.agent.analyst.symptoms import symptoms_of
from inquest.agent.case import CaseFile
from inquest.domain.evidence import CauseKind, Hypothesis, Lead, Quote
from inquest.domain.platform import PlatformChange, PlatformSurvey, SickWorkload

_TOOL = "survey_platform"
_SOON = timedelta(minutes=15)
_EVENTS_KEPT = timedelta(hours=1)
_CLOCK_SKEW = timedelta(minutes=1)
_ABOUT_THE_PLATFORM = re.compile(r"(?i)\b(pods?|crash\w*|restart\w*|oom\w*|evict\w*|kube\w*|k8s|nodes?|containers?)\b")
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:[_-][A-Za-z0-9]+)+|[A-Z]{4,}")
_KINDS: dict[str, CauseKind] = {"out_of_memory": "resource", "unschedulable": "resource", "evicted": "resource"}


def leads(case: CaseFile, parent: Hypothesis | None) -> Iterator[Lead]:
    survey = case.survey.findings_of(_TOOL, PlatformSurvey)
    if survey is None:
        return
    for workload in survey.workloads:
        sickness = _sickness(case, workload)
        if parent is None:
            yield sickness
        elif parent.claim == sickness.claim:
            cause = _sick_node(case, survey, workload, sickness) or _change(case, survey, workload, sickness)
            yield from [cause] if cause else []


def _sickness(case: CaseFile, workload: SickWorkload) -> Lead:
    last_words = f"; its last log says: {workload.last_words.rstrip('.')}" if workload.last_words else ""
    subjects = {"namespace": workload.namespace, workload.kind.lower(): workload.name, "pod": workload.pods[0]}
    return Lead(
        claim=f"{workload.kind} {workload.name} in namespace {workload.namespace} {workload.finding}{last_words}.",
        kind=_KINDS.get(workload.ailment, "service"),
        prediction="Its pods' status in Kubernetes shows it.",
        service=workload.name,
        subjects=subjects,
        strength=_relevance(case, workload),
        mitigation=f"Raise the memory limit of {workload.name}." if workload.ailment == "out_of_memory" else "",
        quotes=[_quote(case, text, _what_it_shows(text, workload)) for text in workload.quotes],
    )


def _what_it_shows(quote: str, workload: SickWorkload) -> str:
    if workload.last_words and workload.last_words in quote:
        return f"What {workload.name} logged before it ended."
    return f"Kubernetes reports {workload.name} as unhealthy."


def _relevance(case: CaseFile, workload: SickWorkload) -> float:
    """Most clusters hold some sick pod. It explains the incident only if something joins the two."""
    if workload.since and workload.since > _end_of_trouble(case, workload.since):
        return 0.2
    if _mentions(f"{case.incident.description} {case.service or ''}", workload.name):
        return 0.75
    ranking = case.survey.telemetry.ranking if case.survey.telemetry else []
    # Its own errors do not count: they are what is to be joined to the incident.
    errors_of_others = [symptom.text for symptom in symptoms_of(case)[:3] if symptom.pattern.service != workload.name]
    if _mentions(" ".join([*errors_of_others, *(ranked.service for ranked in ranking[:1])]), workload.name):
        return 0.72
    others = {name for coverage in case.survey.coverage for name in coverage.services}
    names_another = case.service or any(_mentions(case.incident.description, name) for name in others)
    onset = case.window.since if case.window.basis != "data" else case.incident.since
    began_with_it = onset and workload.since and abs(workload.since - onset) <= _SOON
    return (
        0.55 if not names_another and (began_with_it or _ABOUT_THE_PLATFORM.search(case.incident.description)) else 0.3
    )


def _end_of_trouble(case: CaseFile, default: datetime) -> datetime:
    """Without an end, a sickness must show within the hour for which the platform keeps its events."""
    return case.window.until or (case.window.since + _EVENTS_KEPT if case.window.since else default)


def _sick_node(case: CaseFile, survey: PlatformSurvey, workload: SickWorkload, sickness: Lead) -> Lead | None:
    nodes = [
        node
        for node in survey.nodes
        if node.name in workload.nodes
        and not (node.since and workload.since and node.since > workload.since + _CLOCK_SKEW)
    ]
    if not nodes or {node.name for node in nodes} != set(workload.nodes):
        return None
    states = " and ".join(f"node {node.name}, which reports {node.condition}" for node in nodes)
    return Lead(
        claim=f"All its sick pods are on {states}.",
        kind="resource",
        prediction="The node's condition began no later than the pods' trouble.",
        service=workload.name,
        subjects={**sickness.subjects, "host": nodes[0].name},
        strength=sickness.strength + 0.1,
        mitigation=f"Cordon and drain node {nodes[0].name}.",
        quotes=[_quote(case, node.quote, f"Node {node.name} is unhealthy.") for node in nodes],
    )


def _change(case: CaseFile, survey: PlatformSurvey, workload: SickWorkload, sickness: Lead) -> Lead | None:
    tied = [change for change in survey.changes if _is_tied(change, workload)]
    if not tied:
        return None
    change = max(tied, key=lambda change: (_is_in_last_words(change, workload), change.time))
    if change.config_map:
        subjects = {**sickness.subjects, "setting": change.config_map}
        mitigation = f"Restore ConfigMap {change.config_map}, then restart {workload.name}."
    else:
        subjects = sickness.subjects
        mitigation = f"Roll back {workload.kind.lower()} {workload.name} in namespace {workload.namespace}."
    control = "; pods of another revision are healthy" if change.revision and _has_control_group(workload) else ""
    return Lead(
        claim=f"It began after {change.summary} at {change.time:%H:%M} UTC{control}.",
        kind="change",
        prediction="The change reaches the sick pods, and came before their trouble.",
        service=workload.name,
        subjects=subjects,
        strength=sickness.strength + 0.1,
        mitigation=mitigation,
        quotes=[_quote(case, change.quote, f"{workload.name} was changed before it fell sick.")],
    )


def _is_tied(change: PlatformChange, workload: SickWorkload) -> bool:
    if (change.namespace, change.service) != (workload.namespace, workload.name) or workload.since is None:
        return False
    delay = workload.since - change.time
    if delay < -_CLOCK_SKEW:
        return False
    if change.config_map:
        return delay <= _SOON or _is_in_last_words(change, workload)
    if workload.revisions != [change.revision] or workload.ailment == "evicted":
        return False
    return delay <= _SOON or _has_control_group(workload) or _is_in_last_words(change, workload)


def _has_control_group(workload: SickWorkload) -> bool:
    return bool(workload.healthy_revisions) and not set(workload.healthy_revisions) & set(workload.revisions)


def _is_in_last_words(change: PlatformChange, workload: SickWorkload) -> bool:
    names = set(_NAME.findall(change.summary)) - {workload.name}
    return any(_mentions(f"{workload.last_words} {workload.finding}", name) for name in names)


def _mentions(text: str, name: str) -> bool:
    return re.search(rf"(?<![\w-]){re.escape(name)}(?!\w)", text, re.IGNORECASE) is not None


def _quote(case: CaseFile, text: str, claim: str) -> Quote:
    return Quote(receipt=case.survey.receipts[_TOOL], text=text, claim=claim)
