"""The commonest values in a pattern's records: the addresses, hosts and users behind it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from inquest.analysis.logs.columns import Rows, Template
from inquest.analysis.logs.hosts import CALLEE, SOURCE_PLACE, error_text, host_named_in
from inquest.analysis.logs.index import LogIndex
from inquest.domain.logs import LogRecord
from inquest.domain.masking import mask_json
from inquest.sources.logs.fields import layout_of

_SAMPLE = 300
_VALUES_SHOWN = 5
_MAX_FIELDS = 16
_MAX_VALUE = 120
_ADDRESS = re.compile(r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)")
_PUNCTUATION = "[]():,;.'\"-"
_NOT_VALUES = ("time", "date", "level", "message", "stack", "trace_id", "service")
_CONSTANT_FIELDS = {"logger", "name", "module", "pid", "thread"}


def common_values(index: LogIndex, template: Template, rows: Rows) -> dict[str, dict[str, int]]:
    """Counts are exact for a few hundred records, and estimated from an even sample for more."""
    sample = evenly(rows, _SAMPLE)
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in sample:
        for name, value in dict(_values_in(index.record(row), template)).items():
            if not SOURCE_PLACE.search(value):
                counts[name][value] += 1
    telling = {
        name: {value: round(count * len(rows) / len(sample)) for value, count in values.most_common(_VALUES_SHOWN)}
        for name, values in counts.items()
        if max(values.values()) >= max(min(2, len(sample)), len(sample) / 20)
    }
    kept = list(telling)[:_MAX_FIELDS]
    # Values become keys here, which masking leaves alone, so secrets are left out now.
    return {name: telling[name] for name in kept if all(mask_json({name: v}) == {name: v} for v in telling[name])}


def evenly(rows: Rows, count: int) -> Rows:
    # Steps of the golden ratio do not fall in with any rhythm of the records, as equal steps would.
    return rows if len(rows) <= count else rows[[int(step * 0.6180339887 % 1 * len(rows)) for step in range(count)]]


def _values_in(record: LogRecord, template: Template) -> Iterator[tuple[str, str]]:
    text = record.stack.message if record.stack else record.message
    if template.gravity and "status" not in record.fields and (host := host_named_in(error_text(record))):
        yield CALLEE, host[:_MAX_VALUE]
    if address := _ADDRESS.search(text):
        yield "address", address[0]
    words = text.partition("\n")[0].split()
    position = 0
    for label, shape in pairwise(template.words):
        # A variable is named by the word before it, which also finds it again where the word counts differ.
        if "<*>" not in label and label in words[position:-1]:
            position = words.index(label, position) + 1
            if "<*>" in shape and "=" not in shape and (name := label.strip(_PUNCTUATION)):
                yield name, words[position].strip(_PUNCTUATION)[:_MAX_VALUE]
    roles = layout_of(tuple(record.fields)).keys
    skipped = {roles.get(role) for role in _NOT_VALUES} - {"status"} | _CONSTANT_FIELDS
    for name, value in record.fields.items():
        if name not in skipped and isinstance(value, str | int) and 0 < len(str(value)) <= _MAX_VALUE:
            yield name, str(value)
