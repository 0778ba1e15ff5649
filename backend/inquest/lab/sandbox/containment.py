"""Names the wall of the sandbox that a command ran into, and keeps its output within bounds."""

import re
from pathlib import Path

from inquest.domain.errors import SourceError
from inquest.domain.lab import CommandResult, Containment
from inquest.domain.masking import mask

_KEPT_BYTES = 2**20
_NO_NETWORK = re.compile(
    r"Network is unreachable|Connection refused|Temporary failure in name resolution|Name or service not known"
    r"|ENETUNREACH|ECONNREFUSED|EAI_AGAIN"
)
_NO_FILE = re.compile(r"^.*(?:No such file|Permission denied|ENOENT|EACCES).*$", re.MULTILINE)
_EXPLANATIONS: dict[Containment, str] = {
    "network": "it tried to reach the network, which the sandbox does not have; declare what it needs in lab.services",
    "home folder": "it tried to read the home folder, which the sandbox hides; name what it needs in lab.mounts",
    "processes": "it was stopped at the limit on processes; raise lab.processes if it needs more",
    "memory": "it was stopped at the limit on memory; raise lab.memory_mb if it needs more",
    "time": "it did not end within the time limit; raise lab.trial_seconds or lab.suite_seconds if it is only slow",
    "output": "it was stopped at the limit on output; make it print less",
}


def explain(containment: Containment) -> str:
    return _EXPLANATIONS[containment]


def command_result(exit_code: int, output: bytes, seconds: float, limit: Containment | None) -> CommandResult:
    if len(output) > 2 * _KEPT_BYTES:
        omission = f"\n[{len(output) - 2 * _KEPT_BYTES} bytes left out]\n".encode()
        output = output[:_KEPT_BYTES] + omission + output[-_KEPT_BYTES:]
    text = output.decode(errors="replace")
    contained = limit or (_wall_named_in(text) if exit_code else None)
    return CommandResult(exit_code=exit_code, output=text, seconds=round(seconds, 2), contained=contained)


def require_installed(result: CommandResult) -> None:
    if result.contained == "time":
        raise SourceError("Installing the project's dependencies took too long; raise lab.install_seconds.")
    if result.exit_code:
        ending = mask(" ".join(result.output.split()))[-500:]
        raise SourceError(f"Installing the project's dependencies failed ({ending}); pass --python or set lab.install.")


def _wall_named_in(output: str) -> Containment | None:
    """A missing network or folder kills nothing, so only the command's own complaint reveals it."""
    if _NO_NETWORK.search(output):
        return "network"
    home = f"{Path.home()}/"
    return "home folder" if any(home in line for line in _NO_FILE.findall(output)) else None
