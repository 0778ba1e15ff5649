"""Something finite has run out."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from inquest.agent.analyst.kinds.dependency import failure_in, is_proxied
from inquest.agent.analyst.names import SUPERVISORS, host_in, path_in, process_in
from inquest.agent.analyst.symptoms import Symptom, changes_of, symptoms_of
from inquest.agent.case import CaseFile
from inquest.domain.evidence import Hypothesis, Lead, Quote


@dataclass(frozen=True)
class _Resource:
    name: str
    sign: str
    claim: str
    """With {} for the subject."""
    role: str
    subject: Callable[[Symptom], str | None]
    mitigation: str


_RESOURCES = (
    _Resource(
        "memory",
        r"OOM command not allowed",
        "{} has reached its maxmemory",
        "host",
        lambda symptom: host_in(symptom) or "Redis",
        "Raise maxmemory or let it evict keys, and look for what fills it.",
    ),
    _Resource(
        "memory",
        r"out.of.memory|\boom(?! command)|OutOfMemory|MemoryError|cannot allocate memory"
        r"|exit(?:ed)?(?: with)?(?: code| status)?[ =:]+137",
        "{} runs out of memory",
        "process",
        process_in,
        "Raise its memory limit for now, and restart it.",
    ),
    _Resource(
        "disk",
        r"no space left|ENOSPC|disk (?:is )?full|disk quota exceeded|not enough space|flood.stage",
        "The disk that holds {} is full",
        "path",
        path_in,
        "Free space on it, or grow the volume.",
    ),
    _Resource(
        "files",
        r"too many open files|EMFILE",
        "{} has run out of file descriptors",
        "process",
        process_in,
        "Restart it, and look for handles that are never closed.",
    ),
    _Resource(
        "connections",
        r"pool.*(?:exhausted|limit|timed? ?out|is full|not available)|(?:timed? ?out|exhausted).*\bpool",
        "The connection pool of {} is exhausted",
        "service",
        lambda symptom: symptom.service,
        "Restart it to free the connections; they will run out again.",
    ),
    _Resource(
        "connections",
        r"too many (?:connections|clients)|connection slots|max number of clients",
        "{} has reached its limit of connections",
        "host",
        lambda symptom: host_in(symptom) or "The database",
        "Close idle connections, and find the client that holds most.",
    ),
    _Resource(
        "threads",
        r"can't start new thread|unable to create (?:new )?native thread|max_children|MaxRequestWorkers"
        r"|worker_connections are not enough|RejectedExecution|queue (?:is )?full",
        "{} has run out of workers",
        "process",
        process_in,
        "Add capacity, or shed load.",
    ),
    _Resource(
        "ports",
        r"cannot assign requested address|EADDRNOTAVAIL|conntrack.*table full",
        "{} has run out of ports or tracked connections",
        "process",
        process_in,
        "Reuse connections, or raise the kernel's limit.",
    ),
    _Resource(
        "locks",
        r"deadlock|lock wait timeout|database is locked|could not obtain lock|still waiting for \w+Lock"
        r"|due to lock timeout|waiting for table metadata lock",
        "Transactions in {} block one another",
        "service",
        lambda symptom: symptom.service,
        "End the transaction that holds the lock.",
    ),
)
_QUEUES = ("connections", "threads")
"""These fill up whenever what they wait for is stuck."""


def leads(case: CaseFile, parent: Hypothesis | None) -> Iterator[Lead]:
    if parent is not None:
        return
    for resource in _RESOURCES:
        showing = [symptom for symptom in symptoms_of(case) if re.search(resource.sign, symptom.text, re.IGNORECASE)]
        if not showing:
            continue
        # One failure is often logged several times over; the record that names its subject says most.
        symptom = max(showing, key=lambda one: (not one.is_over, resource.subject(one) not in (None, one.service)))
        subject = resource.subject(symptom)
        claim = resource.claim.format(subject or ("its data" if resource.role == "path" else "the service"))
        claim = claim if subject else claim[0].upper() + claim[1:]
        claim += f": “{symptom.saying(resource.sign)}”, {symptom.extent}."
        subjects = {resource.role: subject, "resource": resource.name}
        is_effect = resource.name in _QUEUES and _waits_for_something(case, symptom)
        lead = symptom.lead("resource", claim, 0.5 if is_effect else 0.66, resource.mitigation, **subjects)
        if resource.role == "process" and subject and lead.service in (None, *SUPERVISORS):
            lead.service = subject
        lead.quotes += _limit_and_effect(case, symptom, resource)
        yield lead


def is_exhaustion(symptom: Symptom) -> bool:
    return any(re.search(resource.sign, symptom.text, re.IGNORECASE) for resource in _RESOURCES)


def _waits_for_something(case: CaseFile, queue: Symptom) -> bool:
    """Whether locks, a full disk or a slow upstream began no later."""
    signs = "|".join(resource.sign for resource in _RESOURCES if resource.name in ("locks", "disk"))
    return any(
        re.search(signs, other.text, re.IGNORECASE) or (failure_in(other) and host_in(other) and not is_proxied(other))
        for other in symptoms_of(case)
        if other.began and queue.began and other.began <= queue.began and not other.is_over and other.total >= 3
    )


def _limit_and_effect(case: CaseFile, symptom: Symptom, resource: _Resource) -> Iterator[Quote]:
    signs = {
        rf"{resource.name.rstrip('s')}.*\b(?:limit|max|quota)\w*\W+\d": "The limit that it reached.",
        r"\brestart|\brespawn|CrashLoop": "Restarts came with it.",
    }
    others = [other for other in changes_of(case) if other.pattern.id != symptom.pattern.id]
    for sign, claim in signs.items():
        for other in [other for other in others if re.search(sign, other.text, re.IGNORECASE)][:1]:
            yield Quote(receipt=other.receipt, text=other.pattern.quote, claim=claim)
