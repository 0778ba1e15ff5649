"""Questions about data. The asker keeps the conversation, and sends its earlier turns with each question."""

import threading
from functools import lru_cache
from typing import TYPE_CHECKING

from inquest.domain.access import User
from inquest.domain.ask import Exchange, Turn
from inquest.domain.base import Model
from inquest.domain.errors import BadInputError
from inquest.domain.events import ModelUsed
from inquest.service import limits
from inquest.service.context import Context
from inquest.service.inputs import checked_text
from inquest.service.projects import choose_project, visible_projects
from inquest.service.uploads import uploaded_file
from inquest.settings.project import Project
from inquest.sources.text import expand_paths

if TYPE_CHECKING:
    from inquest.ask.dataset import Dataset

MAX_QUESTION_CHARACTERS = 1000

_loading = threading.Lock()


class DataOnOffer(Model):
    project: str
    files: list[str]
    examples: list[str]


def checked_question(question: str) -> str:
    if not question.strip() or len(question) > MAX_QUESTION_CHARACTERS:
        raise BadInputError(
            f"A question is empty or over {MAX_QUESTION_CHARACTERS:,} characters; ask one thing at a time."
        )
    return checked_text(question, "question")


def data_on_offer(context: Context, user: User) -> list[DataOnOffer]:
    return [
        DataOnOffer(project=project.name, files=[path.name for path in project.ask.data], examples=project.ask.examples)
        for project in visible_projects(context, user, "responder")
    ]


def ask(
    context: Context, user: User, project_name: str | None, uploads: list[str], earlier: list[Exchange], question: str
) -> Turn:
    from inquest.ask.conversation import take_turn

    question = checked_question(question)
    project = _with_uploads(context, choose_project(context, user, project_name, "responder"), uploads)
    limits.admit_model_use(context, user)
    turn, usage = take_turn(context.config, project, _dataset(project), earlier, question)
    if usage.model_calls:
        spent = usage.model_dump(include={"prompt_tokens", "completion_tokens", "cost"})
        limits.count_model_use(context, user, ModelUsed(step="ask", model=turn.reasoner, **spent))
    return turn


def _with_uploads(context: Context, project: Project, uploads: list[str]) -> Project:
    """Uploaded tables replace the project's data, and uploaded Markdown replaces its playbooks."""
    files = [uploaded_file(context, upload) for upload in dict.fromkeys(uploads)]
    if any(file.parent.name != "data" for file in files):
        raise BadInputError("A file was uploaded for an investigation; upload it again as data.")
    docs = [file for file in files if file.suffix.lower() in (".md", ".markdown")]
    data = [file for file in files if file not in docs]
    settings = project.ask.model_copy(update={"data": data or project.ask.data, "docs": docs or project.ask.docs})
    return project.model_copy(update={"ask": settings})


def _dataset(project: Project) -> "Dataset":
    """Loaded once for all the turns, until a file changes. Docs from a server are read anew each time."""
    files = expand_paths([*project.ask.data, *(project.ask.docs or project.docs)])
    versions = tuple((str(file), file.stat().st_mtime_ns, file.stat().st_size) for file in files)
    load = _load.__wrapped__ if project.ask.remote_docs else _load
    with _loading:
        return load(project.model_dump_json(include={"ask", "docs", "mcp", "timezone"}), versions)


@lru_cache(maxsize=3)
def _load(project: str, versions: object) -> "Dataset":
    from inquest.ask.dataset import open_dataset

    return open_dataset(Project.model_validate_json(project))
