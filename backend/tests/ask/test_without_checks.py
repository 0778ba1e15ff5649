"""Hourly totals whose docs hold no SQL."""

import pytest

from tests.support.asking import Asker


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("desks")
    rows = ["date,desk,hour,calls,missed_calls,avg_aht,agent_hours_per_hour,outage_flag"]
    for day in (1, 2, 3):
        for desk in ("North", "South"):
            for hour in (9, 10):
                is_out = (day, desk, hour) == (3, "North", 10)
                rows.append(
                    f"2025-05-0{day},{desk},{hour},100,{40 if is_out else 2},3.5,{4 if is_out else 8},{is_out:d}"
                )
    (folder / "desks.csv").write_text("\n".join(rows))
    (folder / "notes.md").write_text("Desks open at nine.\n\n- **Short staffed**: under 6 agent hours.\n")
    return Asker(folder / "desks.csv", folder / "notes.md")


@pytest.mark.parametrize("question", ["What happened there at 10:00?", "Tell me about the 10:00 slot there"])
def test_an_hour_is_held_against_the_same_hour_of_earlier_days(ask, question):
    _, turn = ask("How did North do on 3 May?", question)
    assert "missed rate went from 2% to 40%" in turn.answer
    assert "agent hours went from 8 to 4" in turn.answer


def test_flags_are_shown_and_limits_in_prose_are_quoted_as_unchecked(ask):
    [turn] = ask("Why did North do badly on 3 May?")
    assert "Marked in the data as outage: 10:00." in turn.answer
    assert "did not check them" in turn.answer
    assert turn.answer.endswith(":\n- Short staffed: under 6 agent hours. (notes.md:3)")


def test_an_amount_per_hour_adds_up_over_hours(ask):
    [turn] = ask("How did North do on 3 May?")
    assert "agent hours 12" in turn.answer


def test_an_undefined_abbreviation_is_not_answered_with_a_figure(ask):
    meaning, figure = ask("Wait, what's this AHT thing?", "What is the AHT?")
    assert 'The docs do not define "AHT"' in meaning.answer
    assert "avg aht 3.5" in figure.answer


@pytest.mark.parametrize(
    "question", ["When did North start getting missed calls?", "Since when are calls missed?", "When did that begin?"]
)
def test_the_start_of_a_change_is_sought_in_all_days(ask, question):
    _, turn = ask("Missed calls on 1 May", question)
    assert "missed calls stands out most on 2025-05-03." in turn.answer
