import os
import pkgutil
from pathlib import Path

import pytest

from tests.support.repos import RepoBuilder

pytest_plugins = [
    f"tests.fixtures.{module.name}" for module in pkgutil.iter_modules([str(Path(__file__).parent / "fixtures")])
]


def pytest_configure():
    """No test may reach the developer's own model, database or data."""
    for name in list(os.environ):
        if name.startswith("INQUEST_") and not name.startswith("INQUEST_TEST_") and name != "INQUEST_CACHE":
            del os.environ[name]


@pytest.fixture(autouse=True)
def inquest_home(tmp_path, monkeypatch):
    monkeypatch.setenv("INQUEST_HOME", str(tmp_path / "inquest-home"))
    return tmp_path / "inquest-home"


@pytest.fixture
def repo(tmp_path):
    return RepoBuilder(tmp_path / "repo")
