"""A bare copy of a remote repository, kept in the cache."""

import hashlib
import os
import re
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from inquest.domain.errors import SourceError
from inquest.domain.masking import mask
from inquest.sources.git import run_git

_FIRST_FETCH_SECONDS = 1800
_REFRESH_SECONDS = 60
# Inquest's own branches exist only here, so pruning must pass them by.
_REFSPECS = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*", "^refs/heads/inquest/*")
_TOKEN_HELPER = '!f() { echo username=x-access-token; echo "password=$INQUEST_GIT_TOKEN"; }; f'


def is_git_url(text: str) -> bool:
    return re.match(r"(?:https?|ssh|git|file)://|\w[\w.-]*@[\w.-]+:", text) is not None


def repository_name(location: str) -> str:
    """The last part of a path or URL, fit to name a project or a folder."""
    last = re.split(r"[/:]", location.rstrip("/").removesuffix(".git").rstrip("/"))[-1]
    return re.sub(r"[^\w-]+", "-", last).strip("-")[:60] or "project"


class Mirror:
    def __init__(self, url: str, cache: Path) -> None:
        self._url = url
        self.path = cache / "mirrors" / f"{repository_name(url)}-{hashlib.sha256(url.encode()).hexdigest()[:12]}.git"
        self._marker = self.path / "fetched"

    @property
    def is_filled(self) -> bool:
        return self._marker.exists()

    def refresh(self, token: str | None = None) -> None:
        """Raises SourceError when the remote cannot be read, and then leaves the copy as it was."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{self.path}.lock"):
                run_git(self.path, "init", "-q", "--bare", "--template=")
                advertised = self._ask_remote(token, _REFRESH_SECONDS, "ls-remote", "--symref", "--", self._url, "HEAD")
                seconds = _REFRESH_SECONDS if self.is_filled else _FIRST_FETCH_SECONDS
                self._ask_remote(token, seconds, "fetch", "-q", "--prune", "--no-tags", "--", self._url, *_REFSPECS)
                if default := re.search(r"^ref: (refs/heads/\S+)\tHEAD", advertised, re.MULTILINE):
                    run_git(self.path, "symbolic-ref", "HEAD", default[1])
                    run_git(self.path, "symbolic-ref", "refs/remotes/origin/HEAD", default[1])
                self._marker.touch()
        except OSError as error:
            raise SourceError(f"Cannot write {self.path} ({error.strerror}); set INQUEST_CACHE.") from error

    def _ask_remote(self, token: str | None, seconds: float, *arguments: str) -> str:
        """Unlike `run_git`, this keeps the user's own settings: their credentials, proxies and SSH keys are needed."""
        # Without automatic collection, a force-push cannot take away the commits that a run is working on.
        settings = [f"core.hooksPath={os.devnull}", "gc.auto=0", "maintenance.auto=false"]
        variables = {"GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file", "LC_ALL": "C"}
        if token:
            settings += ["credential.helper=", f"credential.helper={_TOKEN_HELPER}"]
            variables["INQUEST_GIT_TOKEN"] = token
        options = [part for setting in settings for part in ("-c", setting)]
        # In a session of its own, SSH has no terminal to ask a question on.
        with subprocess.Popen(
            ["git", f"--git-dir={self.path}", *options, *arguments],
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
            start_new_session=True,
        ) as git:
            try:
                output, complaint = git.communicate(timeout=seconds)
            except subprocess.TimeoutExpired:
                output, complaint = "", f"no answer in {seconds} s"
            finally:
                if git.returncode is None:
                    with suppress(ProcessLookupError):
                        os.killpg(git.pid, signal.SIGTERM)
        if git.returncode:
            reason = complaint.strip().partition("\n")[0].removeprefix("fatal: ").rstrip(".")
            raise SourceError(mask(f"Cannot fetch {self._url} ({reason}); check the URL, and that git has access."))
        return output
