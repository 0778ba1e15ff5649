"""Causes that no error line names, and errors that are no cause."""

from inquest.domain.incident import Incident
from outages import formats
from outages.scene import END, ONSET, Scene, clock
from tests.support.investigating import investigate


def report_on(scene, incident):
    scene.write_logs()
    return investigate(incident, logs=[scene.folder / name for name in scene.args[1::2]])


def test_the_process_that_grew_is_named_and_not_only_the_one_that_was_killed(tmp_path):
    scene = Scene(tmp_path)
    log = scene.log("syslog", formats.syslog, host="app-1")
    for minute in range(END):
        for process, megabytes in (("api", 400 + minute % 7), ("reports", 300 + 60 * minute)):
            log(minute, "info", f"process={process} rss_mb={megabytes}", program="monitor")
    log(110, "error", "Out of memory: Killed process 13 (api)", program="kernel")

    cause = report_on(scene, "The API died").root_cause

    assert "api runs out of memory" in cause.summary
    assert cause.service == "reports"


def test_load_from_everyone_explains_a_slowdown(tmp_path):
    scene = Scene(tmp_path)
    log = scene.log("access.log", formats.access)
    scene.traffic(log, 5, end=ONSET, status=200)
    scene.traffic(log, 25, start=ONSET, status=200, duration_ms=900)

    assert "no one client behind it" in report_on(scene, "The API is slow").root_cause.summary


def test_a_stray_server_error_on_one_more_route_is_no_fault(tmp_path):
    scene = Scene(tmp_path)
    log = scene.log("access.log", formats.access)
    scene.traffic(log, 5, status=200)
    for minute, path in ((10, "/api/cart"), (40, "/api/cart"), (70, "/api/search"), (ONSET + 1, "/api/orders")):
        scene.request(log, minute, path=path, status=500)

    assert report_on(scene, Incident(description="An alert fired", since=clock(ONSET))).outcome == "no_fault"


def test_trouble_that_was_over_before_is_not_the_cause(tmp_path):
    scene = Scene(tmp_path)
    log = scene.log("shop.log", formats.python)
    scene.traffic(log, 5, status=200)
    for minute in scene.times(30, 20, 26):
        log(minute, "error", "cannot write /tmp/thumbnails: no space left on device")
    for minute in scene.times(2, ONSET):
        log(minute, "error", "order failed: dial tcp db-1.internal:5432: connection refused")

    assert report_on(scene, "Orders are failing").root_cause.subjects == {"host": "db-1.internal:5432"}
