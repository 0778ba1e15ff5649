"""The client against a scripted server: replies, refusals, fallbacks and caps."""

import json

import pytest
from pydantic import BaseModel, Field

from inquest.llm import ModelError, Prompt, ToolSpec, UnusableReplyError, fence, open_model
from inquest.llm.transport import Transport
from tests.support.http import Reply
from tests.support.model_server import ModelServer, Says, calls, refusal
from tests.support.waiting import free_port

PROMPT = Prompt("Count.", "How many?")
LONG_PROMPT = Prompt("Count.", fence("\n".join(f"worker {n} finished its batch of orders" for n in range(5000)), "log"))
ANSWER = {"count": 3}
SEARCH = ToolSpec("search", "Search.", {"properties": {"pattern": {"type": "string"}}, "required": ["pattern"]})
A_SEARCH = calls(("search", {"pattern": "timeout"}))


class Count(BaseModel):
    count: int = Field(ge=0)


@pytest.fixture
def pauses(monkeypatch):
    """The waits between attempts, noted in place of being sat out."""
    noted = []
    monkeypatch.setattr(Transport, "_pause", lambda self, seconds: noted.append(seconds))
    return noted


def ask(server, prompt=PROMPT, **settings):
    with open_model(server.config(**settings)) as model:
        return model.ask("count", prompt, Count).count


def test_a_request_is_portable():
    with ModelServer(ANSWER) as server:
        assert ask(server) == 3
    [asked] = server.asked
    assert asked.body.keys() == {"model", "messages", "response_format", "max_tokens"}
    assert asked.body["response_format"]["json_schema"]["schema"] == {
        "type": "object",
        "properties": {"count": {"type": "integer"}},
        "required": ["count"],
        "additionalProperties": False,
    }


@pytest.mark.parametrize(
    ("bad", "told"),
    [
        ("There are three.", "no complete JSON object"),
        ({"count": -1}, "count: Input should be greater"),
        (Says('{"count": 9}', cut_off=True), "cut off"),
        (Says(None), "no complete JSON object"),
    ],
)
def test_a_bad_reply_is_corrected_back(bad, told):
    with ModelServer(bad, ANSWER) as server:
        assert ask(server) == 3
    assert told in server.asked[1].text


def test_a_reply_that_is_always_cut_off_is_never_an_answer():
    with ModelServer(Says('{"count": 9}', cut_off=True)) as server, pytest.raises(ModelError, match="cut off"):
        ask(server)


def test_the_callers_check_goes_back_to_the_model():
    def odd(answer):
        if answer.count % 2 == 0:
            raise UnusableReplyError("It must be odd.")

    with ModelServer({"count": 2}, ANSWER) as server:
        assert open_model(server.config()).ask("count", PROMPT, Count, check=odd).count == 3
    assert "It must be odd." in server.asked[1].text


def test_a_model_that_only_talks_garbage_is_given_up():
    with ModelServer("zzz") as server:
        model = open_model(server.config())
        for _ in range(10):
            with pytest.raises(ModelError):
                model.ask("count", PROMPT, Count)
    assert len(server.asked) == 6


@pytest.mark.parametrize(
    ("reply", "named"),
    [
        (refusal(401, "Incorrect API key provided"), "INQUEST_MODEL_API_KEY"),
        (Reply([{"error": {"code": 400, "message": "API key not valid."}}], 400), "INQUEST_MODEL_API_KEY"),
        (refusal(404, "The model `scripted` does not exist"), "check INQUEST_MODEL "),
        (Reply("<html>\nNot Found\n</html>", 404), "INQUEST_MODEL_BASE_URL"),
        (Reply("<html>Welcome</html>", 200, {"Content-Type": "text/html"}), "INQUEST_MODEL_BASE_URL"),
        (Reply({"choices": "none"}), "INQUEST_MODEL_BASE_URL"),
        (refusal(429, "You exceeded your current quota", code="insufficient_quota"), "quota for scripted is spent"),
    ],
)
def test_a_lasting_fault_is_one_line_and_stops_the_calls(reply, named):
    with ModelServer(reply) as server:
        model = open_model(server.config())
        for _ in range(2):
            with pytest.raises(ModelError) as failure:
                model.ask("count", PROMPT, Count)
            assert named in str(failure.value)
            assert "\n" not in str(failure.value)
    assert len(server.asked) == 1


@pytest.mark.parametrize("mishap", [[Reply(b"")], [refusal(500, "Oops")] * 3, [refusal(400, "Filtered")] * 2])
def test_a_server_that_has_worked_outlives_one_failed_step(mishap, pauses):
    with ModelServer(ANSWER, *mishap, ANSWER) as server:
        model = open_model(server.config())
        model.ask("first", PROMPT, Count)
        with pytest.raises(ModelError):
            model.ask("second", PROMPT, Count)
        assert model.ask("third", PROMPT, Count).count == 3


def test_a_closed_port_is_not_waited_for(pauses):
    with ModelServer(ANSWER) as server, pytest.raises(ModelError, match=r"Cannot reach .*INQUEST_MODEL_BASE_URL"):
        ask(server, base_url=f"http://127.0.0.1:{free_port()}/v1")
    assert sum(pauses) < 2


def test_a_server_that_hangs_is_given_up():
    server = ModelServer(lambda asked: server.closing.wait())
    with server, pytest.raises(ModelError, match="INQUEST_MODEL_TIMEOUT"):
        ask(server, timeout=0.2, max_seconds=600)


@pytest.mark.parametrize(
    "busy",
    [
        refusal(429, "Slow down", {"Retry-After": "20"}),
        refusal(200, "Upstream is busy, try again in 20s", code=429),
        refusal(529, "Overloaded", {"retry-after-ms": "20000"}),
        Reply([{"error": {"status": "RESOURCE_EXHAUSTED", "message": "Please retry in 20.0s."}}], 429),
    ],
)
def test_it_waits_as_told(busy, pauses):
    with ModelServer(busy, ANSWER) as server:
        assert ask(server) == 3
    [pause] = pauses
    assert 20 <= pause <= 22


def test_back_off_grows_and_ends_after_four_minutes(pauses):
    with ModelServer(refusal(503, "Loading")) as server, pytest.raises(ModelError, match="stayed unavailable"):
        ask(server)
    assert pauses[:7] == sorted(pauses[:7])
    assert 180 <= sum(pauses) <= 240


@pytest.mark.parametrize(
    ("message", "field"),
    [
        ("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", "max_tokens"),
        ("Invalid schema: 'anyOf' is not permitted.", "response_format"),
        ("This model does not support thinking", "reasoning_effort"),
    ],
)
def test_what_is_refused_is_dropped_for_good(message, field):
    with ModelServer(lambda asked: refusal(400, message) if field in asked.body else ANSWER) as server:
        model = open_model(server.config(reasoning_effort="low"))
        assert [model.ask("count", PROMPT, Count).count for _ in range(2)] == [3, 3]
    assert [field in asked.body for asked in server.asked] == [True, False, False]


def test_a_long_prompt_fits_an_unstated_8k_window_with_its_reply():
    with ModelServer(ANSWER) as server:
        ask(server, LONG_PROMPT)
    [asked] = server.asked
    assert asked.tokens + asked.body["max_tokens"] <= 8192
    assert "of 5,000 lines left out" in asked.text


def test_a_smaller_window_is_learnt_from_the_refusal():
    with ModelServer(ANSWER, window=4096) as server:
        assert ask(server, LONG_PROMPT) == 3
    assert len(server.asked) == 2


def test_silent_truncation_is_noticed_and_the_prompt_sent_shorter():
    def truncating(asked):
        return Says('{"count": 0}', prompt_tokens=2048) if asked.tokens > 2048 else ANSWER

    with ModelServer(truncating) as server:
        model = open_model(server.config())
        assert model.ask("count", LONG_PROMPT, Count).count == 3
    [gap] = model.gaps
    assert "truncated a prompt to 2,048 tokens" in gap.why


def test_tools_go_through_the_responses_api_at_openai_with_storage_off():
    with ModelServer(A_SEARCH, ANSWER) as server:
        model = open_model(server.config(provider="openai", name="scripted", input_price=1, output_price=1))
        [call] = model.choose_tools("explore", PROMPT, [SEARCH])
        model.ask("count", PROMPT, Count)
    with_tools, without = server.asked
    assert call.arguments == {"pattern": "timeout"}
    assert (with_tools.path, with_tools.body["store"]) == ("/v1/responses", False)
    assert (without.path, "max_completion_tokens" in without.body) == ("/v1/chat/completions", True)


def test_a_gateway_that_wants_the_responses_api_gets_it():
    with ModelServer(refusal(400, "Function tools with reasoning_effort are not supported"), A_SEARCH) as server:
        assert open_model(server.config()).choose_tools("explore", PROMPT, [SEARCH])
    assert server.asked[1].path == "/v1/responses"


@pytest.mark.parametrize(
    "to_tools",
    [
        refusal(400, "scripted does not support tools"),
        refusal(500, "error parsing tool call"),
        "I would read the logs.",
    ],
)
def test_json_takes_over_where_native_calls_do_not_work(to_tools):
    as_json = {"calls": [{"why": "Find it", "tool": "search", "arguments": {"pattern": "timeout"}}]}
    with ModelServer(lambda asked: to_tools if asked.tools else as_json) as server:
        model = open_model(server.config())
        for _ in range(2):
            [call] = model.choose_tools("explore", PROMPT, [SEARCH])
            assert (call.tool, call.reason) == ("search", "Find it")
    assert [bool(asked.tools) for asked in server.asked] == [True, False, False]


def test_tiers_choose_their_models_and_fall_back():
    def only_spare(asked):
        return refusal(404, "model not found") if asked.body["model"] in ("big", "scripted") else ANSWER

    with ModelServer(only_spare) as server:
        model = open_model(server.config(small="tiny", large="big", fallbacks=["spare"]))
        for tier in ("small", "large", "medium"):
            model.ask("count", PROMPT, Count, tier)
    assert [asked.body["model"] for asked in server.asked] == ["tiny", "big", "scripted", "spare", "spare"]
    assert [gap.what for gap in model.gaps] == ["spare stood in for another model"]


def test_a_key_goes_only_to_its_own_server(monkeypatch):
    monkeypatch.setenv("INQUEST_MODEL_API_KEY", "key-of-the-first")
    monkeypatch.setenv("OPENAI_API_KEY", "key-of-a-vendor")
    with ModelServer(refusal(402, "Pay")) as first, ModelServer(ANSWER) as second:
        assert ask(first, fallbacks=[{"name": "spare", "base_url": second.base_url}]) == 3
    assert first.requests[0].headers["Authorization"] == "Bearer key-of-the-first"
    assert "key-of" not in str(second.requests[0].headers)


@pytest.mark.parametrize(
    ("settings", "cap"),
    [
        ({"max_calls": 2}, "max_calls"),
        ({"max_tokens": 280}, "max_tokens"),
        ({"max_cost": 0.28, "input_price": 1000, "output_price": 1000}, "max_cost"),
    ],
)
def test_a_cap_is_checked_before_the_call(settings, cap):
    with ModelServer(Says('{"count": 3}', prompt_tokens=100)) as server:
        model = open_model(server.config(fallbacks=["spare"], **settings))
        model.ask("first", PROMPT, Count)
        model.ask("second", PROMPT, Count)
        with pytest.raises(ModelError, match=f"model.{cap}"):
            model.ask("third", PROMPT, Count)
    assert len(server.asked) == 2


def test_waiting_counts_towards_the_cap_on_time():
    with ModelServer(lambda asked: server.closing.wait()) as server:
        model = open_model(server.config(max_seconds=0.1, fallbacks=["spare"]))
        with pytest.raises(ModelError, match=r"model\.max_seconds"):
            model.ask("count", PROMPT, Count)


@pytest.mark.parametrize(
    ("settings", "cost"), [({}, None), ({"provider": "ollama"}, 0), ({"input_price": 2, "output_price": 10}, 0.0022)]
)
def test_cost(settings, cost):
    with ModelServer(Says('{"count": 3}', prompt_tokens=1000)) as server:
        model = open_model(server.config(**settings))
        model.ask("count", PROMPT, Count)
    assert model.usage.cost == pytest.approx(cost)


@pytest.mark.parametrize(("cache", "requests"), [(True, 1), (False, 2)])
def test_the_cache_is_optional(cache, requests, tmp_path, monkeypatch):
    monkeypatch.setenv("INQUEST_CACHE", str(tmp_path))
    with ModelServer(ANSWER) as server:
        assert [ask(server, cache=cache), ask(server, cache=cache)] == [3, 3]
    assert len(server.asked) == requests


def test_secrets_are_masked_in_every_part_of_a_request():
    token = "ghp_" + "a1" * 18
    with ModelServer(f"I saw {token}", ANSWER) as server:
        ask(server, Prompt(f"Use {token}.", "Open postgres://app:s3cretvalue@db/orders"))
    sent = b"".join(request.body for request in server.requests).decode()
    assert token not in sent
    assert "s3cretvalue" not in sent


def test_many_tools_still_fit_a_small_first_request():
    schema = {"properties": {name: {"type": "string"} for name in ("query", "since", "until")}}
    tools = [ToolSpec(f"server_tool_{number}", "Looks something up. " * 5, schema) for number in range(60)]
    with ModelServer({"calls": []}) as server:
        assert open_model(server.config()).choose_tools("explore", LONG_PROMPT, tools, limit=3000) == []
    assert server.asked[0].tokens <= 3000
    assert "server_tool_59" in json.dumps(server.asked[0].body)
