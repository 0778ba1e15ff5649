"""Makes text fit."""


def clipped(text: str, length: int) -> str:
    """At most this many characters, ending in an ellipsis if any were cut."""
    return text if len(text) <= length else f"{text[: length - 1].rstrip()}…"
