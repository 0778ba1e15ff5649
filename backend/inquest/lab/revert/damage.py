"""Tells the tests that a revert must break from those that it breaks by accident."""

import ast
from functools import cache

from inquest.lab.bench import Bench
from inquest.lab.revert.carry import Reversal
from inquest.lab.revert.names import Function, parsed
from inquest.lab.suite import Suite


def older_than_the_fault(tests: list[str], bench: Bench, reversal: Reversal, suite: Suite) -> list[str]:
    """Those that passed before the culprit, and have not been edited since. No true way back fails them."""

    @cache
    def functions(revision: str, file: str) -> dict[str, str]:
        module = parsed(bench.trees.read(revision, bench.layout(revision).in_repository(file)) or "")
        return _functions_in(module.body if module else [])

    def is_unedited(test: str) -> bool:
        file, _, name = test.partition("[")[0].partition("::")
        earlier = functions(reversal.parent, file).get(name)
        return earlier is not None and earlier == functions(reversal.today, file).get(name)

    unedited = list(filter(is_unedited, tests)) if suite.can_select else []
    return sorted(set(unedited) - suite.still_broken(reversal.parent, unedited)) if unedited else []


def _functions_in(body: list[ast.stmt], prefix: str = "") -> dict[str, str]:
    found = {}
    for node in body:
        if isinstance(node, Function):
            found[prefix + node.name] = ast.dump(node)
        elif isinstance(node, ast.ClassDef):
            found |= _functions_in(node.body, f"{prefix}{node.name}::")
    return found
