"""The base of every table in inquest.toml."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo

from inquest.domain.errors import SourceError
from inquest.domain.masking import register_secret


class Section(BaseModel):
    """Refuses unknown keys, so that a misspelt setting is not silently ignored."""

    model_config = ConfigDict(extra="forbid", defer_build=True)


def _beside_the_file(path: Path, info: ValidationInfo) -> Path:
    folder: Path | None = (info.context or {}).get("folder")
    return folder / path.expanduser() if folder else path


ConfiguredPath = Annotated[Path, AfterValidator(_beside_the_file)]
"""A path that, in inquest.toml, is relative to that file."""


def secret_from(variable: str) -> str:
    """Read a secret from the environment variable that the configuration names, and mask it from now on."""
    value = os.environ.get(variable)
    if not value:
        raise SourceError(
            f"The environment variable {variable} is not set; export it, or name another in inquest.toml."
        )
    register_secret(value)
    return value
