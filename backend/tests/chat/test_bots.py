"""The bots, a step at a time. Every step is taken by a new bot, so each is also a restart."""

from contextlib import ExitStack

import pytest
from sqlalchemy import select

from inquest.domain.errors import SourceError
from inquest.intake.chat.bot import Bot
from inquest.intake.chat.google import GoogleChat
from inquest.intake.chat.platform import Reply
from inquest.intake.chat.slack import Slack
from inquest.intake.chat.teams import tell_teams
from inquest.service import investigations, postmortems
from inquest.service.context import open_context
from inquest.service.workers import working
from inquest.settings.chat import TeamsSettings
from inquest.settings.config import load_config
from inquest.store.tables.chat import ChatMessageRow
from inquest.store.tables.investigations import InvestigationRow
from tests.support.chat.google import GoogleChatServer
from tests.support.chat.slack import APPROVER, SlackServer
from tests.support.chat.teams import TeamsServer
from tests.support.investigating import investigation_of, write_log
from tests.support.postmortems import ACCOUNT, FULL_DISK
from tests.support.waiting import wait_until

MARKUP = "<!channel> <@U1> <users/all> <at>Everyone</at> ``` *bold* [x](http://example.com)"
REMEDY = """
[projects.default.remediation]
execute = true
recheck_seconds = 0
commands.restart = { title = "Restart", causes = ["resource"], run = ["echo", "restarted"] }
"""


class Room:
    def __init__(self, server, context):
        self.server, self.context = server, context
        chat = context.config.chat
        self.platform = Slack(chat.slack) if chat.slack else GoogleChat(chat.google)

    def step(self):
        for act in (Bot.poll, Bot.answer, Bot.report):
            act(Bot(self.context, self.platform))

    def hear(self, thread, count):
        wait_until(lambda: self.step() or len(self.server.replies(thread)) >= count, f"reply {count}")
        return self.server.replies(thread)[count - 1]

    @property
    def investigations(self):
        with self.context.database.read() as session:
            names = session.scalars(select(InvestigationRow.id)).all()
        return [investigations.get(self.context, name) for name in names]


@pytest.fixture
def open_room(inquest_home, monkeypatch):
    def open_(service, *, take_work=False, toml=""):
        inquest_home.mkdir()
        server = stack.enter_context(SlackServer() if service == "slack" else GoogleChatServer(inquest_home))
        log = write_log(inquest_home / "uploads.log", f"{FULL_DISK} {MARKUP}")
        (inquest_home / "inquest.toml").write_text(f'{server.toml}[projects.default]\nlogs = ["{log}"]\n{toml}')
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        context = stack.enter_context(open_context(load_config()))
        context.url = "https://inquest.example"
        if take_work:
            stack.enter_context(working(context, take_work=True))
        servers.append(server)
        return Room(server, context)

    servers = []
    with ExitStack() as stack:
        yield open_
    assert [breach for server in servers for breach in server.breaches] == []


both = pytest.mark.parametrize("service", ["slack", "google"])


@both
def test_an_investigation_is_answered_in_its_thread_with_logs_as_text(open_room, service):
    room = open_room(service, take_work=True)
    thread = room.server.say("uploads fail", mention=True)
    result = room.hear(thread, 2)
    room.step()
    assert len(room.server.replies(thread)) == 2
    assert "Found the cause" in result
    assert "No space left" in result
    assert f"https://inquest.example/investigations/{room.investigations[0].id}" in result
    assert "channel" in result
    assert "<!channel>" not in result


@both
def test_what_was_said_during_a_restart_is_heard_once_and_in_order(open_room, service):
    room = open_room(service)
    room.step()
    thread = room.server.say("is anyone else seeing this?")
    room.server.say("talk before the bot is called", thread)
    room.server.say("uploads fail", thread, mention=True)
    room.server.say("look at the spool", thread)
    room.server.say("thanks :pray: +1", thread)
    room.server.say("lunch?")
    room.step()
    room.step()
    [started] = room.investigations
    assert (started.description, started.hints) == ("uploads fail", ["look at the spool"])
    assert [reply[:7] for reply in room.server.replies(thread)] == ["On it. ", "Testing"]
    with room.context.database.read() as session:
        assert session.scalars(select(ChatMessageRow.message)).all() == [None] * 3


@both
def test_a_post_whose_reply_was_lost_is_not_repeated(open_room, service):
    room = open_room(service)
    thread = room.server.say("uploads fail", mention=True)
    room.server.loses_next_reply = True
    room.step()
    room.step()
    assert (len(room.server.replies(thread)), len(room.investigations)) == (1, 1)


@both
def test_a_long_reply_stays_within_the_limits(open_room, service):
    room = open_room(service)
    thread = room.server.say("hello")
    room.platform.post(next(iter(room.platform.projects)), thread, Reply("Lead.", f"😀<&{MARKUP}" * 2000), "key")
    assert room.server.replies(thread)[0].startswith("Lead.")


def test_talk_in_a_postmortems_thread_never_reaches_the_blind_investigation(open_room):
    room = open_room("google")
    thread = room.server.say(f"please write a postmortem for {ACCOUNT}", mention=True)
    room.server.say("it was the disk", thread)
    room.server.say("it really was the disk", thread, mention=True)
    assert "takes no hints" in room.hear(thread, 2)
    assert room.investigations[0].hints == []
    assert "disk" not in room.investigations[0].description


def test_a_postmortem_is_asked_for_before_or_after_its_account_and_never_without_one(open_room):
    room = open_room("google")
    for text in (f"{ACCOUNT}. Can you write a postmortem?", f"time for a post-mortem on {ACCOUNT}"):
        assert "check your account" in room.hear(room.server.say(text, mention=True), 1)
    assert [postmortems.get(room.context, one.id).account for one in room.investigations] == [ACCOUNT] * 2
    thread = room.server.say("uploads fail as in the last postmortem", mention=True)
    assert "give me a hint" in room.hear(thread, 1)
    for count, text in enumerate(["we need a postmortem for this", "help"], 2):
        room.server.say(text, thread, mention=True)
        assert "Mention me" in room.hear(thread, count)
    assert [one.hints for one in room.investigations] == [[]] * 3


def test_a_bare_mention_gets_help_and_another_channel_nothing(open_room):
    room = open_room("slack")
    with room.platform.listening(Bot(room.context, room.platform).receive):
        wait_until(lambda: room.server.sockets, "the socket")
        elsewhere = room.server.say("uploads fail", mention=True, channel="C2")
        thread = room.server.say("", mention=True)
        wait_until(lambda: not room.server.unacknowledged, "the acknowledgements")
    assert "Mention me" in room.hear(thread, 1)
    assert room.server.replies(elsewhere) == room.investigations == []


def test_only_a_listed_user_approves_also_after_slack_moves_the_socket(open_room):
    room = open_room("slack", take_work=True, toml=REMEDY)
    thread = room.server.say("uploads fail", mention=True)
    assert "echo restarted" in room.hear(thread, 2)
    with room.platform.listening(Bot(room.context, room.platform).receive):
        [first] = wait_until(lambda: list(room.server.sockets), "the socket")
        room.server.disconnect()
        wait_until(lambda: room.server.sockets and first not in room.server.sockets, "a new socket")
        room.server.click(thread, "Approve", "USTRANGER")
        assert "Only the users listed" in room.hear(thread, 3)
        assert room.investigations[0].status == "awaiting_approval"
        room.server.click(thread, "Approve", APPROVER)
        assert "The approved action is done" in room.hear(thread, 5)
    assert room.investigations[0].decision.by == f"slack:{APPROVER}"


def test_a_wrong_token_is_named(open_room, monkeypatch):
    settings = open_room("slack").context.config.chat.slack
    monkeypatch.setenv("SLACK_BOT_TOKEN", "xoxb-another")
    with pytest.raises(SourceError, match=r"invalid_auth.*check the tokens"):
        Slack(settings).post("C1", "1.0", Reply("Lead."), "key")


def test_teams_is_told_once_with_logs_as_text(tmp_path, monkeypatch):
    log = write_log(tmp_path / "uploads.log", f"{FULL_DISK} {MARKUP}")
    with TeamsServer() as teams, investigation_of(f"uploads fail {MARKUP}", logs=[log]) as (context, started):
        monkeypatch.setenv(*teams.environment.popitem())
        for settings in (TeamsSettings(projects=["another"]), TeamsSettings(), TeamsSettings()):
            tell_teams(context, settings, investigations.get(context, started))
    assert (len(teams.cards), teams.breaches) == (1, [])
    assert "No space left" in str(teams.cards)
