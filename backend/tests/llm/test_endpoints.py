"""Which address and key each configuration comes to. Nothing here makes a request."""

import pytest

from inquest.llm import open_model
from inquest.llm.endpoints import chains
from inquest.llm.presets import PRESETS
from inquest.settings.config import Config


@pytest.fixture(autouse=True)
def no_vendor_keys(monkeypatch):
    for preset in PRESETS.values():
        monkeypatch.delenv(preset.key_variable or "NONE", raising=False)


def endpoint(tier="medium", **table):
    return chains(Config(model=table))[tier][0]


def test_a_vendors_key_alone_configures_no_model(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "some-vendor-key")
    assert open_model(Config()) is None


@pytest.mark.parametrize(
    ("name", "provider", "model"),
    [
        ("gpt-5", "openai", "gpt-5"),
        ("claude-sonnet-4-5", "anthropic", "claude-sonnet-4-5"),
        ("gemini/gemini-2.5-pro", "gemini", "gemini-2.5-pro"),
        ("ollama/qwen3:8b", "ollama", "qwen3:8b"),
        ("vllm/org/model", "vllm", "org/model"),
    ],
)
def test_a_name_chooses_the_preset(name, provider, model, monkeypatch):
    monkeypatch.setenv("INQUEST_MODEL", name)
    assert (endpoint().base_url, endpoint().model) == (PRESETS[provider].base_url, model)


def test_at_a_given_address_the_name_is_sent_as_it_is(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "some-vendor-key")
    found = endpoint(name="anthropic/claude-x", base_url="http://127.0.0.1:1/v1/chat/completions/")
    assert (found.model, found.base_url, found.key) == ("anthropic/claude-x", "http://127.0.0.1:1/v1", None)


def test_nebius_has_a_model_for_each_tier(monkeypatch):
    monkeypatch.setenv("NEBIUS_API_KEY", "some-vendor-key")
    found = [endpoint(tier, provider="nebius") for tier in ("small", "medium", "large")]
    assert [each.model for each in found] == list(PRESETS["nebius"].tiers.values())
    assert {(each.key, each.fault) for each in found} == {("some-vendor-key", None)}


@pytest.mark.parametrize(
    ("table", "named"),
    [
        ({"name": "unheard-of"}, "INQUEST_MODEL_BASE_URL"),
        ({"name": "m", "base_url": "localhost:8000"}, "INQUEST_MODEL_BASE_URL"),
        ({"name": "m", "base_url": "http://[oops/v1"}, "INQUEST_MODEL_BASE_URL"),
        ({"base_url": "http://127.0.0.1:1/v1"}, "set INQUEST_MODEL "),
        ({"name": "gpt-5"}, "OPENAI_API_KEY"),
        ({"name": "ollama/m", "api_key_env": "TEAM_KEY"}, "TEAM_KEY"),
    ],
)
def test_an_incomplete_configuration_names_its_setting(table, named):
    assert named in endpoint(**table).fault


def test_a_vendors_known_model_has_a_price_and_an_unknown_one_none():
    for name in ("gpt-5", "claude-sonnet-4-5", "gemini-2.5-pro"):
        assert endpoint(name=name).cost(1000, 100) > 0
    assert endpoint(name="gpt-unheard-of").cost(1000, 100) is None
