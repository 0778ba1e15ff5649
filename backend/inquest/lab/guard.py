"""What a patch may not do: change the tests that judge it, or carry a secret."""

import ast
import json
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import PurePosixPath

from inquest.domain.masking import mask
from inquest.lab.layout import is_test
from inquest.lab.trees import Trees

_JUDGING_FILE = re.compile(
    r"\.?pytest\.(?:ini|toml)|tox\.ini|noxfile\.py|\.coveragerc|(?:site|user)customize\.py|.*\.pth|pytest\.py"
    r"|(?:jest|vitest|karma|playwright)\.conf(?:ig)?\.\w+|\.mocharc.*|\.rspec|phpunit\.xml.*|settings_test\.py"
    r"|\.gitlab-ci\.yml|\.travis\.yml|azure-pipelines\.yml|bitbucket-pipelines\.yml|\.drone\.yml|Jenkinsfile"
    r"|\.pre-commit-config\.yaml|codecov\.yml|appveyor\.yml"
)
_CI_FOLDERS = {".github", ".circleci", ".ci", ".buildkite", ".gitlab", ".woodpecker"}
_TEST_SECTION = re.compile(
    r"^\[(?:tool[.:])?(?:pytest|coverage|tox|project\.entry-points\.pytest).*?(?=^\[|\Z)", re.M | re.S
)
_PLACEHOLDER = re.compile(
    r"""(?i)(?<=["':])(?:pass|password|secret|token)(?=@[\w.-]+(?![^\s/]*@)|["'](?!\]?\s*(?::|=)))"""
)
"""A value that only repeats its label, as in `user:pass@host` or `token: "Token"`."""
_IMPORTS_TESTS = re.compile(r"^from (?:\w*\.tests import|\. import tests\b)", re.MULTILINE)
_NEGATIONS = (ast.NotEq, ast.NotIn, ast.IsNot)


def is_protected(path: str, test_command: str = "") -> bool:
    """Tests, their configuration, CI settings, and the script that the test command runs."""
    file, words = PurePosixPath(path), test_command.split()
    is_runner = file.name == "Makefile" and "make" in words
    is_runner |= file.suffix in (".sh", ".py") and file.name in (PurePosixPath(word).name for word in words)
    return is_test(path) or is_runner or bool(_JUDGING_FILE.fullmatch(file.name) or _CI_FOLDERS & set(file.parts))


def protection(trees: Trees, base: str, test_command: str) -> Callable[[str], bool]:
    """`is_protected`, except for a module that is only named like tests, and that its package imports."""

    @cache
    def is_shipped(path: str) -> bool:
        folder, _, name = path.rpartition("/")
        if name != "tests.py":
            return False
        neighbours = [other for other in trees.entries(base) if other.rpartition("/")[0] == folder]
        code = (trees.read(base, other) or "" for other in neighbours if other.endswith(".py") and not is_test(other))
        return any(map(_IMPORTS_TESTS.search, code))

    return lambda path: is_protected(path, test_command) and not is_shipped(path)


def tampered_files(trees: Trees, base: str, patched: str, test_command: str) -> list[str]:
    is_off_limits = protection(trees, base, test_command)
    paths = dict.fromkeys(path for pair in trees.changes(base, patched) for path in pair if path)
    return [
        path
        for path in paths
        if is_off_limits(path)
        or _test_settings(path, trees.read(base, path)) != _test_settings(path, trees.read(patched, path))
    ]


def patch_without_secrets(trees: Trees, base: str, patched: str) -> str | None:
    """Less context may leave a neighbouring secret out. A masked patch would not apply, so none is ever masked."""
    for context in (3, 1):
        patch = _PLACEHOLDER.sub("$", trees.patch(base, patched, context))
        if mask(patch) == patch:
            return trees.portable(base, patched, context)
    return None


def asserts_a_result(source: str) -> bool:
    """False for a test that would accept anything but the error, such as a 404 or a swallowed exception."""
    with suppress(SyntaxError, ValueError):
        return any(map(_is_positive_check, ast.walk(ast.parse(source))))
    return True


def _is_positive_check(node: ast.AST) -> bool:
    match node:
        case ast.Assert(test=ast.Compare(ops=[operator], comparators=[right])):
            is_any_status = isinstance(operator, ast.Lt) and isinstance(right, ast.Constant) and right.value == 500
            return not isinstance(operator, _NEGATIONS) and not is_any_status
        case ast.Assert(test=test):
            return not isinstance(test, ast.Constant)
        case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name)):
            is_negative = name.startswith(("assertNot", "assertIsNot", "assertNo"))
            return (name.startswith("assert") and not is_negative) or name in ("raises", "raise_for_status")
        case ast.If(body=body):
            return any(
                isinstance(last, ast.Raise) or re.search(r"\b(?:exit|fail)\(", ast.unparse(last)) for last in body
            )
    return False


def _test_settings(path: str, text: str | None) -> object:
    """The part of a manifest that configures tests."""
    name = PurePosixPath(path).name
    if name == "package.json":
        with suppress(ValueError, AttributeError):
            return [json.loads(text or "{}").get(key) for key in ("scripts", "jest", "mocha", "ava")]
    return (
        [part.strip() for part in _TEST_SECTION.findall(text or "")] if name in ("pyproject.toml", "setup.cfg") else []
    )
