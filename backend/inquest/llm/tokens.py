"""Counting tokens without the model's tokenizer."""

import re

_PIECE = re.compile(r"[A-Za-z]{1,8}|\d{1,2}|\s{2,}|\n|[!-/:-@\[-`{-~]{1,2}|[^\x00-\x7f]")
_CHARACTERS_PER_TOKEN = 3.7


def estimate_tokens(text: str) -> int:
    """Errs high for prose. Logs are dense in digits and punctuation, which a count of characters would miss."""
    return max(len(_PIECE.findall(text)), round(len(text) / _CHARACTERS_PER_TOKEN))


def was_truncated(sent: str, reported_tokens: int) -> bool:
    """Whether a server's own count shows that it did not read all that it was sent."""
    typical = len(" ".join(sent.split())) / 4
    if reported_tokens <= 0 or typical < 300:
        return False
    stops_at_a_window = any(0 <= window - reported_tokens <= 8 for window in (1024, 2048, 4096, 8192))
    return reported_tokens < typical * (0.95 if stops_at_a_window else 0.65)
