"""Real git repositories for tests."""

import os
import subprocess
import textwrap
from datetime import UTC, datetime, timedelta


class RepoBuilder:
    def __init__(self, path):
        self.path = path
        self.clock = datetime(2026, 3, 1, 9, tzinfo=UTC)
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main")

    def git(self, *arguments):
        identity = {"NAME": "Developer", "EMAIL": "developer@example.com", "DATE": self.clock.isoformat()}
        variables = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in identity.items()}
        environment = {**os.environ, **variables, "GIT_CONFIG_GLOBAL": os.devnull}
        done = subprocess.run(["git", *arguments], cwd=self.path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, subject, files, at=None):
        """Write the files (None deletes one) and commit them, an hour after the last commit."""
        self.clock = at or self.clock + timedelta(hours=1)
        for name, text in files.items():
            file = self.path / name
            if text is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(textwrap.dedent(text).lstrip("\n"))
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", subject)
        return self.git("rev-parse", "HEAD")
