"""Assembles a test file from a stage and a body."""

import ast
import sys
import textwrap
from collections.abc import Iterable

from .script import Stage

_THIRD_PARTY = {
    "pytest",
    "fastapi",
    "starlette",
    "flask",
    "django",
    "rest_framework",
    "sqlalchemy",
    "httpx",
    "pydantic",
}


def file_source(stage: Stage, name: str, body: list[str], docstring: str = "") -> str:
    idle = set(stage.factories) - names_in(ast.parse(block("def body():", body)))
    parameters = ["self"] * bool(stage.class_header) + [f for f in dict.fromkeys(stage.fixtures) if f not in idle]
    header = f"{'async ' * stage.is_async}def {name}({', '.join(parameters)}):"
    test = "\n".join([*stage.decorators, block(header, body)])
    if stage.class_header:
        test = block(stage.class_header, ["\n\n".join([*stage.members, test])])
    trees = [(text, ast.parse(text).body[0]) for text in dict.fromkeys(stage.support)]
    needed = _needed(trees, names_in(ast.parse(test)))
    top = [f'"""{docstring}"""\n\n'] if docstring else []
    imports: list[ast.Import | ast.ImportFrom] = []
    for text, tree in trees:
        if isinstance(tree, ast.Import | ast.ImportFrom):
            imports.append(tree)
        elif _is_kept(tree, needed):
            top += [_import_block(imports, needed), f"\n{text}\n\n" if "\n" in text else f"{text}\n"]
            imports = []
    head = "".join([*top, _import_block(imports, needed)]).strip("\n").replace("\n\n\n\n", "\n\n\n")
    return f"{head}\n\n\n{test}\n".lstrip("\n")


def block(header: str, statements: Iterable[str]) -> str:
    """A statement that is only a header, such as `with client:`, takes all later ones as its body."""
    lines = list(statements) or ["pass"]
    opening = next((index for index, line in enumerate(lines) if line.endswith(":")), None)
    if opening is not None:
        lines = [*lines[:opening], block(lines[opening], lines[opening + 1 :])]
    return header + "\n" + textwrap.indent("\n".join(lines), "    ")


def names_in(tree: ast.AST) -> set[str]:
    """Names, parameters and strings: a fixture can be asked for in any of these ways."""
    found = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            found.add(node.id)
        elif isinstance(node, ast.arg):
            found.add(node.arg)
        elif isinstance(node, ast.Call) and "fixture" in ast.unparse(node.func):
            found.update(str(each.value) for each in node.args if isinstance(each, ast.Constant))
    return found


def with_imports_first(support: list[str], extra: Iterable[str]) -> list[str]:
    """Add statements: imports after the last import, the others at the end."""
    extra = list(extra)
    last = max((index + 1 for index, text in enumerate(support) if _is_import(text)), default=0)
    return [*support[:last], *filter(_is_import, extra), *support[last:], *(e for e in extra if not _is_import(e))]


def _is_import(text: str) -> bool:
    return text.startswith(("import ", "from "))


def _defined(tree: ast.stmt) -> set[str]:
    if isinstance(tree, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {tree.name}
    targets = tree.targets if isinstance(tree, ast.Assign) else [tree.target] if isinstance(tree, ast.AnnAssign) else []
    return {target.id for target in targets if isinstance(target, ast.Name)}


def _is_kept(tree: ast.stmt, needed: set[str]) -> bool:
    defined = _defined(tree)
    is_automatic = any("autouse" in ast.unparse(each) for each in getattr(tree, "decorator_list", []))
    hooks = {"pytestmark", "setup_function", "teardown_function", "setup_module", "teardown_module", "setUpModule"}
    return not defined or is_automatic or bool(defined & (needed | hooks))


def _needed(trees: list[tuple[str, ast.stmt]], needed: set[str]) -> set[str]:
    kept = [tree for _, tree in trees if _is_kept(tree, needed)]
    wider = needed.union(*map(names_in, kept))
    return needed if wider == needed else _needed(trees, wider)


def _import_block(imports: list[ast.Import | ast.ImportFrom], needed: set[str]) -> str:
    """The needed imports, merged and sorted as isort would."""
    wanted: dict[tuple[int, bool, str], set[str]] = {}
    for node in imports:
        for alias in node.names:
            module = "." * node.level + (node.module or "") if isinstance(node, ast.ImportFrom) else alias.name
            if (alias.asname or alias.name).split(".")[0] in needed | {"*"} or module == "__future__":
                top = module.split(".")[0]
                group = 0 if top in sys.stdlib_module_names else 1 if top in _THIRD_PARTY else 2
                key = (-1 if top == "__future__" else group, isinstance(node, ast.ImportFrom), module)
                wanted.setdefault(key, set()).add(ast.unparse(alias))
    groups: dict[int, str] = {}
    for (group, is_from, module), names in sorted(wanted.items()):
        lines = (
            [f"from {module} import {', '.join(sorted(names))}"] if is_from else [f"import {n}" for n in sorted(names)]
        )
        groups[group] = groups.get(group, "") + "".join(f"{line}\n" for line in lines)
    return "".join(f"{lines}\n" for lines in groups.values())
