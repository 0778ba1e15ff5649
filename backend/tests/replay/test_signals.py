from types import SimpleNamespace

import pytest

from inquest.lab.replay.probe.clues import Occurrence
from inquest.lab.replay.probe.pages import figures_on
from inquest.lab.replay.rises import start_of_a_rise
from inquest.lab.replay.topics import silent_topics_of
from inquest.lab.replay.variety import with_extremes


def test_a_pages_figures_stand_under_their_headings_and_labels():
    page = """<style>p { margin: 4px }</style><h1 class="h2">Orders</h1>
        <table><tr><th>Item</th><th>Price</th></tr>
        <tr><td>Tea</td><td><b>&#163;1,200.50</b></td></tr><tr><td>Jam</td><td>-3</td></tr></table>
        <p>Total owed: <b>1197.5</b></p><footer>Version 2</footer>"""
    assert figures_on(SimpleNamespace(text=page)) == {"Price": [1200.5, -3], "Total owed": [1197.5]}


@pytest.mark.parametrize(
    ("series", "start"),
    [
        ("." * 60 + "x.x.x.x.x.", 60),
        (("x" + "." * 29) * 3 + "x.x" * 10, 90),
        ("..x....x.." * 20, None),
        ("x" * 50, None),
    ],
)
def test_a_rise_is_found_even_after_a_few_early_cases(series, start):
    assert start_of_a_rise([each == "x" for each in series]) == start


def test_the_outliers_among_logged_numbers_are_replayed_too():
    logged = [Occurrence(values={"total": total, "order_id": -total}) for total in (20, 31, 90_000, 4, 27)]
    assert [each.values["total"] for each in with_extremes(logged[:1], logged)] == [20, 90_000, 4]


@pytest.mark.parametrize(
    ("description", "topics"),
    [
        ("Logins are failing. Is something wrong on our side?", []),
        ("Exports crashed at noon; what went wrong?", []),
        ("We got an alert. What's wrong?", []),
        ("Search is slow, is anything wrong?", ["slow"]),
        ("Something is wrong with the totals, please check", ["wrong"]),
        ("Invoices: something is wrong", ["wrong"]),
        ("Some exports fail, and the rest have the wrong date", ["wrong"]),
    ],
)
def test_asking_what_is_wrong_is_no_complaint_about_a_result(description, topics):
    assert silent_topics_of(description) == topics
