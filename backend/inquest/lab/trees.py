"""Trees to experiment on, kept in a scratch repository that borrows the user's objects and writes none of them."""

import itertools
import os
import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from inquest.domain.errors import SourceError
from inquest.sources.git import PLAIN_DIFF, GitRepository, run_git

_REGULAR = "100644"
_FILE_HEADER = r"(?m)^(?=diff --git )"
_UNDECODED = re.compile("[\udc80-\udcff]")
_HUNK_HEADER = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
Files = Mapping[str, str | None]
"""New contents by path; None deletes a file."""


def decode(data: bytes) -> str:
    """Lossless: any bytes survive the way back."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def split_lines(text: str) -> list[str]:
    """As git splits them: at line feeds alone."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _stretch(first: str, count: str) -> range:
    start = int(first) if count == "0" else int(first) - 1
    return range(start, start + int(count or 1))


class Trees:
    """Names a commit or a tree by its SHA, so that equal contents are tried only once."""

    def __init__(self, repository: GitRepository, folder: Path) -> None:
        self._folder = folder
        self._store = folder / "store"
        self._numbers = itertools.count()
        hashing = repository.text("rev-parse", "--show-object-format").strip()
        run_git(folder, "init", "-q", "--bare", "--template=", f"--object-format={hashing}", "store")
        objects = repository.path / repository.text("rev-parse", "--git-path", "objects").strip()
        (self._store / "objects/info/alternates").write_bytes(os.fsencode(objects) + b"\n")
        (self._store / "info").mkdir()
        (self._store / "info/attributes").write_text("* -text -filter -ident !eol diff=plain !working-tree-encoding\n")
        self.entries = lru_cache(maxsize=32)(self._list)
        self._blob = lru_cache(maxsize=2048)(lambda sha: decode(self._git("cat-file", "blob", sha)))

    def read(self, tree: str, path: str) -> str | None:
        mode, sha = self.entries(tree).get(path, ("", ""))
        return self._blob(sha) if mode.startswith("100") else None

    def with_files(self, tree: str, files: Files) -> str:
        index = self._index_of(tree)
        lines = []
        for path, text in files.items():
            if path.startswith("/") or {"..", ".git", ""} & set(path.split("/")):
                raise SourceError(f"{path} is not a path inside the repository.")
            sha = self._store_blob(text or "")
            mode = self.entries(tree).get(path, (_REGULAR,))[0]
            lines.append(f"{0 if text is None else mode if mode.startswith('100') else _REGULAR} {sha}\t{path}\0")
        self._git("update-index", "-z", "--index-info", stdin=encode("".join(lines)), index=index)
        return self._written(index)

    def with_patch(self, tree: str, patch: str) -> str:
        index = self._index_of(tree)
        self._git("apply", "--cached", "--whitespace=nowarn", stdin=encode(patch), index=index)
        return self._written(index)

    def patch(self, older: str, newer: str, context: int = 3) -> str:
        return decode(self._git("diff-tree", "-r", "-p", "--binary", f"-U{context}", *PLAIN_DIFF, older, newer))

    def portable(self, older: str, newer: str, context: int) -> str:
        """The patch as valid Unicode: a file in another encoding becomes a binary hunk, which applies just as well."""
        as_text = re.split(_FILE_HEADER, self.patch(older, newer, context))
        if not any(map(_UNDECODED.search, as_text)):
            return "".join(as_text)
        all_binary = ("-c", "diff.plain.binary=true", "diff-tree", "-r", "-p", "--binary", *PLAIN_DIFF, older, newer)
        as_binary = re.split(_FILE_HEADER, decode(self._git(*all_binary)))
        return "".join(
            binary if _UNDECODED.search(text) else text for text, binary in zip(as_text, as_binary, strict=True)
        )

    def changes(self, older: str, newer: str) -> list[tuple[str | None, str | None]]:
        """Each changed file's path before and after, which differ for a rename."""
        fields = iter(decode(self._git("diff-tree", "-r", "-z", "-M40%", "--name-status", older, newer)).split("\0"))
        pairs: list[tuple[str | None, str | None]] = []
        for status in filter(None, fields):
            path = next(fields)
            after = next(fields) if status.startswith("R") else path
            pairs.append((None if status == "A" else path, None if status == "D" else after))
        return pairs

    def changes_over_time(self, older: str, newer: str) -> list[tuple[str | None, str | None]]:
        """`changes` between commits. A file that was renamed and also reformatted is known only by its history."""
        pairs = self.changes(older, newer)
        names = {old: old for old, new in pairs if old and new is None}
        added = {new for old, new in pairs if old is None}
        if not names or not added:
            return pairs
        log = ("log", "--reverse", "--topo-order", "--format=", "-z", "-M", "--diff-filter=R", "--name-status")
        fields = decode(run_git(self._store, *log, f"{older}..{newer}", accept=(0, 128))).split("\0")
        for source, target in zip(fields[1::3], fields[2::3], strict=False):
            names = {old: target if name == source else name for old, name in names.items()}
        moved = {old: name for old, name in names.items() if name in added}
        return [(old, moved.get(old or "", new)) for old, new in pairs if old or new not in moved.values()]

    def line_changes(self, older: list[str], newer: list[str]) -> list[tuple[range, range]]:
        """The stretches of lines that differ. git's diff finds more natural ones than difflib's, and sooner."""
        blobs = [self._store_blob("".join(lines)) for lines in (older, newer)]
        diff = decode(self._git("diff", "-U0", "--text", "--histogram", *PLAIN_DIFF, *blobs))
        return [(_stretch(*match[:2]), _stretch(*match[2:])) for match in _HUNK_HEADER.findall(diff)]

    def files_mentioning(self, tree: str, text: str, *options: str) -> list[str]:
        found = run_git(self._store, "grep", "-lzIF", *options, "-e", text, tree, accept=(0, 1))
        return [name.partition(":")[2] for name in decode(found).split("\0") if name]

    def export(self, tree: str, target: Path) -> Path:
        """Write the files without any bytecode, which could stand in for an edited source."""
        index = self._index_of(tree)
        names = [name for name in self.entries(tree) if not name.endswith((".pyc", ".pyo"))]
        checkout = ("--work-tree", str(target), "checkout-index", "-z", "--stdin")
        self._git(*checkout, stdin=encode("".join(f"{name}\0" for name in names)), index=index)
        index.unlink()
        return target

    def _list(self, tree: str) -> dict[str, tuple[str, str]]:
        rows = (row.partition("\t") for row in decode(self._git("ls-tree", "-r", "-z", tree)).split("\0") if row)
        return {path: (facts.split()[0], facts.split()[2]) for facts, _, path in rows}

    def _store_blob(self, text: str) -> str:
        return self._git("hash-object", "-w", "--stdin", stdin=encode(text)).decode().strip()

    def _index_of(self, tree: str) -> Path:
        index = self._folder / f"index-{next(self._numbers)}"
        self._git("read-tree", tree, index=index)
        return index

    def _written(self, index: Path) -> str:
        tree = self._git("write-tree", index=index).decode().strip()
        index.unlink()
        return tree

    def _git(self, *arguments: str, stdin: bytes | None = None, index: Path | None = None) -> bytes:
        variables = {"GIT_DIR": str(self._store)} | ({"GIT_INDEX_FILE": str(index)} if index else {})
        return run_git(self._store, *arguments, stdin=stdin, variables=variables)
