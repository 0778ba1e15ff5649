"""Access lines that give the status, the duration and the upstream by position alone."""

import re
from typing import NamedTuple

_STATUS = r"(?P<status>[1-5]\d\d)"
_QUOTED = r'"[^"]*+"'
_COMBINED = rf'" {_STATUS} \d++ {_QUOTED} {_QUOTED} \d++'

_HAPROXY = rf"\] \S++ [^\s/]++/(?P<upstream>\S++) (?:-?\d++/){{4}}\+?(?P<duration>\d++) {_STATUS} "
_AWS_BALANCER = rf":\d++ (?P<upstream>\S++) [\d.-]++ (?P<duration>[\d.-]++) [\d.-]++ {_STATUS} \S++ \d++ \d++ \""
_ENVOY = (
    rf'" {_STATUS} [A-Z,-]++ (?:\S++ \S++ {_QUOTED} )?\d++ \d++ (?P<duration>\d++) [\d-]++ (?:{_QUOTED} ){{4}}'
    r'"(?:tcp://)?(?P<upstream>[^"]*+)"'
)
_INGRESS_NGINX = rf"{_COMBINED} (?P<duration>[\d.]++) \[\S*\] \[\S*\] (?P<upstream>[^\s,]++)"
_TRAEFIK = rf'{_COMBINED} {_QUOTED} "(?:\w++://)?(?P<upstream>[^"]*+)" (?P<duration>\d++)ms'
_GIN = rf"\b{_STATUS} \| ++(?P<duration>\S++) \|"

_DIALECTS = [
    (re.compile(pattern), unit)
    for unit, patterns in {"ms": (_HAPROXY, _ENVOY, _TRAEFIK, _GIN), "s": (_AWS_BALANCER, _INGRESS_NGINX)}.items()
    for pattern in patterns
]


class Answer(NamedTuple):
    status: int
    duration: str
    unit: str
    upstream: str | None


def answer_in(line: str) -> Answer | None:
    for dialect, unit in _DIALECTS:
        if found := dialect.search(line, 0, 4000):
            upstream = found.groupdict().get("upstream")
            return Answer(int(found["status"]), found["duration"], unit, None if upstream == "-" else upstream)
    return None
