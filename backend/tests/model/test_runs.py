"""Whole investigations with a scripted model that behaves, misbehaves or fails. The tools are real."""

import itertools
import threading
import time
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from inquest.domain.incident import Incident
from inquest.llm import estimate_tokens
from inquest.service import investigations
from inquest.service.context import open_context
from inquest.service.execution import Execution
from inquest.settings.config import Config
from inquest.settings.environment import Environment
from inquest.settings.project import Project
from tests.support.billing import DESCRIPTION, FAULTY_LINE, build_billing, investigate
from tests.support.http import Reply
from tests.support.investigating import ENGINEER
from tests.support.model_server import ModelServer, Says, by_step, calls, refusal

FINISH = calls(("finish", {}))
READ = ("read_file", {"path": "prices.py", "why": "See how the rate is looked up"})
SEARCH = ("search_logs", {"pattern": "KeyError"})


@pytest.fixture(scope="module")
def billing(tmp_path_factory):
    return build_billing(tmp_path_factory.mktemp("billing"))


@pytest.fixture(scope="module")
def analysts_conclusion(billing, tmp_path_factory):
    config = Config(environment=Environment(home=tmp_path_factory.mktemp("home")))
    return conclusion(investigate(billing.project, config)[0])


def run(project, *script, window=8192, **settings):
    with ModelServer(*script, window=window) as server:
        report, events = investigate(project, server.config(**settings))
    return report, events, server


def conclusion(report):
    cause = report.root_cause
    return report.outcome, cause.summary, cause.commit, report.evidence, report.narrative, report.confidence


def test_calls_are_streamed_with_their_reasons_and_facts_become_evidence(billing):
    fact = {"receipt": "R9", "quote": 'RATES = {"basic": 10, "pro": 25}', "shows": "The plans are in lower case."}
    script = by_step(explore=[calls(READ, SEARCH), FINISH], extract={"facts": [fact]})
    report, events, server = run(billing.project, script, input_price=1, output_price=2)

    assert "See how the rate is looked up" in [event.reason for event in events if event.type == "tool_call"]
    assert FAULTY_LINE in server.asked_at("explore")[1].text
    [evidence] = [item for item in report.evidence if item.claim == fact["shows"]]
    assert next(receipt.tool for receipt in report.receipts if receipt.id == evidence.receipt) == "read_file"
    used = [event for event in events if event.type == "model"]
    assert {"plan", "explore", "extract", "hypothesize", "verify", "report"} == {event.step for event in used}
    assert report.usage.model_calls == len(used) == len(server.asked)
    assert report.usage.cost == pytest.approx(sum(event.cost for event in used))
    assert report.reasoner == "scripted"


def test_a_run_that_reads_all_it_can_fits_8k_and_starts_under_3000_tokens(tmp_path):
    noise = "WARNING billing: " + " ".join(f"field_{number}=0x{number:08x}" for number in range(60))
    offsets = itertools.count()
    script = by_step(
        explore=lambda asked: calls(*[("search_logs", {"pattern": "field", "offset": next(offsets)}) for _ in range(2)])
    )
    report, _, server = run(build_billing(tmp_path, always=noise).project, script)

    assert len(server.asked_at("explore")) == 8
    assert server.asked_at("explore")[0].tokens <= 3000
    assert max(asked.tokens + asked.body["max_tokens"] for asked in server.asked) <= 8192
    assert not [gap for gap in report.gaps if "model" in gap.what]


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        ("Lorem {ipsum", "no usable reply"),
        (Says('{"steps": ["x"], "hypotheses": []}', cut_off=True), "cut off"),
        (Reply(b""), "INQUEST_MODEL_BASE_URL"),
    ],
)
def test_a_useless_endpoint_leaves_the_analysts_report(reply, why, billing, analysts_conclusion):
    report, _, _ = run(billing.project, reply)
    assert conclusion(report) == analysts_conclusion
    assert report.reasoner == "analyst"
    assert any("analyst stood in" in gap.what and why in gap.why for gap in report.gaps)


def test_well_formed_nonsense_leaves_the_analysts_report(billing, analysts_conclusion):
    fact = {"receipt": "R1", "quote": "lorem ipsum", "shows": "Dolor."}
    sentence = {"text": "Lorem ipsum dolor.", "evidence": ["E1"]}
    script = by_step(
        hypothesize={"hypotheses": [{"claim": "Lorem ipsum.", "support": [fact, fact | {"quote": "KeyError: 'Pro'"}]}]},
        verify={"reason": "Lorem.", "verdict": "refuted", "against": [fact]},
        report={"sentences": [sentence, sentence], "mechanism": sentence},
    )
    assert conclusion(run(billing.project, script)[0]) == analysts_conclusion


def test_bad_calls_are_corrected_and_leave_no_receipt(billing):
    invented = calls(("read_file", {"path": "prices.py", "colour": "red"}))
    script = by_step(explore=[invented, 'read_file(path="prices.py")', calls((None, '{"pa')), FINISH])
    report, _, server = run(billing.project, script)
    assert "no argument colour" in server.asked_at("explore")[1].text
    assert [receipt.status for receipt in report.receipts if receipt.tool == "read_file"] == ["ok"]


def test_nearly_the_same_call_again_ends_the_loop(billing):
    spellings = [
        calls(("search_logs", {"pattern": text, "limit": 3})) for text in ("KeyError", "keyerror ", "KEYERROR")
    ]
    report, _, server = run(billing.project, by_step(explore=spellings))
    assert len(server.asked_at("explore")) == 2
    assert report.outcome == "root_cause"


def test_a_silently_cut_prompt_is_reported(billing):
    report, _, _ = run(billing.project, by_step(explore=Says(calls=[("finish", {})], prompt_tokens=128)))
    assert any("silently truncated" in gap.why for gap in report.gaps)


def test_a_rate_limit_is_waited_out_and_a_spent_quota_stops_the_calls_but_keeps_their_work(billing):
    busy, spent = refusal(429, "Slow down", {"Retry-After": "0"}), refusal(429, "No", code="insufficient_quota")
    report, _, server = run(billing.project, by_step(explore=[busy, calls(READ), spent]))
    assert [asked.step for asked in server.asked] == ["plan", *["explore"] * 3]
    assert "read_file" in [receipt.tool for receipt in report.receipts]
    assert report.outcome == "root_cause"


def test_with_an_unknown_price_the_cap_on_tokens_stands_in(billing):
    report, _, _ = run(billing.project, by_step(), max_tokens=4000)
    assert report.usage.cost is None
    assert 0 < report.usage.prompt_tokens <= 4000
    assert any("model.max_tokens" in gap.why for gap in report.gaps)


def test_a_resumed_run_repeats_no_finished_call_and_loses_no_time(billing, monkeypatch):
    stopping = threading.Event()

    def stop_once(asked):
        stopping.set()
        server.closing.wait()

    script = by_step(explore=[calls(READ), FINISH], hypothesize=[stop_once, {"hypotheses": []}])
    with ModelServer(script) as server, open_context(server.config()) as context:
        incident = Incident(description=DESCRIPTION, use_lab=False)
        name = investigations.start(context, ENGINEER, incident, billing.project, owner="first")
        Execution(context, name, "first", stopping).run()
        assert investigations.get(context, name).report is None
        a_day_later = SimpleNamespace(time=lambda: time.time() + 86_400)
        monkeypatch.setattr("inquest.agent.run.time", a_day_later)
        Execution(context, name).run()
        report = investigations.report(context, name)

    # Facts are extracted in the very step that was cut short.
    assert [asked.step for asked in server.asked][:6] == ["plan", "explore", "explore", "extract", *["hypothesize"] * 2]
    assert report.usage.model_calls == len(server.asked) - 1
    assert "Out of time" not in [gap.what for gap in report.gaps]


def test_no_secret_reaches_the_model(tmp_path):
    secret = "sk_live_" + "4eC39HqLyjWDarjtT1"
    project = build_billing(tmp_path, always=f"WARNING billing: retrying with {secret}").project
    _, _, server = run(project, by_step(explore=[calls(("search_logs", {"pattern": "retrying"})), FINISH]))
    assert "retrying with [masked]" in server.asked_at("explore")[1].text
    assert not [request for request in server.requests if secret.encode() in request.body]


def test_one_line_in_the_middle_of_eleven_megabytes_is_cited_within_the_window(tmp_path):
    start = datetime(2026, 3, 2, tzinfo=UTC)
    lines = [
        f"{start + timedelta(seconds=n / 4):%FT%TZ} INFO order {n} was packed and handed to the carrier"
        for n in range(150_000)
    ]
    lines[75_000] = lines[75_000][:20] + " ERROR write /var/lib/orders/wal: no space left on device"
    (log := tmp_path / "orders.log").write_text("\n".join(lines))
    everything = ("search_logs", {"pattern": "order"})

    report, _, server = run(Project(logs=[log]), by_step(explore=[calls(everything), FINISH]))

    assert log.stat().st_size > 11_000_000
    assert any("no space left on device" in evidence.quote for evidence in report.evidence)
    assert 0 < max(estimate_tokens(asked.text) for asked in server.asked) < 8192
