"""Sees through reformatting: the same statement, laid out or quoted another way."""

import io
import re
import tokenize
from difflib import SequenceMatcher

from inquest.lab.trees import split_lines

_LAYOUT = (tokenize.NL, tokenize.INDENT, tokenize.DEDENT, tokenize.NEWLINE, tokenize.ENDMARKER)


def in_style_of(today: str, text: str) -> str:
    """The Python text, with every statement that today's file also has written as it is there."""
    try:
        styled = {key: source for key, source in _statements(today) if key}
        present = set(split_lines(today))
        statements = _statements(text)
    except (tokenize.TokenError, SyntaxError, ValueError):
        return text
    return "".join(
        source if present.issuperset(split_lines(source)) else styled.get(key, source) for key, source in statements
    )


def merge_words(base: str, wanted: str, today: str) -> str | None:
    """Make today's lines take the change from `base` to `wanted`, unless both changed the same words."""
    original, ours, theirs = (re.findall(r"\w+|\n[ \t]*|[ \t]+|.", text) for text in (base, wanted, today))
    if max(len(original), len(ours), len(theirs)) > 1500:
        return None
    changes = [
        (start, stop, side[begin:end])
        for side in (ours, theirs)
        for tag, start, stop, begin, end in SequenceMatcher(None, _plain(original), _plain(side), False).get_opcodes()
        if tag != "equal"
    ]
    blocks = SequenceMatcher(None, _plain(original), _plain(theirs), False).get_matching_blocks()
    for start, begin, size in blocks:
        original[start : start + size] = theirs[begin : begin + size]
    limit = len(original) + 1
    for start, stop, words in sorted(changes, reverse=True):
        if stop > limit or start == limit:
            return None
        original[start:stop], limit = words, start
    return "".join(original)


def _plain(words: list[str]) -> list[str]:
    return ['"' if word == "'" else word for word in words]


def _statements(text: str) -> list[tuple[str, str]]:
    """Each logical line's layout-free key and its source. Blank lines and comments between them have no key."""
    lines, statements, words, first, done, depth = split_lines(text), [], list[str](), 0, 0, 0
    for token in tokenize.generate_tokens(io.StringIO(text, newline="\n").readline):
        depth += (token.type == tokenize.INDENT) - (token.type == tokenize.DEDENT)
        if token.type not in _LAYOUT and (words or token.type != tokenize.COMMENT):
            first = first if words else token.start[0] - 1
            words.append(token.string.replace("'", '"'))
        elif token.type == tokenize.NEWLINE and words:
            key = re.sub(r" ,(?= [)\]}])", "", " ".join([str(depth), *words]))
            key = re.sub(r"(^\d+ (?:return|from .* import|[\w. ]+ =)) \( ([^()]*) \)$", r"\1 \2", key)
            statements += [("", "".join(lines[done:first])), (key, "".join(lines[first : token.end[0]]))]
            words, done = [], token.end[0]
    return [*statements, ("", "".join(lines[done:]))]
