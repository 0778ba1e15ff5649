"""The sandbox on Linux: fresh namespaces around a read-only view of the system's programs."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock
from uv import find_uv_bin

from inquest.domain.lab import CommandResult
from inquest.lab.environment.indexes import index_settings
from inquest.lab.sandbox import contract
from inquest.lab.sandbox.containment import command_result, require_installed
from inquest.lab.sandbox.contract import ENVIRONMENT, INPUTS, PROJECT, RESULTS, USER_ID, Finished, Job, Recipe
from inquest.lab.sandbox.host import Program, find_program, interpreter_at, interpreter_for
from inquest.lab.sandbox.watchdog import watch
from inquest.settings.lab import LabSettings

_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--uid", str(USER_ID), "--gid", str(USER_ID), "--cap-drop", "ALL"),
    *("--die-with-parent", "--new-session", "--hostname", "sandbox"),
    *("--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"),
)
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
_HARMLESS_SETTINGS = ("alternatives", "ld.so.cache", "ssl/certs", "pki/tls/certs", "pki/ca-trust", "mime.types")
_OWN_SETTINGS = {
    "passwd": f"sandbox:x:{USER_ID}:{USER_ID}::/tmp:/bin/sh\n",
    "group": f"sandbox:x:{USER_ID}:\n",
    "hosts": "127.0.0.1 localhost sandbox\n",
}
_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")


def why_unusable() -> str | None:
    if shutil.which("bwrap") is None:
        return "bubblewrap is not installed"
    trial = subprocess.run(["bwrap", *_ISOLATION, *_read_only(_SYSTEM), "true"], capture_output=True, text=True)
    return f"bubblewrap cannot start ({' '.join(trial.stderr.split())})" if trial.returncode else None


@dataclass(frozen=True)
class _View:
    """What an environment adds to the sandbox."""

    options: tuple[str, ...]
    path: tuple[str, ...]


class Bubblewrap:
    name = "bubblewrap"

    def __init__(
        self,
        settings: LabSettings,
        cache: Path,
        downloads: Path,
        host_python: Path | None,
        is_cancelled: Callable[[], bool],
    ) -> None:
        self.host_python = host_python
        self._settings = settings
        self._environments = cache / "environments"
        self._downloads = downloads
        self._is_cancelled = is_cancelled
        self._views: dict[str, _View] = {}

    def prepare(self, recipe: Recipe, export: Callable[[], Path]) -> str:
        python = self._interpreter(recipe)
        key = recipe.key(str(python.path) if python else "")
        if key in self._views:
            return key
        view = self._view(python, [find_program(name, self._settings.mounts) for name in recipe.programs])
        folder = self._environments / key
        self._environments.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not (folder.with_suffix(".built").exists() and folder.is_dir()):
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                if recipe.script:
                    require_installed(self._install(recipe, view, python, folder, export()))
            # A cache entry's age counts from its last use.
            for entry in (folder, folder.with_suffix(".built")):
                entry.touch()
        self._views[key] = replace(view, options=(*view.options, "--ro-bind", str(folder), ENVIRONMENT))
        return key

    def run(self, environment: str, job: Job) -> Finished:
        return self._execute(self._views[environment], job)

    def _interpreter(self, recipe: Recipe) -> Program | None:
        if self.host_python:
            return interpreter_at(self.host_python)
        return None if recipe.python is None else interpreter_for(recipe.python)

    def _view(self, python: Program | None, programs: list[Program]) -> _View:
        programs = [python, *programs] if python else programs
        folders = [*(folder for program in programs for folder in program.folders), *self._settings.mounts]
        options = _read_only(folders)
        path = [*(str(program.path.parent) for program in programs), *(f"{m}/bin" for m in self._settings.mounts)]
        path = [*contract.ENVIRONMENT_PATH, *path, *_SYSTEM_PATH]
        if python and self.host_python and (python.path.parent / "python").resolve() != python.path.resolve():
            options += ["--symlink", str(python.path), "/sandbox/bin/python"]
            path.insert(0, "/sandbox/bin")
        return _View(tuple(options), tuple(dict.fromkeys(path)))

    def _install(self, recipe: Recipe, view: _View, python: Program | None, folder: Path, tree: Path) -> CommandResult:
        indexes = index_settings()
        self._downloads.mkdir(parents=True, exist_ok=True)
        self._downloads.touch()
        options = [
            *("--share-net", "--bind", str(folder), ENVIRONMENT, "--bind", str(self._downloads), "/sandbox/downloads"),
            *("--ro-bind", find_uv_bin(), "/sandbox/uv"),
            *_read_only(["/etc/resolv.conf", "/etc/hosts", *indexes.files.values(), *indexes.folders]),
        ]
        variables = {
            **indexes.variables(with_folders=True),
            **{name: str(file) for name, file in indexes.files.items()},
            "UV": "/sandbox/uv",
            "PYTHON": str(python.path) if python else "",
            "XDG_CACHE_HOME": "/sandbox/downloads",
        }
        job = Job(["sh", "-ec", recipe.script], tree, lambda: self._settings.install_seconds, recipe.folder, variables)
        return self._execute(replace(view, options=(*view.options, *options)), job).result

    def _execute(self, view: _View, job: Job) -> Finished:
        with tempfile.TemporaryDirectory(prefix="inquest-job-", ignore_cleanup_errors=True) as name:
            stage = Path(name)
            for folder, files in (("inputs", job.inputs), ("etc", _OWN_SETTINGS), ("results", {})):
                (stage / folder).mkdir()
                for file, text in files.items():
                    (stage / folder / file).write_text(text, encoding="utf-8")
            options = [
                *_ISOLATION,
                *_read_only([*_SYSTEM, *(f"/etc/{entry}" for entry in _HARMLESS_SETTINGS)]),
                *(part for file in _OWN_SETTINGS for part in ("--ro-bind", f"{stage}/etc/{file}", f"/etc/{file}")),
                *view.options,
                *("--bind", str(job.tree), PROJECT, "--bind", f"{stage}/results", RESULTS),
                *("--ro-bind", f"{stage}/inputs", INPUTS, "--symlink", "env/node_modules", "/sandbox/node_modules"),
                *("--remount-ro", "/", "--chdir", str(Path(PROJECT, job.folder))),
            ]
            variables = {**contract.BASE_VARIABLES, "PATH": ":".join(view.path), **job.variables}
            return Finished(self._supervise(options, job, variables), _regular_files(stage / "results"))

    def _supervise(self, options: list[str], job: Job, variables: dict[str, str]) -> CommandResult:
        started = time.monotonic()
        reading, writing = os.pipe()
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as hidden, os.fdopen(reading) as info:
            # Variables may hold an index's password, which a command line would show to every user.
            hidden.write(b"".join(os.fsencode(f"--setenv\0{name}\0{value}\0") for name, value in variables.items()))
            hidden.seek(0)
            channels = ["--args", str(hidden.fileno()), "--info-fd", str(writing)]
            process = subprocess.Popen(
                [shutil.which("bwrap") or "bwrap", *options, *channels, "--", *job.argv],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env={},
                pass_fds=(writing, hidden.fileno()),
            )
            os.close(writing)
            first = json.loads(info.read() or "{}").get("child-pid", process.pid)
            try:
                size = lambda: os.fstat(output.fileno()).st_size  # noqa: E731
                limit = watch(
                    process, Path(f"/proc/{first}/root"), size, job.time_limit, self._settings, self._is_cancelled
                )
            finally:
                if process.poll() is None:
                    # The death of a PID namespace's first process ends all the others.
                    with suppress(ProcessLookupError):
                        os.kill(first, signal.SIGKILL)
                process.wait()
            output.seek(0)
            printed = output.read(contract.MAX_OUTPUT_BYTES)
        return command_result(process.returncode, printed, time.monotonic() - started, limit)


def _read_only(paths: Iterable[str | Path]) -> list[str]:
    """Mount each path at its own name, unless the system's folders or another of the paths already hold it."""
    wanted = dict.fromkeys(map(Path, paths))
    covering = {*wanted, *map(Path, _SYSTEM)}
    return [
        part for path in wanted if covering.isdisjoint(path.parents) for part in ("--ro-bind-try", str(path), str(path))
    ]


def _regular_files(folder: Path) -> dict[str, bytes]:
    """A link that the job planted must not make Inquest read a file of this machine."""
    files = [file for file in folder.iterdir() if not file.is_symlink() and file.is_file()]
    return {file.name: file.read_bytes() for file in files if file.stat().st_size <= contract.MAX_RESULT_BYTES}
