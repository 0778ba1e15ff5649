"""Finding the header and the data rows in delimited text, among titles, blank rows and totals."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from inquest.domain.errors import BadInputError
from inquest.sources.text import read_lines

MAX_COLUMNS = 5_000

_DELIMITERS = "\t;,|"
_SAMPLE_LINES = 60
_FOOTER_ROWS = 5
_TOTAL = re.compile(r"(?i)(grand |sub)?(totals?|sum)\W*")
_DATUM = re.compile(r"[-+(]?\d[\d\s.,:/TZ+-]*")


class Sheet:
    """`header`, `delimiter` and `notes` are complete once `rows()` has been read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.header: list[str] = []
        self.delimiter = ","
        self.notes: list[str] = []

    def rows(self) -> Iterator[list[str]]:
        """The data rows, trimmed, each as wide as the header."""
        lines = ("\n" if line.startswith("```") else line + "\n" for line in read_lines(self.path))
        sample = list(islice(lines, _SAMPLE_LINES))
        try:
            self.delimiter = _delimiter(sample)
            reader = csv.reader(chain(sample, lines), delimiter=self.delimiter, skipinitialspace=True)
            numbered = ((reader.line_num, list(map(str.strip, row))) for row in reader)
            yield from self._without_footer(self._body((line, row) for line, row in numbered if any(row)))
        except csv.Error as error:
            raise BadInputError(f"{self.path} is not valid CSV ({error}); look for an unclosed quote.") from error

    def _body(self, rows: Iterator[tuple[int, list[str]]]) -> Iterator[list[str]]:
        head = list(islice(rows, _SAMPLE_LINES))
        if not head:
            raise BadInputError(f"{self.path} is empty; give a table with a header row.")
        position = _header_position([row for _, row in head])
        written = head[position][1]
        if len(written) > MAX_COLUMNS:
            raise BadInputError(f"{self.path} has over {MAX_COLUMNS:,} columns; export it with one value a row.")
        used = [i for i, name in enumerate(written) if name or any(any(row[i : i + 1]) for _, row in head[position:])]
        self.header = _distinct_names(written[i] for i in used)
        width = len(written)
        for line, row in chain(head[position + 1 :], rows):
            if row == written or (row[0].startswith("#") and len(row) < width):
                continue
            if len(row) != width:
                if any(row[width:]):
                    raise BadInputError(
                        f"{self.path}, line {line}: {len(row)} values under {width} headings; "
                        f"put quotes around values that hold {self.delimiter!r}."
                    )
                row = (row + [""] * width)[:width]
            yield row if len(used) == width else [row[i] for i in used]

    def _without_footer(self, rows: Iterator[list[str]]) -> Iterator[list[str]]:
        tail: deque[list[str]] = deque()
        for row in rows:
            tail.append(row)
            if len(tail) > _FOOTER_ROWS:
                yield tail.popleft()
        while len(tail) > 1 and _is_footer(tail[-1]):
            self.notes.append(f"The closing row {' '.join(filter(None, tail.pop()))[:80]!r} was left out.")
        yield from tail


def _delimiter(sample: list[str]) -> str:
    """The one that splits the most lines alike. Excel may name it in a first line."""
    if sample and (named := re.fullmatch(r'"?sep=(.)"?\s*', sample[0])):
        sample[0] = "\n"
        return named[1]

    def agreement(delimiter: str) -> int:
        rows = csv.reader(sample, delimiter=delimiter, skipinitialspace=True)
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    return max(_DELIMITERS, key=agreement) if any(map(agreement, _DELIMITERS)) else ","


def _header_position(rows: list[list[str]]) -> int:
    """Titles fill fewer cells than the header does, so it is the first row that is about as full as the data."""
    filled = [sum(map(bool, row)) for row in rows]
    usual = sorted(filled)[len(filled) * 2 // 3]
    first = next(i for i, count in enumerate(filled) if count >= max(usual * 0.6, min(usual, 2)))
    for position in range(first, len(rows) - 1):
        below = rows[position + 1]
        if filled[position] >= usual or (filled[position + 1] >= usual and any(map(_DATUM.fullmatch, below))):
            return position
    return first


def _is_footer(row: list[str]) -> bool:
    cells = [cell for cell in row if cell]
    is_remark = len(row) > 2 and cells == row[:1] and " " in cells[0] and not _DATUM.fullmatch(cells[0])
    return is_remark or bool(_TOTAL.fullmatch(cells[0]))


def _distinct_names(written: Iterable[str]) -> list[str]:
    names: dict[str, str] = {}
    for position, heading in enumerate(written, 1):
        name = " ".join(heading.split()) or f"column_{position}"
        while name.lower() in names:
            name = f"{name}_{position}"
        names[name.lower()] = name
    return list(names.values())
