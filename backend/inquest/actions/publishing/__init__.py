"""Publishes postmortems, to a folder or to Outline."""

from inquest.actions.publishing.destination import Destination, Document, NumberTakenError
from inquest.settings.config import Config

__all__ = ["Destination", "Document", "NumberTakenError", "destination_of"]


def destination_of(config: Config) -> Destination:
    settings = config.postmortems
    if settings.outline:
        from inquest.actions.publishing.outline import Outline

        return Outline(settings.outline, settings.prefix)
    from inquest.actions.publishing.folder import Folder

    return Folder(settings.folder or config.environment.home / "postmortems", settings.prefix)
