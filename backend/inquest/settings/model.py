"""Which models are used, and within what caps."""

from typing import Literal

from pydantic import Field

from inquest.settings.section import Section

Provider = Literal["openai", "anthropic", "gemini", "nebius", "ollama", "vllm", "llamacpp", "compatible"]


class EndpointSettings(Section):
    """One model at one address."""

    name: str | None = None
    provider: Provider | None = None
    """Chooses a preset. Without it, the address or the model's name decides."""
    base_url: str | None = None
    api_key_env: str | None = None
    context_window: int | None = Field(default=None, ge=2048)
    tool_calls: Literal["native", "json"] = "native"
    """Native calls give way to JSON by themselves where the server refuses or ignores them."""
    reasoning_effort: str | None = None
    input_price: float | None = Field(default=None, ge=0)
    """US dollars for a million tokens."""
    output_price: float | None = Field(default=None, ge=0)


class ModelSettings(EndpointSettings):
    """The [model] table."""

    small: str | EndpointSettings | None = None
    """Another model's name at the same address, or a table of its own. So are `medium` and `large`."""
    medium: str | EndpointSettings | None = None
    large: str | EndpointSettings | None = None
    fallbacks: list[str | EndpointSettings] = []
    timeout: float = Field(default=180, gt=0)
    """Seconds for one reply."""
    retry_seconds: float = Field(default=240, ge=0)
    """How long one call waits out rate limits and overload."""
    max_calls: int = Field(default=60, ge=1)
    max_seconds: float | None = Field(default=None, gt=0)
    """Time spent waiting for models. Without it, ten times the timeout."""
    max_tokens: int = Field(default=250_000, ge=1)
    max_cost: float = Field(default=2, gt=0)
    cache: bool = False
    """Answer a prompt that was seen before from the cache folder."""
