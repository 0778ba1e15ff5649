"""Answers without a model: from the part of the report that is asked about, or by searching for what is named."""

import re
from collections.abc import Callable, Iterator

from inquest.agent.follow_up.inquiry import Inquiry
from inquest.analysis.words import stems
from inquest.domain.evidence import Hypothesis, Quote, ToolCall
from inquest.domain.report import Report, Sentence

_NAMED = re.compile(
    r"`([^`]{3,100})`|\"([^\"]{3,100})\"|(?<!\w)'([^']{3,100})'"
    r"|((?<!\w)/\w[\w/.-]*\w|\b\w+(?:[._/]\w\w+)+|\b\d+(?:\.\d+){3}|\b[A-Z]?[a-z]+[A-Z]\w+"
    r"|\b[\w-]{2,}\d[\w-]*\b)"
)
_SUSPICION = re.compile(r"(?i)\b(?:could it be|is it|was it|what about) (?:the |an? |our )?([\w-]{3,40})\W*$")
_VERDICTS = {"supported": "is supported", "refuted": "was refuted"}
_SEARCHES = {"search_logs": "logs", "search_code": "code"}
_TERMS = 2
_LINES_QUOTED = 3


def answer(inquiry: Inquiry) -> list[Sentence]:
    question, report = inquiry.question, inquiry.report
    asked = [topic for words, topic in _TOPICS if re.search(rf"(?i)\b(?:{words})\b", question)]
    terms = list(dict.fromkeys(found[found.lastindex or 0] for found in _NAMED.finditer(question)))[:_TERMS]
    if not terms and (suspicion := _SUSPICION.search(question)):
        terms = [suspicion[1]]
    cited = inquiry.case.cited(re.findall(r"\bE\d+\b", question))
    sentences = [
        *(Sentence(text=evidence.claim, evidence=[evidence.id]) for evidence in cited),
        *(next(filter(None, (list(topic(report)) for topic in asked)), None) or _hypotheses_like(report, question)),
        *(sentence for term in terms for sentence in _look_up(inquiry, term)),
    ]
    return sentences or list(_evidence_like(report, question))


def findings(report: Report) -> list[Sentence]:
    """All that code can say about a report."""
    return [sentence for topic in (_cause, _commit, _onset, _patch, _gaps) for sentence in topic(report)]


def _cause(report: Report) -> Iterator[Sentence]:
    if cause := report.root_cause:
        yield Sentence(text=cause.summary, evidence=cause.evidence)
    else:
        yield Sentence(text=report.headline)


def _commit(report: Report) -> Iterator[Sentence]:
    cause = report.root_cause
    if cause is None or cause.commit is None:
        yield Sentence(text="No commit was found to be the cause.")
        return
    cited = [evidence.id for evidence in report.evidence if cause.commit[:7] in evidence.quote + evidence.claim]
    files = f", in {', '.join(cause.files)}" if cause.files else ""
    yield Sentence(text=f"The cause is commit {cause.commit[:12]}{files} ({cause.standing}).", evidence=cited)


def _onset(report: Report) -> Iterator[Sentence]:
    if since := report.window.since:
        basis = "by the data" if report.window.basis == "data" else "as it was reported"
        cited = [evidence.id for evidence in report.evidence if f"{since:%H:%M}" in evidence.quote]
        yield Sentence(text=f"The trouble began at {since:%Y-%m-%d %H:%M:%S %Z}, {basis}.", evidence=cited)


def _patch(report: Report) -> Iterator[Sentence]:
    patch = report.fix or report.partly_verified or report.rollback
    if patch is None:
        yield Sentence(text=" ".join(["No patch was proven.", *report.next_steps[:2]]))
        return
    proof = patch.proof
    cited = [evidence.id for evidence in report.evidence if proof.test_path in evidence.quote + evidence.claim]
    yield Sentence(
        text=f"The {patch.kind.replace('_verified', ' verified patch')} changes {', '.join(patch.files)}. "
        f"{proof.test_path} failed {len(proof.red)} times before it and passed {len(proof.green)} times after.",
        evidence=cited,
    )
    if patch.breaks:
        yield Sentence(text=f"It breaks {', '.join(patch.breaks[:5])}{' and more' if patch.breaks[5:] else ''}.")


def _confidence(report: Report) -> Iterator[Sentence]:
    if report.confidence:
        yield Sentence(text=f"The confidence is {report.confidence.score:.2f}.")
        yield from (Sentence(text=f"{note.name}: {note.why}") for note in report.confidence.notes if note.applies)


def _alternatives(report: Report) -> Iterator[Sentence]:
    others = [hypothesis for hypothesis in report.hypotheses if hypothesis.verdict != "supported"]
    yield from map(_standing_of, others[:5])
    if not others:
        yield Sentence(text="No hypothesis was refuted or left open.")


def _extent(report: Report) -> Iterator[Sentence]:
    first_causes = [h for h in report.hypotheses if h.verdict == "supported" and h.pattern and not h.parent]
    return (Sentence(text=cause.claim, evidence=cause.evidence) for cause in first_causes[:2])


def _gaps(report: Report) -> Iterator[Sentence]:
    return (Sentence(text=f"{gap.what}: {gap.why}") for gap in report.gaps[:5])


_TOPICS: list[tuple[str, Callable[[Report], Iterator[Sentence]]]] = [
    ("confiden(?:t|ce)|sure|certain|score", _confidence),
    ("how (?:many|often) .*(?:fail|error|occur|happen|affect)\\w*|impact", _extent),
    ("ruled? out|alternatives?|what else|other (?:causes?|hypotheses)|refuted", _alternatives),
    ("gaps?|missing|unchecked|not checked?", _gaps),
    ("fix(?:ed|es)?|patch|roll ?back|revert|mitigat(?:e|ion)|do next|should (?:I|we) do", _patch),
    ("commit|what changed|which (?:change|files?|deploy|release)|culprit|introduced", _commit),
    ("since when|(?:when|what time) .*(?:start|begin|began|first)(?:ed)?|onset", _onset),
    ("root cause|the cause|what (?:caused|happened|broke|went wrong)|why .*(?:fail|break|happen)\\w*", _cause),
]


def _hypotheses_like(report: Report, question: str) -> Iterator[Sentence]:
    words = stems(question) - stems(f"{report.description} commit cause change logs")
    best = max(report.hypotheses, key=lambda hypothesis: len(words & stems(hypothesis.claim)), default=None)
    if best and 2 * len(words & stems(best.claim)) >= max(len(words), 1):
        yield _standing_of(best)


def _standing_of(hypothesis: Hypothesis) -> Sentence:
    verdict = _VERDICTS.get(hypothesis.verdict, "was neither proven nor refuted")
    reason = f" {hypothesis.reason}" if hypothesis.verdict == "refuted" else ""
    return Sentence(text=f"{hypothesis.id} {verdict}: {hypothesis.claim}{reason}", evidence=hypothesis.evidence)


def _evidence_like(report: Report, question: str) -> Iterator[Sentence]:
    words = stems(question)
    for evidence in report.evidence:
        if 2 * len(words & stems(f"{evidence.claim} {evidence.quote}")) > len(words):
            yield Sentence(text=evidence.claim, evidence=[evidence.id])


def _look_up(inquiry: Inquiry, term: str) -> Iterator[Sentence]:
    is_a_commit = any((change.commit or "").startswith(term) for change in inquiry.report.timeline)
    return _describe_commit(inquiry, term) if is_a_commit and len(term) >= 7 else _search(inquiry, term)


def _describe_commit(inquiry: Inquiry, commit: str) -> Iterator[Sentence]:
    for receipt in inquiry.call([ToolCall(tool="show_diff", arguments={"commit": commit})]):
        lines = re.findall(r"(?m)^[+-](?![+-]).*", receipt.output)[: 2 * _LINES_QUOTED]
        quotes = [Quote(receipt=receipt.id, text=line, claim=f"Changed by {commit}.") for line in lines]
        if cited := inquiry.cite(quotes):
            yield Sentence(text=f"{receipt.summary.rstrip('.')}.", evidence=cited)


def _search(inquiry: Inquiry, term: str) -> Iterator[Sentence]:
    calls = [ToolCall(tool=tool, arguments={"pattern": re.escape(term)}) for tool in _SEARCHES]
    for receipt in inquiry.call(calls):
        source, claim = _SEARCHES[receipt.tool], f"{term} occurs in the {_SEARCHES[receipt.tool]}."
        lines = [line for line in receipt.output.split("\n") if term.lower() in line.lower()]
        cited = inquiry.cite([Quote(receipt=receipt.id, text=line, claim=claim) for line in lines[:_LINES_QUOTED]])
        if cited:
            yield Sentence(
                text=f"{term} occurs in the {source} ({receipt.id}: {receipt.summary.rstrip('.')}).", evidence=cited
            )
        elif receipt.status == "empty":
            yield Sentence(text=f"A search of the {source} for {term} found nothing ({receipt.id}).")
