"""Turns a draft into Markdown. Whatever a template prints is escaped, so that logs cannot write markup."""

from pathlib import Path

from jinja2 import StrictUndefined, TemplateError
from jinja2.sandbox import SandboxedEnvironment

from inquest.domain.errors import BadInputError
from inquest.domain.evidence import Receipt
from inquest.domain.incident import Gap
from inquest.domain.postmortem import CHECK_TITLES, Draft, Statement
from inquest.domain.report import Report
from inquest.postmortem.wording import main_clause, shortened
from inquest.reports import markup
from inquest.sources.text import read_text

DEFAULT_TEMPLATE = Path(__file__).parent / "templates" / "default.md.j2"

_MAX_TEMPLATE_BYTES = 2**20


class _Markdown(str):
    """Text that is markup already."""


def render_body(draft: Draft, template: Path | None) -> str:
    """A team's template that fails gives way to the default, which then says so."""
    if template:
        try:
            return render_template(draft, template)
        except BadInputError as error:
            draft.failed_steps.append(Gap(what="The team's template was not used", why=str(error)))
    return render_template(draft, DEFAULT_TEMPLATE)


def render_template(draft: Draft, template: Path) -> str:
    environment = SandboxedEnvironment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, finalize=_escaped
    )
    environment.filters |= {
        "prose": _prose,
        "citations": _citations,
        "code": lambda text: _Markdown(markup.code(text)),
        "block": lambda text: _Markdown(markup.block(text)),
    }
    source = read_text(template, _MAX_TEMPLATE_BYTES)
    try:
        return environment.from_string(source).render(dict(draft), check_titles=CHECK_TITLES).strip()
    except (TemplateError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError) as error:
        raise BadInputError(f"{template} cannot be rendered ({error}); see docs/postmortems.md.") from error


def render_trace(report: Report, draft: Draft) -> str:
    lines = [
        f"Investigation {report.id} ({markup.plain(report.reasoner)}) was told only this, and had no memory of other"
        f" incidents: {markup.code(report.description)}",
        "",
        *_receipts(report.receipts),
    ]
    if report.hypotheses:
        lines += ["", "| Hypothesis | Verdict |", "|---|---|"]
        lines += [f"| {markup.plain(shortened(main_clause(h.claim), 200))} | {h.verdict} |" for h in report.hypotheses]
    if draft.receipts:
        lines += ["", "Then the account was held against the logs:", "", *_receipts(draft.receipts)]
    return "\n".join(lines)


def _receipts(receipts: list[Receipt]) -> list[str]:
    return [f"- {r.id} {markup.code(r.tool)}: {markup.plain(shortened(r.summary, 200))}" for r in receipts]


def _escaped(value: object) -> str:
    if isinstance(value, Statement):
        return _prose(value)
    return value if isinstance(value, _Markdown) else "" if value is None else markup.plain(str(value))


def _citations(evidence: list[str]) -> _Markdown:
    return _Markdown(f" [{', '.join(sorted(evidence, key=lambda name: (len(name), name)))}]" if evidence else "")


def _prose(statements: Statement | list[Statement]) -> _Markdown:
    return _Markdown(
        " ".join(
            markup.plain(statement.text)
            + (" *(reporter's statement)*" if statement.reported else _citations(statement.evidence))
            for statement in ([statements] if isinstance(statements, Statement) else statements)
        )
    )
