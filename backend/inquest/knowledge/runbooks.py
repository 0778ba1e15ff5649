"""Finds the passage of a runbook or a postmortem that speaks of a symptom."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from inquest.analysis.words import stems
from inquest.domain.knowledge import Passage
from inquest.domain.report import RelatedIncident
from inquest.knowledge.chunking import TITLE_SEPARATOR
from inquest.knowledge.search import passages_beside, search
from inquest.knowledge.shelves import Shelf
from inquest.store.database import Database

_GENERIC = stems("error exception fail failed failure problem issue warning service request customers users")
_ENOUGH_WORDS = 5
_MAX_QUOTE_CHARACTERS = 400
_PAST_INCIDENT = re.compile(r"(?i)post.?mortem|incident|outage|\brca\b|\bINC-?\d|\d{4}-\d\d-\d\d")
_CAUSE = re.compile(r"(?im)^[#*\s-]*(?:root )?cause\**\s*(?::\**|$)[\s=-]*((?:.+\n?)+)")


def passages_about(database: Database, shelves: Sequence[Shelf], symptom: str) -> list[Passage]:
    """Some passage always ranks first, so one counts only if it holds most of the symptom's telling words."""
    words = stems(symptom) - _GENERIC
    needed = min(_ENOUGH_WORDS, max(2, 0.6 * len(words)))
    best: dict[str, Passage] = {}
    for passage in search(database, shelves, symptom).passages:
        if len(words & stems(f"{passage.title} {passage.text}")) >= needed:
            best.setdefault(passage.path, passage)
    return list(best.values())[:2]


def best_sentence(passage: Passage, symptom: str) -> str:
    words = stems(symptom)
    body = re.sub(r"(?m)^(?:#+ .*|```.*)$", "", passage.text).strip() or passage.text
    sentences = re.split(r"(?<=[.!?])\s+(?=[A-Z])|\n\s*\n|\n(?=\s*(?:[-*|]|\d+\.) )", body)
    return " ".join(max(sentences, key=lambda text: len(words & stems(text))).split())[:_MAX_QUOTE_CHARACTERS]


def is_of_past_incident(passage: Passage) -> bool:
    path, title = PurePath(passage.path), passage.title.partition(TITLE_SEPARATOR)[0]
    return bool(_PAST_INCIDENT.search(f"{path.parent.name} {path.name} {title}")) and "runbook" not in path.name.lower()


def as_past_incident(database: Database, shelves: Sequence[Shelf], passage: Passage) -> RelatedIncident | None:
    """A postmortem among the docs was written by a person, so the cause that it names counts as confirmed."""
    if not is_of_past_incident(passage):
        return None
    title = passage.title.partition(TITLE_SEPARATOR)[0]
    found = (_CAUSE.search(part.text) for part in passages_beside(database, shelves, passage))
    cause = next((" ".join(match[1].split()) for match in found if match), "")
    first_sentence = re.split(r"(?<=\.) ", cause)[0][:_MAX_QUOTE_CHARACTERS]
    return RelatedIncident(id=passage.path, title=title, cause=first_sentence, confirmed=True) if cause else None
