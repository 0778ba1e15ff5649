"""The shapes of a model's answers. They are flat, so that every provider can enforce them."""

from typing import Literal

from pydantic import BaseModel, Field

from inquest.agent.model.edits import Edit
from inquest.domain.evidence import CauseKind

_SHOW = "code you must see first, as `name`, `Class.method`, `path:name` or `path:first-last`; else empty"


class ServiceChoice(BaseModel):
    service: str | None


class Plan(BaseModel):
    steps: list[str]


class Fact(BaseModel):
    receipt: str = Field(description="such as R3")
    quote: str = Field(description="copied exactly, from one line")
    shows: str = ""


class Facts(BaseModel):
    facts: list[Fact]


class Prediction(BaseModel):
    tool: str
    arguments: str = Field(description="a JSON object")
    pattern: str = Field(description="regular expression for a line of its output")
    expect: Literal["present", "absent"] = "present"
    shows: str = ""


class Cause(BaseModel):
    claim: str = Field(description="one concrete sentence")
    kind: CauseKind = "other"
    explains: str | None = Field(default=None, description="the id of the hypothesis whose cause this is, such as H2")
    service: str | None = None
    commit: str | None = None
    files: list[str] = []
    support: list[Fact] = []
    test: Prediction | None = None
    mitigation: str = ""


class Causes(BaseModel):
    hypotheses: list[Cause]


class Review(BaseModel):
    reason: str
    against: list[Fact] = []
    verdict: Literal["supported", "refuted", "unknown"]


class WrittenTest(BaseModel):
    show: list[str] = Field(default=[], description=_SHOW)
    filename: str = Field(default="", description="such as test_empty_cart.py")
    source: str = ""
    error: str = Field(default="", description="if an exception fails it: words of that error, as reported; else empty")

    @property
    def is_a_look(self) -> bool:
        return bool(self.show) and not self.source.strip()


class WrittenFix(BaseModel):
    show: list[str] = Field(default=[], description=_SHOW)
    approach: str = Field(default="", description="what is wrong and how the edits cure it, briefly")
    edits: list[Edit] = []

    @property
    def is_a_look(self) -> bool:
        return bool(self.show) and not self.edits


class CitedSentence(BaseModel):
    text: str
    evidence: list[str] = Field(default=[], description="such as E2")
    kind: Literal["fact", "inference"] = "fact"


class Account(BaseModel):
    sentences: list[CitedSentence]
    mechanism: CitedSentence | None = None
    next_steps: list[str] = []


class QuotingSentence(CitedSentence):
    quotes: list[Fact] = Field(default=[], description="from the new results")


class Reply(BaseModel):
    sentences: list[QuotingSentence]
