"""The engineer's hints, tested against the history and the logs."""

import re
from collections.abc import Iterator

from inquest.agent.analyst.symptoms import changes_of
from inquest.agent.case import CaseFile
from inquest.analysis.words import identifiers, stems
from inquest.domain.evidence import Check, Hypothesis, Lead, Quote, ToolCall

_FILLER = stems(
    "changed change maybe might perhaps think check look someone somebody team recently morning night heard try"
)


def leads(case: CaseFile, parent: Hypothesis | None) -> Iterator[Lead]:
    for hint in case.hints if parent is None else []:
        words = stems(hint) - _FILLER
        names = sorted(identifiers(hint)) or sorted(words, key=lambda word: (-len(word), word))[:4]
        pattern = "|".join(map(re.escape, names))
        logged = [s for s in changes_of(case) if len(words & stems(s.text)) >= min(2, len(words)) > 0]
        calls = {
            "list_commits": (
                {"changing": pattern, "limit": 3},
                r"^[0-9a-f]{12} ",
                "A commit changed lines that the hint speaks of.",
            ),
            "search_logs": (
                {"pattern": f"(?i){pattern}", "limit": 3},
                pattern,
                "The logs mention what the hint speaks of.",
            ),
        }
        yield Lead(
            claim=f"Hint: {hint.strip()}",
            origin="hint",
            prediction=f"The history or the logs show a change to: {', '.join(names)}.",
            # That a hint is true does not make it the cause, unless it matches something new in the logs.
            strength=0.55 if logged else 0.35,
            quotes=[
                Quote(receipt=s.receipt, text=s.pattern.quote, claim="This is new, and fits the hint.")
                for s in logged[:2]
            ],
            checks=[
                Check(
                    call=ToolCall(tool=tool, arguments=arguments, reason="Test the hint"),
                    pattern=sign,
                    claim=claim,
                    decisive=False,
                )
                for tool, (arguments, sign, claim) in calls.items()
                if tool in case.tools and names
            ],
        )
