"""The one place where secrets are masked."""

import re
from typing import Any

MASK = "[masked]"

_SECRET_NAME = (
    r"(?:password|passwd|passphrase|pwd|(?:db|smtp|redis|admin)_?pass|secret|token|credentials?|cookie|session[_-]?id"
    r"|(?:api|access|private|secret|signing|encryption|account|master|licen[cs]e)[_-]?key(?:_base)?)"
)
_KEY_MARKER = r"[A-Z ]*PRIVATE KEY(?: BLOCK)?-----"
_WHOLE = re.compile(
    # Without its end, a key reaches as far as key material does: code and errors mention the marker too.
    rf"-----BEGIN {_KEY_MARKER}(?:.{{0,20000}}?-----END {_KEY_MARKER}|(?:(?:\s|\\[rn])+[A-Za-z0-9+/=]{{16,}})+)"
    r"|\b(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|xox[abeprs]-[\w-]{10,}|xapp-[\w-]{10,}"
    r"|[sr]k_(?:live|test)_\w{10,}|whsec_\w{10,}|sk-[\w-]{20,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{35}"
    r"|(?:hf|npm|gsk)_[A-Za-z0-9]{30,}|(?:glsa_|sntry[su]_|pypi-Ag|ya29\.|hvs\.|SG\.)[\w.-]{30,}"
    r"|dt0[cs]\d\d\.[\w.]{20,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})"
    r"|(?<=hooks\.slack\.com/services/)[\w/]+",
    re.DOTALL,
)
# A search or a page of a file shows the lines of a key without the marker above them.
_LINE_OF_A_KEY = re.compile(r"(?m)(?<![\w+/=.])(?<!\w-)[A-Za-z0-9+/]{64,71}(?=\r?$)")
_MAY_HOLD_A_LABEL = re.compile(r"://|pass|pwd|secret|token|key|credential|cookie|session|sig|bearer|authorization")
_AFTER_A_LABEL = (
    re.compile(r"(://[^\s:/@]{0,200}:)[^\s/@{$][^\s/]{0,200}(?=@)"),
    re.compile(
        r"(?i)(\b(?:bearer|authorization[\"']?\s*[:=]\s*[\"']?(?:basic|token))\s+)(?=[\w.~+/=-]*[\d=])[\w.~+/=-]{8,}"
    ),
    re.compile(r"(?i)([?&](?:key|sig|(?:x-\w+-)?signature)=)[\w%+/=-]{20,}"),
    re.compile(r"(?i)(\bcookie: )[\w.-]+=[^\s;\"']*(?:; ?[\w.-]+=[^\s;\"']*)*"),
    re.compile(
        rf"(?i)({_SECRET_NAME}\\?[\"']?\s*(?:=>|:(?: ?str ?)?=|[:=])\s*b?\\?[\"'])[^\"'\\\n{{$]{{4,}}(?=\\?[\"'])"
    ),
    re.compile(rf"(?i)(<\w*{_SECRET_NAME}>)[^<\s{{$]{{4,}}(?=</)"),
    # A variable of a container, perhaps on numbered lines.
    re.compile(rf"(?i)({_SECRET_NAME}\"?[,\s]\s*(?:\d+:\s+)?\"?value\"?: ?[\"']?)[^\s\"'{{$\[]{{6,}}"),
    # Unquoted values count only where code would not look the same: `token=token` and `token = load()` are no secrets.
    re.compile(
        rf"(?i)((?:{_SECRET_NAME}(?:=|: )|--[\w-]{{0,20}}{_SECRET_NAME} (?!-)))"
        r"(?=[^\s&,;\"'()\[\]{}]{0,200}[\d!@#%])[^\s&,;\"'()\[\]{}$]{6,}(?![\w(\[])"
    ),
    re.compile(r"((?:PASSWORD|SECRET|TOKEN|API_KEY)=)(?=[A-Za-z]*[a-z])[A-Za-z-]{8,}(?!\S)"),
    re.compile(rf"(?m)((?i:{_SECRET_NAME}) = )(?=\S*\d)(?=\S*[A-Z!@#%])[A-Za-z0-9+/=!@#%-]{{8,}}(?=\r?$)"),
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
    text = _LINE_OF_A_KEY.sub(lambda line: MASK if _looks_random(line[0]) else line[0], text)
    for pattern in _AFTER_A_LABEL if _MAY_HOLD_A_LABEL.search(text.lower()) else ():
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


def _looks_random(text: str) -> bool:
    """Unlike a digest or a path, base64 is full of both capitals and small letters."""
    return min(sum(map(str.isupper, text)), sum(map(str.islower, text))) >= 12
