"""From findings to suspects: a service's independent findings add up, and a sick host outranks its tenants."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace

from inquest.analysis.telemetry.findings import CONVINCING, Finding, consumers
from inquest.analysis.telemetry.symptom import Symptom

_OTHER_SYMPTOM = 0.6
_NOT_A_DEPENDENCY = 0.4
_AILING = 0.25
_NEGLIGIBLE = 0.01


@dataclass
class Candidate:
    service: str
    score: float
    summary: str
    findings: list[Finding]
    host: str | None = None


def relevant(
    findings: list[Finding], symptom: Symptom, dependencies: Collection[str], traced: Collection[str]
) -> list[Finding]:
    """Weakens what could hardly produce the symptom, and what a better source measures too."""
    weighed = []
    for finding in findings:
        strength = finding.strength
        if symptom.kinds and finding.kind in ("latency", "errors") and finding.kind not in symptom.kinds:
            strength *= _OTHER_SYMPTOM
        if finding.service and finding.service not in dependencies:
            strength *= _NOT_A_DEPENDENCY
        if finding.kind == "latency" and finding.source == "metrics" and finding.service in traced:
            # Spans tell a service's own time from its waiting; its latency metric cannot.
            strength *= 0.3
        if strength >= _NEGLIGIBLE:
            weighed.append(replace(finding, strength=strength))
    return sorted(weighed, key=lambda finding: (-finding.weight, finding.line))


def rank(findings: list[Finding], placements: Collection[tuple[str, str]]) -> list[Candidate]:
    """`findings` come strongest first."""
    by_service = defaultdict(list)
    for finding in findings:
        if finding.service:
            by_service[finding.service].append(finding)
    candidates = {service: _candidate(service, own) for service, own in by_service.items()}
    for host in sorted({host for _, host in placements}):
        if sick := _sick_host(host, findings, placements):
            candidates[sick.service] = max(sick, candidates[sick.service], key=lambda candidate: candidate.score)
    if not any(consumers(findings)) and not any(candidate.host for candidate in candidates.values()):
        candidates |= _short_of_resources(findings, placements, candidates)
    return sorted(candidates.values(), key=lambda candidate: (-candidate.score, candidate.service))


def _candidate(service: str, findings: list[Finding]) -> Candidate:
    best = _best_of_each_sort(findings)
    where = f" on {best[0].host}" if best[0].host else ""
    echo = f", mostly an echo of {best[0].echo_of}" if best[0].echo_of and best[0].own < 0.5 else ""
    shortages = [f", and its {f.sentence}" for f in best[1:] if f.kind == "resource" and f.weight >= _AILING]
    return Candidate(service, _combined(best), f"{service}{where}: {best[0].sentence}{echo}{''.join(shortages)}", best)


def _short_of_resources(
    findings: list[Finding], placements: Collection[tuple[str, str]], candidates: dict[str, Candidate]
) -> dict[str, Candidate]:
    """A host, or a system with no named parts, whose gauge no service accounts for."""
    gauge = next((f for f in findings if not f.service and f.kind == "resource" and f.weight >= CONVINCING), None)
    if gauge is None:
        return {}
    tenants = [candidates[service] for service, host in placements if host == gauge.host and service in candidates]
    if not tenants and len(candidates) == 1:
        tenants = list(candidates.values())
    victim = max(tenants, key=lambda tenant: (tenant.score, tenant.service), default=None)
    name, shown = (victim.service, [gauge, *victim.findings]) if victim else (gauge.host or "", [gauge])
    summary = f"{f'Host {gauge.host}' if gauge.host else 'The system'} is short of a resource: {gauge.sentence}"
    return {name: Candidate(name, _combined(_best_of_each_sort(shown)), summary, shown, gauge.host)}


def _best_of_each_sort(findings: list[Finding]) -> list[Finding]:
    """Two gauges of one resource, or two slow operations, are one piece of evidence."""
    best: dict[tuple[str, str], Finding] = {}
    for finding in findings:
        best.setdefault((finding.source, finding.kind), finding)
    return list(best.values())


def _combined(findings: list[Finding]) -> float:
    doubt = 1.0
    for finding in findings:
        doubt *= 1 - 0.95 * finding.weight
    return 1 - doubt


def _sick_host(host: str, findings: list[Finding], placements: Collection[tuple[str, str]]) -> Candidate | None:
    """A host is at fault when most of what runs there ails on its own account, and little elsewhere does."""
    ailing: dict[tuple[str, str], Finding] = {}
    for finding in findings:
        if finding.weight >= _AILING:
            for place in placements:
                if place[0] == finding.service and finding.host in (None, place[1]):
                    ailing.setdefault(place, finding)
    tenants = [place for place in placements if place[1] == host]
    victims = [finding for place, finding in ailing.items() if place[1] == host]
    gauges = [f for f in findings if not f.service and f.host == host and f.weight >= _AILING][:1]
    elsewhere = (len(ailing) - len(victims)) / max(1, len(placements) - len(tenants))
    if len(victims) < 2 or len(victims) < 0.6 * len(tenants) or elsewhere > 0.25:
        return None
    if not gauges and len(tenants) == len(placements):
        return None  # With one host and no gauge of it, there is nothing to compare.
    names = sorted({victim.service for victim in victims})
    if len(consumers(findings) & {service for service, _ in tenants}) == 1:
        return None  # One tenant eats the host, and is ranked for that.
    summary = f"Host {host} is sick: {len(victims)} of the {len(tenants)} services on it ail ({', '.join(names)})"
    summary += f", and its {gauges[0].sentence}" if gauges else ", unlike those on other hosts"
    score = _combined([f for f in findings if f.service in names or f in gauges])
    return Candidate(victims[0].service, score, summary, gauges + victims, host)
