"""Gives a name to the sample credentials that a test borrows from its project.

`"X-Api-Key": "test-key"` has the shape of a secret, and a patch that holds one is withheld. A value is known to be no
secret only if it is made of words such as `test`, and the repository's code has it already.
"""

import ast
import re
from collections.abc import Callable

from inquest.domain.masking import mask

_SAMPLE_WORD = r"test(?:ing)?|dummy|example|sample|fake|dev|local|demo|changeme|secret|pass(?:word)?"
_SAMPLE = re.compile(
    rf"(?i)(?=.*(?:{_SAMPLE_WORD}))(?:{_SAMPLE_WORD}|api|key|token|admin|user|my|super|[-_ !]|\d{{1,4}}(?!\d))+"
)
_QUOTED = re.compile(r"""(?<!\w)(["'])((?:Bearer |Token )?)([\w !-]{4,40})\1""")
_OWN_SAMPLE = "example"


def with_samples_named(source: str, is_in_repository: Callable[[str], bool]) -> str:
    names: dict[str, str] = {}

    def named(quoted: re.Match[str]) -> str:
        scheme, value = quoted[2], quoted[3]
        is_masked = mask(quoted.string).count(quoted[0]) < quoted.string.count(quoted[0])
        is_key = quoted.string[quoted.end() :].startswith((":", "]"))
        if (
            not is_masked
            or is_key
            or not _SAMPLE.fullmatch(value)
            or not (value == _OWN_SAMPLE or is_in_repository(value))
        ):
            return quoted[0]
        name = names.setdefault(value, f"SAMPLE_{len(names) + 1}" if names else "SAMPLE")
        return f'f"{scheme}{{{name}}}"' if scheme else name

    body = ast.parse(source).body
    start = next(
        index
        for index, node in enumerate(body)
        if not isinstance(node, ast.Import | ast.ImportFrom) and not (index == 0 and isinstance(node, ast.Expr))
    )
    lines = source.split("\n")
    split = (body[start - 1].end_lineno or 0) if start else 0
    rest = [_QUOTED.sub(named, line) for line in lines[split:]]
    constants = [f'{name} = "{value}"' for value, name in names.items()]
    return "\n".join([*lines[:split], *[""] * bool(names), *constants, *rest])
