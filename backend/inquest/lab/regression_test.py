"""Turns a Python script into a test file. Rewriting can change behaviour, so there are several forms to try."""

import ast
import re
import textwrap
from collections.abc import Iterator

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_TOUCHES_THE_PROCESS = re.compile(
    r"\b(?:environ|putenv|chdir|sys\.(?:path|argv|modules)|__file__|global|argparse|_exit)\b"
)
_EXIT = re.compile(r"\b(?:sys\.exit|exit|quit|SystemExit)\b")
_EXIT_WITH_MESSAGE = re.compile(r"""\b(?:sys\.exit|raise SystemExit)\((?=\s*f?["'])""")


def forms_as_test(script: str, name: str, uses_pytest: bool) -> Iterator[str]:
    """The most readable first; the last runs the script word for word in a process of its own."""
    script = script.replace("\r\n", "\n")
    if not _TOUCHES_THE_PROCESS.search(script):
        for hoists_definitions in (True, False):
            try:
                yield _inlined(script, name, uses_pytest, hoists_definitions)
            except (SyntaxError, ValueError):
                break
    yield _in_a_subprocess(script, name, uses_pytest)


def _inlined(script: str, name: str, uses_pytest: bool, hoists_definitions: bool) -> str:
    script = _EXIT_WITH_MESSAGE.sub("raise AssertionError(", re.sub(r"\A#!.*\n", "", script))
    module = ast.parse(script)
    variables = {
        node.id
        for statement in module.body
        if not isinstance(statement, _DEFINITIONS)
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    imports: list[str] = []
    definitions: list[str] = []
    steps: list[str] = []
    for place, (statement, text) in enumerate(_statements(script, module)):
        if isinstance(statement, _IMPORTS) or (place == 0 and ast.get_docstring(module) is not None):
            imports.append(text)
        elif isinstance(statement, _DEFINITIONS) and hoists_definitions and variables.isdisjoint(_names(statement)):
            definitions.append(text.strip("\n"))
        else:
            variables.add(getattr(statement, "name", ""))
            steps.append(_without_main_guard(statement, text))
    body = re.sub(r"\n{3,}", "\n\n", "".join(steps)).strip("\n") or "pass"
    if _EXIT.search(script):
        body = f"try:\n{_indented(body)}\nexcept SystemExit as stop:\n    assert not stop.code, stop.code"
    head = "".join(imports)
    if not re.search(r"\bsys\b", body + "".join(definitions)):
        head = re.sub(r"^import sys\n", "", head, flags=re.MULTILINE)
    return _assembled(re.sub(r"\n{3,}", "\n\n", head).strip("\n"), definitions, body, name, uses_pytest)


def _in_a_subprocess(script: str, name: str, uses_pytest: bool) -> str:
    quote = next((mark for mark in ('"""', "'''") if mark not in script), None)
    literal = f"r{quote}\n{script.strip()}\n{quote}" if quote else repr(script)
    program = "__file__ = 'reproduction.py'\\n" if "__file__" in script else ""
    argument = f'"{program}" + SCRIPT' if program and "__future__" not in script else "SCRIPT"
    body = (
        f'done = subprocess.run([sys.executable, "-c", {argument}], capture_output=True, text=True)\n'
        "assert done.returncode == 0, done.stdout + done.stderr"
    )
    return _assembled("import subprocess\nimport sys", [f"SCRIPT = {literal}"], body, name, uses_pytest)


def _assembled(head: str, definitions: list[str], body: str, name: str, uses_pytest: bool) -> str:
    if uses_pytest:
        test = f"def test_{name}():\n{_indented(body)}"
    else:
        head = f"{head}\nimport unittest".lstrip("\n")
        test = "class RegressionTest(unittest.TestCase):\n" + _indented(f"def test_{name}(self):\n{_indented(body)}")
    return "\n\n\n".join(filter(None, [head, *definitions, test])) + "\n"


def _statements(script: str, module: ast.Module) -> Iterator[tuple[ast.stmt, str]]:
    """Each statement with the comments and blank lines above it."""
    lines, start = script.split("\n"), 0
    for statement in module.body:
        end = statement.end_lineno or statement.lineno
        yield statement, "".join(f"{line}\n" for line in lines[start:end])
        start = end


def _without_main_guard(statement: ast.stmt, text: str) -> str:
    if isinstance(statement, ast.If) and ast.unparse(statement.test) == "__name__ == '__main__'":
        return "\n" + textwrap.dedent(re.sub(r"(?s)\A.*?__main__[\"']\s*:", "", text)).lstrip("\n")
    return text


def _indented(code: str) -> str:
    """Indent the code, but not the inside of its multi-line strings."""
    strings = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Constant | ast.JoinedStr)]
    inside = {number for node in strings for number in range(node.lineno, node.end_lineno or 0)}
    return "\n".join(f"    {line}" if line and n not in inside else line for n, line in enumerate(code.split("\n")))


def _names(statement: ast.stmt) -> set[str]:
    """The names that a definition takes from outside itself."""
    nodes = list(ast.walk(statement))
    own = {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return {node.id for node in nodes if isinstance(node, ast.Name)} - own
