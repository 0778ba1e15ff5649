"""Sets a script's run at the deployed revision against two at a healthy one, and says what a test should assert."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from inquest.domain.masking import mask_json
from inquest.lab.replay.finding import Check
from inquest.lab.replay.probe import meters
from inquest.lab.replay.probe.clues import Lead, is_id_key
from inquest.lab.replay.probe.literals import literal
from inquest.lab.replay.probe.pages import is_figure_of_a_page
from inquest.lab.replay.probe.script import Observation, Script
from inquest.lab.replay.work import more_work

MAX_VALUE_CHECKS = 3
_LONG_TEXT = 60
_OUTCOME_KEY = re.compile(r"status|state|ok|result|success|handled")


@dataclass
class Contrast:
    script: Script
    deployed: Observation
    healthy: Observation
    again: Observation
    """A second healthy run. What differs between the two, such as an id or a time, is never asserted."""

    @property
    def is_healthy(self) -> bool:
        return not self.healthy.crashed and not self.again.crashed and self.healthy.status == self.again.status

    def stable(self) -> dict[str, Any]:
        today = f"{datetime.now(UTC):%Y-%m}"
        return {
            expression: value
            for expression, value in self.healthy.values.items()
            if expression in self.again.values and self.again.values[expression] == value
            and today not in str(value) and not _is_epoch(value) and not _is_secret(expression, value)
        }  # fmt: skip

    def differences(self) -> list[Check]:
        """Lost equalities, changed values and more work. A field that came or went is a new shape, and no fault."""
        deployed = self.deployed.values
        changed = [
            Check(_equals(name, value), f"{_label(name)} is {deployed[name]!r}, not {value!r}", subject=name)
            for name, value in self.stable().items()
            if name in deployed
            and deployed[name] != value
            and not (is_id_key(_label(name)) and deployed[name] is not None)
        ]
        return [*self._lost_equalities(), *changed, *more_work(self.healthy, self.deployed)]

    def confirmations(self, retracted: str, has_evolved: bool) -> list[Check]:
        """The healthy result, in the values least likely to have been changed on purpose since.

        `retracted` holds the assertions that the project's tests have given up since the healthy revision.
        `has_evolved` says that they have gained new ones about this very subject.
        """
        source = "\n".join([*self.script.setup, *self.script.action])
        is_request = self.script.watched[:1] == ["response"]
        outcomes, echoes, computed = [], [], []
        for expression, value in self.stable().items():
            label = _label(expression)
            has_moved = label in retracted or self.deployed.values.get(expression, value) != value
            if (is_request and not re.search(r"\bresponse\b", expression)) or is_figure_of_a_page(expression):
                continue
            if expression == "response.status_code" or _is_outcome(label, value):
                outcomes.append(_equals(expression, value))
            elif is_id_key(label) or has_moved or re.fullmatch(r"len\(.*call_args.*", expression):
                continue
            elif type(value) in (str, int, float) and len(str(value)) > 1 and literal(value) in source:
                echoes.append(_equals(expression, value))
            elif has_evolved or len(str(value)) > _LONG_TEXT:
                echoes += _loosely(expression, value, source)
            else:
                computed.append(_equals(expression, value))
        computed = computed[: 0 if is_request and (echoes or outcomes[1:]) else 1]
        found = [*outcomes, *computed, *echoes]
        telling = [assertion for assertion in found if assertion != "assert result is None"]
        return [Check(assertion) for assertion in (telling or found)[:MAX_VALUE_CHECKS]]

    def _lost_equalities(self) -> Iterator[Check]:
        """Both answers to a repeated request named the same thing, and now do not."""
        for name in self.healthy.values:
            twin = re.sub(r"^response\b", "first", name)
            runs = [
                each.values for each in (self.healthy, self.again, self.deployed) if {name, twin} <= each.values.keys()
            ]
            if (
                twin != name
                and is_id_key(_label(name))
                and [run[name] == run[twin] for run in runs] == [True, True, False]
            ):
                yield Check(
                    f"assert {name} == {twin}", f"the second answer has another {_label(name)}", "duplicate", name
                )


def silence(lead: Lead, script: Script, seen: Observation) -> list[Check]:
    """That the logged complaint is gone, where the code catches the failure and only logs it."""
    if any(failure.escaped for failure in seen.failures):
        return []
    said = [line for line in seen.lines if lead.is_said_by(line.text)]
    if lead.kind == "exception":
        said = (
            [line for line in seen.lines if line.level >= 40 or lead.error_type in line.text]
            if not seen.crashed
            else []
        )
    if not said:
        return []
    text = literal(max(lead.phrases, key=len) if lead.kind == "message" else lead.error_type)
    contrast = f"it logs {text}"
    has_fixtures = not script.stage.is_test_case
    if said[0].channel == "caplog" and has_fixtures:
        return [Check(f"assert {text} not in caplog.text", contrast, fixture="caplog")]
    if said[0].channel != "output":
        assertion = f'assert {text} not in "".join(f"{{each.getMessage()}} {{each.exc_info}}" for each in records)'
        return [Check(assertion, contrast, meter=meters.log_records, variable="records")]
    return (
        [Check(f'assert {text} not in "".join(capfd.readouterr())', contrast, fixture="capfd")] if has_fixtures else []
    )


def _is_outcome(label: str, value: Any) -> bool:
    is_word = isinstance(value, str) and value.isidentifier()
    return bool(_OUTCOME_KEY.fullmatch(label)) and (is_word or value in (None, True, False))


def _loosely(expression: str, value: Any, source: str) -> list[str]:
    """What stays true of a value whose details may change: it holds the input, or it is positive."""
    if isinstance(value, str):
        held = [text for text in re.findall(r'"([^"\\]{3,})"', source) if text in value]
        return [f"assert {literal(text)} in {expression}" for text in held[-1:]]
    return [f"assert {expression} > 0"] if type(value) in (int, float) and value > 0 else []


def _equals(expression: str, value: Any) -> str:
    if re.search(r" (?:not |in |is |[<>!=]=? |and |or )|^not ", re.sub(r"\(.*\)|\[.*\]", "", expression)):
        return f"assert {expression}" if value else f"assert not ({expression})"
    return f"assert {expression} {'is' if value is None or isinstance(value, bool) else '=='} {literal(value)}"


def _label(expression: str) -> str:
    if is_figure_of_a_page(expression):
        heading = expression.partition("[")[2].partition("]")[0]
        return f"the {'number of figures' if expression.startswith('len(') else 'figure'} under {heading}"
    names = [
        name for name in re.findall(r"[A-Za-z_]\w*", expression) if name not in ("json", "get_json", "value", "decode")
    ]
    if expression.startswith("sum("):
        return "the number that fail" if ">= 500" in expression else "the number that succeed"
    if expression == "response.status_code":
        return "the status"
    if expression.startswith("len("):
        return f"the number of {'items' if names[-1] in ('response', 'result') else names[-1]}"
    return names[-1] if names else expression


def _is_epoch(value: Any) -> bool:
    return isinstance(value, int | float) and abs(value - datetime.now(UTC).timestamp()) < 400 * 86_400


def _is_secret(expression: str, value: Any) -> bool:
    entry = {_label(expression): value}
    return bool(mask_json(entry) != entry)
