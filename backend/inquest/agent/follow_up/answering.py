"""Answers one question: by a model where there is one, and by look-up where there is none or it fails."""

from inquest.agent.follow_up import by_lookup, by_model
from inquest.agent.follow_up.inquiry import Inquiry
from inquest.domain.follow_up import FollowUp
from inquest.domain.incident import Gap, Incident
from inquest.domain.masking import mask, mask_json
from inquest.domain.report import Report, Sentence
from inquest.llm import ModelError, open_model
from inquest.settings.config import Config
from inquest.settings.project import Project
from inquest.tools.registry import Registry
from inquest.tools.workspace import Workspace

_NO_ANSWER = (
    "Neither the report's evidence nor a search answers that. Name the error, address or function that you mean, "
    "or give a hint to reopen the investigation."
)


def answer_follow_up(
    config: Config, project: Project, incident: Incident, report: Report, question: str, earlier: list[FollowUp]
) -> FollowUp:
    """The report and whatever it offers stay as they are."""
    answer = FollowUp(
        number=len(earlier) + 1, question=mask(question), report_version=report.version, answered=False, sentences=[]
    )
    with Workspace(config, project, incident, window=report.window, revision=report.revision) as workspace:
        service = report.root_cause.service if report.root_cause else None
        workspace.service = service if service in project.services else None
        inquiry = Inquiry(report, answer.question, Registry(workspace))
        if model := open_model(config):
            try:
                with model:
                    answer.sentences = by_model.answer(inquiry, earlier, model)
            except ModelError as error:
                answer.gaps.append(Gap(what="The question was answered without the model", why=str(error)))
            answer.reasoner = model.name if answer.sentences else answer.reasoner
            answer.usage, answer.gaps = model.usage, [*answer.gaps, *model.gaps]
        sentences = answer.sentences or by_lookup.answer(inquiry)

    answer.answered = bool(sentences)
    answer.sentences = sentences or [Sentence(text=_NO_ANSWER)]
    answer.evidence = inquiry.case.cited([name for sentence in sentences for name in sentence.evidence])
    answer.receipts, answer.dropped = inquiry.new_receipts, inquiry.case.dropped
    answer.usage.tool_calls = len(answer.receipts)
    answer.gaps += [Gap(what=f"{r.tool} failed", why=r.summary) for r in answer.receipts if r.status == "error"]
    return FollowUp.model_validate(mask_json(answer.model_dump(mode="json")))
