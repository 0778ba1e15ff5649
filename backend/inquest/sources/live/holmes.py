"""HolmesGPT's HTTP API. What it concludes is kept apart from what its tools printed."""

import json
import re
from dataclasses import dataclass
from typing import Any

from inquest.settings.live import HolmesSettings
from inquest.sources.http import well_formed
from inquest.sources.live.readings import connect

_INSTRUCTIONS = (
    "Only read; change nothing. Answer with the causes that you found, each as one sentence, "
    "with one line copied exactly from the output of a tool that shows it."
)
_FINDING = {
    "type": "object",
    "properties": {"claim": {"type": "string"}, "quote": {"type": "string"}},
    "required": ["claim", "quote"],
    "additionalProperties": False,
}
_ANSWER = {
    "type": "object",
    "properties": {"findings": {"type": "array", "items": _FINDING}},
    "required": ["findings"],
    "additionalProperties": False,
}
# The output of its planning tools is its model's own text.
_OWN_NOTES = re.compile(r"(?i)todo|core_investigation")
_ECHO = re.compile(r"(?:^|[;&|(]\s*)(?:echo|printf)\b")
_NOT_RAW = "too large to return"
_CITED = re.compile(r"`([^`\n]{12,})`|\"([^\"\n]{12,})\"")


@dataclass
class Consultation:
    findings: list[tuple[str, str]]
    """Each claim, and the text that is said to show it. Nothing has checked either."""
    outputs: list[tuple[str, str]]
    """Each tool's name and its raw output."""
    notices: list[str]


def consult(settings: HolmesSettings, question: str) -> Consultation:
    body = {
        "ask": question,
        "additional_system_prompt": _INSTRUCTIONS,
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "causes", "strict": True, "schema": _ANSWER},
        },
        **({"model": settings.model} if settings.model else {}),
    }
    # One call can run a hundred model steps, so it is never repeated.
    with connect("HolmesGPT", settings, attempts=1) as http, well_formed(http.name):
        reply = http.post("/api/chat", body)
        consultation = Consultation(_findings(reply["analysis"]), [], [])
        for call in filter(_reads_the_world, reply.get("tool_calls") or []):
            name, result = call["tool_name"], call["result"]
            data = result.get("data") or ""
            text = data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)
            if _NOT_RAW in text[:200]:
                consultation.notices.append(f"The output of its tool {name} was too large for it to pass on.")
            elif result["status"] == "success" and text:
                consultation.outputs.append((name, text))
    return consultation


def _reads_the_world(call: dict[str, Any]) -> bool:
    command = str((call["result"].get("params") or {}).get("command", ""))
    return not _OWN_NOTES.search(f"{call['tool_name']} {call.get('toolset_name')}") and not _ECHO.search(command)


def _findings(analysis: str) -> list[tuple[str, str]]:
    try:
        answer = json.loads(analysis.strip().removeprefix("```json").strip("`"))
        return [(str(finding["claim"]), str(finding["quote"])) for finding in answer["findings"]]
    except (ValueError, LookupError, TypeError):
        # Its model ignored the format. A sentence of prose counts by what it puts in quotes.
        sentences = re.split(r"(?<=[.!?])\s+(?=[A-Z])|\n+", analysis)
        return [(text.strip(" -*#"), "".join(cited.groups(""))) for text in sentences if (cited := _CITED.search(text))]
