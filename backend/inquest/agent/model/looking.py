"""Lets a model ask for more code before it writes a test or a fix."""

from collections.abc import Callable
from typing import TypeVar

from inquest.agent.case import CaseFile
from inquest.agent.model.answers import WrittenFix, WrittenTest
from inquest.agent.model.briefing import brief
from inquest.agent.model.excerpts import Code, Excerpt, within
from inquest.llm import ModelClient, estimate_tokens

Written = TypeVar("Written", WrittenTest, WrittenFix)

_LOOKS = 2
_REQUESTS_PER_LOOK = 6
_FORMAT_TOKENS = 450


def write_with_code(
    model: ModelClient,
    step: str,
    case: CaseFile,
    code: Code,
    relevant: list[Excerpt],
    shape: type[Written],
    check: Callable[[Written], object],
    **variables: object,
) -> Written:
    """Show as much of the relevant code as fits. What the model asks for goes to the front."""
    bare = brief(step, case, excerpts=[], missing=[], looks_left=0, **variables)
    room = model.room() - estimate_tokens(bare.instructions + bare.task) - _FORMAT_TOKENS
    asked: dict[str, list[Excerpt]] = {}

    def ask(looks_left: int) -> Written:
        wanted: list[Excerpt] = [excerpt for found in reversed(asked.values()) for excerpt in found]
        shown = within([*wanted, *relevant], max(room, model.room() // 3))
        missing = [name for name, found in asked.items() if not any(a.holds(b) for a in shown for b in found)]
        prompt = brief(step, case, excerpts=shown, missing=missing, looks_left=looks_left, **variables)
        return model.ask(step, prompt, shape, check=lambda answer: (looks_left and answer.is_a_look) or check(answer))

    for looks_left in range(_LOOKS, 0, -1):
        if not (answer := ask(looks_left)).is_a_look:
            return answer
        for request in reversed(answer.show[:_REQUESTS_PER_LOOK]):
            asked.pop(request, None)
            asked[request] = code.requested(request)
    return ask(0)
