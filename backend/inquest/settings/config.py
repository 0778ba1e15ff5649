"""Reads inquest.toml and the environment into one object."""

import codecs
import tomllib
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

from inquest.domain.errors import BadInputError, NotFoundError
from inquest.domain.masking import register_secret
from inquest.settings.alerts import AlertSettings
from inquest.settings.chat import ChatSettings
from inquest.settings.environment import Environment
from inquest.settings.knowledge import KnowledgeSettings
from inquest.settings.model import ModelSettings
from inquest.settings.postmortems import PostmortemSettings
from inquest.settings.project import Project
from inquest.settings.section import UNKNOWN_KEY, Section
from inquest.settings.server import ServerSettings


class Limits(Section):
    """The bounds of one investigation."""

    rounds: int = Field(default=4, ge=1)
    """How often it goes back to plan after a weak verdict or for a deeper why."""
    tool_steps: int = Field(default=8, ge=1)
    seconds: float = Field(default=3600, gt=0)


class Config(Section):
    environment: Environment = Field(default_factory=Environment, exclude=True)
    projects: dict[str, Project] = {}
    limits: Limits = Limits()
    model: ModelSettings = ModelSettings()
    knowledge: KnowledgeSettings = KnowledgeSettings()
    alerts: AlertSettings = AlertSettings()
    postmortems: PostmortemSettings = PostmortemSettings()
    chat: ChatSettings = ChatSettings()
    server: ServerSettings = ServerSettings()

    def project(self, name: str | None = None) -> Project:
        """The named project, or else the first."""
        if name is None:
            return next(iter(self.projects.values()), Project())
        if name not in self.projects:
            raise NotFoundError(f"There is no project {name!r}; choose one of: {', '.join(self.projects) or 'none'}.")
        return self.projects[name]


def load_config(path: Path | None = None, *, may_be_missing: bool = False) -> Config:
    """Read the given file, or else the one in INQUEST_HOME. A repository's own is never looked for."""
    environment = _load_environment()
    file = path or environment.home / "inquest.toml"
    tables = _read_tables(file) if (path and not may_be_missing) or file.exists() else {}
    try:
        config = Config.model_validate(
            {**tables, "environment": environment}, context={"folder": file.resolve().parent}
        )
    except ValidationError as error:
        raise BadInputError(f"{file}: {_first_problem(error)}") from error
    for name, project in config.projects.items():
        project.name = name
    return config


def _first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    place, reason = [str(part) for part in problem["loc"]], problem["msg"].removeprefix("Value error, ")
    if problem["type"] == UNKNOWN_KEY:
        key = ".".join([*place, problem["ctx"]["key"]])
        return f"{key} is not a setting; {reason}{'' if reason.endswith('?') else '.'}"
    what = "is missing" if problem["type"] == "missing" else f"is wrong ({reason})"
    return f"{'.'.join(place)} {what}; see docs/configuration.md."


def _load_environment() -> Environment:
    try:
        environment = Environment()
    except ValidationError as error:
        problem = error.errors()[0]
        raise BadInputError(f"INQUEST_{str(problem['loc'][0]).upper()}: {problem['msg']}; mend or unset it.") from error
    for secret in (environment.model_api_key, environment.alert_secret):
        register_secret(secret.get_secret_value() if secret else None)
    return environment


def _read_tables(file: Path) -> dict[str, Any]:
    try:
        data = file.read_bytes()
        is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return tomllib.loads(data.decode("utf-16" if is_utf16 else "utf-8-sig"))
    except OSError as error:
        raise BadInputError(f"Cannot read {file} ({error.strerror}); check the path, or run `inquest init`.") from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise BadInputError(f"{file} is not valid UTF-8 TOML ({error}); mend it and try again.") from error
