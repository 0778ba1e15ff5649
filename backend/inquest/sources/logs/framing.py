"""Cuts a stream of text into records, keeping the lines of a stack trace together."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inquest.sources.logs.headers import parse_text
from inquest.sources.logs.parser import parse_entry, unwrap, without_colour
from inquest.sources.text import whole_lines

MAX_RECORD_LINES = 5000

# Only the lines around an indented one, seen directly or through a wrapper, need a closer look.
_SIGNS = (b'  File "', b"    at ", b"\tat ", b"\t/", b"\\tat ", b"\\t/", b"#011", b" P ")
_NO_BREAK_SPACE = "\N{NO-BREAK SPACE}".encode()
_LINES_BEFORE_A_SIGN = 7
_TRACE_START = re.compile(r"\s*(?:\+ Exception Group )?Traceback \(most recent|panic: |fatal error: ")
_THROWN = re.compile(r"[\w.$]*(?:Error|Exception|Throwable)\w*(?: \[\w+\])?(?::|$)|(?:[a-z]\w*\.){2,}[A-Z]\w*:")
_INSIDE_TRACE = re.compile(
    r"Caused by: |During handling of the above|The above exception was|goroutine \d+ \[|created by |\[signal |}$"
    r"|[\w./*()\[\]-]+\(.*\)$|exit status \d|\[SQL: |\[parameters: |\(Background on|(?:DETAIL|HINT|LINE \d+): "
)
_CHAIN_LINKS = ("During handling of the above", "The above exception was")
_DOCKER_SPLITS_AT = 16_000


class Batch(NamedTuple):
    lines: Sequence[int]
    """The number of each record's first line, from 1."""
    raws: list[str]


def frame_lines(chunks: Iterable[str]) -> Iterator[Batch]:
    held, first_line = "", 1
    for piece in map(without_colour, whole_lines(chunks, "the file")):
        text = f"{held}\n{piece}" if held else piece
        lines = text.split("\n")
        numbers, raws = _records(text, lines, first_line)
        # The last few may go on in the next piece: an error's line is known as such only by the frames after it.
        kept = max(len(numbers) - _LINES_BEFORE_A_SIGN, 0)
        consumed = numbers[kept] - first_line if numbers else len(lines)
        yield Batch(numbers[:kept], raws[:kept])
        held, first_line = "\n".join(lines[consumed:]), first_line + consumed
    yield _records(held, held.split("\n"), first_line)


def _records(text: str, lines: list[str], first_line: int) -> Batch:
    numbers: list[int] = []
    raws: list[str] = []
    done = 0
    for signed in _lines_with_signs(text, lines):
        if signed < done:
            continue
        start = max(done, signed - _LINES_BEFORE_A_SIGN)
        numbers += range(first_line + done, first_line + start)
        raws += lines[done:start]
        while start <= signed:
            done = _end_of_record(lines, start) if lines[start].strip() else start + 1
            if raw := "\n".join(lines[start:done]).rstrip():
                numbers.append(first_line + start)
                raws.append(raw)
            start = done
    return Batch([*numbers, *range(first_line + done, first_line + len(lines))], raws + lines[done:])


def _lines_with_signs(text: str, lines: list[str]) -> list[int]:
    data = f"\n{text}\n".encode(errors="replace")
    codes = np.frombuffer(data, np.uint8)
    line_starts = np.flatnonzero(codes[:-1] == ord("\n")) + 1
    is_indented = (codes[line_starts] <= ord(" ")) | (codes[line_starts] == _NO_BREAK_SPACE[0])
    found = {0, len(lines) - 1, *np.flatnonzero(is_indented).tolist()}
    for sign in _SIGNS:
        if all(code in data for code in sign):
            found.update((np.searchsorted(line_starts, _places_of(sign, codes), "right") - 1).tolist())
    if text.startswith('{"log"'):
        found.update(number for number, line in enumerate(lines) if len(line) > _DOCKER_SPLITS_AT)
    return sorted(found)


def _places_of(sign: bytes, codes: NDArray[np.uint8]) -> NDArray[np.intp]:
    """Several times faster than `find`, which is slow for text that begins with a space."""
    heads = codes[: max(len(codes) - len(sign), 0)]
    places = np.flatnonzero((heads == sign[0]) & (codes[1 : len(heads) + 1] == sign[1]))
    for offset in range(2, len(sign)):
        places = places[codes[places + offset] == sign[offset]]
    return places


def _end_of_record(lines: list[str], start: int) -> int:
    head = previous = unwrap(lines[start])
    is_structured = head.text[:2] == '{"'
    in_trace = bool(_TRACE_START.match(head.text))
    awaits_error = "Traceback (most recent" in head.text and not is_structured
    last_text = head.text
    limit = min(len(lines), start + MAX_RECORD_LINES)
    for end in range(start + 1, limit):
        line = unwrap(lines[end])
        text = line.text
        if previous.is_partial:
            previous = line
            continue
        if is_structured or (line.stream != head.stream and line.text != lines[end]):
            return end
        if _TRACE_START.match(text):
            if not (last_text.startswith(_CHAIN_LINKS) or (not in_trace and _announces_trace(lines[start]))):
                return end
            in_trace, awaits_error = True, "Traceback" in text and "Group" not in text
        elif not text or text[0].isspace():
            if _is_record(text):
                return end
            in_trace = in_trace or text.lstrip().startswith(("at ", 'File "'))
        elif text.startswith("goroutine "):
            in_trace = True
        elif in_trace:
            if not _INSIDE_TRACE.match(text) and not _goes_on(lines[start], lines[end], text, awaits_error):
                return end
            awaits_error = False
        elif not (_THROWN.match(text) and _announces_trace(lines[start]) and not _THROWN.match(head.text)):
            return end
        previous, last_text = line, text or last_text
    return limit


def _announces_trace(line: str) -> bool:
    """A trace printed to standard error may follow any line; it belongs only to one that reports a failure."""
    entry = parse_entry(line)
    if entry.level is None:
        return bool(re.search(r"(?i)exception|error|fail|panic", entry.message)) and entry.request is None
    return entry.level not in ("debug", "info")


def _is_record(text: str) -> bool:
    """Some formats pad the level or the time on the left."""
    stripped = text.lstrip()
    if len(text) - len(stripped) > 2 or stripped.startswith(("File ", "at ", "|", "+")):
        return False
    entry = parse_text(stripped)
    return bool(entry.stamp or entry.level or stripped.startswith('{"'))


def _goes_on(first_line: str, line: str, text: str, awaits_error: bool) -> bool:
    """Whether an unindented line is the trace's error, or more of that error's message."""
    if text[0] == "{":
        return False
    entry = parse_text(text)
    if awaits_error:
        return entry.stamp is None and not text.split(":")[0].isupper()
    is_bare = line == text and entry.stamp is None and entry.level is None
    return is_bare and not _THROWN.match(text) and parse_text(first_line).stamp is not None
