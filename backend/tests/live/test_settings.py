import re
from pathlib import Path

import pytest

from inquest.domain.errors import BadInputError
from inquest.settings.config import load_config
from inquest.settings.live import ElasticsearchSettings


def load(tmp_path, text):
    (tmp_path / "inquest.toml").write_text(text)
    return load_config(tmp_path / "inquest.toml").project()


@pytest.mark.parametrize("page", ["sources.md", "mcp.md"])
def test_the_manuals_examples_load(tmp_path, page):
    examples = re.findall(r"```toml\n(.*?)```", (Path(__file__).parents[3] / "docs" / page).read_text(), re.DOTALL)
    assert {load(tmp_path, example).name for example in examples} == {"shop"}


@pytest.mark.parametrize(
    ("table", "problem"),
    [
        ('sources.loki]\nurl = "loki:3100"', "must begin with http"),
        ('sources.loki]\nurl = "https://me:hunter2@loki"', "must not hold credentials"),
        ('mcp.files]\ncommand = ["server"]', "allow"),
        ('mcp.files]\nallow = ["read"]', "either command or url"),
    ],
)
def test_a_wrong_table_is_refused(tmp_path, table, problem):
    with pytest.raises(BadInputError, match=problem):
        load(tmp_path, f"[projects.shop.{table}")


def test_a_username_makes_the_token_a_password(monkeypatch):
    monkeypatch.setenv("SEARCH_PASSWORD", "sesame\n")
    settings = ElasticsearchSettings(url="https://search", username="me", token_env="SEARCH_PASSWORD")
    assert settings.credentials() == {"Authorization": "Basic bWU6c2VzYW1l"}
