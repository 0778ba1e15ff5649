"""The report as Markdown: the answer first, then its proof."""

import shlex
from collections.abc import Iterable, Iterator

from inquest.domain.report import Report
from inquest.reports.markup import block, code, plain
from inquest.reports.wording import proof_in_words

_TITLES = {"root_cause": "Root cause", "no_fault": "No fault found", "inconclusive": "Inconclusive"}
_PATCH_TITLES = {"fix": "Proven fix", "rollback": "Rollback", "partly_verified": "Partly verified patch"}
_BASES = {"given": "as given", "description": "from the description", "data": "estimated from the data"}


def render_markdown(report: Report) -> str:
    parts = [
        f"# {_TITLES[report.outcome]}",
        plain(report.root_cause.summary if report.root_cause else report.headline),
        _facts(report),
        *_section("What happened", _bullets(_narrative(report))),
        *_section("What to do", _bullets(map(plain, report.next_steps))),
        *_command(report),
        *_patch(report),
        *_section("Evidence", "\n\n".join(_evidence(report))),
        *_section("Suspects, unproven", _bullets(_suspects(report))),
        *_section("Ruled out", _bullets(_hypotheses(report, "refuted"))),
        *_section("Left unknown", _bullets(_hypotheses(report, "unknown"))),
        *_section("Confidence", _confidence(report)),
        *_section("Gaps", _bullets(f"**{plain(gap.what)}.** {plain(gap.why)}" for gap in report.gaps)),
        *_section("Dropped", _bullets(f"{plain(item.text)} ({plain(item.why)})" for item in report.dropped)),
        *_section("Basis", _bullets(_basis(report))),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _section(title: str, body: str) -> list[str]:
    return [f"## {title}", body] if body else []


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _facts(report: Report) -> str:
    cause = report.root_cause
    if cause is None:
        return ""
    facts = [f"**{cause.standing.capitalize()}**", f"severity {cause.severity}"]
    if report.confidence:
        facts.append(f"confidence {report.confidence.score:.0%}")
    return " · ".join([*facts, *map(code, filter(None, [cause.service, *cause.files]))])


def _narrative(report: Report) -> Iterator[str]:
    for sentence in report.narrative:
        label = "*Inferred:* " if sentence.kind == "inference" else ""
        yield f"{label}{plain(sentence.text)} \\[{', '.join(sentence.evidence)}\\]"


def _command(report: Report) -> list[str]:
    offer = report.offer
    if offer is None or offer.kind != "command":
        return []
    how = (
        f"Run it with {code(f'inquest approve {report.id}')}." if offer.executable else "Run it yourself if you agree."
    )
    return ["## Remediation", plain(offer.title), block(shlex.join(offer.command), "sh"), how]


def _patch(report: Report) -> list[str]:
    patch = report.fix or report.rollback or report.partly_verified
    if patch is None:
        return _section("Failing test", block(report.reproduction.source, "python")) if report.reproduction else []
    broken = _bullets(f"Breaks {code(test)}" for test in patch.breaks[:10])
    offer = f"Approve it with {code(f'inquest approve {report.id}')}." if report.offer else ""
    return [f"## {_PATCH_TITLES[patch.kind]}", proof_in_words(patch), broken, block(patch.patch, "diff"), offer]


def _evidence(report: Report) -> Iterator[str]:
    cited = {name for sentence in report.narrative for name in sentence.evidence}
    cited.update(report.root_cause.evidence if report.root_cause else [])
    cited.update(
        name for hypothesis in report.hypotheses if hypothesis.verdict == "refuted" for name in hypothesis.evidence
    )
    for item in report.evidence:
        if item.id in cited:
            how = f"\n\n{block(item.how_to_see, 'sh')}" if "\n" in item.how_to_see else f" {code(item.how_to_see)}"
            yield f"**{item.id}** {plain(item.claim)}\n\n{block(item.quote)}\n\nTo see it:{how}"


def _suspects(report: Report) -> Iterator[str]:
    cause = report.root_cause
    if cause and (cause.commit or cause.standing == "reproduced"):
        return
    for suspect in report.suspects[:5]:
        if suspect.commit or not cause or suspect.service != cause.service:
            name = (
                f"{code(suspect.commit[:8])} {plain(suspect.subject)}"
                if suspect.commit
                else code(suspect.service or "")
            )
            yield f"{name}: {plain('; '.join(suspect.reasons) or 'no direct link to the failure')}"


def _hypotheses(report: Report, verdict: str) -> Iterator[str]:
    for hypothesis in report.hypotheses:
        if hypothesis.verdict == verdict and (verdict == "refuted" or not hypothesis.commit):
            cited = f" \\[{', '.join(hypothesis.evidence)}\\]" if hypothesis.evidence and verdict == "refuted" else ""
            yield f"{plain(hypothesis.claim.rstrip('.'))}? {plain(hypothesis.reason)}{cited}"


def _confidence(report: Report) -> str:
    if report.confidence is None:
        return ""
    terms = report.confidence.terms
    rows = [
        f"| {note.name} | {f'{getattr(terms, note.term):.2f}' if note.applies else 'n/a'} "
        f"| {note.weight:+.2f} | {plain(note.why)} |"
        for note in report.confidence.notes
    ]
    return "\n".join(["| Term | Value | Weight | Why |", "|---|---|---|---|", *rows])


def _basis(report: Report) -> Iterator[str]:
    if report.revision:
        yield f"Revision {code(report.revision[:12])}."
    if report.window.since:
        basis = _BASES.get(report.window.basis, "assumed")
        yield f"The trouble began at {report.window.since:%Y-%m-%d %H:%M:%S %Z}, {basis}."
    for coverage in report.coverage[:8]:
        span = (
            f", {coverage.start:%Y-%m-%d %H:%M} to {coverage.end:%Y-%m-%d %H:%M %Z}"
            if coverage.start and coverage.end
            else ""
        )
        yield f"{code(coverage.source)}: {coverage.records:,} records{span}."
    yield from map(plain, report.assumptions)
    usage = report.usage
    cost = "an unknown price" if usage.cost is None else f"${usage.cost:.4f}"
    tokens = f", {usage.prompt_tokens + usage.completion_tokens:,} tokens at {cost}" if usage.model_calls else ""
    yield f"Reasoner: {plain(report.reasoner)}; {usage.tool_calls} tool calls in {usage.seconds:.0f} s{tokens}."
