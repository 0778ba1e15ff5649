"""What differs between providers."""

import re
from dataclasses import dataclass, field

from inquest.settings.model import Provider


@dataclass(frozen=True)
class Preset:
    base_url: str = ""
    address: str | None = None
    """Matches the host and port of this provider's addresses."""
    names: str | None = None
    """Matches the start of the model names that it is known for."""
    key_variable: str | None = None
    context_window: int | None = None
    cap_field: str = "max_tokens"
    tools_need_responses: bool = False
    is_free: bool = False
    tiers: dict[str, str] = field(default_factory=dict)
    """Models to use when the provider alone is configured."""


PRESETS: dict[Provider, Preset] = {
    "openai": Preset(
        "https://api.openai.com/v1",
        address=r"(.+\.)?api\.openai\.com",
        names=r"gpt-|o\d",
        key_variable="OPENAI_API_KEY",
        context_window=128_000,
        cap_field="max_completion_tokens",
        tools_need_responses=True,
    ),
    "anthropic": Preset(
        "https://api.anthropic.com/v1",
        address=r"api\.anthropic\.com",
        names="claude-",
        key_variable="ANTHROPIC_API_KEY",
        context_window=128_000,
    ),
    "gemini": Preset(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        address=r"generativelanguage\.googleapis\.com",
        names="gemini-",
        key_variable="GEMINI_API_KEY",
        context_window=128_000,
    ),
    "nebius": Preset(
        "https://api.tokenfactory.nebius.com/v1",
        address=r"api\.tokenfactory\.(.+\.)?nebius\.com",
        names="nvidia/",
        key_variable="NEBIUS_API_KEY",
        context_window=128_000,
        tiers={
            "small": "nvidia/NVIDIA-Nemotron-3-Nano-30B-A3B",
            "medium": "nvidia/nemotron-3-super-120b-a12b",
            "large": "nvidia/Nemotron-3-Ultra-550b-a55b",
        },
    ),
    "ollama": Preset("http://localhost:11434/v1", address=r".+:11434", is_free=True),
    "vllm": Preset("http://localhost:8000/v1", is_free=True),
    "llamacpp": Preset("http://localhost:8080/v1", is_free=True),
    "compatible": Preset(),
}


def provider_at(base_url: str) -> Provider:
    address = base_url.partition("://")[2].partition("/")[0]
    found = (name for name, preset in PRESETS.items() if preset.address and re.fullmatch(preset.address, address))
    return next(found, "compatible")


def provider_of(model: str) -> tuple[Provider, str]:
    """Read `ollama/qwen3:8b` or a well-known name as a provider and the name that it uses."""
    for provider, preset in PRESETS.items():
        if model.startswith(f"{provider}/"):
            return provider, model.removeprefix(f"{provider}/")
        if preset.names and re.match(preset.names, model):
            return provider, model
    return "compatible", model
