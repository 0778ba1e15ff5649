import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inquest.agent.confidence import score
from inquest.agent.grounding import locate, unfounded
from inquest.domain.evidence import Receipt
from inquest.domain.report import Terms

RECEIPT = Receipt(id="R1", tool="search_logs", arguments={}, output="14:05:09 pool_size=1999\n  a1b2c3d4e5 timed out")


def test_a_quote_is_taken_from_the_receipt_and_only_white_space_may_differ():
    assert locate("pool_size=1999 a1b2c3d4e5", RECEIPT) == "pool_size=1999\n  a1b2c3d4e5"
    assert locate("pool_size=2000", RECEIPT) is None
    assert locate("out", RECEIPT) is None
    assert locate("timed out", RECEIPT.model_copy(update={"status": "error"})) is None


@pytest.mark.parametrize(
    ("text", "missing"),
    [
        ("At 14:05 `pool_size` was 1999 in a1b2c3d [E1].", []),
        ("Commit deadbe1f is to blame.", ["deadbe1f"]),
        ("It is 99% certain.", ["99%"]),
        ("It hit 14 users, or ninety.", ["14", "ninety"]),
        ("It had 99 connections.", ["99"]),
        ("It began at 13:50 in max_overflow.", ["13:50", "max_overflow"]),
    ],
)
def test_specifics_must_stand_in_a_receipt(text, missing):
    assert unfounded(text, [RECEIPT.output]) == missing


def test_the_formula():
    assert score(Terms(c=1, s=0.5, v=1, h=0, f=1, x=0.5)) == pytest.approx(0.65)


@settings(derandomize=True, deadline=None)
@given(st.fixed_dictionaries({term: st.floats(0, 1) for term in "csvhfx"}))
def test_the_score_stays_between_nothing_and_certainty(terms):
    assert 0 <= score(Terms(**terms)) <= 1
