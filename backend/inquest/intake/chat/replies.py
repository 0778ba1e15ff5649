"""What chat is told about work that has ended."""

from inquest.domain.investigation import Investigation
from inquest.domain.postmortem import CHECK_TITLES, Postmortem
from inquest.intake.chat.platform import Reply
from inquest.service import postmortems
from inquest.service.context import Context

_OUTCOMES = {
    "root_cause": "Found the cause.",
    "no_fault": "No fault shows in the data.",
    "inconclusive": "No cause found.",
}


def result_of(context: Context, investigation: Investigation) -> Reply | None:
    """None while a postmortem is still being written or published."""
    postmortem = postmortems.find(context, investigation.id)
    if postmortem and investigation.status != "cancelled":
        return _postmortem(context, postmortem) if postmortem.location or postmortem.publish_error else None
    links = tuple(filter(None, [context.link(investigation.id)]))
    report, action = investigation.report, investigation.action
    if investigation.status in ("failed", "cancelled") or report is None:
        lead = "The investigation failed." if investigation.status == "failed" else "The investigation was cancelled."
        return Reply(lead, investigation.error or "", links)
    if investigation.decision and not investigation.decision.approved:
        return Reply("The offer was rejected. Nothing was changed.", "", links)
    offer = report.offer if investigation.status == "awaiting_approval" else None
    if action:
        lead = "The approved action is done." if action.succeeded else "The approved action failed, and stays on offer."
        return Reply(lead, f"{action.summary} {action.url or ''}", links, investigation.id, offer)
    cause = report.root_cause
    lead = _OUTCOMES[report.outcome] + (f" It is {cause.standing}." if cause else "")
    lines = [cause.summary] if cause else [sentence.text for sentence in report.narrative[:2]]
    lines += [f"Next: {step}" for step in report.next_steps[:2]]
    return Reply(lead, "\n".join(lines), links, investigation.id, offer)


def _postmortem(context: Context, postmortem: Postmortem) -> Reply:
    passed = sum(check.passed for check in postmortem.checks)
    lines = [postmortem.title]
    lines += [f"Not passed: {CHECK_TITLES[c.name].lower()}. {c.reason}" for c in postmortem.checks if not c.passed]
    location = postmortem.location or ""
    is_web_page = location.startswith(("https://", "http://"))
    if not is_web_page:
        lines.append(f"Saved as {location}" if location else f"Not published yet: {postmortem.publish_error}")
    return Reply(
        f"{postmortem.name or 'The postmortem'} is pending review. Confidence in the account is {postmortem.level}:"
        f" {passed} of {len(postmortem.checks)} checks passed.",
        "\n".join(lines),
        tuple(filter(None, [location if is_web_page else None, postmortems.link(context, postmortem.id)])),
    )
