"""Picks hosts, addresses and paths out of a symptom."""

import re

from inquest.agent.analyst.symptoms import Symptom
from inquest.analysis.logs.hosts import CALLEE, URL_HOST, host_named_in

ADDRESS = re.compile(
    r"(?<![\d.])(?:\d{1,3}\.){3}\d{1,3}(?![\d.]*\d)|(?<![\w:])(?:[0-9a-f]{1,4}:){3,7}:?[0-9a-f]{1,4}\b"
)
SUPERVISORS = ("kernel", "systemd", "kubelet")
_NOTABLE_SHARE = 0.1


def host_in(symptom: Symptom) -> str | None:
    """The other end of a failing call, if most of these records agree on it."""
    written = host_named_in(symptom.text)
    named = symptom.dominant(r"upstream|peer|target|remote_host|dependency|endpoint|url|gateway|backend")
    if named and not re.search(r"lookup|ENOTFOUND|EAI_AGAIN|UnknownHost", symptom.text):
        found = URL_HOST.search(named)
        if found or (not named.startswith("/") and not named.replace(".", "").isdigit()):
            return found[1] if found else named
    if written:
        return symptom.dominant(f"^{CALLEE}$") or (None if len(hosts_in(symptom)) > 1 else written)
    # Syslog, journald and many loggers stamp each record with the host that wrote it, which is not the other end.
    is_written = re.search(r"(?:\b|[a-z]_)host\"?[=:]", symptom.pattern.example.raw)
    named = symptom.dominant(r"host$") if is_written else None
    return named if named != symptom.pattern.service else None


def hosts_in(symptom: Symptom) -> list[str]:
    """Each host that a good part of these records name, the commonest first."""
    counts = symptom.pattern.values.get(CALLEE, {})
    return [host for host, count in counts.items() if count >= _NOTABLE_SHARE * symptom.count]


def address_in(symptom: Symptom) -> str | None:
    """The one address behind most of these records."""
    constant = ADDRESS.search(symptom.pattern.template)
    return symptom.dominant_like(ADDRESS) or (constant[0] if constant else None)


def path_in(symptom: Symptom) -> str | None:
    found = re.search(r"(?<![\w/:.])/[\w.-]+(?:/[\w.-]+)*|(?<=[\"'])[\w.-]+(?:/[\w.-]+)+(?=[\"'])", symptom.text)
    return found[0] if found else symptom.dominant(r"mount|volume|disk|device|file")


def process_in(symptom: Symptom) -> str | None:
    named = r"(?i)(?:killed process \d+ \(|\btask=|\b(?:container|process|pod|worker)[ =]\"?)(?=[a-z])([\w.-]*[\w])\)?"
    names = [
        name
        for name in re.findall(named, symptom.text)
        if name.lower() not in {"was", "is", "killed", "exited", "process", "ran", "out", "pid"}
    ]
    units = re.findall(r"([\w@-]+)\.service\b", symptom.headline)
    fields = [symptom.dominant(r"^(?:container|process|pod|unit)"), *units, *names, symptom.service]
    # What the kernel says of no process, it says of its host.
    fields.append(symptom.dominant(r"^host$") if symptom.service == "kernel" else None)
    return next((name for name in fields if name and not name.isdigit() and name not in SUPERVISORS), None)
