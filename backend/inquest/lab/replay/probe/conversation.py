"""Brings a logged request to the point where the app takes it.

Production's ids name nothing in a sandbox, credentials are not logged, and bodies often are not. Each refusal is
answered by borrowing from the project's tests, or by creating what is missing through the app itself.
"""

import dataclasses
import keyword
import re
from collections.abc import Iterator
from typing import Any

from .clues import (
    Lead,
    Occurrence,
    Request,
    collection_of,
    is_credential,
    is_id_key,
    is_same_endpoint,
    is_sign_in,
    succeeded,
    words_of,
)
from .examples import Examples
from .handlers import guess
from .literals import Code
from .payloads import overlaid, positions, same_key, without_secrets
from .runner import Runner
from .script import Observation, Script
from .steps import Harness, Slot, Step, is_about, is_row_id
from .values import flatten

MAX_DEPTH = 2
MAX_MISSING_KEYS = 5
_OWN_KEYS = ("id", "pk", "uuid", "slug", "code", "key", "sku", "number", "reference")


class Conversation:
    def __init__(self, runner: Runner, harness: Harness, examples: Examples, lead: Lead) -> None:
        self.runner, self.harness, self.examples, self.lead = runner, harness, examples, lead
        self.steps: list[Step] = []
        self.is_invented = False
        self._headers = harness.headers
        self._ids: list[tuple[Slot, Any]] = []

    def script(self, action: list[Step], earlier: list[Step] | None = None, manner: str = "") -> Script:
        *before, last = action
        target = dataclasses.replace(last, variable="response")
        steps = [*(self.steps if earlier is None else earlier), *before, target]
        lines = [step.statement(self.harness) for step in steps]
        split = len(lines) - len(action)
        watched = [step.variable for step in reversed(steps) if step.variable]
        setup = [*self.harness.setup, *lines[:split]]
        return Script(
            self.harness.stage, setup, lines[split:], watched, last.endpoint, manner, is_invented=self.is_invented
        )

    def replay(self, occurrence: Occurrence) -> tuple[Step, Observation]:
        """Send the lead-up, which joins `steps`, and then the request itself."""
        assert occurrence.request is not None
        requests = [*occurrence.lead_up, occurrence.request]
        for index, request in enumerate(occurrence.lead_up):
            step, seen = self.settle(request)
            if seen.status == request.status or seen.has_succeeded:
                self._keep(step, seen, request, requests[index + 1 :])
        return self.settle(occurrence.request)

    def settle(self, request: Request, depth: int = 0) -> tuple[Step, Observation]:
        step = self._bound(self._draft(request))
        if request.status == 404 and self.lead.kind == "status" and not depth:
            # Any id from production would give this answer, and prove nothing.
            step = next(self._with_other_ids(step, request, depth), step)
        seen = self.runner.one(self.script([step]))
        for repaired in self._repairs(request, depth):
            if self.is_settled(seen, request) or not seen.ran:
                break
            for attempt in repaired(step, seen):
                result = self.runner.one(self.script([attempt]))
                if result.ran and (_gist(result) != _gist(seen) or self.is_settled(result, request)):
                    step, seen = attempt, result
                    break
        return step, seen

    def is_settled(self, seen: Observation, request: Request) -> bool:
        is_as_logged = seen.status == request.status and not seen.crashed and not is_sign_in(seen.location)
        return seen.shows(self.lead) or is_as_logged or seen.has_succeeded

    def crowd(self, step: Step) -> Step | None:
        """A step that adds one more of what this one reads."""
        path = step.endpoint.partition(" ")[2].rstrip("/")
        posts = [each for each in self.examples.requests if each.adds_to and (each.status or 200) < 400]
        parts = [each for each in posts if each.endpoint.startswith(f"POST {path}") and path.endswith("*")]
        nouns = [frozenset(words_of(segment)) for segment in reversed(path.split("/"))]
        named = [each for noun in nouns for each in self.examples.creators(noun)]
        for creator in [*parts, *named, *(each for each in reversed(posts) if "*" not in each.endpoint)][:1]:
            own = step.parts["path"]
            created = next((each for each in self.steps if each.endpoint == creator.endpoint), None)
            created = created or self.settle(creator, 1)[0]
            for index, segment in enumerate(created.endpoint.partition(" ")[2].split("/")[: len(own)]):
                if segment == "*" and created.parts["path"][index - 1] == own[index - 1]:
                    created = created.having(("path", index), own[index])
            return created
        return None

    def _draft(self, request: Request) -> Step:
        own = self.harness.example
        example = own if own and is_same_endpoint(own, request) else next(iter(self.examples.like(request)), None)
        spare = example.body if example else None
        if request.body is not None:
            body = without_secrets(request.body, spare)
        elif example is None and request.method in ("POST", "PUT", "PATCH"):
            body, self.is_invented = without_secrets(request.values, None), True
        else:
            body = overlaid(spare, request.values)
            self.is_invented |= isinstance(body, dict) and 2 * len(body.keys() & request.values.keys()) < len(body)
        shaped = dataclasses.replace(request, is_form=request.is_form or bool(example and example.is_form))
        if example and example.endpoint.count("*") > request.endpoint.count("*"):
            shaped.route = example.endpoint.partition(" ")[2].replace("*", "{}")
        step = Step.of(shaped, body, self._headers_for(request, example))
        if example is own and own is not None:
            self._borrow_ids(step, Step.of(dataclasses.replace(own, route=shaped.route), own.body, {}))
        return step

    def _headers_for(self, request: Request, example: Request | None) -> Any:
        known = {same_key(name): name for name in self.examples.headers if not is_credential(name)}
        logged = {same_key(name): value for name, value in request.values.items()}
        extra = {name: value for name, value in (example.headers if example else {}).items() if not is_credential(name)}
        extra |= {name: str(logged[key]) for key, name in known.items() if logged.get(key)}
        extra = {name: value for name, value in extra.items() if same_key(name) not in map(same_key, request.headers)}
        extra |= request.headers
        if isinstance(self._headers, Code):
            return {self._headers: None, **extra} if extra else self._headers
        return {**self._headers, **extra}

    def _borrow_ids(self, step: Step, theirs: Step) -> None:
        """Where the project's test names something that it set up, name the same thing."""
        values = {slot.at: slot.value for slot in theirs.slots()}
        for slot in step.slots():
            name = self._name_of(values[slot.at], slot.noun) if slot.at in values else None
            is_listing = step.method == "GET" and slot.at in values and self.lead.kind != "exception"
            if self._id_for(slot) is None and (name or (is_listing and is_row_id(slot.value))):
                self._ids.append((slot, Code(name) if name else values[slot.at]))

    def _name_of(self, value: Any, noun: frozenset[str]) -> str | None:
        names = [name for name, known in self.harness.names.items() if str(known) == str(value)]
        names = [name for name in names if len(str(value)) > 3 or is_id_key(_last_key(name))]
        return max(names, key=lambda name: (bool(noun & words_of(name)), -len(name)), default=None)

    def _id_for(self, slot: Slot) -> Any:
        for known, stand_in in self._ids:
            if str(known.value) == str(slot.value) and (
                known.noun & slot.noun or known.noun == slot.noun or len(str(slot.value)) > 5
            ):
                return stand_in
        return None

    def _bound(self, step: Step) -> Step:
        for slot in step.slots():
            stand_in = self._id_for(slot)
            step = step if stand_in is None else step.having(slot.at, stand_in)
        return step

    def _repairs(self, request: Request, depth: int) -> list[Any]:
        def credentials(step: Step, seen: Observation) -> Iterator[Step]:
            if seen.status in (302, 401, 403) or (seen.status == 422 and "header" in str(seen.values)):
                before = self._headers
                for known in self.examples.credentials[:6]:
                    self._headers = known
                    yield step.having(("headers",), self._headers_for(request, None))
                self._headers = before

        def ids(step: Step, _: Observation) -> Iterator[Step]:
            if depth < MAX_DEPTH and step.slots():
                yield from self._with_other_ids(step, request, depth)

        def other_bodies(step: Step, _: Observation) -> Iterator[Step]:
            bodies = [each.body for each in self.examples.like(request) if each.body is not None]
            for body in bodies[:2] if request.body is None else []:
                if body != step.parts["body"]:
                    yield self._bound(step.having(("body",), body))

        def missing_key(step: Step, seen: Observation) -> Iterator[Step]:
            keys = [re.fullmatch(r"'(\w+)'", each.message) for each in seen.failures if "KeyError" in each.types]
            for key in filter(None, keys[:1]) if request.body is None and isinstance(step.parts["body"], dict) else ():
                yield step.having(("body", key[1]), guess(key[1]))

        return [credentials, ids, other_bodies, *[missing_key] * MAX_MISSING_KEYS, ids]

    def _with_other_ids(self, step: Step, request: Request, depth: int) -> Iterator[Step]:
        for slot in step.slots():
            named = [n for n in self.harness.names if is_about(slot.noun, words_of(n)) and is_id_key(_last_key(n))]
            if named:
                self._ids.append((slot, Code(min(named, key=len))))
            elif self._id_for(slot) is None:
                self._create(slot, request, depth)
        if self._bound(step) != step:
            yield self._bound(step)
        # What the tests name outright is seeded by their fixtures; and a first row is number one.
        seeded = {
            s.at: s.value
            for each in reversed(self.examples.like(request))
            if succeeded(each.status)
            for s in Step.of(each, each.body, {}).slots()
        }
        other = step = self._bound(step)
        for slot in step.slots():
            other = other.having(slot.at, seeded.get(slot.at, 1 if str(slot.value).isdigit() else slot.value))
        if other != step:
            yield other

    def _create(self, slot: Slot, user: Request, depth: int) -> None:
        made = {step.endpoint for step in self.steps if not step.variable}
        for creator in [each for each in self.examples.creators(slot.noun)[:1] if each.endpoint not in made]:
            wanted = dataclasses.replace(creator, body=None, values=user.values, status=None)
            step, seen = self.settle(wanted, depth + 1)
            if seen.has_succeeded:
                self._append(step, seen)
                self._adopt(step, seen, slot)

    def _keep(self, step: Step, seen: Observation, request: Request, later: list[Request]) -> None:
        """Add a step of the lead-up. If it made something that later ones name, they name the new one."""
        given = {str(value) for _, value in positions([request.segments, request.body])}
        logged = {str(value) for value in request.values.values()}
        collection = words_of(request.adds_to.rpartition("/")[2])
        self._append(step, seen)
        for slot in [slot for each in later for slot in self._draft(each).slots()]:
            is_its = is_about(slot.noun, collection) or (str(slot.value) in logged and len(str(slot.value)) > 5)
            stand_in = self._id_for(slot)
            is_open = not isinstance(stand_in, Code) or stand_in.source in self.harness.names
            if request.method == "POST" and is_its and is_open and str(slot.value) not in given:
                self._adopt(step, seen, slot)

    def _append(self, step: Step, seen: Observation) -> None:
        if seen.exchanges and isinstance(seen.exchanges[-1].reply, dict):
            step.variable = self._new_variable(step)
        elif re.search(r"/\d+/?$", seen.location):
            step.variable, step.is_redirected = f"{self._new_variable(step)}_id", True
        self.steps.append(step)

    def _adopt(self, step: Step, seen: Observation, slot: Slot) -> None:
        """From now on, the id in this slot stands for what the step created."""
        if step.is_redirected:
            self._ids.insert(0, (slot, Code(step.variable)))
            return
        keys = (
            {name: _last_key(name) for name, _ in flatten(step.variable, seen.exchanges[-1].reply)}
            if step.variable
            else {}
        )
        ranked = [name for name, key in keys.items() if is_id_key(key) and is_about(slot.noun, words_of(key))]
        if is_about(slot.noun, words_of(step.endpoint)) or not ranked:
            ranked = [*ranked, *(name for own in _OWN_KEYS for name, key in keys.items() if key == own)]
        self._ids[:0] = [(slot, Code(name)) for name in ranked[:1]]

    def _new_variable(self, step: Step) -> str:
        last = re.sub(r"\W", "_", collection_of(step.endpoint).rpartition("/")[2]).lower()
        name = re.sub(r"ies$", "y", last) if last.endswith("ies") else last.removesuffix("s")
        taken = set(self.harness.stage.fixtures) | {name.split("[")[0].split(".")[0] for name in self.harness.names}
        taken |= set(re.findall(r"(?:def|import) (\w+)", "\n".join(self.harness.stage.support)))
        taken |= {each.variable.removesuffix("_id") for each in self.steps} | {"client", "response", "first"}
        name = name if name.isidentifier() and not keyword.iskeyword(name) else "created"
        return next(each for each in (name, f"new_{name}", *(f"{name}_{n}" for n in range(2, 99))) if each not in taken)


def _gist(seen: Observation) -> tuple[Any, ...]:
    return seen.status, [(each.types, each.message * ("KeyError" in each.types)) for each in seen.failures]


def _last_key(expression: str) -> str:
    return str(re.findall(r"\w+", expression)[-1])
