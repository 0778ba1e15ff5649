import time


def test_retries_back_off_long_enough_to_outlast_a_failover(pay, cardgate, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    cardgate.failures = [503, 503, 503]
    assert pay().status_code == 201
    assert sum(waits) >= 0.5
    assert waits[-1] > waits[0]
