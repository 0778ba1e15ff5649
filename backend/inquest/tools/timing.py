"""Reads the start of the trouble from the engineer's own words."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from inquest.domain.errors import InquestError
from inquest.sources.times import find_time
from inquest.tools.course import measured_start
from inquest.tools.logs import log_index
from inquest.tools.telemetry import telemetry
from inquest.tools.workspace import Workspace

_QUOTED = re.compile(r"""(?<!\w)(?:'[^'\n]*'|"[^"\n]*"|“[^”\n]*”|`[^`]*`)(?!\w)""")
_LONGEST_TROUBLE = timedelta(days=90)


def described_start(workspace: Workspace) -> datetime | None:
    """A time without a date is placed by the files, which may be days old; live sources are asked about now."""
    project, reference = workspace.project, workspace.incident.until or datetime.now(UTC)
    is_live = bool(project.sources.model_dump(exclude_defaults=True))
    if not is_live and not workspace.incident.until:
        with suppress(InquestError):
            covered = log_index(workspace).coverage() if project.logs else telemetry(workspace).coverage
            if not covered:
                return None
            reference = max((part.end for part in covered if part.end), default=reference)
    # A date inside a quoted example, or far from all the data, is part of the symptom and not its start.
    start = find_time(_QUOTED.sub(" ", workspace.incident.description), reference, project.timezone)
    if start and abs(reference - start) > _LONGEST_TROUBLE:
        return None
    return start if is_live else measured_start(workspace, start)
