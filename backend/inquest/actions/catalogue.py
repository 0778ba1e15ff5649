"""Chooses a command for a cause. Its words come from the configuration, and its arguments from the evidence."""

import hashlib
import json
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from ipaddress import ip_address, ip_network

from inquest.domain.actions import Offer
from inquest.domain.errors import BadInputError
from inquest.domain.evidence import Evidence
from inquest.domain.report import RootCause
from inquest.settings.remediation import PLACEHOLDER, Command, RemediationSettings

# No name can hold a space or a shell's character, or begin like an option.
_KUBERNETES_NAME = re.compile(r"[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?")
_PLAIN_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,252}")
_NAMES = {"host": _PLAIN_NAME, "service": _PLAIN_NAME, "process": _PLAIN_NAME}
_POD_SUFFIXES = {"deployment": r"-[a-z0-9]{6,10}-[a-z0-9]{5}", "statefulset": r"-\d+"}
_ADDRESS = re.compile(r"[0-9A-Fa-f:.]+")


def suiting_commands(settings: RemediationSettings, cause: RootCause) -> Iterator[Command]:
    for command in settings.commands.values() or _suggestions():
        has_arguments = all(name in cause.subjects for name in command.arguments)
        if cause.kind in command.causes and has_arguments and not cause.subjects.keys() & set(command.unless):
            yield command


def offer_command(command: Command, cause: RootCause, observed: list[Evidence], *, executable: bool) -> Offer:
    """Raises BadInputError when an argument is of the wrong type, is not allowed, or stands in none of the quotes."""
    values = {name: cause.subjects[name] for name in command.arguments}
    grounds = []
    for name, value in values.items():
        if not (_is_address(value) if name == "address" else _NAMES.get(name, _KUBERNETES_NAME).fullmatch(value)):
            raise BadInputError(f"{value[:80]!r} is no {name} that a command may take.")
        if not _is_allowed(command, name, value):
            raise BadInputError(f"The catalogue does not allow the {name} {value}.")
        quoted = [item.id for item in observed if _stands_in(item.quote, name, value)]
        if not quoted:
            raise BadInputError(f"The {name} {value} stands in none of the evidence.")
        grounds.append(f"The {name} {value} stands in {', '.join(quoted)}.")
    title, *words = (PLACEHOLDER.sub(lambda found: values[found[1]], word) for word in (command.title, *command.run))
    return Offer(
        kind="command",
        digest=hashlib.sha256(json.dumps(words).encode()).hexdigest(),
        title=title,
        body=" ".join([cause.summary, *grounds]),
        command=words,
        executable=executable,
    )


def _stands_in(quote: str, name: str, value: str) -> bool:
    """As a whole name, not as part of a longer one. A workload is also named by one of its pods."""
    of_a_pod = _POD_SUFFIXES.get(name, "")
    continuation = r"[\w-]|\.\w|:[\w:]" if ":" in value else r"[\w-]|\.\w"
    return re.search(rf"(?<![\w.-]){re.escape(value)}({of_a_pod})?(?!{continuation})", quote) is not None


def _is_address(value: str) -> bool:
    try:
        # Python accepts any text after a percent sign as the zone of an IPv6 address, hence the pattern.
        address = ip_address(value if _ADDRESS.fullmatch(value) else "")
    except ValueError:
        return False
    is_disguised = getattr(address, "ipv4_mapped", None) is not None
    return not (is_disguised or address.is_loopback or address.is_unspecified or address.is_multicast)


def _is_allowed(command: Command, name: str, value: str) -> bool:
    def is_among(patterns: list[str]) -> bool:
        if name == "address":
            return any(ip_address(value) in ip_network(network) for network in patterns)
        return any(fnmatchcase(value, pattern) for pattern in patterns)

    is_wanted = all(is_among(patterns) for limited, patterns in command.only.items() if limited == name)
    return is_wanted and not any(is_among(patterns) for limited, patterns in command.never.items() if limited == name)


def _suggestions() -> Iterator[Command]:
    """Shown to a project that has no catalogue. They are never run, since execution needs one."""
    for program, network in (("iptables", "0.0.0.0/0"), ("ip6tables", "::/0")):
        block = [program, "--insert", "INPUT", "--source", "{address}", "--jump", "DROP"]
        yield Command(title="Block {address}", run=block, causes=["traffic"], only={"address": [network]})
    deployment = ["deployment/{deployment}", "--namespace", "{namespace}"]
    roll_back, restart = (["kubectl", "rollout", verb, *deployment] for verb in ("undo", "restart"))
    yield Command(title="Roll back {deployment}", run=roll_back, causes=["change"], unless=["setting"])
    yield Command(title="Restart {deployment}", run=restart, causes=["service"], unless=["host"])
