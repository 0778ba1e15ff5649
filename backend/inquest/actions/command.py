"""Runs an approved command: as an argument list, with no shell, and with only the credentials meant for it."""

import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from inquest.domain.actions import ActionResult
from inquest.domain.errors import BadInputError
from inquest.domain.masking import mask
from inquest.settings.project import Project
from inquest.settings.section import secret_from

_READ_BYTES = 1 << 20
_KEPT_CHARACTERS = 20_000


def environment_for(project: Project, program: str) -> dict[str, str]:
    """Raises when the command could not start, so that this is known before its one run is spent."""
    settings = project.remediation
    reading = set(_named_variables(project.model_dump(exclude={"remediation"})))
    if shared := sorted(reading.intersection(settings.secret_env)):
        raise BadInputError(f"{shared[0]} is also a source's credential; give remediation a credential of its own.")
    secrets = {name: secret_from(name) for name in settings.secret_env}
    environment = {"PATH": os.environ.get("PATH", os.defpath), **settings.variables, **secrets}
    if shutil.which(program, path=environment["PATH"]) is None:
        raise BadInputError(f"The program {program} is not installed here; install it, or give its full path.")
    return environment


def run_command(words: list[str], environment: dict[str, str], timeout: float) -> ActionResult:
    # An empty home keeps a tool from picking up whatever credentials this account has.
    with tempfile.TemporaryDirectory(prefix="inquest-command-") as home, tempfile.TemporaryFile() as output:
        try:
            process = subprocess.Popen(
                words,
                executable=Path(shutil.which(words[0], path=environment["PATH"]) or words[0]).absolute(),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=home,
                env={"HOME": home, **environment},
                start_new_session=True,
            )
        except OSError as error:
            ending, status = f"could not start ({error.strerror})", None
        else:
            status = _wait(process, timeout)
            ending = f"was stopped after {timeout:g} s" if status is None else f"ended with status {status}"
        summary = mask(f"{shlex.join(words)} {ending}.")
        return ActionResult(succeeded=status == 0, summary=summary, output=_excerpt(output), is_final=True)


def _wait(process: "subprocess.Popen[bytes]", timeout: float) -> int | None:
    try:
        return process.wait(timeout)
    except subprocess.TimeoutExpired:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        return None


def _excerpt(output: IO[bytes]) -> str:
    output.seek(max(0, output.seek(0, os.SEEK_END) - _READ_BYTES))
    text = mask(output.read(_READ_BYTES).decode(errors="replace").replace("\0", "")).strip()
    return text if len(text) <= _KEPT_CHARACTERS else f"[Only the end is kept]\n{text[-_KEPT_CHARACTERS:]}"


def _named_variables(settings: dict[str, Any]) -> Iterator[str]:
    for key, value in settings.items():
        if key.endswith("_env") and value:
            yield from [value] if isinstance(value, str) else value
        elif isinstance(value, dict):
            yield from _named_variables(value)
