"""How near a name stands to the logged failure. Of all that could be varied, the nearest is tried first."""

import re
from functools import cache

from .clues import Lead
from .project import functions

ON_THE_LINE, IN_THE_FUNCTION, ON_THE_TRACEBACK, ELSEWHERE = range(4)


def distance(name: object, lead: Lead) -> int:
    sources = [_source_of(place.path, place.function) for place in lead.places]
    line = "".join(place.code for place in lead.places[-1:])
    texts = [f"{line} {lead.error_message}", "".join(sources[-1:]), "".join(sources)]
    return next((rank for rank, text in enumerate(texts) if str(name) in _names(text)), ELSEWHERE)


@cache
def _source_of(path: str, function: str) -> str:
    found = [(module, node) for module, node in functions() if (module.path.as_posix(), node.name) == (path, function)]
    return "".join(f"{module.source_of(node)}\n" for module, node in found)


@cache
def _names(text: str) -> set[str]:
    return set(re.findall(r"[A-Za-z_]\w*", text))
