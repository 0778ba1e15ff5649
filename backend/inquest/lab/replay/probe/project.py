"""The project's Python files, read without importing them."""

import ast
import contextlib
import os
import re
import sys
import textwrap
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

MAX_FILE_BYTES = 400_000
CONNECTION_NAMES = {"db", "conn", "con", "connection", "session", "database", "db_session"}
Function = ast.FunctionDef | ast.AsyncFunctionDef
_NOT_SOURCE = {"node_modules", "venv", "site-packages", "__pycache__", "build", "dist", str(__package__)}


@dataclass(frozen=True)
class Module:
    path: Path
    text: str

    @cached_property
    def tree(self) -> ast.Module:
        with contextlib.suppress(SyntaxError, ValueError):
            return ast.parse(self.text)
        return ast.Module([], [])

    @cached_property
    def name(self) -> str:
        """What to import it as."""
        file = self.path.resolve().with_suffix("")
        roots = [root for root in (Path(entry).resolve() for entry in sys.path) if root in file.parents]
        outside_packages = [root for root in roots if not (root / "__init__.py").exists()]
        root = max(outside_packages or roots or [Path.cwd()], key=lambda folder: len(folder.parts))
        return ".".join(file.relative_to(root).parts).removesuffix(".__init__")

    @property
    def is_test(self) -> bool:
        return self.path.name.startswith("test") or self.path.stem.endswith("_test")

    @property
    def is_product(self) -> bool:
        return not (self.is_test or self.path.name == "conftest.py" or {"test", "tests"} & set(self.path.parts))

    def source_of(self, node: ast.stmt) -> str:
        """A statement as its author laid it out, with its decorators and without its indentation."""
        first = min([node.lineno, *(each.lineno for each in getattr(node, "decorator_list", []))])
        lines = self.text.split("\n")[first - 1 : node.end_lineno]
        lines[-1] = lines[-1].encode()[: node.end_col_offset].decode()
        text = textwrap.dedent("\n".join(lines))
        with contextlib.suppress(SyntaxError):
            if len(ast.parse(text).body) == 1:
                return text
        return ast.unparse(node)


@cache
def modules() -> list[Module]:
    found = []
    for folder, subfolders, files in os.walk("."):
        subfolders[:] = sorted(name for name in subfolders if name[0] != "." and name not in _NOT_SOURCE)
        for path in (Path(folder, name) for name in sorted(files) if name.endswith(".py")):
            if path.is_file() and not path.is_symlink() and path.stat().st_size <= MAX_FILE_BYTES:
                found.append(Module(path, path.read_text(encoding="utf-8-sig", errors="replace")))
    return [module for module in found if not module.path.name.startswith("test_inquest_")]


def product_modules() -> list[Module]:
    return [module for module in modules() if module.is_product]


def own_packages() -> list[str]:
    return sorted({module.name.split(".")[0] for module in product_modules()} - {"setup", "manage"})


def class_named(name: str) -> tuple[Module, ast.ClassDef] | None:
    for module in product_modules():
        for node in module.tree.body if f"class {name}" in module.text else ():
            if isinstance(node, ast.ClassDef) and node.name == name:
                return module, node
    return None


@cache
def functions() -> list[tuple[Module, ast.FunctionDef | ast.AsyncFunctionDef]]:
    """The product's functions and methods."""
    return [
        (module, node)
        for module in product_modules()
        for outer in module.tree.body
        for node in (outer.body if isinstance(outer, ast.ClassDef) else [outer])
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    ]


def parameters_of(function: ast.FunctionDef | ast.AsyncFunctionDef) -> list[str]:
    """Those that can be given by position."""
    return [each.arg for each in [*function.args.posonlyargs, *function.args.args] if each.arg not in ("self", "cls")]


def required_parameters_of(function: ast.FunctionDef | ast.AsyncFunctionDef) -> list[str]:
    names = parameters_of(function)
    return names[: len(names) - len(function.args.defaults)]


def class_having(attributes: set[str]) -> str | None:
    """The one class of the product whose objects have all of these."""
    names = [
        node.name
        for module in product_modules()
        for node in (module.tree.body if all(name in module.text for name in attributes) else ())
        if isinstance(node, ast.ClassDef)
        and attributes <= set(re.findall(r"(?m)(?:self\.|def |^    )(\w+)", ast.unparse(node)))
    ]
    return names[0] if attributes and len(names) == 1 else None


def header_names() -> list[str]:
    """Strings that look like headers, on lines that speak of them, and FastAPI's `Header` parameters."""
    lines = "\n".join(
        line for module in modules() for line in module.text.split("\n") if re.search("[Hh]eader|META", line)
    )
    names = re.findall(r"""["']([A-Za-z]+(?:-[A-Za-z]+)+)["']""", lines)
    names += [name.replace("_", "-").title() for name in re.findall(r"(\w+): [^=\n]*?(?:= )?\bHeader\(", lines)]
    names += [name.replace("_", "-").title() for name in re.findall(r"\bHTTP_([A-Z][A-Z_]+)", lines)]
    return [
        name for name in dict.fromkeys(names) if not re.match(r"(?i)content-|user-agent|x-(?:request|forwarded)", name)
    ]


@cache
def reads_settings_on_import() -> bool:
    def at_import(body: list[ast.stmt]) -> list[ast.stmt]:
        inner = [each for node in body if isinstance(node, ast.ClassDef) for each in at_import(node.body)]
        return [
            *inner,
            *(node for node in body if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)),
        ]

    reads = re.compile(r"(?i)environ[.\[]|getenv|env\w*[.(]|(?<!basic)(?:settings|config)\w*\(")
    return any(
        "lru_cache" in module.text or any(reads.search(ast.unparse(node)) for node in at_import(module.tree.body))
        for module in product_modules()
        if re.search(r"(?i)environ|getenv|settings|config", module.text)
    )


def fixture_names(folder: str) -> list[str]:
    """The project's fixtures that a test in this folder can ask for."""
    visible = [Path(folder), *Path(folder).parents]
    conftests = [module for module in modules() if module.path.name == "conftest.py" and module.path.parent in visible]
    return [
        node.name
        for module in conftests
        for node in module.tree.body
        if isinstance(node, ast.FunctionDef) and any("fixture" in ast.unparse(each) for each in node.decorator_list)
    ]
