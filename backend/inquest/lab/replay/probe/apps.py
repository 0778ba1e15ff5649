"""Finds the project's web app, for when none of its tests shows how to reach it."""

import ast
import os
import re
import textwrap
from collections.abc import Iterator
from importlib.util import find_spec

from .literals import literal
from .project import Function, Module, fixture_names, parameters_of, product_modules, required_parameters_of
from .script import Stage
from .steps import Harness
from .template import template

_CLIENT_IMPORTS = [
    "import asyncio",
    "from functools import partial, partialmethod",
    "from io import BytesIO",
    "from json import dumps, loads",
    "from types import SimpleNamespace",
    "from urllib.parse import unquote, urlencode",
    "from wsgiref.util import setup_testing_defaults",
]
_DATABASE_VARIABLE = re.compile(r"""["']([A-Z_]*(?:DATABASE|DB)(?:_URL|_URI|_PATH|_FILE)?)["']""")
_SCHEMA_MAKER = re.compile(r"(?:init|create|setup|ensure)_(?:db|database|schema|tables)|migrate|run_migrations")


def bare_harnesses(folder: str) -> Iterator[Harness]:
    """The plainest first."""
    for name in fixture_names(folder):
        if "client" in name:
            yield Harness(Stage(folder, fixtures=[name]), name, "", origin=f"the fixture {name}")
    if "DJANGO_SETTINGS_MODULE" in os.environ:
        support = ["from django.contrib.auth import get_user_model", "from django.test import TestCase"]
        stage = Stage(folder, support, class_header="class TestRegression(TestCase):")
        sign_in = 'self.client.force_login(get_user_model().objects.create_superuser("admin"))'
        yield Harness(stage, "self.client", "django", origin="Django's test client")
        yield Harness(stage, "self.client", "django", [sign_in], origin="Django's test client, signed in")
        return
    for name in [name for name in fixture_names(folder) if name in ("app", "application")][:1]:
        for kind in dict.fromkeys(kind for _, _, kind in _apps()):
            yield _harness(folder, kind, name, [f"app = {name}"] * (name != "app"), f"the fixture {name}")
    for module, statements, kind in _apps():
        variables = scratch_database()
        options = [[*variables, *statements], [*variables, *statements, *schema_statements(kind == "flask")]]
        options += [statements] if variables else []
        for setup in [option for index, option in enumerate(options) if option not in options[:index]]:
            fixtures = [name for name in ("monkeypatch", "tmp_path") if name in "".join(setup)]
            yield _harness(folder, kind, ", ".join(fixtures), setup, f"the app in {module.name}")


def _harness(folder: str, kind: str, fixtures: str, setup: list[str], origin: str) -> Harness:
    client = template(f"{kind}_client", fixtures=fixtures, setup=textwrap.indent("\n".join(setup), "    "))
    library = "fastapi" if any("FastAPI" in each.text for each in product_modules()) else "starlette"
    imports = ["import pytest", f"from {library}.testclient import TestClient", *_CLIENT_IMPORTS]
    support = [*imports, template("own_client"), *client.split("\n\n\n")]
    return Harness(Stage(folder, support, ["client"]), "client", "", origin=origin)


def scratch_database() -> list[str]:
    """Statements that point the project's database setting at an empty SQLite file."""
    statements = {}
    for module in product_modules():
        for line in module.text.split("\n") if "DB" in module.text or "DATABASE" in module.text else ():
            for name in _DATABASE_VARIABLE.findall(line) if re.search(r"environ|getenv", line) else ():
                value = _scratch_file(is_url=name.endswith(("URL", "URI")) or "://" in line)
                if name not in os.environ:
                    statements[name] = f"monkeypatch.setenv({literal(name)}, {value})"
    return list(statements.values())


def schema_statements(in_app_context: bool = False) -> list[str]:
    """Statements that create the tables, as far as the project's code shows how."""
    found = _schema_call()
    if found and in_app_context:
        return [*found[:-1], f"with app.app_context():\n    {found[-1]}"]
    return found


def _schema_call() -> list[str]:
    owners: dict[str, str] = {}
    for module in product_modules():
        for node in module.tree.body:
            if (
                isinstance(node, ast.FunctionDef)
                and _SCHEMA_MAKER.fullmatch(node.name)
                and not required_parameters_of(node)
            ):
                return [f"from {module.name} import {node.name}", f"{node.name}()"]
            text = ast.unparse(node) if isinstance(node, ast.Assign | ast.ClassDef) else ""
            for kind, pattern in (
                ("db", r"^(\w+) = SQLAlchemy\("),
                ("engine", r"^(\w+) = create_engine\("),
                ("base", r"^(?:class )?(\w+)(?: = declarative_base\(|\(DeclarativeBase)"),
            ):
                for name in re.findall(pattern, text):
                    owners[kind] = f"from {module.name} import {name}"
    names = {kind: statement.rpartition(" ")[2] for kind, statement in owners.items()}
    if "db" in owners:
        return [owners["db"], f"{names['db']}.create_all()"]
    if "engine" in owners and "base" in owners:
        return [owners["base"], owners["engine"], f"{names['base']}.metadata.create_all({names['engine']})"]
    return []


def _apps() -> Iterator[tuple[Module, list[str], str]]:
    """Each app's module, the statements that bind it to `app`, and its kind."""
    wsgi = _makers(r"Bottle|falcon\.App", r"env\w*\b.*, start_response")
    asgi = _makers(r"FastAPI|Starlette|Quart|Litestar|falcon\.asgi\.App", r"scope\b.*, receive\b.*, send")
    # Starlette's client needs a library that a project without tests may lack.
    starlette = "FastAPI|Starlette" if find_spec("httpx") or find_spec("httpx2") else "(?!)"
    maker = re.compile(rf"\b(?:(?P<flask>Flask\()|(?P<starlette>(?:{starlette})\()|(?P<asgi>{asgi})|(?P<wsgi>{wsgi}))")
    for module in sorted(product_modules(), key=lambda each: len(each.path.parts)):
        for node in module.tree.body if maker.search(module.text) else ():
            built = maker.search(ast.unparse(node))
            kind = str(built and built.lastgroup)
            if built and isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
                yield module, _imported(module, node.targets[0].id), kind
            elif built and isinstance(node, Function) and {"start_response", "receive"} & set(parameters_of(node)):
                yield module, _imported(module, node.name), kind
            elif built and isinstance(node, ast.FunctionDef):
                yield from ((home, statements, kind) for home, statements in _made_by(module, node))


def _makers(frameworks: str, parameters: str) -> str:
    """A pattern for what makes an app: a framework, or the project's own class or function with these parameters."""
    classes = [
        node.name
        for module in product_modules()
        for node in (module.tree.body if "__call__" in module.text else ())
        if isinstance(node, ast.ClassDef) and re.search(rf"__call__\(self, {parameters}", ast.unparse(node))
    ]
    return rf"(?:{'|'.join([frameworks, *classes])})\(|def \w+\({parameters}"


def _made_by(home: Module, factory: ast.FunctionDef) -> Iterator[tuple[Module, list[str]]]:
    required = required_parameters_of(factory)
    if all(re.match(r"db|database", name) for name in required):
        arguments = ", ".join(_scratch_file(name.endswith(("url", "uri"))) for name in required)
        yield home, [f"from {home.name} import {factory.name}", f"app = {factory.name}({arguments})"]
    for module in product_modules():
        for name in re.findall(rf"^(\w+) = {factory.name}\(", module.text, re.MULTILINE):
            yield module, _imported(module, name)


def _imported(module: Module, name: str) -> list[str]:
    return [f"from {module.name} import {name}{' as app' * (name != 'app')}"]


def _scratch_file(is_url: bool) -> str:
    return 'f"sqlite:///{tmp_path}/test.db"' if is_url else 'str(tmp_path / "test.db")'
