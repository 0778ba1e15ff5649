"""One package manager's share of a recipe."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from inquest.lab.layout import Layout

FOR_TESTS = ("test", "tests", "testing", "dev", "develop", "development")
"""The usual names of the extras, groups and files that hold what tests need."""


@dataclass
class Plan:
    steps: list[str] = field(default_factory=list)
    inputs: list[object] = field(default_factory=list)
    """Whatever else decides what the steps install."""

    def add(self, other: "Plan") -> None:
        self.steps += other.steps
        self.inputs += other.inputs


def here_and_above(layout: Layout) -> Iterator[Layout]:
    """In a monorepo, a folder further up often declares the dependencies of several services."""
    yield layout
    for folder in PurePosixPath(layout.root).parents:
        yield Layout(layout.trees, layout.tree, str(folder))
