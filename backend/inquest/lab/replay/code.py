"""Finds in the repository what a log record came from, and how production is set up."""

import ast
import contextlib
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from inquest.analysis.paths import PathMap, is_test_path
from inquest.domain.logs import StackTrace
from inquest.domain.masking import mask_json
from inquest.lab.replay.probe.clues import Place
from inquest.lab.replay.probe.project import Function, Module
from inquest.lab.replay.probe.source import names_in
from inquest.sources.git import GitRepository

MAX_MANIFESTS = 2
MAX_CHANGED_FILES = 40
_MANIFEST = re.compile(r"(?:^|/)(?:\.env[\w.-]*|[\w.-]+\.(?:env|ya?ml|service|tfvars)|Dockerfile[\w.]*|fly\.toml)$")
_SETS_VARIABLES = re.compile(r"(?m)^(?:export |ENV |Environment=\W?|[ -]*)(?:name: )?[A-Z][A-Z0-9_]{2,}\b")
_NOT_PRODUCTION = re.compile(
    r"(?i)^\.(?:github|gitlab|circleci)|(?:^|[/._-])(?:tests?|dev|development|local|staging|ci|override)(?:[/._-]|$)"
)


class Code:
    """One service of a repository at one revision. Paths that it returns start at the service's root."""

    def __init__(self, repository: GitRepository, revision: str, root: str) -> None:
        self.repository, self.revision = repository, revision
        self.prefix = "" if root in ("", ".") else f"{root.strip('/')}/"
        self._files = repository.files(revision)
        self._paths = PathMap(path for path in self._files if path.startswith(self.prefix))

    def text(self, path: str, revision: str | None = None) -> str:
        return (self.repository.read(revision or self.revision, path) or b"").decode("utf-8-sig", errors="replace")

    def places(self, stack: StackTrace) -> list[Place]:
        frames = [frame for each in (stack, *stack.causes) for frame in each.frames]
        own = [(path, frame) for frame in stack.frames if (path := self._paths.find(frame.path))]
        own = own or [(path, frame) for frame in frames if (path := self._paths.find(frame.path))]
        texts = {path: self.text(path) for path in dict(own)}
        return [
            Place(path.removeprefix(self.prefix), f.function, mask_json(f.variables), f.code * (f.code in texts[path]))
            for path, f in own
        ]

    def writer_of(self, phrases: list[str], revision: str | None = None) -> tuple[Place, str] | None:
        """The function whose source holds a message's words, and the longest run of them that it holds."""
        runs = {run.strip() for phrase in phrases for run in _runs(phrase)}
        wanted = sorted((run for run in runs if len(run) >= 8), key=len, reverse=True)[:150]
        if not wanted:
            return None
        patterns = [part for run in wanted for part in ("-e", run)]
        listing = self.repository.text(
            "grep",
            "-n",
            "-z",
            "-F",
            "-I",
            *patterns,
            revision or self.revision,
            "--",
            f"{self.prefix}*.py",
            accept=(0, 1),
        )
        rows = [row.split("\0", 2) for row in listing.split("\n") if row.count("\0") >= 2]
        for run in wanted:
            for name, line, text in rows:
                path = name.partition(":")[2]
                if (
                    re.search(rf"""^[^#]*["'].*{re.escape(run)}""", text)
                    and '"""' not in text
                    and not is_test_path(path)
                ):
                    return Place(
                        path.removeprefix(self.prefix), _function_at(self.text(path, revision), int(line))
                    ), run
        return None

    def holds(self, text: str) -> bool:
        return bool(self.repository.text("grep", "-l", "-F", "-e", text, self.revision, "--", "*.py", accept=(0, 1)))

    def changed_since(self, older: str) -> list[str]:
        """Paths in the repository."""
        return self.repository.text("diff-tree", "-r", "-z", "--name-only", older, self.revision).split("\0")[:-1]

    def functions_changed_since(self, older: str) -> Iterator[tuple[Place, Function]]:
        """The functions and methods whose code changed, or a constant of whose module that they read."""
        paths = [p for p in self.changed_since(older) if p.startswith(self.prefix) and p.endswith(".py")]
        for path in [path for path in paths if not is_test_path(path)][:MAX_CHANGED_FILES]:
            before, after = (_definitions(self.text(path, at)) for at in (older, self.revision))
            known = set(map(ast.dump, before))
            changed = [node for node in after if ast.dump(node) not in known]
            constants = {ast.unparse(node.targets[0]) for node in changed if isinstance(node, ast.Assign)}
            for node in after:
                if isinstance(node, Function) and (node in changed or constants & names_in(node)):
                    yield Place(path.removeprefix(self.prefix), node.name), node

    def settings_changed_since(self, older: str) -> bool:
        changed = self.changed_since(older)
        return any(_MANIFEST.search(path) or re.search(r"(?:settings|config)[\w/]*\.py$", path) for path in changed)

    def manifests(self) -> list[str]:
        """Files that set environment variables for production, the likeliest first."""
        service = posixpath.basename(self.prefix.rstrip("/"))
        named = [path for path in self._files if _MANIFEST.search(path) and not _NOT_PRODUCTION.search(path)]
        shared = (self.prefix, "deploy", "k8s", "infra")
        ours = [path for path in named if path.startswith(shared) or service in path or "/" not in path]

        def rank(path: str) -> tuple[bool, ...]:
            return service not in path, "prod" not in path, bool(re.search("example|sample|Dockerfile", path))

        counts = {path: len(_SETS_VARIABLES.findall(self.text(path))) for path in sorted(ours, key=rank)[:12]}
        found = sorted((path for path in counts if counts[path]), key=lambda path: (rank(path), -counts[path]))
        up = "../" * self.prefix.count("/")
        return [
            path.removeprefix(self.prefix) if path.startswith(self.prefix) else up + path
            for path in found[:MAX_MANIFESTS]
        ]


def _definitions(source: str) -> list[ast.stmt]:
    """The statements of a module and of its classes, less the docstrings of its functions."""
    body = Module(Path(), source).tree.body
    found = [each for node in body for each in (node.body if isinstance(node, ast.ClassDef) else [node])]
    for node in found:
        if isinstance(node, Function) and ast.get_docstring(node):
            del node.body[0]
    return found


def _runs(phrase: str) -> list[str]:
    """A message is put together from several strings and values, so the source holds only some run of its words."""
    words = phrase.split(" ")[:12]
    runs = [" ".join(words[start:end]) for start in range(len(words)) for end in range(start + 2, len(words) + 1)]
    return runs or words


def _function_at(source: str, line: int) -> str:
    with contextlib.suppress(SyntaxError, ValueError):
        functions = [node for node in ast.walk(ast.parse(source)) if isinstance(node, Function)]
        for node in reversed(functions):
            if node.lineno <= line <= (node.end_lineno or 0):
                return node.name
    return "<module>"
