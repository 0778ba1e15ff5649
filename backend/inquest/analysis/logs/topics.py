"""Decides what text a record is grouped by."""

import re

from inquest.domain.logs import StackTrace
from inquest.sources.logs.entry import Entry
from inquest.sources.logs.requests import route_of

_LIBRARY = re.compile(
    r"site-packages|dist-packages|/lib/python\d|node_modules|^node:|^<|/go/src/|/pkg/mod/"
    r"|^(?:javax?|jdk|sun|jakarta|org/(?:apache|springframework|hibernate))/"
)
_QUOTED = re.compile(r"(?<!\w)(?:'[^']*'|\"[^\"]*\")")


def topic_of(entry: Entry) -> tuple[str, str]:
    """A label that is kept as it is, and the text in which variables are to be found."""
    if stack := entry.stack:
        return _error_and_place(stack), _QUOTED.sub("'0'", stack.message)
    text = f"{entry.message}: {entry.error}" if entry.error and entry.error != entry.message else entry.message
    request = entry.request
    if request is None or request.status is None:
        return "", text
    if request.path and request.path in text:
        # The rest of an access line (size, referrer, agent) only describes the caller.
        text = "" if text[0] == '"' else text.replace(request.path, "0")
    if request.status < 500 or not request.path:
        return f"{request.status}", text
    return f"{request.status} {request.method or 'on'} {route_of(request.path)}", text


def _error_and_place(stack: StackTrace) -> str:
    """The place is the innermost frame of the program's own code. Line numbers move with every release."""
    # A group of exceptions is only a wrapper, which servers put around any error.
    if stack.error_type.endswith("ExceptionGroup") and stack.causes:
        stack = stack.causes[-1]
    frames = [frame for frame in stack.frames if not _LIBRARY.search(frame.path)] or stack.frames
    if not frames:
        return stack.error_type
    place = "/".join(frames[-1].path.replace("\\", "/").split("/")[-2:])
    return f"{stack.error_type} in {frames[-1].function or '?'} ({place})"
