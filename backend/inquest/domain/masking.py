"""The one place where secrets are masked."""

import re
from typing import Any

MASK = "[masked]"

_SECRET_NAME = (
    r"(?:password|passwd|passphrase|pwd|secret|token|api[_-]?key|access[_-]?key|private[_-]?key|"
    r"secret[_-]?key|signing[_-]?key|credentials?|cookie|session[_-]?id)"
)
_WHOLE = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)"
    r"|\b(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|xox[abeprs]-[\w-]{10,}|xapp-[\w-]{10,}"
    r"|[sr]k_(?:live|test)_\w{10,}|whsec_\w{10,}|sk-[\w-]{20,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{35}"
    r"|dt0[cs]\d\d\.[\w.]{20,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})"
    r"|(?<=hooks\.slack\.com/services/)[\w/]+",
    re.DOTALL,
)
_AFTER_A_LABEL = (
    re.compile(r"(://[^\s:/@]{0,200}:)[^\s/@{$][^\s/]{0,200}(?=@)"),
    re.compile(
        r"(?i)(\b(?:bearer|authorization[\"']?\s*[:=]\s*[\"']?(?:basic|token))\s+)(?=[\w.~+/=-]*[\d=])[\w.~+/=-]{8,}"
    ),
    re.compile(rf"(?i)({_SECRET_NAME}\\?[\"']?\s*[:=]\s*\\?[\"'])[^\"'\\\n{{$]{{4,}}(?=\\?[\"'])"),
    # Unquoted values count only where code would not look the same: `token=token` and `token = load()` are no secrets.
    re.compile(
        rf"(?i)({_SECRET_NAME}(?:=|: ))(?=[^\s&,;\"'()\[\]{{}}]*[\d!@#%])[^\s&,;\"'()\[\]{{}}$]{{6,}}(?![\w(\[])"
    ),
)
_SECRET_KEY = re.compile(rf"(?i)(?:{_SECRET_NAME}|authorization)$")
_known_secrets: set[str] = set()


def register_secret(value: str | None) -> None:
    """Mask this exact value from now on, whatever surrounds it."""
    if value and len(value) >= 8:
        _known_secrets.add(value)


def mask(text: str) -> str:
    for secret in sorted(_known_secrets, key=len, reverse=True):
        text = text.replace(secret, MASK)
    text = _WHOLE.sub(MASK, text)
    for pattern in _AFTER_A_LABEL:
        text = pattern.sub(rf"\1{MASK}", text)
    return text


def mask_json(value: Any) -> Any:
    """Mask every string of a JSON value, and whole strings that stand under a secret's name."""
    if isinstance(value, str):
        return mask(value)
    if isinstance(value, list | tuple):
        return [mask_json(item) for item in value]
    if isinstance(value, dict):
        return {
            key: MASK if isinstance(item, str) and _SECRET_KEY.search(str(key)) else mask_json(item)
            for key, item in value.items()
        }
    return value
