"""Finds the project's web app, for when none of its tests shows how to reach it."""

import ast
import os
import re
import textwrap
from collections.abc import Iterator

from .literals import literal
from .project import Module, fixture_names, product_modules
from .script import Stage
from .steps import Harness
from .template import template

_CONSTRUCTOR = re.compile(r"\b(FastAPI|Starlette|Flask)\(")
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
    for module, statements, is_flask in _apps():
        variables = scratch_database()
        options = [[*variables, *statements], [*variables, *statements, *schema_statements(is_flask)]]
        options += [statements] if variables else []
        for setup in [option for index, option in enumerate(options) if option not in options[:index]]:
            fixture = template(
                "flask_client" if is_flask else "asgi_client",
                fixtures="monkeypatch, tmp_path" if set(variables) & set(setup) else "",
                setup=textwrap.indent("\n".join(setup), "    "),
            )
            library = "fastapi" if "FastAPI" in "".join(each.text for each in product_modules()) else "starlette"
            support = ["import pytest", f"from {library}.testclient import TestClient", fixture]
            yield Harness(Stage(folder, support, ["client"]), "client", "", origin=f"the app in {module.name}")


def scratch_database() -> list[str]:
    """Statements that point the project's database setting at an empty SQLite file."""
    statements = {}
    for module in product_modules():
        for line in module.text.split("\n") if "DB" in module.text or "DATABASE" in module.text else ():
            for name in _DATABASE_VARIABLE.findall(line) if re.search(r"environ|getenv", line) else ():
                is_url = name.endswith(("URL", "URI")) or "://" in line
                value = 'f"sqlite:///{tmp_path}/test.db"' if is_url else 'str(tmp_path / "test.db")'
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
            if isinstance(node, ast.FunctionDef) and _SCHEMA_MAKER.fullmatch(node.name) and _takes_nothing(node):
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


def _apps() -> Iterator[tuple[Module, list[str], bool]]:
    for module in sorted(product_modules(), key=lambda each: len(each.path.parts)):
        for node in module.tree.body if _CONSTRUCTOR.search(module.text) else ():
            built = _CONSTRUCTOR.search(ast.unparse(node))
            if built and isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
                name = node.targets[0].id
                yield module, [f"from {module.name} import {name}{' as app' * (name != 'app')}"], built[1] == "Flask"
            elif built and isinstance(node, ast.FunctionDef):
                yield from _made_by(module, node, built[1] == "Flask")


def _made_by(home: Module, factory: ast.FunctionDef, is_flask: bool) -> Iterator[tuple[Module, list[str], bool]]:
    if _takes_nothing(factory):
        yield home, [f"from {home.name} import {factory.name}", f"app = {factory.name}()"], is_flask
    for module in product_modules():
        for name in re.findall(rf"^(\w+) = {factory.name}\(", module.text, re.MULTILINE):
            yield module, [f"from {module.name} import {name}{' as app' * (name != 'app')}"], is_flask


def _takes_nothing(function: ast.FunctionDef) -> bool:
    return len(function.args.args) == len(function.args.defaults)
