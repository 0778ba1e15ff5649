"""Parses Python, Java, Node and Go stack traces."""

import re

from inquest.domain.logs import Frame, StackTrace

_PYTHON_START = "Traceback (most recent call last):"
_PYTHON_FRAME = re.compile(r'\s*File "(?P<path>[^"]+)", line (?P<line>\d{1,9})(?:, in (?P<function>.+))?')
_PYTHON_ERROR = re.compile(r"(?P<type>[A-Za-z_][\w.<>]*)(?::\s?(?P<message>.*))?")
_GROUP_MARGIN = re.compile(r"^ *[|+] ?(?=[^-+]|$)", re.MULTILINE)
_GROUP_RULE = re.compile(r"^ *\+[-+]{4}.*", re.MULTILINE)
_CHAIN_LINKS = ("During handling of the above", "The above exception was")
_AT_FRAME = re.compile(
    r"\s+at (?:async )?(?:(?P<function>[^(]*?) ?\((?P<place>[^)]*)\)|(?P<bare>\S+:\d+))(?: ?[~{\[].*| in .*)?"
)
_PLACE = re.compile(r"(?:file://)?(?P<path>.*?)(?::(?P<line>\d{1,9}))?(?::\d+)?")
_THROWN = re.compile(
    r"(?<![\w.$])(?P<type>[\w.$]*(?:Error|Exception|Throwable)\w*+|[a-z]\w*(?:\.\w+)+\.[A-Z][\w$]*+)"
    r"(?: \[\w+\])?(?::\s?(?P<message>.*)|$)"
)
_THROWN_IN_LOWER_CASE = re.compile(r"(?P<type>error): (?P<message>.*)")
_GO_PANIC = re.compile(r"(?:panic(?: serving \S+| recovered)?|fatal error): (?P<message>.*)")
_GO_FRAME = re.compile(r"^(?P<function>\S+)\(.*\)\n\s+(?P<path>\S+\.go):(?P<line>\d{1,9})", re.MULTILINE)
_MAX_LINE = 2000


def parse_stack(text: str) -> StackTrace | None:
    if _PYTHON_START in text or '  File "' in text:
        return _python(text)
    if "goroutine " in text and ".go:" in text:
        return _go(text)
    return _java_or_node(text) if "at " in text else None


def _python(text: str) -> StackTrace | None:
    own, members = text, []
    if "Exception Group Traceback" in text:
        own, *members = (_GROUP_MARGIN.sub("", part) for part in _GROUP_RULE.split(text))
    chain = _python_chain(own)
    if not chain:
        return None
    *earlier, last = chain
    last.causes = [*reversed(earlier), *(stack for member in members for stack in reversed(_python_chain(member)))]
    return last


def _python_chain(text: str) -> list[StackTrace]:
    """The traces of a chain, in the order printed: the first cause first."""
    chain: list[StackTrace] = []
    frames: list[Frame] = []
    message_goes_on = False
    for line in text.split("\n"):
        if frame := _PYTHON_FRAME.match(line):
            frames.append(Frame(path=frame["path"], line=int(frame["line"]), function=frame["function"] or ""))
        elif frames and line[:1].isspace():
            if not frames[-1].code and line.strip(" ^~"):
                frames[-1].code = line.strip()
        elif frames and (error := _PYTHON_ERROR.fullmatch(line)):
            chain.append(StackTrace(error_type=error["type"], message=error["message"] or "", frames=frames))
            frames, message_goes_on = [], True
        elif not line or _PYTHON_START in line or line.startswith(_CHAIN_LINKS):
            message_goes_on = False
        elif message_goes_on and len(chain[-1].message) < _MAX_LINE:
            chain[-1].message += f"\n{line}"
    return chain


def _java_or_node(text: str) -> StackTrace | None:
    chain: list[StackTrace] = []
    thrown = None
    for line in text.split("\n"):
        frame = _AT_FRAME.fullmatch(line[:_MAX_LINE])
        if not frame:
            thrown = _THROWN.search(line[:_MAX_LINE]) or _THROWN_IN_LOWER_CASE.match(line[:_MAX_LINE]) or thrown
            continue
        if thrown or not chain:
            error_type, message = (thrown["type"], thrown["message"] or "") if thrown else ("Error", "")
            chain.append(StackTrace(language="node", error_type=error_type, message=message))
            thrown = None
        place = _PLACE.fullmatch(frame["place"] or frame["bare"] or "")
        assert place is not None
        path, function = place["path"], frame["function"] or ""
        if path.endswith((".java", ".kt", ".scala", ".groovy")):
            chain[-1].language = "java"
            path = "/".join([*function.rpartition("/")[2].split(".")[:-2], path])
        chain[-1].frames.append(Frame(path=path, line=int(place["line"] or 0) or None, function=function))
    if not chain:
        return None
    for stack in chain:
        stack.frames.reverse()
    chain[0].causes = chain[1:]
    return chain[0]


def _go(text: str) -> StackTrace | None:
    panicking = text.partition("goroutine ")[2].partition("\n\ngoroutine ")[0]
    frames = [Frame(path=f["path"], line=int(f["line"]), function=f["function"]) for f in _GO_FRAME.finditer(panicking)]
    if not frames:
        return None
    panic = _GO_PANIC.search(text)
    return StackTrace(language="go", error_type="panic", message=panic["message"] if panic else "", frames=frames[::-1])
