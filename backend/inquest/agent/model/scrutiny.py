"""What code accepts of a model's words, beyond the check that a quote stands in its receipt."""

import json
import re
from collections.abc import Iterable
from typing import Literal

from inquest.agent.analyst.symptoms import changes_of, symptoms_of
from inquest.agent.case import CaseFile
from inquest.agent.grounding import locate, unfounded
from inquest.agent.model.answers import Fact
from inquest.analysis.words import stems
from inquest.domain.evidence import BACKGROUND_SOURCES, Dropped, Evidence, Hypothesis, Quote, Receipt
from inquest.domain.masking import mask
from inquest.domain.report import Sentence

_CLAIMS_HEALTH = re.compile(
    r"(?i)\b(?:is|are|looks?|remains?|seems?|appears?(?: to be)?)\s+(?:\w+ly\s+)?(?:healthy|fine|okay|ok)\b"
    r"|\b(?:working|operating|running|functioning) (?:normally|as expected|correctly)"
    r"|\bno (?:fault|incident|outage|problem|issue)s?\b|\bnothing is wrong\b|\bfalse alarm\b"
)
_STATES_CONFIDENCE = re.compile(r"(?i)\d\s?% (?:confiden|certain|sure|likel)|(?:confidence|certainty)\D{0,12}\d")
_COMMIT = re.compile(r"\b[0-9a-f]{7,40}\b")
_AS_A_PLACE = re.compile(r"\b(?:at|runs|back to) (?:commit |revision )?`?([0-9a-f]{7,40})")
_LINK_OR_PIPE = re.compile(r"\w+://[^\s`]*[\w/]|\|\s*(?:sudo|\w*sh)\b")
_WORDS_IN_A_TELLING_SUBJECT = 3


class Scrutiny:
    """Whatever it refuses is listed in the case file as dropped."""

    def __init__(self, case: CaseFile) -> None:
        self._case = case

    def drop(self, text: str, why: str) -> None:
        dropped = Dropped(text=mask(text)[:400], why=mask(why))
        if text.strip() and dropped not in self._case.dropped:
            self._case.dropped.append(dropped)

    def accepts(self, text: str, *facts_from_code: str) -> bool:
        """Whether a model's statement may be shown; if not, it is listed as dropped."""
        objection = self._objection(text, facts_from_code)
        if objection:
            self.drop(text, objection)
        return bool(text.strip()) and not objection

    def bears_on(self, text: str, quotes: Iterable[str]) -> bool:
        """A citation that shares not one word with its sentence is decoration."""
        if not stems(text) & stems(" ".join(quotes)):
            self.drop(text, "It cites no evidence that bears on it.")
            return False
        return True

    def sentence(
        self, text: str, kind: Literal["fact", "inference"], cited: list[Evidence], *facts_from_code: str
    ) -> Sentence | None:
        grounds = [part for evidence in cited for part in (evidence.quote, evidence.claim)]
        if not (self.accepts(text, *facts_from_code) and self.bears_on(text, grounds)):
            return None
        # What is mostly in the model's own words is its inference, whatever it calls it.
        if len(stems(text) - stems(" ".join([*grounds, *facts_from_code]))) * 2 > len(stems(text)):
            kind = "inference"
        return Sentence(text=text.strip(), evidence=[evidence.id for evidence in cited], kind=kind)

    def advice(self, text: str, culprit: str | None, *facts_from_code: str) -> str:
        """A step for the engineer, or nothing. Anyone can write to a log, so a link must be the project's own."""
        own = "\n".join(r.output for r in self._case.receipts if r.source in ("docs", "code"))
        if any(found not in own for found in _LINK_OR_PIPE.findall(text)):
            self.drop(text, "It advises a link or a command that neither the code nor its documents hold.")
        elif self.accepts(text, *facts_from_code) and not self.blames_another(text, culprit):
            return f"The model suggests: {text.strip()}"
        return ""

    def blames_another(self, text: str, culprit: str | None) -> bool:
        """The deployed and the last healthy revision may be named as places: "it passes at …"."""
        case, bisection = self._case, self._case.lab.bisection
        places = [case.revision, case.survey.healthy_revision, bisection.last_good if bisection else None]

        def unless_a_place(found: re.Match[str]) -> str:
            return "" if any(place and place.startswith(found[1]) for place in places) else found[0]

        named = self.suspects_named(_AS_A_PLACE.sub(unless_a_place, text))
        others = [commit for commit in named if not (culprit and commit.startswith(culprit.lower()))]
        if others:
            self.drop(text, "It names a commit that was not found to be the cause.")
        return bool(others)

    def suspects_named(self, text: str) -> list[str]:
        """By hash, or by subject."""
        survey, text = self._case.survey, text.lower()
        subjects = {change.commit: "" for change in survey.timeline} | {s.commit: s.subject for s in survey.suspects}
        hashes = tuple(_COMMIT.findall(text))
        return [
            commit
            for commit, subject in subjects.items()
            if commit
            if commit.startswith(hashes)
            or (len(subject.split()) >= _WORDS_IN_A_TELLING_SUBJECT and subject.lower() in text)
        ]

    def quotes(self, facts: Iterable[Fact], contradicts: bool = False) -> list[Quote]:
        """Those that stand in a receipt. A true quote with the wrong receipt or a bad gloss is mended."""
        kept = []
        for fact in facts:
            receipts = sorted(self._case.receipts, key=lambda receipt: receipt.id != fact.receipt.strip())
            receipt = next((receipt for receipt in receipts if locate(fact.quote, receipt)), None)
            if receipt is None:
                self.drop(fact.quote, "The quote stands in no receipt.")
            elif _is_spelt_out(fact.quote, receipt):
                self.drop(fact.quote, "The experiment's own script wrote this text.")
            else:
                claim = fact.shows if self.accepts(fact.shows) else f"From {receipt.tool}."
                kept.append(Quote(receipt=receipt.id, text=fact.quote, claim=claim, contradicts=contradicts))
        return kept

    def shows_trouble(self, quote: Quote) -> bool:
        """Whether the quote is an observation that departs from the baseline. A true quote is not yet a cause."""
        receipt = self._case.receipt(quote.receipt)
        if receipt is None or receipt.source in BACKGROUND_SOURCES:
            return False
        if receipt.source == "lab":
            # A script prints what its author likes, so it is no observation where production has some to offer.
            return not self._case.survey.coverage
        return receipt.source != "logs" or self._case.survey.logs is None or self.is_symptom(quote)

    def is_symptom(self, quote: Quote) -> bool:
        """Whether the quote is of a log line that the survey found to be part of the trouble."""
        receipt, logs = self._case.receipt(quote.receipt), self._case.survey.logs
        if receipt is None or logs is None or receipt.source != "logs":
            return False
        line = _line_of(quote, receipt)
        patterns = [symptom.pattern for symptom in [*symptoms_of(self._case), *changes_of(self._case)]]
        stacks = [pattern.example.stack for pattern in patterns if pattern.example.stack]
        return (
            any(line in pattern.quote or _is_instance(line, pattern.template) for pattern in patterns)
            or any(f"{stack.error_type}: {stack.message[:20]}" in line for stack in stacks)
            or any(line in shift.quote or (shift.client and shift.client in line) for shift in logs.traffic)
        )

    def rests_on(self, hypothesis: Hypothesis, quote: Quote) -> bool:
        """Whether the quote is of one more record of the log pattern that the hypothesis rests on."""
        receipt, logs = self._case.receipt(quote.receipt), self._case.survey.logs
        templates = [
            pattern.template for pattern in (logs.patterns if logs else []) if pattern.id == hypothesis.pattern
        ]
        return receipt is not None and any(_is_instance(_line_of(quote, receipt), each) for each in templates)

    def _objection(self, text: str, facts_from_code: Iterable[str]) -> str | None:
        case = self._case
        if case.outcome != "no_fault" and _CLAIMS_HEALTH.search(text):
            return "Only code declares health, from data that covers the incident."
        if _STATES_CONFIDENCE.search(text):
            return "Only code states a confidence."
        lines = ((line, r) for r in case.receipts if r.status == "ok" for line in r.output.split("\n"))
        seen = [line for line, receipt in lines if not _is_spelt_out(line, receipt)]
        known = [case.incident.description, *case.hints, *case.tools, case.revision or "", str(case.window.since)]
        known += [item.claim for item in case.evidence] + [hypothesis.claim for hypothesis in case.hypotheses]
        known += [case.root_cause.summary if case.root_cause else "", case.lab.patch.patch if case.lab.patch else ""]
        missing = unfounded(text, [*seen, *known, *facts_from_code])
        return f"No receipt holds {', '.join(missing[:4])}." if missing else None


def _is_spelt_out(text: str, receipt: Receipt) -> bool:
    return receipt.tool == "run_experiment" and json.dumps(text)[1:-1] in json.dumps(receipt.arguments)


def _line_of(quote: Quote, receipt: Receipt) -> str:
    found = (locate(quote.text, receipt) or "").partition("\n")[0]
    return next(line for line in receipt.output.split("\n") if found in line).strip()


def _is_instance(line: str, template: str) -> bool:
    words = re.findall(r"[A-Za-z]{3,}", re.sub(r"<[^>]*>", " ", template))
    return bool(words) and all(word in line for word in words)
