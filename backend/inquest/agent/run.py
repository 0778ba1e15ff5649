"""What nodes act through. Every effect is journalled, so a node that runs again after a crash repeats nothing."""

import hashlib
import json
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from inquest.agent.case import CaseFile
from inquest.agent.grounding import locate
from inquest.agent.reasoners import choose_reasoner
from inquest.domain.base import Model
from inquest.domain.errors import CancelledError
from inquest.domain.events import Event, EvidenceFound, GapFound, ToolAnswered, ToolCalled
from inquest.domain.evidence import Dropped, Evidence, Quote, Receipt, ToolCall
from inquest.domain.incident import Gap
from inquest.domain.journal import Journal
from inquest.domain.lab import Reproduction
from inquest.domain.masking import mask_json
from inquest.tools.registry import Answer, Registry
from inquest.tools.workspace import Workspace

MAX_PARALLEL_CALLS = 6

Result = TypeVar("Result", bound=Model)


class Run:
    def __init__(self, journal: Journal, workspace: Workspace) -> None:
        self.journal = journal
        self.workspace = workspace
        self.registry = Registry(workspace)
        self.case = CaseFile(incident=masked(workspace.incident), started=time.time())
        self.unmasked_reproduction: Reproduction | None = None
        """The lab works on the real bytes, which are never stored."""
        workspace.emit = self.emit
        workspace.is_cancelled = journal.is_cancelled
        self.reasoner = choose_reasoner(journal, self.registry)

    def load(self, step: int) -> None:
        stored = self.journal.recall(_case_key(step)) if step != self.case.step else None
        if stored is not None:
            self.case = case = CaseFile.model_validate(stored)
            case.started += time.time() - (case.saved or time.time())
            receipts = {receipt.id: receipt for receipt in self.journal.receipts()}
            case.receipts = [receipts[f"R{number + 1}"] for number in range(case.receipt_count)]
            self.workspace.window, self.workspace.revision = case.window, case.revision
            self.workspace.service = case.service if case.service in self.workspace.project.services else None

    def save(self) -> int:
        self.case.step += 1
        self.case.saved = time.time()
        self.journal.remember(_case_key(self.case.step), self.case.model_dump(mode="json"))
        return self.case.step

    def stop_if_cancelled(self) -> None:
        if self.journal.is_cancelled():
            raise CancelledError("The investigation was cancelled.")

    @property
    def is_out_of_time(self) -> bool:
        return time.time() - self.case.started > self.workspace.config.limits.seconds

    @property
    def has_time_for_the_lab(self) -> bool:
        """A slow model must not cost the experiments that the analyst alone would have run."""
        waited = self.reasoner.usage().seconds
        return time.time() - self.case.started - waited <= self.workspace.config.limits.seconds

    def emit(self, event: Event) -> None:
        event = masked(event)
        self.journal.emit(event, key=f"{self.case.step}:{_digest(event.model_dump_json())}")

    def once(self, name: str, shape: type[Result], work: Callable[[], Result]) -> Result:
        """Do costly work once in this step. It must return masked data."""
        key = f"{self.case.step}:{name}"
        if (stored := self.journal.recall(key)) is not None:
            return shape.model_validate(stored)
        result = work()
        self.journal.remember(key, result.model_dump(mode="json"))
        return result

    def call(self, calls: list[ToolCall]) -> list[Answer]:
        """Run calls in parallel. One that was made before gets its old receipt, without data."""
        answers = {_identity(r.tool, r.arguments): Answer(receipt=r) for r in self.case.receipts}
        fresh = {key: call for call in calls if (key := _identity(call.tool, call.arguments)) not in answers}
        ids = [f"R{self.case.receipt_count + number + 1}" for number in range(len(fresh))]
        with ThreadPoolExecutor(MAX_PARALLEL_CALLS) as threads:
            answers.update(zip(fresh, threads.map(self._answer, fresh.values(), ids), strict=True))
        for key in fresh:
            self._file(answers[key].receipt)
            for gap in answers[key].gaps:
                self.gap(gap.what, gap.why)
        return [answers[_identity(call.tool, call.arguments)] for call in calls]

    def record(self, call: ToolCall, output: str, summary: str, how_to_see: str) -> Receipt:
        """Give the result of an experiment a receipt, so that it can be cited like any other."""
        receipt_id = f"R{self.case.receipt_count + 1}"
        receipt = masked(
            Receipt(
                id=receipt_id,
                tool=call.tool,
                arguments=call.arguments,
                output=output,
                summary=summary,
                how_to_see=how_to_see,
                source="lab",
            )
        )
        self.journal.save_receipt(receipt)
        self.emit(ToolCalled(receipt=receipt_id, tool=call.tool, arguments=call.arguments, reason=call.reason))
        self.emit(ToolAnswered(receipt=receipt_id, status="ok", summary=summary))
        self._file(receipt)
        return receipt

    def cite(self, quotes: Iterable[Quote]) -> list[str]:
        """Turn quotes into evidence. Those that are not in their receipt are dropped, and listed."""
        cited = [evidence.id for quote in quotes if (evidence := self._check(masked(quote)))]
        return list(dict.fromkeys(cited))

    def drop(self, text: str, why: str) -> None:
        dropped = masked(Dropped(text=text[:400], why=why))
        if dropped not in self.case.dropped:
            self.case.dropped.append(dropped)

    def gap(self, what: str, why: str) -> None:
        gap = masked(Gap(what=what, why=why))
        if all(known.why != gap.why for known in self.case.gaps):
            self.case.gaps.append(gap)
            self.emit(GapFound(gap=gap))

    def _answer(self, call: ToolCall, receipt_id: str) -> Answer:
        reason = call.reason or call.tool.replace("_", " ").capitalize()
        self.emit(ToolCalled(receipt=receipt_id, tool=call.tool, arguments=call.arguments, reason=reason))
        name = f"{receipt_id}:{_identity(call.tool, call.arguments)}"
        answer = self.once(name, Answer, lambda: self.registry.call(call, receipt_id))
        self.journal.save_receipt(answer.receipt)
        self.emit(ToolAnswered(receipt=receipt_id, status=answer.receipt.status, summary=answer.receipt.summary))
        return answer

    def _file(self, receipt: Receipt) -> None:
        self.case.receipts.append(receipt)
        self.case.receipt_count += 1

    def _check(self, quote: Quote) -> Evidence | None:
        receipt = self.case.receipt(quote.receipt)
        text = locate(quote.text, receipt) if receipt else None
        if receipt is None or text is None:
            self.drop(quote.text, f"The quote does not stand in receipt {quote.receipt}.")
            return None
        for known in self.case.evidence:
            if (known.quote, known.contradicts) == (text, quote.contradicts):
                return known
        evidence = Evidence(
            id=f"E{len(self.case.evidence) + 1}",
            claim=quote.claim,
            quote=text,
            receipt=receipt.id,
            how_to_see=receipt.how_to_see or f"Call {receipt.tool} with {json.dumps(receipt.arguments)}",
            contradicts=quote.contradicts,
        )
        self.case.evidence.append(evidence)
        self.emit(EvidenceFound(evidence=evidence))
        return evidence


def masked(value: Result) -> Result:
    return value.model_validate(mask_json(value.model_dump(mode="json")))


def last_case(journal: Journal) -> CaseFile | None:
    """The case file after the newest step, without its receipts."""
    stored = filter(None, (journal.recall(_case_key(step)) for step in (0, 1)))
    return max(map(CaseFile.model_validate, stored), key=lambda case: case.step, default=None)


def _case_key(step: int) -> str:
    # Two slots suffice: a step is only ever resumed from the one before it.
    return f"case:{step % 2}"


def _identity(tool: str, arguments: object) -> str:
    return _digest(tool + json.dumps(mask_json(arguments), sort_keys=True, default=str))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]
