"""Small tables whose figures can be checked by eye, each with a trap for a careless reader."""

import pytest

from tests.support.asking import Asker

TABLES = {
    "flights": """\
day,airline,origin,dest,dep_delay,cancelled
2023-06-03,AA,JFK,LAX,10,0
2023-06-03,AA,JFK,LAX,90,0
2023-06-04,UA,LAX,JFK,20,1
2023-06-05,UA,JFK,SFO,0,0
""",
    "energy": """\
date,zone,consumption_kwh,outside_temp
2025-02-01,North,100,10.5
2025-02-01,South,200,20.5
2025-02-01,All,300,15.5
2025-02-02,North,150,11.5
2025-02-02,South,50,21.5
2025-02-02,All,200,16.5
""",
    "plans": """\
Month,Plan,MRR,New Customers,Churned Customers
Jan 2025,Team,100,10,1
Feb 2025,Team,150,20,2
Mar 2025,Team,170,30,3
Mar 2025,Solo,30,1,0
""",
    "queues": """\
start,queue,calls_offered,calls_abandoned,avg_answer_secs,agents,payout
2025-03-18 10:00,Claims,30,1,10,5,1.5
2025-03-18 10:00,Tech,10,1,50,5,2.5
2025-03-18 10:30,Claims,20,1,20,5,3.5
2025-03-18 10:30,Tech,40,1,10,5,4.5
""",
    "grades": """\
Date,City,Grade,Sales
45658,Leeds,A+,1
45658,LEEDS.,A-,2
45659,Leeds,B,4
""",
    "shifts": """\
date,depot,hour,trips,late_trips,staffing,is_problem_hour
2025-02-01,Ayr,8,10,5,0.5,1
2025-02-01,Ayr,9,30,0,0.7,0
2025-02-02,Ayr,8,20,0,0.9,0
""",
}


@pytest.fixture(scope="module")
def askers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    (folder / "notes.md").write_text("- **Thin crew**: fires when `staffing < 0.8`\n- Run `sort < in > out` first\n")
    for name, text in TABLES.items():
        (folder / f"{name}.csv").write_text(text)
    return {name: Asker(folder / f"{name}.csv", folder / "notes.md") for name in TABLES}


@pytest.mark.parametrize(
    ("table", "question", "answer"),
    [
        ("flights", "How many flights to JFK?", "flight count 1."),
        ("flights", "How many flights from JFK?", "flight count 3."),
        ("flights", "How many JFK flights?", "could be the origin or dest"),
        ("flights", "What's the cancellation rate for UA?", "cancellation rate 50%."),
        ("flights", "What percentage were cancelled?", "cancellation rate 25%"),
        ("flights", "How many flights weren't cancelled?", "flight count 3."),
        ("flights", "How many flights were delayed?", "give a limit"),
        ("flights", "How many flights had a delay of at least 20?", "flight count 2."),
        ("flights", "How many flights had a delay of over 2 hours?", "cannot tell"),
        ("flights", "Which airline has the worst delay?", "highest average dep delay is AA, at 50."),
        ("flights", "How many UA flights on 3 June?", "flight count 0."),
        ("flights", "Flights on 3 and 5 June", "went from 2 to 1"),
        ("flights", "Which airline had the most flights?", "a tie of AA, UA"),
        ("energy", "Total consumption", "consumption kwh 500."),
        ("energy", "Temperature in the North", "average outside temp 11."),
        ("energy", "Which zone's consumption fell the most on 2 February?", "South accounts for 150%"),
        ("plans", "MRR in Q1", "closing MRR 200."),
        ("plans", "New customers last month", "new customers 31."),
        ("plans", "What was the churn rate?", "no such rate"),
        ("grades", "Sales in Leeds on 1 January 2025", "sales 3."),
        ("grades", "Sales of grade A", "A+ or A-"),
        ("queues", "How many calls did Claims get?", "calls offered 50."),
        ("queues", "How many calls were answered?", "I cannot answer that"),
        ("queues", "Average answer time", "avg answer secs 16."),
        ("queues", "How much payout was there?", "total payout 12."),
        ("shifts", "Staffing on 1 February", "staffing 65%."),
        ("shifts", "How many problem hours were there?", "row count 1."),
        ("shifts", "Late trips per trip", "0.083"),
        ("shifts", "What percentage of trips were late in Ayr?", "late rate 8.33%; late trips 5; trips 60."),
        ("shifts", "Did Ayr get worse on 2 February?", "late rate went from 12.5% to 0%"),
        ("shifts", "Why did Ayr do badly on 1 February?", "- Thin crew: 08:00 (staffing 0.5).\n"),
    ],
)
def test_the_figure_is_right_or_withheld(askers, table, question, answer):
    [turn] = askers[table](question)
    assert answer in turn.answer
    assert not any("could not be used" in note for note in turn.notes)


def test_a_follow_up_moves_a_share_to_the_segment_that_it_names(askers):
    _, turn = askers["energy"]("What share of consumption came from the North on 1 February?", "And the South?")
    assert "South share of consumption kwh 66.67%" in turn.answer
