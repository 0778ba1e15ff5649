"""Picks hosts, addresses and paths out of a symptom."""

import re

from inquest.agent.analyst.symptoms import Symptom

ADDRESS = re.compile(
    r"(?<![\d.])(?:\d{1,3}\.){3}\d{1,3}(?![\d.]*\d)|(?<![\w:])(?:[0-9a-f]{1,4}:){3,7}:?[0-9a-f]{1,4}\b"
)
_HOSTS = (
    re.compile(r"\b[a-z][a-z0-9+]*://(?:[^\s/@]*@)?([\w.-]+(?::\d+)?)"),
    re.compile(
        r"(?i)\b(?:host(?:name)?|upstream|server|peer|endpoint)\b(?: at| name)?"
        r"[=: ]+[\"']?([\w-]+(?:[.-][\w-]+)+(?::\d+)?)"
    ),
    re.compile(r"(?<![\w./-])((?:[a-z][\w.-]*|(?:\d{1,3}\.){3}\d{1,3}):\d{2,5})\b"),
    re.compile(
        r"(?i)\b(?:to|from|at|for|lookup|resolve|calling|reach|ENOTFOUND)\s+[\"']?((?:[a-z0-9][\w-]*\.)+[a-z]{2,})\b(?!\()"
    ),
)
_LOOKED_UP = re.compile(r"(?:(?:tcp|udp): lookup|ENOTFOUND|EAI_AGAIN|UnknownHostException:) ([a-z][\w.-]*\w)")
SUPERVISORS = ("kernel", "systemd", "kubelet")
_SOURCE_FILE = re.compile(r"\.(?:py|js|ts|go|java|rb|rs|c|cc|cpp)(?::\d+)?$")


def host_in(symptom: Symptom) -> str | None:
    """The other end of a failing call."""
    if looked_up := _LOOKED_UP.search(symptom.text):
        return looked_up[1]
    if named := symptom.dominant(r"upstream|peer|target|remote_host|dependency|endpoint|url|gateway|backend"):
        found = _HOSTS[0].search(named)
        if found or (not named.startswith("/") and not named.replace(".", "").isdigit()):
            return found[1] if found else named
    hosts = [host for pattern in _HOSTS for host in pattern.findall(symptom.text) if not _SOURCE_FILE.search(host)]
    # Syslog, journald and many loggers stamp each record with the host that wrote it, which is not the other end.
    is_written = re.search(r"(?:\b|[a-z]_)host\"?[=:]", symptom.pattern.example.raw)
    named = symptom.dominant(r"host$") if is_written else None
    return hosts[0] if hosts else named if named != symptom.pattern.service else None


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
    return next((name for name in fields if name and not name.isdigit() and name not in SUPERVISORS), None)
