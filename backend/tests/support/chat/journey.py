"""From a mention to the published link, through a real `inquest serve`."""

import json
import re
from contextlib import ExitStack

from tests.support.chat.google import GoogleChatServer
from tests.support.chat.slack import SlackServer
from tests.support.chat.teams import TeamsServer
from tests.support.outline import OutlineServer
from tests.support.postmortems import ACCOUNT, recovered_log
from tests.support.server import InquestServer
from tests.support.waiting import wait_until


def mention_to_link(home):
    """For each service, the ways in which it fell short."""
    with ExitStack() as stack:
        fakes = [SlackServer(), GoogleChatServer(home), TeamsServer(), OutlineServer()]
        slack, google, teams, outline = map(stack.enter_context, fakes)
        (home / "inquest.toml").write_text("".join(['[knowledge]\nembeddings = "off"\n', *(f.toml for f in fakes)]))
        environment = {name: value for fake in fakes for name, value in fake.environment.items()}
        environment["INQUEST_DATABASE_URL"] = ""
        outline.add("INC-006: An earlier incident")
        stack.enter_context(InquestServer("--logs", recovered_log(home / "uploads.log"), home=home, env=environment))
        wait_until(lambda: slack.sockets, "Slack's socket")
        threads = {chat: chat.say(f"postmortem: {ACCOUNT}", mention=True) for chat in (slack, google)}
        wait_until(lambda: all(len(c.replies(t)) > 1 for c, t in threads.items()) and len(teams.cards) > 1, "the links")
        published = {f"{outline.url}{page['url']}": page for page in outline.titled("INC-")[1:]}
        names = sorted(page["title"][:7] for page in published.values())
        traces = {page["parentDocumentId"] for page in outline.titled("Trace of")}
        return {
            "Slack": slack.breaches + _faults_of(slack.replies(threads[slack]), published),
            "Google Chat": google.breaches + _faults_of(google.replies(threads[google]), published),
            "Teams": teams.breaches + [f"{url} is missing" for url in published if url not in json.dumps(teams.cards)],
            "Outline": outline.breaches
            + [f"the numbers are {names}"] * (names != ["INC-007", "INC-008"])
            + ["a trace is missing"] * (traces != {page["id"] for page in published.values()}),
        }


def _faults_of(replies, published):
    page = next((published[url] for url in re.findall(r"http://[^\s>]+", replies[-1]) if url in published), None)
    faults = {
        "no acknowledgement came first": not replies[0].startswith("On it."),
        "it answered more than once": len(replies) != 2,
        "no link leads to a published page that is pending review": not (
            page and page["publish"] and "Pending review" in page["text"] and page["title"][:7] in replies[-1]
        ),
    }
    return [fault for fault, holds in faults.items() if holds]
