"""Files that people hand to the server. Requests name them by id, never by path."""

import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from inquest.domain.base import Model
from inquest.domain.errors import BadInputError, NotFoundError
from inquest.service.context import Context
from inquest.settings.project import Project

UploadKind = Literal["logs", "metrics", "traces", "repro", "data"]


class Upload(Model):
    id: str
    kind: UploadKind
    name: str
    size: int


def uploads_folder(context: Context) -> Path:
    return context.config.environment.home / "uploads"


@contextmanager
def receiving(context: Context, kind: UploadKind, name: str) -> Iterator[tuple[str, Path]]:
    """A new upload's id, and the file to write. Nothing is kept if the block fails."""
    upload_id = secrets.token_hex(16)
    folder = uploads_folder(context) / upload_id
    plain_name = re.sub(r"[^\w.-]", "_", re.split(r"[/\\]", name)[-1]).lstrip(".-")[-60:] or kind
    try:
        (folder / kind).mkdir(parents=True)
        yield upload_id, folder / kind / plain_name
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def uploaded_file(context: Context, upload_id: str) -> Path:
    """Its folder is named after its kind."""
    if re.fullmatch(r"[0-9a-f]{32}", upload_id):
        for file in (uploads_folder(context) / upload_id).glob("*/*"):
            return file
    raise NotFoundError(f"There is no upload {upload_id[:40]!r}; upload the file again.")


def with_uploads(context: Context, project: Project, upload_ids: list[str]) -> Project:
    """Uploaded telemetry joins the project's own; an uploaded reproduction replaces it."""
    files = [uploaded_file(context, upload_id) for upload_id in dict.fromkeys(upload_ids)]
    project = project.model_copy(deep=True)
    if sum(file.parent.name == "repro" for file in files) > 1:
        raise BadInputError("An investigation takes one reproduction; remove the others.")
    for file in files:
        if file.parent.name == "repro":
            project.repro = file
        elif file.parent.name == "data":
            raise BadInputError(
                f"{file.name} was uploaded as data for questions; upload it as logs, metrics or traces."
            )
        else:
            setattr(project, file.parent.name, [*getattr(project, file.parent.name), file])
    return project
