"""Turns the [model] table and the environment into a chain of endpoints for each tier."""

import os
import re
from dataclasses import dataclass, field
from typing import Literal, get_args

from inquest.domain.masking import register_secret
from inquest.llm.presets import PRESETS, Preset, provider_at, provider_of
from inquest.settings.config import Config
from inquest.settings.model import EndpointSettings

Tier = Literal["small", "medium", "large"]
TIERS: tuple[Tier, ...] = get_args(Tier)

_MAIN_KEY = "INQUEST_MODEL_API_KEY"
_OF_THE_ADDRESS = {"provider", "base_url", "api_key_env", "context_window", "tool_calls"}
_HTTP_ADDRESS = re.compile(r"https?://(?:[^\s/@\[\]]+@)?(?:[\w.-]+|\[[\da-fA-F:]+\])(?::\d{1,5})?(?:/\S*)?")


@dataclass(frozen=True)
class Endpoint:
    model: str
    base_url: str
    preset: Preset = field(compare=False)
    settings: EndpointSettings = field(compare=False)
    key: str | None = field(repr=False)
    key_variable: str
    table: str = field(compare=False)
    """Where it is configured, such as `model.large`."""

    def setting(self, name: Literal["name", "base_url"]) -> str:
        """What a user must change, for error messages."""
        variable = {"name": "INQUEST_MODEL", "base_url": "INQUEST_MODEL_BASE_URL"}[name]
        is_shared = self.table == "model" or (name == "base_url" and self.key_variable == _MAIN_KEY)
        return f"{variable} (or model.{name} in inquest.toml)" if is_shared else f"{self.table} in inquest.toml"

    @property
    def fault(self) -> str | None:
        """What keeps it from being called at all."""
        if not self.model:
            return f"No model is named; set {self.setting('name')}."
        if not _HTTP_ADDRESS.fullmatch(self.base_url):
            return f"There is no http(s) address for the model {self.model}; set {self.setting('base_url')}."
        if not self.key and (self.settings.api_key_env or _is_hosted(self.base_url)):
            return f"There is no key for the model {self.model}; export {self.key_variable}."
        if self.key and not (self.key.isascii() and self.key.isprintable()):
            return f"The key in {self.key_variable} holds a character that no key has; copy it again."
        return None

    def cost(self, prompt_tokens: int, completion_tokens: int) -> float | None:
        """In US dollars: at the configured price, or else the vendor's list price. None when neither is known."""
        if self.settings.input_price is not None and self.settings.output_price is not None:
            return (prompt_tokens * self.settings.input_price + completion_tokens * self.settings.output_price) / 1e6
        if not _is_hosted(self.base_url):
            return 0 if self.preset.is_free else None
        from genai_prices import Usage, calc_price

        usage = Usage(input_tokens=prompt_tokens, output_tokens=completion_tokens)
        try:
            return float(calc_price(usage, self.model, provider_api_url=self.base_url).total_price)
        except LookupError:
            return None


def chains(config: Config) -> dict[Tier, list[Endpoint]]:
    """For each tier: its own model, the main one, then the fallbacks. Empty when no model is configured."""
    table, environment = config.model, config.environment
    main = EndpointSettings(**table.model_dump(include=set(EndpointSettings.model_fields)))
    main.name = environment.model or main.name
    main.base_url = environment.model_base_url or main.base_url
    preset_tiers = PRESETS[main.provider].tiers if main.provider and not main.name else {}
    choices = {tier: getattr(table, tier) or preset_tiers.get(tier) for tier in TIERS}
    if not (main.name or main.base_url or main.provider or any(choices.values())):
        return {}

    key = environment.model_api_key.get_secret_value() if environment.model_api_key else None
    default = _endpoint(main, "model", key, is_main_address=True)
    own = {tier: _beside(default, choice, f"model.{tier}") for tier, choice in choices.items() if choice}
    defaults = [default] if main.name or not own else [own.get("medium") or next(iter(own.values()))]
    fallbacks = [_beside(default, choice, "model.fallbacks") for choice in table.fallbacks]
    return {tier: list(dict.fromkeys([own.get(tier, defaults[0]), *defaults, *fallbacks])) for tier in TIERS}


def _beside(main: Endpoint, choice: str | EndpointSettings, table: str) -> Endpoint:
    """A choice that names no address of its own is served where the main model is."""
    settings = EndpointSettings(name=choice) if isinstance(choice, str) else choice
    if settings.base_url or settings.provider or not main.base_url:
        return _endpoint(settings, table, None, is_main_address=False)
    inherited = main.settings.model_dump(include=_OF_THE_ADDRESS) | settings.model_dump(exclude_unset=True)
    return _endpoint(EndpointSettings(**inherited), table, main.key, is_main_address=True)


def _endpoint(settings: EndpointSettings, table: str, main_key: str | None, is_main_address: bool) -> Endpoint:
    provider, model = settings.provider, (settings.name or "").strip()
    if provider is None:
        provider, model = (provider_at(settings.base_url), model) if settings.base_url else provider_of(model)
    preset = PRESETS[provider]
    base_url = (settings.base_url or preset.base_url).strip().rstrip("/").removesuffix("/chat/completions")
    # A vendor's own variable is read only for that vendor's address, so its key never goes to another server.
    vendor_variable = preset.key_variable if _is_hosted(base_url) else None
    variable = settings.api_key_env or (None if main_key else vendor_variable)
    key = ((os.environ.get(variable) if variable else main_key) or "").strip() or None
    register_secret(key)
    variable = variable or (_MAIN_KEY if is_main_address else f"the variable that {table}.api_key_env names")
    resolved = settings.model_copy(update={"provider": provider, "base_url": base_url})
    return Endpoint(model, base_url, preset, resolved, key, variable, table)


def _is_hosted(base_url: str) -> bool:
    return PRESETS[provider_at(base_url)].key_variable is not None
