"""A question about a finished report, and its answer."""

from inquest.domain.base import Model
from inquest.domain.evidence import Dropped, Evidence, Receipt
from inquest.domain.incident import Gap
from inquest.domain.report import Sentence, Usage


class FollowUp(Model):
    number: int
    question: str
    report_version: int
    answered: bool
    sentences: list[Sentence]
    evidence: list[Evidence] = []
    """All that the sentences cite: the report's own under their ids, and new quotes."""
    receipts: list[Receipt] = []
    """The tool calls that were made for this question."""
    dropped: list[Dropped] = []
    gaps: list[Gap] = []
    reasoner: str = "analyst"
    usage: Usage = Usage()
