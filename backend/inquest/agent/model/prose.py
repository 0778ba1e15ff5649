"""Turns a model's account into the report's narrative."""

from inquest.agent.case import CaseFile
from inquest.agent.model.answers import Account, CitedSentence
from inquest.agent.model.scrutiny import Scrutiny
from inquest.agent.reasoner import Narrative
from inquest.domain.report import Sentence

_MOST_SENTENCES = 8
_FEWEST_SENTENCES = 2
_MOST_STEPS = 3


def facts_of(narrative: Narrative) -> list[str]:
    return [*(sentence.text for sentence in narrative.sentences), *narrative.next_steps]


def as_narrative(account: Account, case: CaseFile, analysts: Narrative) -> Narrative:
    """The analyst's, when too little of the account stands to be worth more."""
    scrutiny, facts = Scrutiny(case), facts_of(analysts)
    culprit = case.root_cause.commit if case.root_cause else None

    def checked(said: CitedSentence) -> Sentence | None:
        if scrutiny.blames_another(said.text, culprit):
            return None
        return scrutiny.sentence(said.text, said.kind, case.cited(said.evidence), *facts)

    sentences = list(filter(None, map(checked, account.sentences[:_MOST_SENTENCES])))
    mechanism = checked(account.mechanism) if account.mechanism else None
    steps = [scrutiny.advice(step, culprit, *facts) for step in account.next_steps[:_MOST_STEPS] if step not in facts]
    if len(sentences) < _FEWEST_SENTENCES:
        return analysts
    return Narrative(
        sentences=sentences,
        next_steps=list(dict.fromkeys([*analysts.next_steps, *filter(None, steps)])),
        mechanism=mechanism.text if mechanism else None,
    )
