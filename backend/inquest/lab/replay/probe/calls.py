"""Calls a function of the traceback with what was logged: a job's payload, a command line, or local variables."""

import ast
import re
from collections.abc import Iterator

from .apps import schema_statements, scratch_database
from .arguments import Draft
from .clues import Lead, Occurrence, Place
from .literals import Code, call, literal
from .payloads import variations, without_secrets
from .project import Function, Module, functions, own_packages, parameters_of, product_modules, required_parameters_of
from .reprs import MISSING, revived
from .script import Script, Stage


def calls(lead: Lead, occurrence: Occurrence, folder: str) -> Iterator[tuple[list[Script], list[Script]]]:
    """For each function, outermost first: calls with what was logged, and with variations of it."""
    for place in lead.places:
        if place.function == "<module>" and place is lead.places[-1]:
            yield [_as_program(place, occurrence.argv, folder)], []
        found = _definition(place)
        if found is None:
            continue
        values = {
            **occurrence.values,
            **{n: v for n, text in place.variables.items() if (v := revived(text)) is not MISSING},
        }
        payloads = [without_secrets(each, None) for each in [*occurrence.payloads[:3], occurrence.values or None]]
        commands = [occurrence.argv, occurrence.argv[1:]] if occurrence.argv else [[]]
        drafts = [Draft(folder, without_secrets(values, None), each, argv) for each in payloads for argv in commands]
        logged = [_script(*found, draft, False) for draft in drafts]
        guesses = variations(payloads[0], lead, occurrence) if occurrence is lead.occurrences[0] else []
        varied = [_script(*found, Draft(folder, {}, each, []), True) for each in guesses]
        yield [each for index, each in enumerate(logged) if each not in logged[:index]], varied


def name_arguments(lead: Lead) -> None:
    """Turn a job's positional arguments into a payload, by the outermost function that takes as many."""
    takers = [found[2] for found in map(_definition, lead.places) if found]
    for each in (each for each in lead.occurrences if each.arguments):
        named = next((payload for payload in each.payloads if isinstance(payload, dict)), {})
        for function in takers:
            names = parameters_of(function)
            given = {name: named[name] for name in names if name in named} | dict(
                zip(names, each.arguments, strict=False)
            )
            if len(each.arguments) <= len(names) and given.keys() >= set(required_parameters_of(function)):
                each.payloads.insert(0, given)
                each.values |= given
                break


def handlers_of(occurrence: Occurrence) -> list[Place]:
    """The function whose parameters are a logged payload's keys: a dispatcher logs the job, and that one does it."""
    keys = [set(payload) for payload in occurrence.payloads[:1] if isinstance(payload, dict)]
    takers = [
        (len(parameters_of(node)), Place(module.path.as_posix(), node.name))
        for module, node in (functions() if keys else ())
        if keys[0] <= set(parameters_of(node)) and node.name != "__init__"
    ]
    return [place for _, place in sorted(takers, key=lambda each: each[0])[:1]]


def _script(module: Module, owner: ast.ClassDef | None, function: Function, draft: Draft, is_invented: bool) -> Script:
    decorators = " ".join(map(ast.unparse, function.decorator_list))
    action: list[str] = []
    watched = ["result"]
    draft.imports.append(f"from {module.name} import {owner.name if owner else function.name}")
    if owner is not None and owner.name == "Command" and function.name == "handle":
        draft.imports[-1] = "from django.core.management import call_command"
        arguments = draft.argv[draft.argv.index(module.path.stem) + 1 :] if module.path.stem in draft.argv else []
        expression = call("call_command", [module.path.stem, *arguments], {})
    elif owner is None and (
        "command" in decorators or (draft.argv and function.name == "main" and not function.args.args)
    ):
        draft.imports += ["import sys", "from unittest import mock"]
        draft.setup.append(f'with mock.patch.object(sys, "argv", {literal([module.path.stem, *draft.argv])}):')
        expression = f"{function.name}({'standalone_mode=False' * ('click' in module.text)})"
    else:
        target = function.name
        if owner is not None:
            made = (
                Code(owner.name) if re.search("staticmethod|classmethod", decorators) else draft.instance(owner.name, 0)
            )
            # A method often leaves its result in its object.
            if made.source.endswith(")"):
                holder = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", owner.name).lower()
                action, made = [f"{holder} = {made.source}"], Code(holder)
            watched += [made.source] if made.source != owner.name else []
            target = f"{made.source}.{function.name}"
        keywords = draft.arguments(function)
        leading = parameters_of(function)
        count = next((index for index, name in enumerate(leading) if name not in keywords), len(leading))
        positional = [keywords.pop(name) for name in leading[:count]]
        expression = target if "property" in decorators else call(target, positional, keywords)
    if isinstance(function, ast.AsyncFunctionDef):
        draft.imports.append("import asyncio")
        expression = f"asyncio.run({expression})"
    elif any(isinstance(node, ast.Yield) for node in ast.walk(function)):
        expression = f"list({expression})"
    stage, setup = _staged(draft, module)
    action.append(f"result = {expression}")
    return Script(stage, setup, action, watched, function.name, is_invented=is_invented or draft.is_guessed)


def _as_program(place: Place, argv: list[str], folder: str) -> Script:
    """A script whose work is at its top level, or a module that fails as it is imported."""
    stage = Stage(folder, ["import runpy", "import sys", "from unittest import mock"])
    command = f'with mock.patch.object(sys, "argv", {literal([place.path, *argv])}):'
    return Script(stage, [command], [f'runpy.run_path({literal(place.path)}, run_name="__main__")'], [], place.path)


def _staged(draft: Draft, home: Module) -> tuple[Stage, list[str]]:
    stage, setup = Stage(draft.folder, draft.imports, draft.fixtures), draft.setup
    if (
        any("django" in module.text and module.path.name == "manage.py" for module in product_modules())
        and not draft.fixtures
    ):
        stage.support = [*draft.imports, "from django.test import TestCase"]
        stage.class_header = "class TestRegression(TestCase):"
    elif not draft.fixtures and _may_use_a_database(home) and (variables := scratch_database()):
        stage.support, stage.fixtures = [], ["monkeypatch", "tmp_path"]
        setup = [*variables, *dict.fromkeys([*draft.imports, *schema_statements()]), *setup]
    return stage, setup


def _may_use_a_database(module: Module) -> bool:
    own = "|".join(map(re.escape, own_packages()))
    return bool(re.search(rf"environ|getenv|from \.|(?:from|import) (?:{own})\b", module.text))


def _definition(place: Place) -> tuple[Module, ast.ClassDef | None, Function] | None:
    for module in (each for each in product_modules() if each.path.as_posix() == place.path):
        owners: list[ast.ClassDef | None] = [
            None,
            *(node for node in module.tree.body if isinstance(node, ast.ClassDef)),
        ]
        for owner in owners:
            for node in (owner or module.tree).body:
                if (
                    isinstance(node, Function)
                    and node.name == place.function
                    and "while True" not in ast.unparse(node.body[-1])[:12]
                ):
                    return module, owner, node
    return None
