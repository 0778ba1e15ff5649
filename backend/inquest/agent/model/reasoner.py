"""The model reasoner. It adds to what the analyst chooses, and the analyst takes any step at which it fails."""

import threading
from collections.abc import Callable
from typing import TypeVar

from inquest.agent.analyst.kinds.memory import recurrence
from inquest.agent.case import CaseFile
from inquest.agent.conclusion import CAUSE_STRENGTH, leading_chain
from inquest.agent.model import fixing, reproducing
from inquest.agent.model.answers import Account, Causes, Facts, Plan, Review, ServiceChoice
from inquest.agent.model.briefing import brief, explored, offered_tools
from inquest.agent.model.causes import as_lead, weigh
from inquest.agent.model.excerpts import Code
from inquest.agent.model.prose import as_narrative, facts_of
from inquest.agent.model.scrutiny import Scrutiny
from inquest.agent.reasoner import Judgement, Narrative, Reasoner, Triage
from inquest.domain.errors import SourceError
from inquest.domain.events import Noted
from inquest.domain.evidence import Hypothesis, Lead, Quote, Receipt, ToolCall
from inquest.domain.incident import Gap
from inquest.domain.journal import Journal
from inquest.domain.lab import Reproduction
from inquest.domain.report import Usage
from inquest.llm import ModelClient
from inquest.tools.registry import Registry
from inquest.tools.repository import deployed_revision, repository

Choice = TypeVar("Choice")

_FIRST_REQUEST_TOKENS = 2900
_LATER_REQUEST_TOKENS = 8000
_CALLS_PER_TURN = 5
_RECEIPTS_PER_BATCH = 3
_BATCHES = 3
_FACTS_PER_BATCH = 3
_CAUSES_PER_ROUND = 3
_RIVALS_REVIEWED = 3
_FAILURES_KEY = "model:failures"


class ModelReasoner:
    def __init__(self, model: ModelClient, analyst: Reasoner, journal: Journal, registry: Registry) -> None:
        self._model = model
        self._analyst = analyst
        self._registry = registry
        self._journal = journal
        self._failures: dict[str, list[str]] = journal.recall(_FAILURES_KEY) or {}
        """The steps that each failure cost."""
        self._lock = threading.Lock()

    @property
    def name(self) -> str:
        return self._model.name if self._model.has_answered else self._analyst.name

    def triage(self, case: CaseFile) -> Triage:
        triage, services = self._analyst.triage(case), list(self._registry.workspace.project.services)
        if triage.service or len(services) < 2 or any(name in case.incident.description for name in services):
            return triage
        prompt = brief("triage", case, services=services)
        choice = self._attempt("triage", lambda: self._model.ask("triage", prompt, ServiceChoice, "small"))
        return Triage(service=choice.service) if choice and choice.service in services else triage

    def plan(self, case: CaseFile) -> list[str]:
        plan = None
        if self._has_more_to_find(case):
            prompt = brief("plan", case, leads=self._leads(case), tools=offered_tools(self._registry))
            plan = self._attempt("plan", lambda: self._model.ask("plan", prompt, Plan))
        return [step[:300] for step in (plan.steps if plan else []) if step.strip()][:4] or self._analyst.plan(case)

    def explore(self, case: CaseFile) -> list[ToolCall]:
        calls = self._analyst.explore(case)
        tools = offered_tools(self._registry)
        if not tools or not self._has_more_to_find(case):
            return calls
        turns = [turn for turn in case.turns if turn.round == case.round]
        latest = turns[-1].receipts if turns else []
        prompt = brief(
            "explore",
            case,
            leads=self._leads(case),
            earlier=[receipt for receipt in explored(case) if receipt.id not in latest],
            latest=[receipt for receipt in case.receipts if receipt.id in latest],
            room=self._model.room(),
            steps_left=self._registry.workspace.config.limits.tool_steps - len(turns),
        )
        limit = _LATER_REQUEST_TOKENS if case.turns else _FIRST_REQUEST_TOKENS
        chosen = self._attempt("explore", lambda: self._model.choose_tools("explore", prompt, tools, limit=limit))
        return [*calls, *(chosen or [])[:_CALLS_PER_TURN]]

    def extract(self, case: CaseFile, receipts: list[Receipt]) -> list[Quote]:
        quotes = self._analyst.extract(case, receipts)
        fresh = [r for r in receipts if r.status == "ok" and r.id not in case.survey.receipts.values()]
        fresh = fresh[-_BATCHES * _RECEIPTS_PER_BATCH :] if self._has_more_to_find(case) else []
        for start in range(0, len(fresh), _RECEIPTS_PER_BATCH):
            quotes += self._facts(case, fresh[start : start + _RECEIPTS_PER_BATCH])
        return quotes

    def hypothesize(self, case: CaseFile) -> list[Lead]:
        leads = self._analyst.hypothesize(case)
        has_a_why = any(link in case.unexplained and not link.commit for link in leading_chain(case)[:2])
        if not (has_a_why or self._has_more_to_find(case)) or all(r.status != "ok" for r in case.receipts):
            return leads
        tools = offered_tools(self._registry)
        prompt = brief(
            "hypothesize",
            case,
            leads=self._leads(case),
            receipts=explored(case)[-6:],
            tools=tools,
            most=_CAUSES_PER_ROUND,
        )
        answer = self._attempt("hypothesize", lambda: self._model.ask("hypothesize", prompt, Causes, "large"))
        causes = answer.hypotheses[:_CAUSES_PER_ROUND] if answer else []
        return [*leads, *filter(None, (as_lead(cause, case, tools, Scrutiny(case)) for cause in causes))]

    def judge(self, case: CaseFile, hypothesis: Hypothesis, receipts: list[Receipt]) -> Judgement:
        checked = self._analyst.judge(case, hypothesis, receipts)
        if checked.verdict != "supported" or not _may_become_the_cause(case, hypothesis):
            return checked
        quotes = [*hypothesis.quotes, *checked.quotes]
        # The lines around a quote are where a reviewer finds what speaks against it.
        quoted_from = [r for r in explored(case) if r not in receipts and any(q.receipt == r.id for q in quotes)]
        shown, quoted = [*receipts, *quoted_from[:3]], [quote.text for quote in quotes]
        prompt = brief("judge", case, hypothesis=hypothesis, receipts=shown, quoted=quoted)
        if review := self._attempt("verify", lambda: self._model.ask("verify", prompt, Review, "large")):
            return weigh(review, checked, hypothesis, case, Scrutiny(case))
        if hypothesis.origin == "model":
            return Judgement(verdict="unknown", reason="The model proposed it, and then failed to verify it.")
        return checked

    def write_reproduction(self, case: CaseFile) -> Reproduction | None:
        # A test that stages an outage, a flood or a full disk would fail at some commit too, and get it blamed.
        for cause in leading_chain(case)[-1:]:
            if cause.kind in ("dependency", "traffic") or cause.subjects.get("resource") == "disk":
                return None
        return self._attempt("write a test", lambda: reproducing.write_reproduction(self._model, case, self._code()))

    def write_fix(self, case: CaseFile) -> str | None:
        return self._attempt("write a fix", lambda: fixing.write_fix(self._model, case, self._code()))

    def narrate(self, case: CaseFile) -> Narrative:
        own = self._analyst.narrate(case)
        if case.root_cause is None:
            return own
        prompt = brief("narrate", case, facts=facts_of(own))
        account = self._attempt("report", lambda: self._model.ask("report", prompt, Account, "large"))
        return as_narrative(account, case, own) if account else own

    def usage(self) -> Usage:
        return self._model.usage

    def gaps(self) -> list[Gap]:
        what = "The analyst stood in for the model ({})"
        failures = [Gap(what=what.format(", ".join(steps)), why=why) for why, steps in self._failures.items()]
        return [*failures, *self._model.gaps]

    def _attempt(self, step: str, ask: Callable[[], Choice]) -> Choice | None:
        try:
            return ask()
        except SourceError as error:
            self._note_failure(step, str(error))
            return None

    def _note_failure(self, step: str, why: str) -> None:
        with self._lock:
            if why not in self._failures:
                self._registry.workspace.emit(Noted(text=f"{why} The analyst takes this step."))
            self._failures[why] = list(dict.fromkeys([*self._failures.get(why, []), step]))
            self._journal.remember(_FAILURES_KEY, self._failures)

    def _has_more_to_find(self, case: CaseFile) -> bool:
        """The model explores in the first round, and once more if what it proposed fell. Others only ask "why?"."""
        rounds = case.round - case.rounds_before_hint
        was_wrong = any(hypothesis.origin == "model" for hypothesis in case.hypotheses) and not leading_chain(case)
        return (rounds == 1 and not recurrence(case)) or (rounds == 2 and was_wrong and not case.awaits_lab)

    def _leads(self, case: CaseFile) -> list[Lead]:
        known = {hypothesis.claim for hypothesis in case.hypotheses}
        leads = [lead for lead in self._analyst.hypothesize(case) if lead.claim not in known]
        return [lead for lead in leads if not any(quote.contradicts for quote in lead.quotes)][:5]

    def _facts(self, case: CaseFile, receipts: list[Receipt]) -> list[Quote]:
        prompt = brief("extract", case, receipts=receipts, leads=self._leads(case), most=_FACTS_PER_BATCH)
        answer = self._attempt("extract facts", lambda: self._model.ask("extract", prompt, Facts))
        return Scrutiny(case).quotes(answer.facts[:_FACTS_PER_BATCH] if answer else [])

    def _code(self) -> Code:
        return Code(repository(self._registry.workspace), deployed_revision(self._registry.workspace))


def _may_become_the_cause(case: CaseFile, hypothesis: Hypothesis) -> bool:
    """Reviews are the costliest calls of a round, so the analyst's weaker leads rest on their own checks."""
    stronger = [other for other in case.hypotheses if other.verdict == "open" and other.strength > hypothesis.strength]
    return hypothesis.origin == "model" or (hypothesis.strength >= CAUSE_STRENGTH and len(stronger) < _RIVALS_REVIEWED)
