"""The built web app in real Chromium: what the first page fetches, and how a run of 5,000 events opens and scrolls."""

import re
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from harness.options import Options
from inquest.api.app import WEB_APP
from inquest.domain.errors import BadInputError
from inquest.domain.evaluation import Figure, Measurement
from tests.support.server import InquestServer
from tests.support.waiting import require_program
from tests.support.web import FIRST_PAGE_BUDGET_BYTES, first_page_scripts, long_run

TITLE = "The web app"

_EVENTS = 5000
_ALL_STEPS = re.compile(r"^2,5\d\d steps$")
"""A call and its answer are one step, and the run has a few of its own."""
_FRAMES = 300
_PIXELS_A_FRAME = 200
_SCROLL = """async (list, [frames, pixels]) => {
    const times = [];
    for (let frame = 0; frame <= frames; frame++) {
        times.push(await new Promise(requestAnimationFrame));
        list.scrollTop += pixels;
    }
    return [times.slice(1).map((time, at) => time - times[at]), list.scrollTop];
}"""


def run(options: Options) -> Measurement:
    if not (WEB_APP / "index.html").exists():
        raise BadInputError("The web app is not built; run `make setup`.")
    with tempfile.TemporaryDirectory() as home, InquestServer(home=home) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=require_program("chromium"))
        with _new_page(browser) as page:
            scripts = first_page_scripts(page, server.url)
        url = f"{server.url}/investigations/{long_run(server, Path(home), _EVENTS)}"
        visits = [_visit(browser, url) for _ in range(1 if options.quick else 5)]
        note = (
            f"Chromium {browser.version}, headless, shares the machine with the server. It draws 60 frames a second at "
            "most, so 16.7 ms is the least that a frame can take. The events are generated tool calls and answers."
        )
    frames = [frame for _, its_frames in visits for frame in its_frames]
    scrolling = f"Of {len(frames):,} frames, each of which scrolls the steps by {_PIXELS_A_FRAME} pixels."
    figures = [
        Figure(
            name="JavaScript of the first page",
            value=sum(scripts.values()) / 1000,
            unit="kB",
            target=FIRST_PAGE_BUDGET_BYTES / 1000,
            better="lower",
            method=f"The {len(scripts)} scripts that a first visit fetches, gzipped as the server sends them.",
        ),
        Figure(
            name=f"Opening a run of {_EVENTS:,} events",
            value=statistics.median(seconds for seconds, _ in visits),
            unit="s",
            better="lower",
            method=f"From the address, with an empty cache, until its steps are listed. The median of {len(visits)}.",
        ),
        *(
            Figure(name=f"Frame time, {name}", value=value, unit="ms", target=target, better="lower", method=scrolling)
            for name, value, target in (
                ("median", statistics.median(frames), None),
                ("95th percentile", statistics.quantiles(frames, n=20)[-1], 34),
                ("longest", max(frames), None),
            )
        ),
    ]
    return Measurement(figures=figures, notes=[note, "The target of 34 ms allows one dropped frame."])


def _new_page(browser: Browser) -> Page:
    return browser.new_page(viewport={"width": 1360, "height": 900})


def _visit(browser: Browser, url: str) -> tuple[float, list[float]]:
    """The seconds to open the run, and the milliseconds of each frame while it is scrolled."""
    with _new_page(browser) as page:
        began = time.perf_counter()
        page.goto(url)
        page.get_by_role("button", name="How it got there").click()
        page.get_by_text(_ALL_STEPS).wait_for()
        seconds = time.perf_counter() - began
        frames, scrolled = page.get_by_role("group", name="Steps").evaluate(_SCROLL, [_FRAMES, _PIXELS_A_FRAME])
    assert scrolled > _FRAMES * _PIXELS_A_FRAME / 2, "The steps did not scroll, so their frames say nothing"
    return seconds, frames
