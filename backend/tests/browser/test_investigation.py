"""The web app as an engineer uses it, on a real server with a real sandbox."""

import re
import sys
import threading

import pytest
import tomlkit
from playwright.sync_api import expect

from tests.support.broken_shop import DESCRIPTION, BrokenShop
from tests.support.http import FakeServer, Reply
from tests.support.investigating import write_log
from tests.support.server import InquestServer
from tests.support.waiting import require_program
from tests.support.web import FIRST_PAGE_BUDGET_BYTES, first_page_scripts, long_run

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)>"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def shop(home):
    return BrokenShop(home)


@pytest.fixture(scope="module")
def log_server_may_answer():
    """While it is clear, the shop's investigation stands still in its survey."""
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture(scope="module")
def server(home, shop, log_server_may_answer):
    def answer(request):
        log_server_may_answer.wait()
        return Reply({"status": "success", "data": {"resultType": "streams", "result": []}})

    with FakeServer(answer) as loki:
        sources = {"loki": {"url": loki.url, "timeout": 600}}
        project = {"repo": str(shop.repo.path), "logs": [str(shop.log)], "python": sys.executable, "sources": sources}
        (home / "inquest.toml").write_text(tomlkit.dumps({"projects": {"shop": project, "bare": {}}}))
        with InquestServer(home=home) as server:
            yield server
            log_server_may_answer.set()


def test_from_the_description_to_an_approved_fix(page, server, shop, log_server_may_answer, check_accessibility):
    require_program("bwrap")
    log_server_may_answer.clear()
    page.goto(server.url)
    page.get_by_label("Description").fill(DESCRIPTION)
    page.get_by_label("Drop log files").set_input_files(shop.repro)
    expect(page.get_by_label("What repro.py holds")).to_have_value("repro")
    check_accessibility()
    page.get_by_role("button", name="Investigate").click()

    surveying = page.get_by_role("group", name="Steps").get_by_text("Compare the logs with their baseline")
    expect(surveying).to_have_count(1)
    page.reload()
    expect(surveying).to_have_count(1)
    page.get_by_label("Hint").fill("someone simplified the prices")
    page.get_by_role("button", name="Test it").click()
    expect(page.get_by_role("group", name="Steps").get_by_text("someone simplified the prices")).to_have_count(1)
    check_accessibility()
    log_server_may_answer.set()

    expect(page.get_by_role("region", name="Verdict")).to_contain_text(shop.culprit[:8])
    proof = page.get_by_role("region", name="Proven fix")
    for text in ("Fails 3 of 3", "Passes 3 of 3", "+    return sum(prices) / len(prices) if prices else 0"):
        expect(proof).to_contain_text(text)
    expect(page.get_by_text("Hint: someone simplified the prices")).to_be_visible()
    check_accessibility()

    page.get_by_role("region", name="What happened").get_by_role("button").first.press("Enter")
    expect(page.get_by_role("dialog").locator("mark")).to_contain_text("ZeroDivisionError")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)

    page.get_by_role("button", name="Review and approve").click()
    assert shop.repo.git("branch", "--list", "inquest/*") == ""
    page.get_by_role("button", name="Approve and create the branch").click()
    expect(page.get_by_role("region", name="Local branch").get_by_role("status")).to_contain_text("inquest/")
    branch = shop.repo.git("branch", "--list", "inquest/*")
    assert "if prices else 0" in shop.repo.git("show", f"{branch}:shop/prices.py")


def test_markup_in_a_log_line_stays_text(page, server, tmp_path):
    page.goto(server.url)
    page.get_by_label("Description").fill(f"writes fail {MARKUP}")
    page.get_by_label("Project").select_option("bare")
    log = write_log(tmp_path / "app.log", f"ERROR {MARKUP} no space left on device")
    page.get_by_label("Drop log files").set_input_files(log)
    page.get_by_role("button", name="Investigate").click()

    expect(page.get_by_role("region", name="Verdict")).to_contain_text(MARKUP)
    expect(page.get_by_role("region", name="Confidence")).to_contain_text("cannot apply")
    page.get_by_role("button", name="Evidence E1", exact=True).first.click()
    expect(page.get_by_role("dialog").locator("mark")).to_contain_text(MARKUP)
    assert page.locator("main script, main img").count() == 0


def test_of_five_thousand_events_only_those_in_view_are_drawn(page, server, home):
    page.goto(f"{server.url}/investigations/{long_run(server, home, 5000, project='bare')}")
    page.get_by_role("button", name="How it got there").click()

    expect(page.get_by_role("region", name="Activity")).to_contain_text(re.compile(r"2,5\d\d steps"))
    assert 0 < page.get_by_role("group", name="Steps").get_by_role("listitem").count() < 80


def test_a_stream_that_is_cut_and_then_refused_loses_and_doubles_nothing(page, server, home):
    started = long_run(server, home, 8, project="bare")
    messages = server.api.get(f"/investigations/{started}/events").text.split("\n\n")
    cut = {"content_type": "text/event-stream", "body": "\n\n".join(messages[:-4]) + "\n\n"}
    mishaps = [cut, {"status": 502}]
    page.route("**/events?*", lambda route: route.fulfill(**mishaps.pop(0)) if mishaps else route.continue_())

    page.goto(f"{server.url}/investigations/{started}")
    page.get_by_role("button", name="How it got there").click()

    expect(page.get_by_role("button", name="Search ")).to_have_text([f"Search {number}" for number in range(1, 5)])
    assert mishaps == []


def test_the_shortcut_pressed_twice_starts_one_investigation(page, server):
    held = []
    page.route("**/api/investigations", lambda route: held.append(route))
    page.goto(server.url)
    page.get_by_label("Project").select_option("bare")
    page.get_by_label("Description").fill("pressed twice")
    with page.expect_request("**/api/investigations"):
        page.keyboard.press("Control+Enter")
    expect(page.get_by_role("button", name="Investigate")).to_be_disabled()
    page.keyboard.press("Control+Enter")

    held[0].continue_()

    expect(page.get_by_role("heading", name="pressed twice")).to_be_visible()
    assert len(held) == 1


def test_a_page_whose_script_is_gone_says_so_and_the_others_still_open(page, server):
    page.route("**/assets/History-*.js", lambda route: route.fulfill(status=404))
    page.goto(f"{server.url}/history")
    expect(page.get_by_role("alert")).to_contain_text("could not be shown")

    page.get_by_role("link", name="New investigation").click()

    expect(page.get_by_label("Description")).to_be_visible()


def test_history_finds_an_investigation_and_fits_a_phone(page, server, check_accessibility):
    server.finished(server.start("the zeppelin queue is stuck", project="bare"))
    page.set_viewport_size({"width": 380, "height": 800})

    page.goto(f"{server.url}/history?q=nothing-like-this")
    expect(page.get_by_text("Nothing matches.")).to_be_visible()
    page.get_by_label("Search").fill("zeppelin")
    expect(page.get_by_role("link", name="the zeppelin queue is stuck")).to_be_visible()

    check_accessibility()
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_sources_and_evaluation_pass_axe(page, server, log_server_may_answer, check_accessibility):
    log_server_may_answer.set()
    for path in ("sources", "evaluation"):
        page.goto(f"{server.url}/{path}")
        expect(page.get_by_role("table").first).to_be_visible()
        check_accessibility()


def test_the_first_pages_javascript_fits_its_budget(page, server):
    scripts = first_page_scripts(page, server.url)
    assert any("NewInvestigation" in url for url in scripts)
    assert 0 < sum(scripts.values()) < FIRST_PAGE_BUDGET_BYTES
