"""Whether each chat bot has what it needs to start."""

from collections.abc import Iterable, Iterator
from importlib.util import find_spec

from inquest.domain.errors import InquestError, SourceError
from inquest.service.doctor import Finding
from inquest.settings.config import Config
from inquest.settings.section import secret_from


def check(config: Config) -> Iterator[Finding]:
    chat = config.chat
    if chat.slack:
        yield _finding(
            config, "Slack", chat.slack.channels.values(), chat.slack.app_token_env, chat.slack.bot_token_env
        )
    if chat.google and not chat.google.credentials.is_file():
        detail = f"{chat.google.credentials} does not exist"
        yield Finding(name="Google Chat", status="failed", detail=detail, remedy="Mend chat.google.credentials.")
    elif chat.google:
        yield _finding(config, "Google Chat", chat.google.spaces.values())
    if chat.teams:
        yield _finding(config, "Teams", chat.teams.projects or [], chat.teams.webhook_env)
    if not (chat.slack or chat.google or chat.teams):
        yield Finding(name="Chat", status="off", detail="None set", remedy="To use one, see docs/chat.md.")


def _finding(config: Config, name: str, projects: Iterable[str], *variables: str) -> Finding:
    try:
        if name != "Teams" and not find_spec("slack_sdk"):
            raise SourceError("Chat needs its extra; run `pip install 'inquest-rca[chat]'`.")
        for variable in variables:
            secret_from(variable)
        for project in set(projects) - {config.project().name}:
            config.project(project)
    except InquestError as error:
        return Finding(name=name, status="failed", detail=str(error))
    return Finding(name=name, status="ok", detail="Its settings and secrets are in place; the service was not called")
