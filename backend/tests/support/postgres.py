"""A real PostgreSQL server on loopback, in a folder of its own."""

import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

from tests.support.waiting import free_port, require_program


class PostgresServer:
    def __init__(self):
        self.port = free_port()
        self._programs = Path(require_program("initdb")).parent
        # PostgreSQL refuses to run as root, and pytest's folders are closed to other users.
        self._user = "nobody" if os.geteuid() == 0 else None
        self._folder = Path(tempfile.mkdtemp(prefix="inquest-postgres-"))

    def __enter__(self):
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C.UTF-8")
        with (self._folder / "data/postgresql.conf").open("a") as settings:
            settings.write(f"port = {self.port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\n")
            settings.write("fsync = off\nmax_connections = 300\nshared_preload_libraries = pg_stat_statements\n")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--timeout=120", f"--log={self._folder}/log")

    def stop(self):
        """As a crash does: with no goodbye to clients, and recovery at the next start."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def create_database(self):
        """The URL of a new, empty database."""
        name = f"test_{uuid.uuid4().hex}"
        self._run("createdb", "--host=127.0.0.1", f"--port={self.port}", "--username=postgres", name)
        return f"postgresql://postgres@127.0.0.1:{self.port}/{name}"

    def _run(self, program, *arguments):
        done = subprocess.run(
            [self._programs / program, *arguments],
            user=self._user,
            cwd=self._folder,
            env={"PGDATA": str(self._folder / "data"), "PATH": os.defpath},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
