"""The exceptions of a Sentry event, as its API returns them or as its SDKs write them."""

import ast
from typing import Any

from inquest.domain.logs import Frame, StackTrace


def sentry_stack(exceptions: list[dict[str, Any]], language: str) -> StackTrace | None:
    """Sentry lists the causes first and the exception that was raised last."""
    stacks = [
        StackTrace(
            language=language,
            error_type=exception.get("type") or "Error",
            message=exception.get("value") or "",
            frames=[_frame(frame, language) for frame in (exception.get("stacktrace") or {}).get("frames") or []],
        )
        for exception in reversed(exceptions)
    ]
    return stacks[0].model_copy(update={"causes": stacks[1:]}) if stacks else None


def _frame(frame: dict[str, Any], language: str) -> Frame:
    variables, line = frame.get("vars") or {}, frame.get("lineNo") or frame.get("lineno")
    return Frame(
        path=frame.get("absPath") or frame.get("abs_path") or frame.get("filename") or "",
        line=line,
        function=frame.get("function") or "",
        code=(dict(frame.get("context") or []).get(line) or frame.get("context_line") or "").strip(),
        variables=_from_repr(variables) if language == "python" else variables,
    )


def _from_repr(value: Any) -> Any:
    """The Python SDK sends each leaf as its repr. Those that are no literal, such as objects, stay text."""
    if isinstance(value, dict):
        return {key: _from_repr(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_from_repr(item) for item in value]
    try:
        literal = ast.literal_eval(value)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return value
    return literal if isinstance(literal, str | int | float | None) else value
