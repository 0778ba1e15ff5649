"""Something that the service calls is failing."""

import re
from collections.abc import Iterator
from datetime import timedelta

from inquest.agent.analyst.names import host_in, hosts_in
from inquest.agent.analyst.symptoms import Symptom, symptoms_of
from inquest.agent.case import CaseFile
from inquest.agent.conclusion import CAUSE_STRENGTH
from inquest.domain.evidence import Hypothesis, Lead

_DNS = (
    r"name or service not known|name resolution|no such host|ENOTFOUND|NXDOMAIN"
    r"|UnknownHost|could not (?:resolve|translate) host|could not be resolved|EAI_AGAIN|SERVFAIL"
    r"|\blookup \S+ on \S+:53\b",
    "cannot be resolved in DNS",
    "Check its DNS record and the configured name.",
)
_FAILURES = (
    (
        r"certificate.*(?:expired|verify|unknown|mismatch)|x509|CERT_|handshake fail",
        "fails the TLS check",
        "Renew or replace its certificate.",
    ),
    _DNS,
    (
        r"connection refused|ECONNREFUSED|no route to host|unreachable|no (?:live|healthy) upstream|\b503 U[FH]\b"
        r"|(?:could not|cannot|unable to|failed to) connect",
        "does not accept connections",
        "Check that it is up and reachable, or fail over.",
    ),
    (
        r"connection (?:reset|aborted)|ECONNRESET|broken pipe|closed the connection|RemoteDisconnected"
        r"|prematurely closed|socket hang up|\b503 UC\b",
        "drops connections",
        "Check whether it is restarting, or fail over.",
    ),
    (
        r"timed? ?out|ETIMEDOUT|deadline exceeded|\b504 UT\b",
        "times out",
        "Ask its owner, and fail over or shed load until it answers.",
    ),
    (
        r"\b503 UO\b|reset reason: overflow",
        "has more requests waiting than its circuit breaker allows",
        "Find what slows it, or raise the proxy's limits.",
    ),
    (
        r"too many requests|rate.?limit|\b(?:status|HTTP|returned|answered|responded)\D{1,8}429\b",
        "is limiting the rate of calls",
        "Call it less often, or have the limit raised.",
    ),
    (
        r"service unavailable|bad gateway|\b(?:status|HTTP|returned|answered|responded)\D{1,8}50[234]\b",
        "answers with server errors",
        "Ask its owner, and fail over until it recovers.",
    ),
)
_WAITING_ON_ITSELF = re.compile(r"(?i)(?<!HTTPConnection)(?<!HTTPSConnection)pool|\block\b|semaphore|worker timeout")
_PROXIED = re.compile(
    r"while (?:connecting|reading|sending)[\w ]* upstream|\bAH0(?:0898|0957|1075|1102|1114):|\b50\d U[A-Z]"
)
_RESOLVER = re.compile(r"\blookup \S+ on (\S+:53)\b")
_TOGETHER = timedelta(minutes=2)


def leads(case: CaseFile, parent: Hypothesis | None) -> Iterator[Lead]:
    if parent is not None:
        return
    for symptom in symptoms_of(case):
        if failure := failure_in(symptom):
            lead = _lead(case, symptom, *failure)
            if _is_echo(case, symptom, lead.subjects.get("host")):
                lead.strength = min(lead.strength, CAUSE_STRENGTH + lead.strength / 1000)
            yield lead


def _lead(case: CaseFile, symptom: Symptom, sign: str, does: str, mitigation: str) -> Lead:
    said = f"“{symptom.saying(sign)}”, {symptom.extent}."
    if len(names := _unresolved_names(case, symptom)) > 1:
        resolver = found[1] if (found := _RESOLVER.search(symptom.text)) else None
        who = f"The DNS server {resolver}" if resolver else "DNS"
        claim = f"{who} fails for several names ({', '.join(names)}): {said}"
        return symptom.lead("dependency", claim, 0.61, "Check the resolver, and what it forwards to.", host=resolver)
    host = host_in(symptom)
    if not host and len(hosts := hosts_in(symptom)) > 1:
        claim = f"Each of several upstreams ({', '.join(hosts)}) {does}: {said}"
        return symptom.lead("dependency", claim, 0.45, "Look at what they share, and at the network to them.")
    host = host or _host_named_beside(case, symptom)
    who = f"The {'DNS server' if host.endswith(':53') else 'upstream'} {host}" if host else "A dependency"
    return symptom.lead("dependency", f"{who} {does}: {said}", 0.6 if host else 0.42, mitigation, host=host)


def _unresolved_names(case: CaseFile, symptom: Symptom) -> list[str]:
    if failure_in(symptom) != _DNS:
        return []
    failing = [other for other in symptoms_of(case) if failure_in(other) == _DNS and not other.is_over]
    return sorted({host for other in failing for host in hosts_in(other)})[:5] if symptom in failing else []


def is_proxied(symptom: Symptom) -> bool:
    """A reverse proxy's upstream is the service itself, and not something that the service waits for."""
    return _PROXIED.search(symptom.text) is not None


def _is_echo(case: CaseFile, symptom: Symptom, host: str | None) -> bool:
    """Whether the logs of the host that it blames show trouble of their own, which then says more."""
    name = "dns" if failure_in(symptom) == _DNS else re.split(r"[.:]", host or "")[0].lower()
    return any(
        (is_proxied(symptom) and not is_proxied(other)) or _goes_by(other.service, name)
        for other in symptoms_of(case)
        if (other.service, other.pattern.example.source) != (symptom.service, symptom.pattern.example.source)
        and not (other.is_access_line or other.is_over)
        and other.began
        and symptom.began
        and other.began <= symptom.began + _TOGETHER
    )


def _goes_by(service: str | None, name: str) -> bool:
    """`inventory-svc` is `inventory`, `postgresql` is `postgres`, and `coredns` is `dns`."""
    shorter, longer = sorted(((service or "").lower(), name), key=len)
    return len(shorter) > 2 and (longer.startswith(shorter) or longer.endswith(shorter))


def failure_in(symptom: Symptom) -> tuple[str, str, str] | None:
    if _WAITING_ON_ITSELF.search(symptom.headline):
        return None
    return next((failure for failure in _FAILURES if re.search(failure[0], symptom.text, re.IGNORECASE)), None)


def _host_named_beside(case: CaseFile, symptom: Symptom) -> str | None:
    """Often a retry warning names the host that the final error leaves out."""
    alike = [other for other in symptoms_of(case) if failure_in(other) == failure_in(symptom)]
    return next(filter(None, map(host_in, alike)), None)
