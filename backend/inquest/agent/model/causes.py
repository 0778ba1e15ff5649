"""Turns a model's causes and objections into leads and judgements. Their weight comes from code."""

from inquest.agent.case import CaseFile
from inquest.agent.model.answers import Cause, Prediction, Review
from inquest.agent.model.scrutiny import Scrutiny
from inquest.agent.reasoner import Judgement
from inquest.analysis.patterns import safe_pattern
from inquest.domain.errors import BadInputError
from inquest.domain.evidence import Check, Hypothesis, Lead
from inquest.llm import ToolSpec, UnusableReplyError, read_call

# Enough to be the root cause, but below what the analyst or the lab establishes: those must be refuted first.
_STRENGTH = 0.55
_WITHOUT_A_SIGN_OF_TROUBLE = 0.3
_MAY_EXPLAIN = {"code", "docs", "memory", "issues"}
"""Sources that can explain a trouble which a parent has established. That a commit exists shows nothing."""


def as_lead(cause: Cause, case: CaseFile, tools: list[ToolSpec], scrutiny: Scrutiny) -> Lead | None:
    quotes = scrutiny.quotes(cause.support)
    if not scrutiny.accepts(cause.claim) or not scrutiny.bears_on(cause.claim, [quote.text for quote in quotes]):
        return None
    parent = next((h for h in case.hypotheses if h.id == cause.explains and h.verdict == "supported"), None)
    sources = {receipt.source for quote in quotes if (receipt := case.receipt(quote.receipt))}
    is_observed = bool(parent and sources & _MAY_EXPLAIN) or any(map(scrutiny.shows_trouble, quotes))
    commit = cause.commit or next(iter(scrutiny.suspects_named(cause.claim)), None)
    if cause.commit and scrutiny.blames_another(cause.claim, commit):
        return None
    if parent and not (is_observed or commit):
        scrutiny.drop(cause.claim, "Nothing that it cites departs from the baseline.")
        return None
    return Lead(
        claim=cause.claim.strip(),
        kind=parent.kind if parent and cause.kind == "other" else cause.kind,
        parent=parent.id if parent else None,
        origin="model",
        service=cause.service if cause.service in _services(case) else None,
        commit=commit,
        files=cause.files[:3],
        strength=_STRENGTH if is_observed else _WITHOUT_A_SIGN_OF_TROUBLE,
        mitigation=scrutiny.advice(cause.mitigation, commit),
        quotes=quotes,
        checks=_checks(cause.test, tools, scrutiny) if cause.test else [],
    )


def weigh(review: Review, checked: Judgement, hypothesis: Hypothesis, case: CaseFile, scrutiny: Scrutiny) -> Judgement:
    """`checked` is what the hypothesis's own checks came to. A model can lower that verdict, and never raise it."""
    own = [quote.text for quote in [*hypothesis.quotes, *checked.quotes]]
    against = [
        quote
        for quote in scrutiny.quotes(review.against[:2], contradicts=True)
        if not any(quote.text in text or text in quote.text for text in own)
        and not scrutiny.rests_on(hypothesis, quote)
        and (scrutiny.is_symptom(quote) or scrutiny.bears_on(quote.text, [hypothesis.claim, *own]))
    ]
    is_the_models = hypothesis.origin == "model"
    rivals = [other for other in case.hypotheses if hypothesis not in case.lineage(other) and not other.commit]
    has_a_rival = any(other.origin == "model" and other.strength >= _STRENGTH for other in rivals)
    if not (is_the_models or has_a_rival):
        # A sign of the trouble speaks against a cause only by speaking for another.
        against = [quote for quote in against if not scrutiny.is_symptom(quote)]
    judgement = checked.model_copy(update={"quotes": [*checked.quotes, *against]})
    if review.verdict == "supported":
        return judgement
    if is_the_models or (against and has_a_rival and review.verdict == "refuted"):
        judgement.verdict = review.verdict if against else "unknown"
        judgement.reason = review.reason if scrutiny.accepts(review.reason) else "The model could not uphold it."
    elif review.verdict == "refuted" and not against:
        scrutiny.drop(review.reason, f"It disputes {hypothesis.id} without a quote that speaks against it.")
    return judgement


def _checks(test: Prediction, tools: list[ToolSpec], scrutiny: Scrutiny) -> list[Check]:
    try:
        safe_pattern(test.pattern)
        call = read_call(test.tool, test.arguments, tools)
    except (UnusableReplyError, BadInputError) as error:
        scrutiny.drop(f"{test.tool} {test.arguments}", f"This test cannot be run: {error}")
        return []
    claim = test.shows if scrutiny.accepts(test.shows) else "As the hypothesis predicted."
    call.reason = f"Test a prediction: {claim}"
    return [Check(call=call, pattern=test.pattern, expect=test.expect, claim=claim)]


def _services(case: CaseFile) -> set[str]:
    ranking = case.survey.telemetry.ranking if case.survey.telemetry else []
    covered = [service for coverage in case.survey.coverage for service in coverage.services]
    return {*covered, *(ranked.service for ranked in ranking), *filter(None, [case.service])}
