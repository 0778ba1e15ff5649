"""Throwaway servers. They start inside a trial's own sandbox, so nothing else reaches them and no state outlives it."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field

from inquest.settings.lab import LabSettings, ThrowawayService

SETUP_FAILED = "The lab's set-up failed:"
_READY_ATTEMPTS = 1200


@dataclass(frozen=True)
class _Server:
    command: str
    ready: str
    program: str | None = None
    variables: dict[str, str] = field(default_factory=dict)


_KNOWN = {
    "postgresql": _Server(
        'PATH="$PATH:$(ls -d /usr/lib/postgresql/*/bin | tail -n 1)"; '
        "initdb --no-sync --auth=trust --username=postgres --encoding=UTF8 /tmp/postgresql && "
        "exec postgres -D /tmp/postgresql -F -k /tmp -h 127.0.0.1 -c shared_buffers=16MB",
        "grep -q '^ready' /tmp/postgresql/postmaster.pid",
        "postgres",
        {
            "DATABASE_URL": "postgresql://postgres@127.0.0.1:5432/postgres",
            "PGHOST": "127.0.0.1",
            "PGUSER": "postgres",
        },
    ),
    "redis": _Server(
        "exec redis-server --bind 127.0.0.1 --save '' --dir /tmp",
        "redis-cli ping",
        "redis-server",
        {"REDIS_URL": "redis://127.0.0.1:6379/0"},
    ),
}


def programs_for(services: Sequence[ThrowawayService]) -> list[str]:
    return [program for service in services if (program := _server(service).program)]


def variables_for(settings: LabSettings) -> dict[str, str]:
    offered = {name: value for service in settings.services for name, value in _server(service).variables.items()}
    return offered | settings.variables


def after_setup(argv: Sequence[str], settings: LabSettings) -> list[str]:
    """The command, preceded by the project's services and set-up commands."""
    if not settings.services and not settings.setup:
        return list(argv)
    servers = list(enumerate(map(_server, settings.services)))
    lines = [f'fail() {{ cat "$2"; echo "{SETUP_FAILED} $1"; exit 125; }}']
    lines += [f"({server.command}) >/tmp/service-{n}.log 2>&1 & service_{n}=$!" for n, server in servers]
    for number, server in servers:
        message = shlex.quote(f"{server.program or server.command} did not start")
        lines.append(
            f"tries=0; until ({server.ready}) >/dev/null 2>&1; do tries=$((tries + 1)); sleep 0.05; "
            f"kill -0 $service_{number} && [ $tries -lt {_READY_ATTEMPTS} ] "
            f"|| fail {message} /tmp/service-{number}.log; done"
        )
    lines += [f"({step}\n) >/tmp/setup.log 2>&1 || fail {shlex.quote(step)} /tmp/setup.log" for step in settings.setup]
    return ["sh", "-c", "\n".join([*lines, '"$@"']), "sh", *argv]


def _server(service: ThrowawayService) -> _Server:
    return _KNOWN.get(service.kind) or _Server(service.command or "", service.ready or "")
