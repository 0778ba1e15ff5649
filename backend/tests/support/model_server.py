"""A scripted model behind the two OpenAI APIs."""

import json
from dataclasses import dataclass, field

from inquest.settings.config import Config
from inquest.settings.environment import Environment
from inquest.settings.model import ModelSettings
from tests.support.http import FakeServer, Reply


@dataclass
class Says:
    """A reply in full. A script may give a string for text alone, and a dict for JSON."""

    text: str | None = None
    calls: list = field(default_factory=list)
    """Pairs of a name and arguments; arguments that are a string are sent as they are."""
    cut_off: bool = False
    prompt_tokens: int | None = None


def calls(*pairs) -> Says:
    return Says(calls=list(pairs))


def refusal(status, message, headers=None, **details):
    return Reply({"error": {"message": message, **details}}, status, headers or {})


_STEP_BY_FIELD = {
    "calls": "explore",
    "steps": "plan",
    "facts": "extract",
    "hypotheses": "hypothesize",
    "verdict": "verify",
    "source": "reproduce",
    "edits": "fix",
    "mechanism": "report",
    "sentences": "follow_up",
    "service": "triage",
}
_WITH_NOTHING_TO_ADD = {
    "explore": calls(("finish", {})),
    "plan": {"steps": ["Read the code that fails"]},
    "extract": {"facts": []},
    "hypothesize": {"hypotheses": []},
    "verify": {"reason": "Nothing speaks against it.", "verdict": "supported"},
    "reproduce": {"source": ""},
    "fix": {"edits": []},
    "report": {"sentences": []},
    "follow_up": {"sentences": []},
    "triage": {"service": None},
}


@dataclass
class Asked:
    path: str
    body: dict

    @property
    def text(self):
        parts = [message["content"] for message in self.body.get("messages", [])]
        return "\n".join(parts or [self.body["instructions"], self.body["input"]])

    @property
    def tools(self):
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", [])]

    @property
    def tokens(self) -> int:
        return len(json.dumps(self.body)) // 4

    @property
    def step(self):
        """The step of an investigation that asks."""
        return "explore" if self.tools else next(step for name, step in _STEP_BY_FIELD.items() if self.wants(name))

    def wants(self, name):
        """Whether the reply is to have this field."""
        return f'"{name}":' in self.text.rpartition("Reply with")[2]


class ModelServer(FakeServer):
    """Gives its replies in order, and the last one from then on. A reply may be a function of what was `Asked`."""

    def __init__(self, *script, window=8192):
        super().__init__()
        self.script = list(script)
        self.window = window
        self.asked = []
        self.base_url = f"{self.url}/v1"

    @property
    def environment(self):
        return {"INQUEST_MODEL": "scripted", "INQUEST_MODEL_BASE_URL": self.base_url}

    def asked_at(self, step):
        return [asked for asked in self.asked if asked.step == step]

    def config(self, **settings):
        model = ModelSettings(**{"name": "scripted", "base_url": self.base_url, **settings})
        return Config(model=model, environment=Environment())

    def answer(self, request):
        if request.path not in ("/v1/chat/completions", "/v1/responses"):
            return Reply("404 page not found", 404)
        asked = Asked(request.path, request.json)
        self.asked.append(asked)
        if asked.tokens > self.window:
            return refusal(400, f"This model's maximum context length is {self.window} tokens.")
        said = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        said = said(asked) if callable(said) else said
        if isinstance(said, Reply):
            return said
        if not isinstance(said, Says):
            said = Says(_as_text(said))
        return Reply((_response if request.path == "/v1/responses" else _completion)(said, asked))


def _as_text(value):
    return value if isinstance(value, str) else json.dumps(value)


def _completion(said, asked):
    tool_calls = [
        {"id": "", "type": "function", "function": {"name": name, "arguments": _as_text(arguments)}}
        for name, arguments in said.calls
    ]
    message = {"role": "assistant", "content": said.text, "tool_calls": tool_calls or None}
    return {
        "choices": [{"message": message, "finish_reason": "length" if said.cut_off else "stop"}],
        "usage": {"prompt_tokens": said.prompt_tokens or asked.tokens, "completion_tokens": 20},
    }


def _response(said, asked):
    output = [{"type": "function_call", "name": name, "arguments": _as_text(value)} for name, value in said.calls]
    if said.text:
        output.append({"type": "message", "content": [{"type": "output_text", "text": said.text}]})
    return {
        "status": "incomplete" if said.cut_off else "completed",
        "output": [{"type": "reasoning", "summary": []}, *output],
        "usage": {"input_tokens": said.prompt_tokens or asked.tokens, "output_tokens": 20},
    }


def by_step(**scripts):
    """Plays a whole investigation. A step's script is a reply, or a list of them of which the last repeats."""
    remaining = {step: list(script) if isinstance(script, list) else [script] for step, script in scripts.items()}

    def reply(asked):
        script = remaining.get(asked.step) or [_WITH_NOTHING_TO_ADD[asked.step]]
        said = script.pop(0) if len(script) > 1 else script[0]
        return said(asked) if callable(said) else said

    return reply
