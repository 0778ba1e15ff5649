"""The project's Django and SQLAlchemy models, read from their source."""

import ast
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from .handlers import guess
from .literals import Code
from .project import product_modules

_DJANGO_FIELD = re.compile(r"(\w+) = models\.(?!ManyToMany)\w*(?:Field|ForeignKey)\(")
_COLUMN = re.compile(r"(\w+)(?:: Mapped\[(?!.*relationship\()| = (?:\w+\.)?(?:Column|mapped_column)\()")


@dataclass
class Column:
    name: str
    text: str
    """Its definition, after the name."""
    is_django: bool

    @property
    def is_nullable(self) -> bool:
        if self.is_django:
            return "null=True" in self.text
        is_typed = "Mapped[" in self.text and not re.search(r"None|Optional|nullable=True", self.text)
        return not (is_typed or re.search(r"nullable=False|primary_key=True", self.text))

    @property
    def fills_itself(self) -> bool:
        return self.name == "id" or bool(re.search(r"default=|auto_now|AutoField", self.text))

    @property
    def target(self) -> str:
        """The Django model that it points to."""
        found = re.search(r"models\.(?:ForeignKey|OneToOneField)\((?:to=)?'?(?:\w+\.)?(\w+)", self.text)
        return found[1] if found else ""

    def example(self) -> Any:
        kind = self.text.lower()
        if "datetime" in kind:
            return Code(f"dt.datetime(2030, 1, 15{', tzinfo=dt.timezone.utc' * self.is_django})")
        if re.search(r"\bdate(?:field)?\b", kind):
            return Code("dt.date(2030, 1, 15)")
        if "json" in kind:
            return {}
        is_number = re.search(r"int(?:eger|\b)|float|decimal|numeric|foreignkey", kind)
        return guess(self.name, "boolean" if "bool" in kind else "integer" if is_number else "string")


@dataclass
class Table:
    module: str
    name: str
    columns: list[Column]

    @property
    def is_django(self) -> bool:
        return self.columns[0].is_django


@cache
def tables() -> list[Table]:
    found = []
    for module in product_modules():
        for node in module.tree.body if re.search(r"models\.|Column\(|Mapped\[", module.text) else ():
            lines = map(ast.unparse, node.body) if isinstance(node, ast.ClassDef) else ()
            matches = filter(None, (_DJANGO_FIELD.match(line) or _COLUMN.match(line) for line in lines))
            columns = [Column(each[1], each.string[each.end(1) :], each.re is _DJANGO_FIELD) for each in matches]
            if columns and isinstance(node, ast.ClassDef):
                found.append(Table(module.name, node.name, columns))
    return found
