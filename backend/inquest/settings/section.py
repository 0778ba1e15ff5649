"""The base of every table in inquest.toml."""

import difflib
import os
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo, model_validator
from pydantic_core import PydanticCustomError

from inquest.domain.errors import SourceError
from inquest.domain.masking import register_secret

UNKNOWN_KEY = "unknown_key"


class Section(BaseModel):
    """Refuses unknown keys, so that a misspelt setting is not silently ignored."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _knows_every_key(cls, table: object) -> object:
        known = [name for name, field in cls.model_fields.items() if not field.exclude]
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                raise PydanticCustomError(UNKNOWN_KEY, "{remedy}", {"key": key, "remedy": _remedy(key, known)})
        return table


def _remedy(key: str, known: list[str]) -> str:
    if f"{key}_env" in known:
        return f"put the secret in an environment variable, and name that in {key}_env"
    if similar := difflib.get_close_matches(key, known, n=1):
        return f"did you mean {similar[0]}?"
    return f"this table takes {', '.join(known)}"


def _beside_the_file(path: Path, info: ValidationInfo) -> Path:
    folder: Path | None = (info.context or {}).get("folder")
    return folder / path.expanduser() if folder else path


ConfiguredPath = Annotated[Path, AfterValidator(_beside_the_file)]
"""A path that, in inquest.toml, is relative to that file."""


def _web_address(url: str) -> str:
    scheme, _, rest = url.partition("://")
    host = rest.partition("/")[0]
    if scheme not in ("http", "https") or not host:
        raise ValueError("it must begin with http:// or https://")
    if "@" in host:
        raise ValueError("it must not hold credentials, which come from environment variables")
    return url.rstrip("/")


WebAddress = Annotated[str, AfterValidator(_web_address)]


def secret_from(variable: str) -> str:
    """Read a secret from the environment variable that the configuration names, and mask it from now on."""
    value = os.environ.get(variable)
    if not value:
        raise SourceError(
            f"The environment variable {variable} is not set; export it, or name another in inquest.toml."
        )
    register_secret(value)
    return value
