import time

import pytest


@pytest.fixture
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    return waits


def test_a_brief_outage_is_retried(pay, cardgate, waits):
    cardgate.failures = [503, 503]
    assert pay().status_code == 201
    assert waits == [0.2, 0.4]


def test_a_long_outage_is_a_502(pay, cardgate, waits):
    cardgate.failures = [503] * 10
    assert pay().status_code == 502
    assert len(cardgate.calls) == 4
