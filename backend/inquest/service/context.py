"""What every door holds: the configuration and the open store."""

import getpass
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from inquest.domain.access import User
from inquest.settings.config import Config
from inquest.store.database import Database
from inquest.store.schema import open_database


@dataclass
class Context:
    config: Config
    database: Database
    url: str | None = None
    """Where people reach the web app, when this process knows."""
    default_since: str | None = None
    default_until: str | None = None
    """From `serve --since` and `--until`, for requests that name no time."""
    dispatch: Callable[[str], None] = lambda investigation_id: None
    """Hurries a queued investigation to a worker. Workers also look for themselves, so a lost call only delays."""

    def link(self, investigation_id: str) -> str | None:
        return self.url and f"{self.url}/investigations/{investigation_id}"


@contextmanager
def open_context(config: Config) -> Iterator[Context]:
    with closing(open_database(config.environment)) as database:
        yield Context(config, database, config.server.public_url)


def local_user() -> User:
    """Whoever runs the program. They own the store, so no role or limit could bind them."""
    try:
        return User(name=getpass.getuser())
    except (KeyError, OSError):
        return User(name="local")
