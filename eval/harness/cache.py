"""Folders that are built once and kept in the user's cache, named by what they were built from."""

import hashlib
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from filelock import FileLock
from uv import find_uv_bin

from inquest.domain.errors import InquestError
from inquest.settings.environment import Environment


def cached_folder(name: str, inputs: Sequence[str | Path], build: Callable[[Path], object]) -> Path:
    """Call `build` on an empty folder, unless it already finished for the same strings, files and folders."""
    folder = Environment().cache / "eval" / f"{name}-{_digest(inputs)}"
    finished = folder / ".finished"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not finished.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            finished.touch()
        folder.touch()  # Inquest prunes cache entries that look unused.
    return folder


def interpreter_with(requirements: Sequence[str]) -> Path:
    """An interpreter whose environment holds the requirements and nothing else."""

    def install(folder: Path) -> None:
        _uv("venv", "--no-project", "--python", sys.executable, str(folder))
        _uv("pip", "install", "--compile-bytecode", "--python", str(folder / "bin/python"), "--", *requirements)

    return cached_folder("environment", [sys.version, *sorted(requirements)], install) / "bin/python"


def requirements_in(tree: Path, file: str | None) -> list[str]:
    lines = (tree / file).read_text("utf-8").splitlines() if file else []
    return [requirement for line in lines if (requirement := line.partition("#")[0].strip())]


def _uv(*arguments: str) -> None:
    done = subprocess.run([find_uv_bin(), "--quiet", *arguments], capture_output=True, text=True)
    if done.returncode:
        raise InquestError(f"A case's environment could not be installed: {' '.join(done.stderr.split())}")


def _digest(inputs: Sequence[str | Path]) -> str:
    digest = hashlib.sha256()
    for item in inputs:
        if isinstance(item, str):
            digest.update(item.encode() + b"\0")
            continue
        for file in sorted(item.rglob("*")) if item.is_dir() else [item]:
            if file.is_file() and "__pycache__" not in file.parts:
                digest.update(str(file.relative_to(item)).encode() + b"\0" + file.read_bytes() + b"\0")
    return digest.hexdigest()[:12]
