"""Prompts are template files, rendered strictly."""

import json
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING

from inquest.llm.fencing import FENCE_RULE, fence, focus, shorten

if TYPE_CHECKING:
    from jinja2 import Environment


@dataclass(frozen=True)
class Prompt:
    instructions: str
    task: str


def render_prompt(package: str, name: str, /, **variables: object) -> Prompt:
    """Render `prompts/NAME.j2` of a package. A missing variable raises.

    The template puts the system message in `{% set instructions %}…{% endset %}`; the rest is the task. Whatever was
    read from outside goes through `| fence("its source")`, optionally after `| shorten(tokens)`.
    """
    rendered = _environment(package).get_template(f"{name}.j2").make_module(variables)
    return Prompt(f"{vars(rendered)['instructions'].strip()}\n{FENCE_RULE}", str(rendered).strip())


@cache
def _environment(package: str) -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(package, "prompts"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    as_json = partial(json.dumps, ensure_ascii=False, default=str)
    environment.filters.update(fence=fence, focus=focus, shorten=shorten, json=as_json)
    return environment
