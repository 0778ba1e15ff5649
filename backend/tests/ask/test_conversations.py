"""Whole conversations, graded against reference SQL."""

import pytest

from conversations import desks, others, script, shapes
from conversations.stores import STORES
from tests.support.asking import Asker
from tests.support.model_server import ModelServer, calls, refusal


@pytest.fixture(scope="module")
def ask():
    return Asker(STORES.data, STORES.docs)


def wrong(conversation, turns):
    graded = [
        (turn, conversation.failures(expected, turn)) for expected, turn in zip(conversation.turns, turns, strict=True)
    ]
    return "\n\n".join(f"{turn.question} {failures}\n{turn.answer}" for turn, failures in graded if failures)


@pytest.mark.parametrize("phrasing", [0, 1])
def test_the_example_without_a_model(ask, phrasing):
    assert wrong(STORES, ask(*STORES.questions(phrasing))) == ""


@pytest.mark.parametrize(
    "make",
    [others.payments, others.sales, desks.tickets, desks.clinics, shapes.readings, shapes.signups, shapes.warehouses],
)
def test_data_of_other_shapes(make, tmp_path):
    conversation = make(tmp_path)
    ask = Asker(conversation.data, conversation.docs)
    assert "".join(wrong(conversation, ask(*conversation.questions(phrasing))) for phrasing in (0, 1)) == ""


def test_a_finding_names_the_store_even_if_it_is_the_only_one(ask):
    [turn] = ask("Why did Mumbai's breach rate rise on 18 April?")
    assert "Problem hour: MUM-Bandra 19:00" in turn.answer


def test_the_grader_notices_another_stores_figures(ask):
    [turn] = ask("How did Pune do on 22 April?")
    assert len(STORES.failures(STORES.turns[0], turn)) == 3


def test_the_example_with_a_model_that_mends_its_sql(ask):
    with ModelServer(script.reply) as model:
        turns = ask(*STORES.questions(0), config=model.config())
    assert wrong(STORES, turns) == ""
    assert [(turn.reasoner, turn.notes) for turn in turns] == [("scripted", [])] * len(turns)
    assert "breached_orders" in turns[0].queries[0].sql
    assert turns[2].queries[0].chart.x == "hour"


@pytest.mark.parametrize(
    "sql",
    ["SELECT sum(orders) FROM store_hours", "SELECT 73.21", "SELECT 73.21 FROM store_hours", "DROP TABLE store_hours"],
)
def test_a_number_that_the_data_did_not_give_is_never_shown(ask, sql):
    invented = {"answer": "The breach rate was 73.21%."}
    with ModelServer(calls(("run_sql", {"sql": sql})), calls(("finish", {})), invented) as model:
        [turn] = ask("How did Bengaluru do on 22 April?", config=model.config())
    assert "No query gave 73.21%" in model.asked[-1].text
    assert (turn.reasoner, STORES.failures(STORES.turns[0], turn)) == ("analyst", [])
    assert "73.21" not in turn.answer


def test_the_rules_answer_when_the_model_fails(ask):
    with ModelServer(refusal(401, "Bad key")) as model:
        [turn] = ask("How did Bengaluru do on 22 April?", config=model.config())
    assert turn.answered
    assert "without the model" in turn.notes[0]


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("Can you step through the AM hours for me?", "MUM-Bandra on 2026-04-18 from 06:00 to 11:59"),
        ("Describe 06:00 through 11:00 there", "MUM-Bandra on 2026-04-18 from 06:00 to 11:59"),
        ("Why did it miss its SLA?", "MUM-Bandra on 2026-04-18"),
        ("and the day before?", "MUM-Bandra on 2026-04-17"),
        ("How did the city do?", "Mumbai on 2026-04-18"),
        ("How did Pune do?", "Pune on 2026-04-18"),
        ("what about powai", "MUM-Powai on 2026-04-18"),
        ("How was its evening?", "MUM-Bandra on 2026-04-18 from 17:00 to 21:59"),
        ("orders there from 7pm to 9pm on the 20th", "MUM-Bandra on 2026-04-20 from 19:00 to 20:59"),
        ("And the other stores?", "MUM-Andheri, MUM-Powai on 2026-04-18"),
        ("How many orders on 14 April?", "All data on 2026-04-14"),
        ("How many orders overall?", "All data"),
        ("how did bengaluro do last week", "Bengaluru from 2026-04-20 to 2026-04-26"),
        ("Which city had the most orders?", "All data on 2026-04-18"),
    ],
)
def test_context_carries_over(ask, question, rows):
    _, turn = ask("How did MUM-Bandra do on 18 April?", question)
    assert turn.queries[0].title == rows


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("how did delhi do on 22 April?", 'no "delhi"'),
        ("Why did BLR-Hebbal do badly?", "Hebbal"),
        ("What was the weather in Pune on 22 April?", 'no "weather"'),
        ("How did Pune do on 22 May?", "no rows"),
        ("How did Pune do on 31 April?", "not a date"),
        ("How many orders were over 500?", "what the limit picks"),
        ("How many orders were cancelled?", 'no "cancelled"'),
        ("What was the average order value?", 'no "value"'),
        ("How many orders did not breach?", 'no "not"'),
        ("Which stores were above average?", "which metric"),
        ("How many riders were there in Pune?", 'nearest metric is "rider slots"'),
        ("Orders in the week of 9999-12-30", "beyond the calendar"),
        ("Orders by store and by hour", "one thing at a time"),
        ("How did Pune do that day?", "No day has been named"),
        ("What happened there?", "no value, date or metric"),
        ("And the other store?", "the other"),
        ("Write me a poem", 'no "Write"'),
    ],
)
def test_it_says_what_it_cannot_answer(ask, question, reason):
    [turn] = ask(question)
    assert not turn.answered
    assert reason in turn.answer
