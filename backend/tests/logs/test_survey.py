from datetime import timedelta

import pytest

from inquest.analysis.logs.index import open_logs
from inquest.analysis.logs.survey import survey_logs
from inquest.domain.incident import Window
from tests.support.logs import Timeline, minute, python_trace


def ordinary_day(seed=1):
    day = Timeline(seed).add(400, lambda chance: f"order {chance.randrange(9999)} stored")
    day.add(60, "mail bounced", level="error").add(40, "cache miss", level="warning")
    return requests(day, 600, path="/health")


def requests(day, count, start=0, end=180, **fields):
    usual = {
        "method": "GET",
        "status": 200,
        "duration_ms": lambda chance: round(chance.uniform(20, 60), 1),
        "client_ip": lambda chance: f"10.0.0.{chance.randrange(40)}",
    }
    return day.add(count, "request", start, end, **usual | fields)


def survey(day, folder, **window):
    day.write(folder / "app.log")
    with open_logs([folder]) as index:
        return survey_logs(index, Window(**window))


def novelties(found):
    return {pattern.template: pattern.novelty for pattern in found.patterns}


def is_near(moment, minutes):
    return abs(moment - minute(minutes)) < timedelta(minutes=8)


@pytest.mark.parametrize("seed", range(8))
def test_chronic_noise_and_a_harmless_deploy_have_no_onset(tmp_path, seed):
    found = survey(ordinary_day(seed).add(300, "using the new price cache", start=90), tmp_path)
    assert (found.onset, found.has_baseline) == (None, False)
    assert novelties(found) == {"mail bounced": "chronic", "cache miss": "chronic"}


@pytest.mark.parametrize("seed", range(4))
def test_the_onset_is_the_new_error_and_not_the_deploy_before_it(tmp_path, seed):
    day = ordinary_day(seed).add(500, "option is deprecated", start=60, level="warning")
    day.add(40, "request failed", start=120, level="error", exc_info=python_trace("KeyError: 'EUR'", "total"))
    found = survey(day, tmp_path)
    first = found.patterns[0]
    assert is_near(found.onset, 120)
    assert (first.novelty, first.before, first.after, first.example.stack.error_type) == ("new", 0, 40, "KeyError")
    assert novelties(found)["mail bounced"] == "chronic"
    assert sum(rate for _, rate in found.error_rate.points) * 3 == pytest.approx(100, abs=3)


def test_a_surge_that_is_over_is_found_with_its_dominant_address(tmp_path):
    day = ordinary_day().add(30, lambda chance: f"login failed from 10.0.0.{chance.randrange(99)}", level="warning")
    found = survey(day.add(200, "login failed from 203.0.113.9", 100, 115, level="warning"), tmp_path)
    assert is_near(found.onset, 100)
    assert found.patterns[0].novelty == "surging"
    assert next(iter(found.patterns[0].values["address"].items())) == ("203.0.113.9", 200)


def test_an_error_that_began_shortly_before_the_reported_time_is_new(tmp_path):
    found = survey(ordinary_day().add(60, "pool exhausted", start=110, level="error"), tmp_path, since=minute(120))
    assert (found.onset, novelties(found)["pool exhausted"]) == (minute(120), "new")


def test_one_crash_is_an_onset(tmp_path):
    day = ordinary_day().add(1, "died", 150, 151, level="error", exc_info=python_trace("MemoryError", "load"))
    assert is_near(survey(day, tmp_path).onset, 150)


def test_a_worker_that_falls_silent_has_vanished(tmp_path):
    found = survey(ordinary_day().add(300, "batch sent", end=120), tmp_path)
    assert is_near(found.onset, 120)
    assert novelties(found)["batch sent"] == "vanished"


def test_a_slowdown_shows_without_any_error(tmp_path):
    day = requests(ordinary_day(), 200, end=120, path=lambda chance: f"/orders/{chance.randrange(999)}")
    found = survey(requests(day, 100, start=120, path="/orders/7", duration_ms=900), tmp_path)
    assert is_near(found.onset, 120)
    assert [(shift.kind, shift.route, shift.after) for shift in found.traffic] == [("slowdown", "/orders/{id}", 900)]


def test_a_flood_names_its_client(tmp_path):
    found = survey(requests(ordinary_day(), 900, start=150, path="/health", client_ip="203.0.113.9"), tmp_path)
    assert is_near(found.onset, 150)
    assert (found.traffic[0].kind, found.traffic[0].client) == ("flood", "203.0.113.9")


def test_logs_that_begin_after_the_trouble_have_no_baseline(tmp_path):
    found = survey(ordinary_day(), tmp_path, since=minute(-30))
    assert not found.has_baseline
    assert set(novelties(found).values()) == {"chronic"}


def test_logs_that_end_before_the_trouble_say_so(tmp_path):
    found = survey(ordinary_day(), tmp_path, since=minute(500))
    assert "before the trouble began" in found.assumptions[-1]
    assert (set(novelties(found).values()), found.traffic) == ({"chronic"}, [])


def test_a_file_that_starts_late_does_not_make_its_noise_an_onset(tmp_path):
    Timeline().add(200, "tick", start=100).add(80, "queue lag", start=100, level="error").write(tmp_path / "worker.log")
    assert survey(ordinary_day(), tmp_path).onset is None


def test_releases_come_from_fields_and_from_messages(tmp_path):
    day = ordinary_day().add(5, "tick", end=90, version="1.4.0").add(5, "tick", start=90, version="1.5.0")
    found = survey(day.add(1, "deployed commit 3fa9c1d to 10.0.0.7 in 1.5s", 179), tmp_path)
    assert [release.name for release in found.releases] == ["1.4.0", "1.5.0", "3fa9c1d"]


def test_the_only_error_of_a_log_is_new(tmp_path):
    day = Timeline().add(500, "order stored").add(1, "certificate expired", 90, 91, level="error")
    assert novelties(survey(day, tmp_path)) == {"certificate expired": "new"}


def test_a_rarely_used_route_that_stops_working_is_a_shift(tmp_path):
    day = requests(requests(ordinary_day(), 8, end=90, path="/export"), 12, path="/favicon.ico", status=404)
    found = survey(requests(day, 7, start=90, path="/export", status=404), tmp_path)
    assert [(shift.kind, shift.route, shift.status) for shift in found.traffic] == [("errors", "/export", 404)]
