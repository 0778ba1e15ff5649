"""A model looks further if it must, then answers in sentences that are held to their quotes."""

from inquest.agent.follow_up.by_lookup import findings
from inquest.agent.follow_up.inquiry import Inquiry
from inquest.agent.model.answers import Reply
from inquest.agent.model.briefing import brief, offered_tools
from inquest.agent.model.scrutiny import Scrutiny
from inquest.domain.follow_up import FollowUp
from inquest.domain.report import Sentence
from inquest.llm import ModelClient, Prompt

_TURNS = 3
_CALLS_PER_TURN = 4
_SENTENCES = 6
_REMEMBERED_QUESTIONS = 3


def answer(inquiry: Inquiry, earlier: list[FollowUp], model: ModelClient) -> list[Sentence]:
    from_code = [sentence.text for sentence in findings(inquiry.report)]

    def prompt(may_call: bool) -> Prompt:
        return brief(
            "follow_up",
            inquiry.case,
            findings=from_code,
            receipts=inquiry.new_receipts,
            earlier=earlier[-_REMEMBERED_QUESTIONS:],
            question=inquiry.question,
            may_call=may_call,
        )

    tools = offered_tools(inquiry.registry)
    for _ in range(_TURNS if tools else 0):
        if not inquiry.call(model.choose_tools("follow up", prompt(may_call=True), tools)[:_CALLS_PER_TURN]):
            break

    sentences, scrutiny = [], Scrutiny(inquiry.case)
    for said in model.ask("follow up", prompt(may_call=False), Reply, "large").sentences[:_SENTENCES]:
        cited = inquiry.case.cited([*said.evidence, *inquiry.cite(scrutiny.quotes(said.quotes))])
        if sentence := scrutiny.sentence(said.text, said.kind, cited, *from_code):
            sentences.append(sentence)
    return sentences
