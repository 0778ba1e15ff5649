"""Finds interpreters and programs on this machine, and the folders that a sandbox must show for them to run."""

import os
import platform
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from packaging.specifiers import SpecifierSet
from uv import find_uv_bin

from inquest.domain.errors import SourceError


@dataclass(frozen=True)
class Program:
    path: Path
    folders: tuple[Path, ...]


@cache
def interpreter_at(python: Path) -> Program:
    # Without `site`, no .pth file runs, and so no code of the project.
    question = [str(python), "-I", "-S", "-c", "import sys; print(sys.executable); print(sys.base_prefix)"]
    try:
        answer = subprocess.run(question, capture_output=True, text=True, check=True, timeout=60, cwd="/")
        executable, base = map(Path, answer.stdout.splitlines())
    except (OSError, subprocess.SubprocessError, ValueError) as error:
        raise SourceError(f"{python} is not a working Python interpreter; pass --python another.") from error
    links = [executable]
    while links[-1].is_symlink():
        links.append(Path(os.path.normpath(links[-1].parent / links[-1].readlink())))
    return Program(executable, (*_parts_of(base), *(folder for link in links for folder in _installation(link))))


@cache
def interpreter_for(versions: str) -> Program:
    """Inquest's own Python when it will do, or else the best that uv finds."""
    own = Path(sys.executable).resolve()
    if SpecifierSet(versions).contains(platform.python_version(), prereleases=True):
        return interpreter_at(own)
    search = [find_uv_bin(), "python", "find", "--system", "--no-project", "--no-config", versions]
    pyenv = sorted(Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv")).glob("versions/*/bin"))
    path = os.pathsep.join([*map(str, pyenv), os.environ.get("PATH", os.defpath)])
    found = subprocess.run(search, capture_output=True, text=True, cwd="/", env={**os.environ, "PATH": path})
    if found.returncode:
        raise SourceError(f"The project needs Python {versions}, which is not installed; install it or pass --python.")
    return interpreter_at(Path(found.stdout.strip()).resolve())


def find_program(name: str, mounts: list[Path]) -> Program:
    debian_postgres = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = [*(mount / "bin" for mount in mounts), os.environ.get("PATH", os.defpath), *debian_postgres]
    found = shutil.which(name, path=os.pathsep.join(map(str, folders)))
    if found is None:
        raise SourceError(f"The tests need {name}, which is not installed; install it, or name it in lab.mounts.")
    return Program(Path(found), (*_installation(Path(found)), *_installation(Path(found).resolve())))


def _installation(program: Path) -> tuple[Path, ...]:
    return (*_parts_of(program.parent.parent), program) if program.parent.name == "bin" else (program,)


def _parts_of(prefix: Path) -> tuple[Path, ...]:
    """Only the parts that hold programs, since a prefix may be the home folder or ~/.local."""
    if prefix == Path("/"):
        return ()
    parts = ["bin", "lib", "lib64", "include", "pyvenv.cfg"]
    is_personal = prefix in (Path.home(), Path.home() / ".local")
    return tuple(prefix / part for part in (parts if is_personal else [*parts, "share", "ssl"]))
