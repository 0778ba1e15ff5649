"""The model client: any OpenAI-compatible endpoint, within a budget."""

from inquest.llm.client import ModelClient, open_model
from inquest.llm.errors import ModelError, UnusableReplyError
from inquest.llm.fencing import fence, shorten
from inquest.llm.prompts import Prompt, render_prompt
from inquest.llm.tokens import estimate_tokens
from inquest.llm.tool_calls import ToolSpec, read_call

__all__ = [
    "ModelClient",
    "ModelError",
    "Prompt",
    "ToolSpec",
    "UnusableReplyError",
    "estimate_tokens",
    "fence",
    "open_model",
    "read_call",
    "render_prompt",
    "shorten",
]
