"""What the browser tests and the web benchmark share."""

from inquest.domain.events import ToolAnswered, ToolCalled
from inquest.settings.environment import Environment
from inquest.store.events import append_event, investigation_row
from inquest.store.schema import open_database

FIRST_PAGE_BUDGET_BYTES = 250_000


def first_page_scripts(page, url):
    """The bytes, as the server sent them, of each script that a first visit fetches until the network is idle."""
    responses = []
    page.on("response", lambda response: responses.append(response))
    page.goto(url)
    page.get_by_label("Description").wait_for()
    page.wait_for_load_state("networkidle")
    scripts = [response for response in responses if "javascript" in response.headers.get("content-type", "")]
    return {script.url: script.request.sizes()["responseBodySize"] for script in scripts}


def long_run(server, home, events, **fields):
    """The id of a finished investigation with that many more events: tool calls, and answers of uneven length."""
    started = server.start("a long run", **fields)
    server.finished(started)
    database = open_database(Environment(home=home))
    with database.write() as session:
        row = investigation_row(session, started, lock=True)
        for number in range(events // 2):
            receipt, summary = f"R{number + 1000}", "Found a few more records. " * (1 + number % 7)
            call = ToolCalled(receipt=receipt, tool="search_logs", arguments={}, reason=f"Search {number + 1}")
            append_event(session, row, call)
            append_event(session, row, ToolAnswered(receipt=receipt, status="ok", summary=summary))
    database.close()
    return started
