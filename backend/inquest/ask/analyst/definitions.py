"""Questions about what a word means, and about what the data holds."""

import re

from inquest.ask.dataset import Dataset
from inquest.ask.reading.days import describe
from inquest.ask.reading.names import take_names
from inquest.ask.reading.remainder import Remainder, UnanswerableError
from inquest.ask.reading.vocabulary import COMMON, CUES, SMALL_TALK
from inquest.ask.words import spoken, stems

_ASKS_FOR_A_MEANING = [
    r"what (?:exactly )?(?:does|do|did) (?!(?:you|we) mean)(.+?) "
    r"(?:actually |really |even )?(?:mean|stand for|measure|refer to)\b",
    r"(?:meant by|mean by|meaning of|definition (?:of|for)|define|full form of|counts as|considered) (.+)",
    r"how (?:is|are|do (?:you|we)) (?:calculate |compute )?(.+?) (?:defined|calculated|computed|measured)",
    r"how do (?:you|we) (?:calculate|compute|measure) (.+)",
    r"what(?: is|'s)? (.+?) (?:means|stands? for|short for)\b",
    r"^(.+?)[ ,:—-]+(?:meaning|definition|what(?:'s| is| does) (?:that|it|this)(?: mean)?)$",
]
_MAY_ASK_FOR_A_MEANING = [
    r"(?:what(?:'s|s| is| are| exactly is)|explain(?: to me)?|tell me about) (?!what )(.+)",
    r"(?:explain|remind me|tell me|know) what (.+?) (?:is|are)\b",
    r"^(?:sorry|wait|huh|u+m+|h+m+)\W+(.+)",
]
_ASKS_WHAT_THERE_IS = re.compile(
    r"(?i)^help$|what can (?:i ask|you)|\b(?:what|which) (?:columns|data|tables|metrics|fields|dates|period)\b"
    r"|\b(?:describe|in) (?:the|this) (?:data|file|table)(?:set)?$"
)
_ABBREVIATION = re.compile(r"[A-Z]{2,6}|[A-Za-z]{1,3}2[A-Za-z]{1,3}")
_PADDING = re.compile(
    r"(?i)^(?:(?:an?|the|this|that|term|metric|word|acronym|abbreviation) )+|[\"'“”‘’`]"
    r"|,? (?:exactly|again|please|here|anyway|mean|thing|metric|check|rule|threshold|formula"
    r"|(?:to|for) me|in (?:this|the|plain|simple) \w+|and .*)\b"
)


def look_up(question: str, dataset: Dataset) -> str | None:
    """None if the question asks for something else."""
    text = " ".join(question.replace("’", "'").split()).strip("?!. ")
    if _ASKS_WHAT_THERE_IS.search(text):
        return contents(dataset)
    for pattern in [*_ASKS_FOR_A_MEANING, *_MAY_ASK_FOR_A_MEANING]:
        found = re.search(f"(?i){pattern}", text)
        if found is None:
            continue
        term = _PADDING.sub("", re.split(r"[?.!] ", found[1])[0]).strip(" ,")
        if pattern in _ASKS_FOR_A_MEANING:
            if meaning := _meaning(term, dataset):
                return meaning
            raise UnanswerableError(f'The docs do not define "{term}".')
        if _is_only_a_term(found[1], term, dataset):
            meaning = _meaning(term, dataset)
            if meaning is None and _ABBREVIATION.fullmatch(term):
                raise UnanswerableError(f'The docs do not define "{term}". For a figure, ask "what is the {term}?"')
            return meaning
    return None


def contents(dataset: Dataset) -> str:
    told = []
    for subject in dataset.subjects:
        sheet = subject.sheet
        days = f" {describe(sheet.days)}" if sheet.days else ""
        told.append(f"{sheet.table.name} has rows{days}{', by hour' if 'hour' in sheet.axes else ''}.")
        told += [
            f"- {spoken(column)}: {', '.join(values[:8])}{' and more' if values[8:] else ''}"
            for column, values in sheet.segments.items()
        ]
        told.append(f"- metrics: {', '.join(metric.name for metric in subject.metrics[:20])}")
    return "\n".join(told)


def _is_only_a_term(written: str, term: str, dataset: Dataset) -> bool:
    """ "What is churn?" asks for a meaning; "what is the churn in May?" asks for a figure."""
    metrics = [metric for subject in dataset.subjects for metric in subject.metrics]
    is_definite = re.match(r"(?i)(the|our) (?!term|word|acronym|abbreviation|metric)(?!.* (metric|formula)$)", written)
    if is_definite and any(stems(term) <= stems(metric.name) for metric in metrics):
        return False
    mentions = [mention for subject in dataset.subjects for mention in take_names(Remainder(term), subject)]
    is_figure = re.search(r"(?i)\b(?:by|per|in|at|on|for|average|total)\b", term) or re.fullmatch(CUES, term.lower())
    if is_figure or any(mention.kind == "value" for mention in mentions):
        return False
    return len(term.split()) <= 4 and not stems(term) - stems("problem") <= (COMMON | SMALL_TALK) - stems("hour")


def _meaning(term: str, dataset: Dataset) -> str | None:
    passages = dataset.playbook.define(term)
    told = [" ".join(passage.text for passage in passages) + f" ({passages[0].place})"] if passages else []
    told += [
        f"{metric.name} is computed as {metric.sql}."
        for subject in dataset.subjects
        for metric in subject.metrics
        if stems(metric.name) == stems(term)
    ][:1]
    told += [
        f"The playbook checks it with: {' '.join(block.sql.split())} ({block.place})"
        for block in dataset.playbook.blocks
        if stems(block.name) == stems(term) and not told
    ]
    return "\n".join(told) or None
