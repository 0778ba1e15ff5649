"""The ground has shifted under the service: credentials, permissions, a quota, the clock, the storage."""

import re
from collections.abc import Iterator

from inquest.agent.analyst.kinds.dependency import failure_in
from inquest.agent.analyst.symptoms import symptoms_of
from inquest.agent.case import CaseFile
from inquest.domain.evidence import Hypothesis, Lead

_CONDITIONS = (
    (
        r"clock skew|clock (?:is )?(?:out of sync|drift)|TimeTooSkewed|used before issued|(?<!or is )not yet valid"
        r"|issued in the future",
        "A clock is wrong",
        "Check time synchronisation on both ends.",
    ),
    (
        r"password authentication failed|access denied for user|\b535[ -]5\.7|WRONGPASS|NOAUTH|invalid_client"
        r"|401 client error|InvalidAccessKeyId|SignatureDoesNotMatch|SASL.*fail|ExpiredToken"
        r"|(?:credentials?|api.?key|secret|licen[sc]e)\b.{0,30}\b(?:expired|revoked|disabled)"
        r"|(?:invalid|expired|revoked) api.?key",
        "Credentials are refused",
        "Check whether they were rotated or have expired, and deploy the current ones.",
    ),
    (
        r"read-only file system|\bEROFS|input/output error|I/O error,? (?:on )?dev|disk I/O error"
        r"|remount\w+ .*read-only",
        "The storage is failing or read-only",
        "Check the device and its mount, and move the service off it.",
    ),
    (
        r"read.only (?:transaction|replica|mode)|--read-only option|NotWritablePrimary",
        "Writes reach a read-only database",
        "Check for a failover, and point the service at the primary.",
    ),
    (
        r"permission denied|\bEACCES|AccessDenied|not authorized to perform|403 client error",
        "Access is denied",
        "Check what changed in its permissions or its role.",
    ),
    (
        r"quota.{0,30}exceeded|exceeded.{0,30}quota|ThroughputExceeded|ThrottlingException|RESOURCE_EXHAUSTED",
        "A quota is used up",
        "Have the quota raised, or use less.",
    ),
    (
        r"(?:deserializ|unmarshal|decod).{0,80}\bpartition\b.{0,80}\boffset\b|poison (?:pill|message)",
        "A consumer is given messages that it cannot read",
        "Move them to a dead-letter queue, and find who produced them.",
    ),
    (
        r"address already in use|EADDRINUSE",
        "Another process holds the port",
        "Find the process that holds it, and stop it.",
    ),
)


def leads(case: CaseFile, parent: Hypothesis | None) -> Iterator[Lead]:
    for symptom in symptoms_of(case) if parent is None else []:
        for sign, finding, mitigation in _CONDITIONS:
            if re.search(sign, symptom.text, re.IGNORECASE):
                # A commit can cause these too, so the kind leaves that open. Of a failed call, they are the reason.
                subject = symptom.dominant(r"^(?:table|bucket|queue|topic|index|database)(?:_?name)?$")
                claim = f"{finding}{f' for {subject}' if subject else ''}: “{symptom.saying(sign)}”, {symptom.extent}."
                if failure_in(symptom):
                    yield symptom.lead("dependency", claim, 0.61, mitigation)
                else:
                    yield symptom.lead("other", claim, 0.56, mitigation)
                break
