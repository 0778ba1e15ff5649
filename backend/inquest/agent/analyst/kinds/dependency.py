"""Something that the service calls is failing."""

import re
from collections.abc import Iterator

from inquest.agent.analyst.names import host_in
from inquest.agent.analyst.symptoms import Symptom, symptoms_of
from inquest.agent.case import CaseFile
from inquest.domain.evidence import Hypothesis, Lead

_FAILURES = (
    (
        r"certificate.*(?:expired|verify|unknown|mismatch)|x509|CERT_|handshake fail",
        "fails the TLS check",
        "Renew or replace its certificate.",
    ),
    (
        r"name or service not known|name resolution|no such host|ENOTFOUND|NXDOMAIN"
        r"|UnknownHost|could not (?:resolve|translate) host|could not be resolved|EAI_AGAIN|SERVFAIL"
        r"|\blookup \S+ on \S+:53\b",
        "cannot be resolved in DNS",
        "Check its DNS record and the configured name.",
    ),
    (
        r"connection refused|ECONNREFUSED|no route to host|unreachable|no live upstreams"
        r"|(?:could not|cannot|unable to|failed to) connect",
        "does not accept connections",
        "Check that it is up and reachable, or fail over.",
    ),
    (
        r"connection (?:reset|aborted)|ECONNRESET|broken pipe|closed the connection|RemoteDisconnected"
        r"|prematurely closed|socket hang up",
        "drops connections",
        "Check whether it is restarting, or fail over.",
    ),
    (
        r"timed? ?out|ETIMEDOUT|deadline exceeded",
        "times out",
        "Ask its owner, and fail over or shed load until it answers.",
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


def leads(case: CaseFile, parent: Hypothesis | None) -> Iterator[Lead]:
    if parent is not None:
        return
    for symptom in symptoms_of(case):
        if failure := failure_in(symptom):
            sign, does, mitigation = failure
            host = host_in(symptom) or _host_named_beside(case, symptom)
            who = f"The upstream {host}" if host else "A dependency"
            claim = f"{who} {does}: “{symptom.saying(sign)}”, {symptom.extent}."
            yield symptom.lead("dependency", claim, 0.6 if host else 0.42, mitigation, host=host)


def failure_in(symptom: Symptom) -> tuple[str, str, str] | None:
    if _WAITING_ON_ITSELF.search(symptom.headline):
        return None
    return next((failure for failure in _FAILURES if re.search(failure[0], symptom.text, re.IGNORECASE)), None)


def _host_named_beside(case: CaseFile, symptom: Symptom) -> str | None:
    """Often a retry warning names the host that the final error leaves out."""
    alike = [other for other in symptoms_of(case) if failure_in(other) == failure_in(symptom)]
    return next(filter(None, map(host_in, alike)), None)
