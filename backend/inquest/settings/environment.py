"""The INQUEST_* environment variables."""

from pathlib import Path
from typing import Annotated, Literal

import platformdirs
from pydantic import AfterValidator, Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

# A service manager or an .env file passes `~` on as it is.
_Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]


class Environment(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="INQUEST_", env_ignore_empty=True, protected_namespaces=())

    home: _Folder = Field(default_factory=lambda: platformdirs.user_data_path("inquest"))
    cache: _Folder = Field(default_factory=lambda: platformdirs.user_cache_path("inquest"))
    database_url: SecretStr | None = None
    sandbox: Literal["auto", "bubblewrap", "docker"] = "auto"
    model: str | None = None
    model_base_url: str | None = None
    model_api_key: SecretStr | None = None
    model_timeout: float | None = Field(default=None, gt=0)
    alert_secret: SecretStr | None = None
