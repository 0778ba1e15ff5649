"""Questions about a finished report."""

import pytest

from inquest.agent.follow_up import answer_follow_up
from inquest.domain.incident import Incident
from inquest.settings.config import Config
from tests.support.billing import DESCRIPTION, build_billing, investigate
from tests.support.model_server import ModelServer, by_step, calls, refusal


@pytest.fixture
def billing(tmp_path):
    return build_billing(tmp_path)


@pytest.fixture
def ask(billing):
    report, _ = investigate(billing.project)

    def answer(question, config=None, earlier=()):
        incident = Incident(description=DESCRIPTION)
        reply = answer_follow_up(config or Config(), billing.project, incident, report, question, list(earlier))
        outputs = {receipt.id: receipt.output for receipt in [*report.receipts, *reply.receipts]}
        assert all(evidence.quote in outputs[evidence.receipt] for evidence in reply.evidence)
        assert {name for said in reply.sentences for name in said.evidence} == {item.id for item in reply.evidence}
        return reply

    return answer


def text(reply):
    return " ".join(sentence.text for sentence in reply.sentences)


def test_without_a_model_it_answers_from_the_report_or_a_search_or_not_at_all(ask, billing):
    assert billing.culprit[:12] in text(ask("Which commit caused this?"))
    assert "10:30" in text(ask("When did it start?"))
    assert "No patch was proven" in text(ask("Is there a fix?"))

    found = ask("Where else is monthly_price used?")
    assert any(item.quote.startswith("tests/test_prices.py") for item in found.evidence)
    assert "found nothing" in text(ask('Do the logs mention "deadlock"?'))
    assert not ask("Who is on call next Friday?").answered


def test_a_model_answers_from_new_calls_and_is_held_to_them(ask):
    quote = {"receipt": "R1", "quote": 'RATES = {"basic": 10, "pro": 25}', "shows": "The plans."}
    sentences = [
        {"text": "The plans are basic and pro.", "quotes": [quote]},
        {"text": "The pro plan costs 777.", "quotes": [quote]},
        {"text": "There is a gold plan.", "quotes": [quote | {"quote": '"gold": 40'}]},
    ]
    script = by_step(explore=calls(("read_file", {"path": "prices.py"})), follow_up={"sentences": sentences})
    with ModelServer(script) as server:
        reply = ask("Which plans exist?", server.config(), earlier=[ask("When did it start?")])
    assert (text(reply), reply.reasoner) == ("The plans are basic and pro.", "scripted")
    assert [receipt.tool for receipt in reply.receipts] == ["read_file"]
    assert "777" in str(reply.dropped)
    assert "When did it start?" in server.asked[0].text


def test_when_the_model_fails_the_answer_is_looked_up(ask, billing):
    with ModelServer(refusal(401, "No")) as server:
        reply = ask("Which commit caused this?", server.config())
    assert billing.culprit[:12] in text(reply)
    assert "INQUEST_MODEL_API_KEY" in reply.gaps[0].why


def test_questions_over_http_are_kept_and_leave_the_report_alone(billing, open_api):
    report, _ = investigate(billing.project)
    api = open_api(take_work=False)
    path = f"/investigations/{report.id}"
    before = api.get(path).json()
    answers = [api.post(f"{path}/questions", json={"text": text}).json() for text in ("What changed?", "How sure?")]

    assert [(answer["number"], answer["answered"]) for answer in answers] == [(1, True), (2, True)]
    assert api.get(f"{path}/questions").json() == {"items": answers}
    assert api.get(path).json() == before
    assert [api.post(f"{path}/questions", json={"text": bad}).status_code for bad in (" ", "x" * 2001)] == [422, 422]
    assert api.post("/investigations/absent/questions", json={"text": "Why?"}).status_code == 404
    queued = api.post("/investigations", json={"description": "Slow"}).json()["id"]
    assert api.post(f"/investigations/{queued}/questions", json={"text": "Why?"}).status_code == 409
