"""Turns a model's account into the report's narrative."""

from inquest.agent.case import CaseFile
from inquest.agent.model.answers import Account, CitedSentence
from inquest.agent.model.scrutiny import Scrutiny
from inquest.agent.reasoner import Narrative
from inquest.domain.report import Sentence

_MOST_SENTENCES = 8
_FEWEST_SENTENCES = 2


def as_narrative(account: Account, case: CaseFile, facts_from_code: list[str]) -> Narrative | None:
    """None when too little of it stands to be worth more than the analyst's."""
    scrutiny = Scrutiny(case)
    cause, bisection = case.root_cause, case.lab.bisection
    settled = {case.survey.healthy_revision, bisection and bisection.last_good}
    if cause and cause.commit:
        settled |= {cause.commit, case.revision}

    def blames_another(text: str) -> bool:
        if others := set(scrutiny.suspects_named(text)) - settled:
            scrutiny.drop(text, "It names a commit that was not found to be the cause.")
        return bool(others)

    def checked(said: CitedSentence) -> Sentence | None:
        if blames_another(said.text):
            return None
        return scrutiny.sentence(said.text, said.kind, case.cited(said.evidence), *facts_from_code)

    sentences = list(filter(None, map(checked, account.sentences[:_MOST_SENTENCES])))
    mechanism = checked(account.mechanism) if account.mechanism else None
    steps = [s for s in account.next_steps[:3] if scrutiny.accepts(s, *facts_from_code) and not blames_another(s)]
    if len(sentences) < _FEWEST_SENTENCES:
        return None
    return Narrative(
        sentences=sentences, next_steps=steps, summary=mechanism.text if mechanism else None, by_model=True
    )
