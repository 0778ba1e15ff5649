"""Markdown playbooks and schema notes: their passages, and the named SQL that they hold."""

import re
from dataclasses import dataclass, field

from markdown_it import MarkdownIt

from inquest.ask.words import stems, words

_NAME_COMMENT = re.compile(r"(?im)^\s*--\s*(?:name|check|metric)\s*:\s*(.+)$")
_NAME_ATTRIBUTE = re.compile(r"""(?:name|check|title|id)\s*[=:]\s*(?:"([^"]+)"|(\S+))""")
_LEAD = re.compile(r"\*\*(.+?)\*\*|`([^`]+)`|([^:|.]{1,50}?)(?::\s| [-–—] | \| )")
_NUMBERING = re.compile(r"(?i)^(?:(?:check|metric|step|rule)\s*\d*\s*[:.–—-]|\d+[.)])\s*")
_INLINE_CONDITION = re.compile(r"`([^`]*\w[^`]*[<>][^`]+)`")
_THRESHOLD = re.compile(r"(?i)(?:\b(?:over|under|above|below|exceed\w*|than|at least|at most)|[<>≥≤]=?) ?\d")
_DEFINES = re.compile(r"(?i)\b(is|are|means?|stands for|short for|defined|measures|refers)\b|[(=]")


@dataclass
class Passage:
    """A paragraph, a list item or a table's row."""

    heading: str
    lead: str
    """The term with which it opens, as an entry of a glossary does."""
    text: str
    place: str


@dataclass
class NamedSql:
    name: str
    sql: str
    place: str
    is_inline: bool = False
    """Code within a sentence, which need not be SQL at all."""


@dataclass
class Playbook:
    documents: dict[str, str] = field(default_factory=dict)
    passages: list[Passage] = field(default_factory=list)
    blocks: list[NamedSql] = field(default_factory=list)

    def add(self, source: str, markdown: str) -> None:
        self.documents[source] = markdown
        tokens = MarkdownIt().enable("table").parse(markdown)
        lines = markdown.split("\n")
        heading = label = ""
        for token, following in zip(tokens, [*tokens[1:], None], strict=False):
            line = token.map[0] if token.map else 0
            place = f"{source}:{line + 1}"
            if token.type == "heading_open" and following:
                heading, label = _title(following.content), ""
            elif token.type in ("paragraph_open", "tr_open") and following:
                text = lines[line].strip(" |") if token.type == "tr_open" else " ".join(following.content.split())
                lead = _LEAD.match(text)
                self.passages.append(
                    Passage(heading, _title(lead[lead.lastindex or 0]) if lead else "", _bare(text), place)
                )
                label = _title(lead[1]) if lead and lead[1] else label
                if len(conditions := _INLINE_CONDITION.findall(text)) == 1:
                    named_by = self.passages[-1].lead if lead and not lead[2] else heading
                    self.blocks.append(NamedSql(named_by or place, conditions[0], place, is_inline=True))
            elif token.type == "fence" and _is_sql(token.info, token.content):
                named = _NAME_COMMENT.search(token.content) or _NAME_ATTRIBUTE.search(token.info)
                name = named[named.lastindex or 0].strip() if named else label or heading or place
                taken = any(block.name == name and not block.is_inline for block in self.blocks)
                self.blocks.append(NamedSql(f"{name} ({place})" if taken else name, token.content.strip(), place))
                label = ""

    def define(self, term: str) -> list[Passage]:
        """The entry or section named after the term, or else the passage that comes closest to defining it."""
        wanted = stems(term)

        def closeness(passage: Passage) -> float:
            by_name = [
                weight + len(wanted) / len(stems(name))
                for weight, name in ((2.1, passage.lead), (2, passage.heading))
                if wanted <= stems(name)
            ]
            if by_name and max(by_name) >= 2.5:
                return max(by_name)
            if not wanted <= stems(passage.text):
                return max(by_name, default=0)
            opens_with_it = wanted <= stems(" ".join(words(passage.text)[: len(wanted) + 5]))
            return 1 + 0.2 * bool(_DEFINES.search(passage.text)) + 1.2 * opens_with_it

        best = max(self.passages, key=closeness, default=None)
        if not wanted or best is None or not closeness(best):
            return []
        if wanted <= stems(best.heading) and not wanted <= stems(best.lead):
            return [
                passage for passage in self.passages[self.passages.index(best) :] if passage.heading == best.heading
            ][:3]
        return [best]

    @property
    def thresholds(self) -> list[Passage]:
        return [passage for passage in self.passages if _THRESHOLD.search(passage.text)]

    @property
    def prose(self) -> str:
        return "\n".join(passage.text for passage in self.passages)


def _bare(text: str) -> str:
    return re.sub(r"\*\*|`", "", text)


def _title(text: str) -> str:
    return _NUMBERING.sub("", _bare(text)).strip(" :.")


def _is_sql(info: str, content: str) -> bool:
    language = info.lower().split()[:1]
    return language[0].startswith(("sql", "duckdb")) if language else bool(re.match(r"(?i)\s*(select|with)\b", content))
