"""Grades an answer against SQL that was written apart from the product, and that another engine, SQLite, runs."""

import csv
import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from inquest.domain.ask import Turn


@dataclass
class Expected:
    phrasings: tuple[str, str]
    sql: str = ""
    """Each cell of its result must stand in the answer."""
    says: list[str] = field(default_factory=list)
    never: list[str] = field(default_factory=list)
    answered: bool = True


@dataclass
class Conversation:
    name: str
    data: Path
    docs: Path | None
    turns: list[Expected]

    def questions(self, phrasing: int) -> list[str]:
        return [turn.phrasings[phrasing] for turn in self.turns]

    def failures(self, expected: Expected, turn: Turn) -> list[str]:
        stated = [float(number.replace(",", "")) for number in re.findall(r"\d[\d,]*(?:\.\d+)?", turn.answer)]
        missing = [
            f"lacks {cell}"
            for cell in self._cells(expected.sql)
            if not (cell in turn.answer if isinstance(cell, str) else any(abs(cell - n) < 0.0051 for n in stated))
        ]
        missing += [f"lacks /{pattern}/" for pattern in expected.says if not re.search(pattern, turn.answer)]
        missing += [f"says /{pattern}/" for pattern in expected.never if re.search(pattern, turn.answer)]
        missing += ["shows no query"] if expected.sql and not turn.queries else []
        return missing + ([] if turn.answered == expected.answered else [f"answered is {turn.answered}"])

    def _cells(self, sql: str) -> list[Any]:
        if not sql:
            return []
        with self.data.open(encoding="utf-8", newline="") as file, closing(sqlite3.connect(":memory:")) as database:
            header, *rows = csv.reader(file)
            database.execute(f"CREATE TABLE {self.data.stem} ({', '.join(f'[{name}] NUMERIC' for name in header)})")
            database.executemany(f"INSERT INTO {self.data.stem} VALUES ({', '.join('?' * len(header))})", rows)
            cells = [cell for row in database.execute(sql) for cell in row]
        if not cells or None in cells:
            raise ValueError(f"The reference query found nothing: {sql}")
        return cells


def write_table(path: Path, header: list[str], rows: list[list[object]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path
