"""The part of a question that nothing has claimed yet."""

import re

from inquest.domain.errors import InquestError


class UnanswerableError(InquestError):
    """The message is the answer: it says what could not be understood or found."""


class Remainder:
    """What is taken is blanked out, so that "3 March" cannot also be "store 3", and positions stay as they were."""

    BLANK = "¤"

    def __init__(self, question: str) -> None:
        self.question = self.text = " ".join(question.replace("’", "'").split())

    def has(self, pattern: str) -> bool:
        return re.search(rf"(?i)\b(?:{pattern})\b", self.text) is not None

    def take(self, pattern: str) -> list[re.Match[str]]:
        found = list(re.finditer(rf"(?i)(?<!\w)(?:{pattern})(?!\w)", self.text))
        for match in found:
            self.blank(*match.span())
        return found

    def blank(self, start: int, end: int) -> None:
        self.text = self.text[:start] + self.BLANK * (end - start) + self.text[end:]
