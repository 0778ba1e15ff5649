from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inquest.postmortem.account import read_account, reported_times
from inquest.postmortem.blind import blind_incident
from inquest.settings.config import Config
from inquest.settings.project import Project

EVENING = datetime(2026, 3, 3, 20, tzinfo=UTC)


def clocks(text):
    times = reported_times(read_account(text), EVENING, None)
    return " ".join(f"{time:%H:%M}" if time else "-" for time in (times.start, times.fix, times.recovery))


@pytest.mark.parametrize(
    ("text", "start_fix_and_end"),
    [
        ("checkout threw 502s from 14:05 UTC on 3 March; we rolled back 2.8.1 at 14:50", "14:05 14:50 -"),
        ("API errors 14:05-14:52 UTC, restarted at 14:50", "14:05 14:50 14:52"),
        ("Errors from 9:05am ET. We restarted at 9:50.", "14:05 14:50 -"),
        ("Errors from 6:05 am Pacific time, restarted at 6:50 am", "14:05 14:50 -"),
        ("Down from 15:05 Berlin time; reverted at 15:50", "14:05 14:50 -"),
        ("Down from 19:35 IST, reverted 45 minutes later", "14:05 14:50 -"),
        ("It failed from five past two in the afternoon. We reverted at ten to three.", "14:05 14:50 -"),
        ("Errors from 14.05, reverted at 14.50, all clear by 14.55", "14:05 14:50 14:55"),
        ("1405Z errors begin. 1450Z rollback.", "14:05 14:50 -"),
        ("Logins failed from 2pm for 50 minutes; we restarted the pods", "14:00 - 14:50"),
        ("Errors from 14:05. We raised the timeout to 5 minutes.", "14:05 - -"),
        ("Errors began at 14:05, peaking with 500s at 14:20; reverted at 14:50", "14:05 14:50 -"),
        ("Errors from 14:05. A restart at 14:20 didn't help. Rolled back at 14:50.", "14:05 14:50 -"),
        ("We increased the batch at 14:00. Exports failed from 14:05. We lowered it at 14:50.", "14:05 14:50 -"),
        ("The cache was flushed at 14:04, which made the API time out. We added replicas at 14:50.", "14:04 14:50 -"),
        ("Got paged at 14:05 for checkout errors. Rolled back at 14:50.", "14:05 14:50 -"),
        ("At 14:50 we rolled back, after checkout had been failing since 14:05", "14:05 14:50 -"),
        ("The outage ran from 14:05 until the rollback at 14:50", "14:05 14:50 -"),
        ("We deployed 2.8.1 at 14:00, errors started at 14:05, and we deployed 2.8.2 at 14:50", "14:05 14:50 -"),
        ("Between 14:05 and 14:52 on March 3, 2026, it failed. Restored by failover at 14:50.", "14:05 14:50 14:52"),
        ("2026-03-03T14:05:00Z: 503s. Mitigated 2026-03-03T14:50:00Z by scaling up.", "14:05 14:50 -"),
        ("Start: 2026-03-03 15:05 +01:00\nCause: disk\nFix: grew it at 15:50\nEnd: 15:52", "14:05 14:50 14:52"),
        ("checkout 500s started 14:05; it recovered at 14:52 after we rolled back at 14:50", "14:05 14:50 14:52"),
        ("Checkout began failing at 14:05, following the 13:58 deploy; rollback completed at 14:50", "14:05 14:50 -"),
        ("orders 5xx 1405-1452, flushed it at 1450", "14:05 14:50 14:52"),
        ("Errors from 14:05 at 1200 rps, as in migration 0042; reverted at 14:50", "14:05 14:50 -"),
        ("outage 14:05 -> 14:52, expired cert, renewed 14:50", "14:05 14:50 14:52"),
        ("logins down 14:05 til 14:52, restarted 14:50", "14:05 14:50 14:52"),
        ("14:05 errors start, 14:10 paged, 14:50 rolled back 2.8.1, 14:52 recovered", "14:05 14:50 14:52"),
        ("got paged 14:35, uploads had been failing for half an hour. freed space 15 min later", "14:05 14:50 -"),
        ("paged at 14:30, turns out checkout had been down since 14:05, bumped the limit at 14:50", "14:05 14:50 -"),
        ("500s from 14:05. restarted 14:20, errors came back 14:35, rolled back 14:50", "14:05 14:50 -"),
        ("500s from 14:05; rolled back at 14:50 and it recovered; shipped a fix at 17:00", "14:05 14:50 -"),
        ("2.8.1 went out 14:05, api started 500ing, back on 2.8.0 by 14:50", "14:05 14:50 -"),
    ],
)  # fmt: skip
def test_times_are_read_as_people_write_them(text, start_fix_and_end):
    assert clocks(text) == start_fix_and_end


@pytest.mark.parametrize(
    ("text", "cause", "fix"),
    [
        ("Uploads failed from 14:05 as the disk was full; wiped old files at 14:50", "the disk was full", "wiped old"),
        ("The disk filled up and uploads failed at 14:05. We freed space.", "The disk filled up", "We freed space"),
        ("Errors from 14:05. It was not DNS. The cert had expired. Renewed.", "The cert had expired", "Renewed"),
        ("Acme had an outage from 14:05 and we couldn't take orders. Moved over at 14:50.", "Acme had", "Moved"),
        ("Errors from 14:05. At 14:30 we found a stuck lock. We killed the session at 14:50.", "stuck lock", "killed"),
        ("A bad flag broke search at 14:05; it was flipped off at 14:50", "A bad flag", "flipped off"),
        ('Jobs failed with "restarted, cleared cache" due to a bad image; reverted', "a bad image", "reverted"),
        ("Search was down. Root cause was an old token. The fix was to issue a new one.", "old token", "issue a new"),
        ("logins down 14:05, postgres died. failed over at 14:50", "postgres died", "failed over"),
        ("kafka went away at 14:05 and orders stalled, broker restarted 14:50", "kafka went away", "restarted"),
        ("login outage from 14:05 (redis unreachable), kicked it at 14:50", "redis unreachable", "kicked it"),
        ("search slow from 2pm b/c the index got dropped, rebuilt it 2:50", "the index got dropped", "rebuilt"),
        ("quotes erroring 14:05, the sidecar was wedged, bounced it 14:50", "the sidecar was wedged", "bounced"),
        ("orders failed, a lock was stuck. killed the query and orders went through again", "lock", "killed"),
        ("RCA - disk full. Impact - uploads 500s. Fix - grew the volume", "disk full", "grew the volume"),
    ],
)  # fmt: skip
def test_the_cause_and_the_fix_are_told_apart(text, cause, fix):
    account = read_account(text)
    assert cause in account.cause
    assert fix in account.fix
    assert cause not in account.fix + account.symptom


@pytest.mark.parametrize("attempt", ["rolled back at 14:20 (no luck)", "a rollback at 14:20 made no difference"])
def test_what_was_tried_in_vain_or_ruled_out_is_neither_cause_nor_fix(attempt):
    account = read_account(f"503s from 14:05, we thought it was dns but it was the cert, {attempt}, renewed 14:50")
    assert (account.cause, account.fix) == ("the cert", "renewed 14:50")
    assert [f"{time:%H:%M}" for time in reported_times(account, EVENING, None).asides.values()] == ["14:20"]


def test_a_second_symptom_is_no_rival_to_the_release_that_was_rolled_back():
    assert read_account("checkout down from 14:05, everything timing out, rolled back 2.8.1 at 14:50").cause == ""


def test_questions_are_kept_apart():
    account = read_account("Search failed from 14:05. How many requests failed? Why didn't the alert fire?")
    assert (account.cause, account.questions) == ("", ["How many requests failed?", "Why didn't the alert fire?"])


_PIECES = "checkout|failed|from 14:05|at 25:61|on 31 February|;|,|because|we rolled back|2.8.1|at 14:50|9pm|ET|?|\n|“"


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(_PIECES.split("|")) | st.text(max_size=5), max_size=12))
def test_any_account_is_read_and_its_fix_withheld(pieces):
    text = f"checkout failed {' '.join(pieces)}; we fixed it with zebrafish"
    clocks(text)
    assert "zebrafish" not in blind_incident(read_account(text), Config(), Project(), None).model_dump_json()
