from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def production_settings(monkeypatch):
    for line in (Path(__file__).parent.parent / "deploy/production.env").read_text().splitlines():
        if "=" in line and not line.startswith("#"):
            monkeypatch.setenv(*line.split("=", 1))


@pytest.mark.parametrize(("currency", "status"), [("EUR", 201), ("GBP", 201), ("USD", 201), ("CHF", 422)])
def test_production_takes_its_configured_currencies(pay, currency, status):
    assert pay(currency=currency).status_code == status
