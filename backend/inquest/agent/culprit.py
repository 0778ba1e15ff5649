"""Points at the lines of the culprit's own diff whose reversal cures the fault."""

import re

from inquest.agent.run import Run
from inquest.analysis.diffs import can_run
from inquest.domain.evidence import Quote, ToolCall
from inquest.domain.lab import Patch
from inquest.tools.repository import repository

_BLOCKS_QUOTED = 4
_LONGEST_RETOLD = 110


def culprits_lines(run: Run, patch: Patch) -> tuple[list[Quote], str]:
    """The quotes, and a sentence that retells the change if it is small enough for one."""
    culprit, revert = run.case.lab.culprit, run.case.lab.revert
    if not culprit:
        return [], ""
    patch = revert.patch if revert and revert.patch else patch
    undone = {
        ("-" if line[0] == "+" else "+") + line[1:].strip()
        for line in re.findall(r"^[+-](?![+-]).*\w.*", patch.patch, re.M)
    }
    touched = repository(run.workspace).commit(culprit).files
    paths = [path for path in patch.files if path in touched][:2] or [path for path in touched if can_run(path)][:2]
    calls = [
        ToolCall(
            tool="show_diff",
            arguments={"commit": culprit, "path": path},
            reason=f"Read what {culprit[:8]} did to {path}",
        )
        for path in paths
    ]
    quotes, retold = [], []
    for path, answer in zip(paths, run.call(calls), strict=True):
        blocks = re.findall(r"(?:^[+-](?![+-]{2} ).*\n?)+", answer.receipt.output, re.M)
        telling = [
            block for block in blocks if any(line[0] + line[1:].strip() in undone for line in block.splitlines())
        ]
        claim = f"The change to {path} that {'brought the fault in' if telling else 'came with the culprit'}."
        quotes += [
            Quote(receipt=answer.receipt.id, text=block, claim=claim)
            for block in (telling or blocks[:1])
            if len(block) > 8
        ]
        retold += [_in_words(path, block) for block in telling]
    return quotes[:_BLOCKS_QUOTED], retold[0] if len(retold) == 1 and len(patch.files) == 1 else ""


def _in_words(path: str, block: str) -> str:
    old, new = (
        "; ".join(line[1:].strip() for line in block.splitlines() if line[0] == sign and line[1:].strip())
        for sign in "-+"
    )
    old, new = (re.sub(r"([:,(\[{]); ", r"\1 ", text) for text in (old, new))
    if max(len(old), len(new)) > _LONGEST_RETOLD:
        return ""
    change = f"replaced “{old}” with “{new}”" if old and new else f"added “{new}”" if new else f"removed “{old}”"
    return f"In {path}, it {change}."
