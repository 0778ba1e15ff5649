from datetime import UTC, datetime

import pytest

from inquest.domain.errors import BadInputError
from inquest.sources.times import find_time, parse_time

NOW = datetime(2025, 3, 14, 16, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    [
        "2025-03-14T09:30:00Z",
        "2025-03-14 10:30",
        "14.03.2025 10:30",
        "1741944600000",
        "10:30",
        "14 Mar 2025 11:30 UTC+2",
    ],
)
def test_spellings_of_one_time(text):
    assert parse_time(text, "Europe/Berlin", NOW) == datetime(2025, 3, 14, 9, 30, tzinfo=UTC)


@pytest.mark.parametrize(("text", "zone"), [("soon", None), ("7", None), ("2025-13-45", None), ("10:30", "Mars/Base")])
def test_nonsense_is_refused(text, zone):
    with pytest.raises(BadInputError, match="is not a time"):
        parse_time(text, zone)


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("500s since 14:05 UTC on 3 March", "2025-03-03T14:05"),
        ("since 2025-03-14T09:30:00+02:00, checkout fails", "2025-03-14T07:30"),
        ("since 2025-03-14T09:30:00Z", "2025-03-14T09:30"),
        ("slow since 2pm EST yesterday", "2025-03-13T19:00"),
        ("began at 23:30", "2025-03-13T23:30"),
        ("broken on December 30th", "2024-12-30T00:00"),
        ("errors for the last 20 minutes", "2025-03-14T15:40"),
        ("it started half an hour ago", "2025-03-14T15:30"),
        ("started 2h ago", "2025-03-14T14:00"),
        ("10.0.0.12:5432 and db1:80 refuse 500 calls in 2 hours", None),
        ("about 10 may be lost", None),
    ],
)
def test_times_in_sentences(description, expected):
    assert find_time(description, NOW) == (expected and datetime.fromisoformat(f"{expected}Z"))
