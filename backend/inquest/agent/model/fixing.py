"""Has the model write a forward fix, starting from what the lab has learnt."""

import re
from itertools import zip_longest

from inquest.agent.case import CaseFile
from inquest.agent.model.answers import WrittenFix
from inquest.agent.model.briefing import explored
from inquest.agent.model.edits import ChangedFile, apply_edits, as_diff
from inquest.agent.model.excerpts import Code, Excerpt
from inquest.agent.model.looking import write_with_code
from inquest.agent.model.reproducing import code_of_the_failure, logged_error
from inquest.agent.model.swallowing import swallows
from inquest.domain.lab import Patch, PatchAttempt
from inquest.llm import ModelClient, UnusableReplyError

_BROKEN_TESTS_SHOWN = 3


def write_fix(model: ModelClient, case: CaseFile, code: Code) -> str:
    rollback = case.lab.revert.patch if case.lab.revert else None
    last_attempt = case.lab.forward_fixes[-1][1] if case.lab.forward_fixes else None
    diff = _without_its_test(rollback) if rollback else ""
    broken = [name for patch in (last_attempt and last_attempt.patch, rollback) if patch for name in patch.breaks]
    written = write_with_code(
        model,
        "fix",
        case,
        code,
        _relevant_code(case, code, diff, broken),
        WrittenFix,
        lambda answer: _changes(answer, case, code),
        diagnosis=_diagnosis(case),
        rollback=diff,
        broken=rollback.breaks if rollback else [],
        culprit_diff="" if rollback else _culprit_diff(case, code),
        setback=_setback(last_attempt) if last_attempt else "",
    )
    return as_diff(_changes(written, case, code))


def _changes(written: WrittenFix, case: CaseFile, code: Code) -> list[ChangedFile]:
    files = apply_edits(written.edits, code.read)
    last_good = case.lab.bisection.last_good if case.lab.bisection else None
    for file in files:
        if swallows(file, logged_error(case), code.read(file.path, last_good) if last_good else None):
            raise UnusableReplyError(f"The patch to {file.path} only swallows the error; keep it from arising.")
    return files


def _diagnosis(case: CaseFile) -> list[str]:
    """The model's own account of the mechanism, and what its experiments showed of other inputs."""
    claims = [h.claim for h in case.hypotheses if h.origin == "model" and h.verdict != "refuted"]
    experiments = {receipt.id for receipt in explored(case) if receipt.source == "lab"}
    return [*claims, *(item.claim for item in case.evidence if item.receipt in experiments)]


def _relevant_code(case: CaseFile, code: Code, rollback: str, broken: list[str]) -> list[Excerpt]:
    """The code that the rollback changes, the tests it breaks and the failing functions take turns at the room."""
    changed = [excerpt for path, line in _changed_lines(rollback) for excerpt in code.around(path, line)]
    names = list(dict.fromkeys(name.partition("[")[0] for name in broken))[:_BROKEN_TESTS_SHOWN]
    tests = [excerpt for name in names for excerpt in code.requested(name)]
    failing = [*code_of_the_failure(case, code), *_code_of_the_red_run(case, code)]
    kinds = [list(dict.fromkeys(changed)), tests, list(dict.fromkeys(failing))]
    paths = [excerpt.path for excerpt in [*changed, *failing]]
    heads = [excerpt for path in list(dict.fromkeys(paths))[:2] for excerpt in code.head(path)]
    whole = [excerpt for path in _failing_files(case)[:2] for excerpt in code.requested(path) if not changed]
    return [*(excerpt for turn in zip_longest(*kinds) for excerpt in turn if excerpt), *whole, *heads]


def _code_of_the_red_run(case: CaseFile, code: Code) -> list[Excerpt]:
    """Where there are no logs, this is the only traceback."""
    red = case.lab.red
    if red is None:
        return []
    lines = {path: re.findall(rf'{re.escape(path)}(?:", line |:)(\d+)', red.output) for path in red.files[:3]}
    return [excerpt for path in lines for line in lines[path][:-4:-1] for excerpt in code.around(path, int(line))]


def _failing_files(case: CaseFile) -> list[str]:
    on_the_stack = case.lab.red.files if case.lab.red else []
    return list(dict.fromkeys([*(case.root_cause.files if case.root_cause else []), *on_the_stack]))


def _without_its_test(patch: Patch) -> str:
    files = re.split(r"(?m)^(?=diff --git )", patch.patch)
    kept = "".join(file for file in files if f"\n+++ b/{patch.proof.test_path}" not in file)
    return re.sub(r"(?m)^(?:diff --git |index ).*\n", "", kept)


def _changed_lines(diff: str) -> list[tuple[str, int]]:
    """The first changed line of each hunk, in today's code."""
    places, path = [], ""
    for found in re.finditer(r"(?m)^--- a/([^\t\n]+)|^@@ -(\d+).*\n((?: .*\n)*)", diff):
        if found[1]:
            path = found[1]
        elif path:
            places.append((path, int(found[2]) + found[3].count("\n")))
    return places


def _culprit_diff(case: CaseFile, code: Code) -> str:
    parents = code.repository.commit(case.lab.culprit).parents if case.lab.culprit else []
    if not (case.lab.culprit and parents):
        return ""
    return code.repository.diff(parents[0], case.lab.culprit, _failing_files(case))


def _setback(attempt: PatchAttempt) -> str:
    suite = attempt.patch.proof.suite if attempt.patch else None
    broken = f"It breaks: {', '.join(attempt.patch.breaks[:10])}" if attempt.patch and attempt.patch.breaks else ""
    return "\n".join(filter(None, [attempt.refusal, broken, attempt.output or (suite.output if suite else "")]))
