"""What a symptom is about, from the words of a description or a log line."""

import re

from inquest.lab.replay.probe.clues import Place, words_of

_TOPICS = {
    "slow": r"slow|sluggish|latenc|\blag|crawl|takes? (?:\w+ )?(?:long|ages|forever|seconds|minutes)|\bp9\d\b|n\+1",
    "exhausted": r"(?:\b|queue)pool|exhaust|too many (?:open|conn|clients)|"
    r"no (?:free|available)|leak|limit of size|semaphore",
    "retries": r"retr(?:y|ie)|back-?off|\b429\b|too many requests|rate.?limit|attempt|throttl",
    "duplicate": r"twice|duplicat|doubl|idempot|two (?:\w+ )?(?:for|instead)|more than once|over(?:sold|sell|book)",
    "wrong": r"wrong|incorrect|mismatch|missing|\boff\b|add up|too (?:high|low|much|little|few|many|early|late)|"
    r"(?:over|under)(?:charg|paid|bill|count)|instead of|should|not match|n't match|differ|stale|empty|disappear|"
    r"no longer|stopped|short|skip|cent\b|round|than (?:they|it|expected|before|usual)|\bzero\b",
}
_OUTAGE = re.compile(
    r"(?i)error|fail|exception|crash|\b5\d\ds?\b|\bdown\b|outage|time.?outs?|timing out|restart|memory|alert|"
    r"health|\bok(?:ay)?\b|\bfine\b|anything|\bcheck\b"
)
_REFUSAL = re.compile(
    r"(?i)reject|refus|declin|denied|forbidden|blocked|invalid|not found|can(?:no|['’])t|unable|won['’]t|\b4\d\ds?\b"
)
_ANY_TROUBLE = re.compile(
    r"(?i)\b(?:(?:some|any|no)thing|what)(?:['’]s| is| was| has| went| gone| going)* wrong\b(?! (?:with|in|about)\b)"
)
"""An idiom that says nothing of the kind of trouble."""
_COMMON = words_of(
    "the and for with that this from are was were has have not but our some since about after before when what "
    "error exception fail failed failure request response status code json get post put api result len str none "
    "object attribute today deploy release could cannot can any all its one they say than time value type app"
)


def topics_of(text: str) -> list[str]:
    text = _ANY_TROUBLE.sub("", text)
    return [topic for topic, pattern in _TOPICS.items() if re.search(pattern, text, re.IGNORECASE)]


def silent_topics_of(description: str) -> list[str]:
    """Those that need not show in a log. A complaint of no known kind, and of no outage, is about a result."""
    topics = topics_of(description) or ([] if _OUTAGE.search(description) else ["wrong"])
    return [topic for topic in topics if topic in ("slow", "duplicate", "wrong")]


def speaks_of_refusals(description: str) -> bool:
    return bool(_REFUSAL.search(description))


def shared_words(one: str, other: str) -> set[str]:
    return (words_of(one) & words_of(other)) - _COMMON


def is_described(place: Place, description: str) -> bool:
    """By the function's name or by its module's."""
    return bool(shared_words(f"{place.function} {place.path.rpartition('/')[2]}", description))
