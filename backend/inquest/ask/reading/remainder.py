"""The part of a question that nothing has claimed yet."""

import re

from inquest.domain.errors import InquestError


class UnanswerableError(InquestError):
    """The message is the answer: it says what could not be understood or found."""


class Remainder:
    """What is taken is blanked out, so that "3 March" cannot also be "store 3", and positions stay as they were."""

    BLANK = "¤"

    def __init__(self, question: str) -> None:
        plain = re.sub(r"(?i)n't\b", " not", question.replace("’", "'"))
        self.question = self.text = " ".join(plain.split())

    def has(self, pattern: str) -> bool:
        return re.search(rf"(?i)(?<!\w)(?:{pattern})(?!\w)", self.text) is not None

    def take(self, pattern: str) -> list[re.Match[str]]:
        found = list(re.finditer(rf"(?i)(?<!\w)(?:{pattern})(?!\w)", self.text))
        for match in found:
            self.blank(*match.span())
        return found

    def before(self, position: int, pattern: str) -> re.Match[str] | None:
        """The words that lead up to a position, if they are free and fit the pattern."""
        return re.search(rf"(?i)(?<!\w)(?:{pattern})[ -]?$", self.text[:position])

    def take_before(self, position: int, pattern: str) -> bool:
        if found := self.before(position, pattern):
            self.blank(found.start(), len(self.text[: found.end()].rstrip()))
        return found is not None

    def blank(self, start: int, end: int) -> None:
        self.text = self.text[:start] + self.BLANK * (end - start) + self.text[end:]
