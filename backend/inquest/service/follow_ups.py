"""Questions about a finished report."""

from inquest.domain.access import User
from inquest.domain.errors import BadInputError, ConflictError
from inquest.domain.events import ModelUsed
from inquest.domain.follow_up import FollowUp
from inquest.service import investigations, limits
from inquest.service.context import Context
from inquest.service.inputs import checked_text
from inquest.store.events import investigation_row
from inquest.store.journal import StoredJournal
from inquest.store.tables.investigations import MemoRow

MAX_QUESTIONS = 100
MAX_QUESTION_CHARACTERS = 2000

_KEY = "follow-ups"


def ask(context: Context, user: User, investigation_id: str, question: str) -> FollowUp:
    """Unlike a hint, a question makes no new version and voids no approval."""
    from inquest.agent.follow_up import answer_follow_up

    question = checked_text(question, "question")
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise BadInputError(f"The question is over {MAX_QUESTION_CHARACTERS:,} characters; ask one thing at a time.")
    investigation = investigations.get(context, investigation_id)
    user.require("responder", investigation.project)
    if investigation.report is None:
        raise ConflictError("There is no report to ask about; wait for it, or give a hint.")
    earlier = asked(context, investigation_id)
    if len(earlier) >= MAX_QUESTIONS:
        raise ConflictError(f"This report has had {MAX_QUESTIONS} questions; start a new investigation.")
    limits.admit_model_use(context, user)
    project = investigations.project_of(context, investigation_id)
    answer = answer_follow_up(context.config, project, investigation.incident, investigation.report, question, earlier)
    if answer.usage.model_calls:
        spent = answer.usage.model_dump(include={"prompt_tokens", "completion_tokens", "cost"})
        limits.count_model_use(context, user, ModelUsed(step="follow up", model=answer.reasoner, **spent))
    _append(context, investigation_id, answer)
    return answer


def asked(context: Context, investigation_id: str) -> list[FollowUp]:
    stored = StoredJournal(context.database, investigation_id).recall(_KEY)
    return [FollowUp.model_validate(each) for each in stored or []]


def _append(context: Context, investigation_id: str, answer: FollowUp) -> None:
    """Read and written under one lock, since two people may ask at once."""
    with context.database.write() as session:
        investigation_row(session, investigation_id, lock=True)
        row = session.get(MemoRow, (investigation_id, _KEY))
        stored = row.value if row else []
        answer.number = len(stored) + 1
        session.merge(
            MemoRow(investigation_id=investigation_id, key=_KEY, value=[*stored, answer.model_dump(mode="json")])
        )
