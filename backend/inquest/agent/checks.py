"""Holds a hypothesis's predictions against what the tools returned."""

import re

from inquest.agent.reasoner import Judgement
from inquest.domain.evidence import Check, Hypothesis, Quote, Receipt

_LINES_QUOTED = 2
_CONTEXT_CHARACTERS = 200


def judge_by_checks(hypothesis: Hypothesis, receipts: list[Receipt]) -> Judgement:
    quotes: list[Quote] = []
    failure = None
    for check, receipt in zip(hypothesis.checks, receipts, strict=True):
        if receipt.status == "error":
            if check.decisive:
                return Judgement(verdict="unknown", reason=f"It could not be checked: {receipt.summary}")
            continue
        lines = matching_lines(check, receipt)
        against = check.expect == "absent"
        quotes += [Quote(receipt=receipt.id, text=line, claim=check.claim, contradicts=against) for line in lines]
        if check.decisive and bool(lines) == against:
            failure = check.claim if against else f"Not found: {(check.call.reason or check.claim).rstrip('.')}."
    if failure:
        return Judgement(verdict="refuted", reason=failure, quotes=[quote for quote in quotes if quote.contradicts])
    if hypothesis.quotes and all(quote.contradicts for quote in hypothesis.quotes):
        return Judgement(verdict="refuted", reason=hypothesis.quotes[0].claim)
    if not quotes and not hypothesis.quotes:
        return Judgement(verdict="unknown", reason="Unproven." if hypothesis.commit else "No source speaks of it.")
    return Judgement(verdict="supported", reason="What it predicts is there.", quotes=quotes)


def matching_lines(check: Check, receipt: Receipt) -> list[str]:
    """The first lines that match. Of a long line, the part around the match."""
    try:
        pattern = re.compile(check.pattern, re.IGNORECASE)
    except re.error:
        pattern = re.compile(re.escape(check.pattern), re.IGNORECASE)
    lines = receipt.output.splitlines() if receipt.status == "ok" else []
    # A tool's summary may head its output and repeat the query; that is no finding.
    matches = [found for line in lines if line != receipt.summary and (found := pattern.search(line))]
    excerpts = {
        re.sub(r"\d+", "", found[0] if len(found.string) > 120 else found.string): _around(found)
        for found in reversed(matches[:20])
    }
    return sorted(excerpts.values(), key=receipt.output.index)[: _LINES_QUOTED if receipt.source != "logs" else 1]


def _around(found: re.Match[str]) -> str:
    line = found.string
    if len(line) <= 2 * _CONTEXT_CHARACTERS:
        return line.strip()
    # Inside a JSON record, a traceback's lines are parted by escaped line breaks.
    before = line[max(0, found.start() - _CONTEXT_CHARACTERS) : found.start()].rpartition("\\n")[2]
    after = line[found.end() : found.end() + _CONTEXT_CHARACTERS].partition("\\n")[0]
    return f"{before}{found[0]}{after}".strip()
