"""Finds the modules of a package, so that adding a tool, a route or a kind of failure means adding one file."""

import importlib
import pkgutil
from types import ModuleType


def modules_of(package: str) -> list[ModuleType]:
    names = sorted(found.name for found in pkgutil.iter_modules(importlib.import_module(package).__path__))
    return [importlib.import_module(f"{package}.{name}") for name in names if not name.startswith("_")]
