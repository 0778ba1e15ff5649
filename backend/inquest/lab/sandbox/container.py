"""One short-lived container. Files are copied in and out, so that Docker Desktop and remote engines work."""

import io
import re
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

from docker import DockerClient
from docker.errors import APIError
from docker.models.containers import Container

from inquest.domain.errors import CancelledError
from inquest.domain.lab import CommandResult, Containment
from inquest.lab.sandbox import contract
from inquest.lab.sandbox.containment import command_result
from inquest.lab.sandbox.contract import ENVIRONMENT, INPUTS, PROJECT, RESULTS, USER_ID, Job

LABEL = "inquest.sandbox"
_COUNTERS = "cgroup-counters"
_POLL_SECONDS = 0.25
# Only shell builtins follow the job, since it may have left no room for another process.
# The counters are writable by all, since an image may keep those of a step that ran as root.
_WRAPPER = f"""\
"$@"; status=$?
kill -9 -1 2>/dev/null
umask 0
for file in pids.events pids/pids.events memory.events memory/memory.oom_control; do
  [ ! -r /sys/fs/cgroup/$file ] || while read -r line; do echo "$file $line"; done </sys/fs/cgroup/$file
done >{RESULTS}/{_COUNTERS}
exit $status"""
_LIMITS: dict[Containment, bytes] = {"memory": rb"oom_kill [1-9]", "processes": rb"pids\.events max [1-9]"}


@contextmanager
def started(client: DockerClient, image: str, **options: Any) -> Iterator[Container]:
    """The container lives as long as our connection to its input, so that not even a crash leaves it behind."""
    container = client.containers.create(
        image,
        entrypoint=["cat"],
        command=[],
        stdin_open=True,
        auto_remove=True,
        healthcheck={"test": ["NONE"]},
        labels={LABEL: ""},
        **options,
    )
    try:
        with closing(container.attach_socket(params={"stdin": 1, "stream": 1})):
            container.start()
            try:
                yield container
            finally:
                _remove(container)
    finally:
        _remove(container)


def copy_in(container: Container, tree: Path, files: Mapping[str, bytes]) -> None:
    """`files` are named by their absolute paths."""

    def owned(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        entry.uid = entry.gid = USER_ID
        entry.uname = entry.gname = ""
        return entry

    def entry(path: str, kind: bytes, size: int = 0, link: str = "") -> tarfile.TarInfo:
        info = tarfile.TarInfo(path.lstrip("/"))
        info.type, info.size, info.linkname, info.mode = kind, size, link, 0o755
        return owned(info)

    with tempfile.TemporaryFile() as file:
        with tarfile.open(fileobj=file, mode="w") as archive:
            for folder in ("/sandbox", ENVIRONMENT, INPUTS, RESULTS):
                archive.addfile(entry(folder, tarfile.DIRTYPE))
            archive.addfile(entry("/sandbox/node_modules", tarfile.SYMTYPE, link="env/node_modules"))
            archive.add(tree, PROJECT.lstrip("/"), filter=owned)
            for path, data in files.items():
                archive.addfile(entry(path, tarfile.REGTYPE, len(data)), io.BytesIO(data))
        file.seek(0)
        container.put_archive("/", file)


def execute(
    client: DockerClient, container: Container, job: Job, is_cancelled: Callable[[], bool]
) -> tuple[CommandResult, dict[str, bytes]]:
    declared = dict(item.partition("=")[::2] for item in container.attrs["Config"].get("Env") or [])
    path = ":".join([*contract.ENVIRONMENT_PATH, declared.get("PATH", "/usr/local/bin:/usr/bin:/bin")])
    began, output = time.monotonic(), bytearray()
    process = client.api.exec_create(
        container.id,
        ["sh", "-c", _WRAPPER, "sh", *job.argv],
        environment={**contract.BASE_VARIABLES, "PATH": path, **job.variables},
        workdir=str(PurePosixPath(PROJECT, job.folder)),
    )["Id"]

    def read() -> None:
        for chunk in client.api.exec_start(process, stream=True):
            output.extend(chunk)
            if len(output) > contract.MAX_OUTPUT_BYTES:
                return

    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(read)
        try:
            while wait([reading], _POLL_SECONDS).not_done and time.monotonic() - began < job.time_limit():
                if is_cancelled():
                    raise CancelledError("The run was cancelled.")
            has_ended, seconds, files = reading.done(), time.monotonic() - began, _results(container)
        finally:
            if not reading.done():
                _remove(container)
    limit: Containment | None = "output" if len(output) > contract.MAX_OUTPUT_BYTES else None if has_ended else "time"
    status = 137 if limit else client.api.exec_inspect(process)["ExitCode"]
    counters = files.pop(_COUNTERS, b"")
    limit = limit or next((name for name, sign in _LIMITS.items() if re.search(sign, counters)), None)
    return command_result(1 if status is None else status, bytes(output), seconds, limit), files


def _results(container: Container) -> dict[str, bytes]:
    data = bytearray()
    with suppress(APIError, tarfile.TarError):
        for chunk in container.get_archive(RESULTS)[0]:
            data.extend(chunk)
            if len(data) > 2 * contract.MAX_RESULT_BYTES:
                return {}
        with tarfile.open(fileobj=io.BytesIO(data)) as archive:
            members = [(PurePosixPath(each.name).name, archive.extractfile(each)) for each in archive if each.isfile()]
            return {name: content.read() for name, content in members if content}
    return {}


def _remove(container: Container) -> None:
    with suppress(APIError):
        container.remove(force=True, v=True)
