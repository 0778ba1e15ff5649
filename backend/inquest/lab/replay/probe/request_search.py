"""The search for a lead that came with an HTTP request."""

import dataclasses
from collections.abc import Iterator
from urllib.parse import parse_qsl

from . import amplifiers
from .bench import Bench
from .clues import Occurrence, Request, is_same_endpoint
from .conversation import Conversation
from .literals import Code
from .nearness import distance
from .payloads import overlaid, positions, replaced, same_key, variations, without_secrets
from .rows import with_many_rows, with_other_rows
from .script import Observation, Script
from .steps import Harness, Step, is_row_id
from .studies import Studies

MAX_ENDPOINTS = 2
MAX_BACKGROUND = 8


class RequestSearch:
    def __init__(self, bench: Bench, studies: Studies) -> None:
        self._bench, self._studies, self._lead = bench, studies, bench.lead
        self._occurrences = [each for each in self._lead.occurrences if each.request]

    def run(self) -> Iterator[None]:
        """Pauses after each way, so that the caller can stop once one has worked."""
        endpoints = list(dict.fromkeys(map(_endpoint, self._occurrences)))[:MAX_ENDPOINTS]
        for occurrence in [next(each for each in self._occurrences if _endpoint(each) == name) for name in endpoints]:
            settled = self._settle(occurrence)
            yield
            if settled:
                yield from self._from(occurrence, *settled)
            if "exhausted" in self._lead.topics:
                return

    def _settle(self, occurrence: Occurrence) -> tuple[Conversation, Step, Observation] | None:
        """The first harness through which the app takes the request, or failing that, answers at all."""
        assert occurrence.request is not None
        best = None
        for harness in self._studies.harnesses(occurrence.request, occurrence.lead_up):
            talk = self._conversation(harness, occurrence)
            step, seen = talk.replay(occurrence)
            if seen.ran and (best is None or talk.is_settled(seen, occurrence.request)):
                best = talk, step, seen
                self._bench.offer(talk.script([step]), seen)
            if talk.is_settled(seen, occurrence.request):
                break
            self._bench.note_refusal(step.endpoint, harness.origin, seen)
        return best

    def _conversation(self, harness: Harness, occurrence: Occurrence) -> Conversation:
        if occurrence.lead_up or "exhausted" in self._lead.topics:
            harness = harness.without_its_requests()
        return Conversation(self._bench.runner, harness, self._studies.examples, self._lead)

    def _from(self, occurrence: Occurrence, talk: Conversation, step: Step, seen: Observation) -> Iterator[None]:
        bench, lead = self._bench, self._lead
        plain = talk.script([step])
        others = [
            each for each in self._occurrences if each is not occurrence and each.request and _fits(each.request, step)
        ]
        retold = [self._retold(talk, step, each) for each in [occurrence, *others]]
        if lead.kind in ("silent", "slowdown") or "slow" in lead.topics:
            self._compare(talk, step, retold)
            if lead.kind == "silent":
                bench.compare([self._after(talk, earlier, occurrence) for earlier in lead.background])
            return
        if "exhausted" in lead.topics:
            yield from self._exhaust(talk, step)
        else:
            bench.try_all(retold[1:])
            yield
        bench.try_deployed(plain)
        yield
        if bench.may_guess:
            yield from self._guess(occurrence, talk, step)
            repeats = [
                amplifiers.twice(talk, step),
                amplifiers.in_a_burst(talk, step),
                amplifiers.after_many(talk, step, step),
            ]
            for script in repeats if not seen.crashed else ():
                bench.try_all([script])
                yield
        if lead.kind == "message":
            self._compare(talk, step, retold)

    def _guess(self, occurrence: Occurrence, talk: Conversation, step: Step) -> Iterator[None]:
        """What the logs leave out: the request's body, and the state that it met."""
        bench = self._bench
        bench.try_guesses(self._varied(talk, step, occurrence))
        yield
        bench.try_all(self._with_optional_fields(talk, step, occurrence))
        yield
        if not talk.steps and (made := self._with_own_state(occurrence, talk, step)):
            bench.try_guesses([made[0].script([made[1]]), *self._varied(*made, occurrence)])
            yield
        for script in with_other_rows(talk.script([step]), self._lead) if self._lead.kind == "exception" else ():
            bench.try_all([script])
            yield

    def _with_optional_fields(self, talk: Conversation, step: Step, occurrence: Occurrence) -> list[Script]:
        """With the fields that the route takes and that no test sends."""
        request, body = occurrence.request, step.parts["body"]
        if request is None or request.body is not None or not isinstance(body, dict):
            return []
        self._studies.learn_routes(talk.harness)
        known = [each.body for each in self._studies.examples.like(request) if isinstance(each.body, dict)]
        extra = {key: value for each in known for key, value in each.items() if key not in body}
        parts = [{key: value} for key, value in sorted(extra.items(), key=lambda item: distance(item[0], self._lead))]
        parts += [each for part in parts[:3] for each in variations(part, self._lead, Occurrence()) if each]
        scripts = [talk.script([*talk.steps, step.having(("body",), {**body, **part})], []) for part in parts]
        return [dataclasses.replace(script, is_invented=True) for script in scripts]

    def _with_own_state(
        self, occurrence: Occurrence, talk: Conversation, step: Step
    ) -> tuple[Conversation, Step] | None:
        """The request after one that makes what it reads, so that this one can be varied."""
        side = Conversation(self._bench.runner, talk.harness.without_its_requests(), self._studies.examples, self._lead)
        side.is_invented = True
        self._learn_creators(talk, step)
        step, _ = side.replay(occurrence)
        if not side.steps and step.method == "GET" and "*" not in step.endpoint and (creator := side.crowd(step)):
            side.steps.append(creator)
        return (side, step) if side.steps else None

    def _learn_creators(self, talk: Conversation, step: Step) -> None:
        creator = Request("POST", step.endpoint.partition(" ")[2].partition("/*")[0])
        if not self._studies.sending(creator, enough=1):
            self._studies.learn_routes(talk.harness)

    def _crowded(self, talk: Conversation, steps: list[Step]) -> list[Script]:
        """With a dozen rows, made through the app if it has a route for that."""
        if steps[0].method != "GET":
            return []
        self._learn_creators(talk, steps[0])
        if creator := talk.crowd(steps[0]):
            creator = amplifiers.distinct(talk, creator)
            return [amplifiers.in_a_crowd(talk, creator, step) for step in steps]
        return [script for step in steps for script in with_many_rows(talk.script([step]), amplifiers.CROWD)]

    def _studied(self, occurrence: Occurrence) -> list[Request]:
        """Its requests, once the tests have been searched for an example of each."""
        assert occurrence.request is not None
        requests = [*occurrence.lead_up, occurrence.request]
        for request in requests:
            if not self._studies.examples.like(request):
                self._studies.sending(request, enough=1)
        return requests

    def _after(self, talk: Conversation, write: Occurrence, read: Occurrence) -> Script:
        writes = self._studied(write)
        side = Conversation(self._bench.runner, talk.harness, self._studies.examples, self._lead)
        step, _ = side.replay(dataclasses.replace(read, lead_up=writes))
        return side.script([step], manner=f"after {writes[-1].endpoint}")

    def _exhaust(self, talk: Conversation, step: Step) -> Iterator[None]:
        """A leak is in some earlier request; the one that fails only finds nothing left."""
        for earlier in self._lead.background[:MAX_BACKGROUND]:
            self._studied(earlier)
            side = Conversation(self._bench.runner, talk.harness, self._studies.examples, self._lead)
            leaking, seen = side.replay(earlier)
            if seen.work.get("unreturned_connections"):
                # With the default patience of a pool, waiting for its timeout would make a test of half a minute.
                self._bench.compare([side.script([leaking])], is_promising=True)
            else:
                self._bench.try_all([amplifiers.after_many(side, leaking, leaking if talk.steps else step)])
            yield

    def _compare(self, talk: Conversation, step: Step, retold: list[Script]) -> None:
        topics = self._lead.topics
        if "slow" in topics or self._lead.kind == "slowdown":
            self._bench.compare([talk.script([step])], is_promising=self._lead.kind != "silent")
            self._bench.compare(self._crowded(talk, [step]))
            self._bench.compare(amplifiers.with_long_lists(talk, step))
            return
        self._bench.compare(retold, is_deployed_too=True)
        if "wrong" in topics and self._lead.kind == "silent" and "*" not in step.endpoint:
            logged = [each.request for each in self._occurrences if each.request and _fits(each.request, step)]
            self._bench.compare(self._crowded(talk, [_with_values(step, request) for request in logged]))
        if "duplicate" in topics and step.method != "GET":
            self._bench.compare([amplifiers.in_a_burst(talk, step)])

    def _retold(self, talk: Conversation, step: Step, occurrence: Occurrence) -> Script:
        """The conversation once more, with the values of another occurrence and without trying each step."""
        assert occurrence.request is not None
        unused = list(occurrence.lead_up)
        steps = []
        for earlier in talk.steps:
            match = next((each for each in unused if each.method == earlier.method and _fits(each, earlier)), None)
            unused = [each for each in unused if each is not match]
            steps.append(_with_values(earlier, match) if match else earlier)
        target = _with_values(step, occurrence.request)
        if occurrence.is_repeat or ("duplicate" in self._lead.topics and step.method == "POST"):
            return talk.script(
                [*steps, dataclasses.replace(target, variable="first"), target], [], "when it is sent twice"
            )
        return talk.script([*steps, target], [])

    def _varied(self, talk: Conversation, step: Step, occurrence: Occurrence) -> list[Script]:
        """What was not logged is varied: the request's body first, then those of the steps that made its state."""
        assert occurrence.request is not None
        steps, scripts = [*talk.steps, step], []
        logged = {each.endpoint for each in [*occurrence.lead_up, occurrence.request] if each.body is not None}
        for index in [i for i, each in enumerate(steps) if each.parts["body"] and each.endpoint not in logged][::-1][
            :2
        ]:
            for body in variations(steps[index].parts["body"], self._lead, occurrence):
                scripts.append(
                    talk.script([*steps[:index], steps[index].having(("body",), body), *steps[index + 1 :]], [])
                )
        return [dataclasses.replace(script, is_invented=True) for script in scripts]


def _endpoint(occurrence: Occurrence) -> str:
    return occurrence.request.endpoint if occurrence.request else ""


def _fits(request: Request, step: Step) -> bool:
    return is_same_endpoint(request, Request(step.method, step.endpoint.partition(" ")[2]))


def _with_values(step: Step, request: Request) -> Step:
    old = step.parts
    body = overlaid(old["body"], request.values) if request.body is None else without_secrets(request.body, old["body"])
    present = dict(positions(body))
    for at, value in positions(old["body"]):
        if isinstance(value, Code) and present.get(at) is not None:
            body = replaced(body, at, value)
    bound = {key: value for key, value in old["query"] if isinstance(value, Code)}
    query = [
        [key, bound.get(key, value)] for key, value in parse_qsl(request.path.partition("?")[2], keep_blank_values=True)
    ]
    logged = {same_key(key): str(value) for key, value in {**request.values, **request.headers}.items() if value}
    headers = old["headers"]
    if isinstance(headers, dict):
        headers = {
            name: logged.get(same_key(name), value) if isinstance(value, str) else value
            for name, value in headers.items()
        }
    pairs = zip(old["path"], request.segments, strict=True)
    path = [ours if isinstance(ours, Code) or is_row_id(theirs) else theirs for ours, theirs in pairs]
    return dataclasses.replace(step, parts={"path": path, "body": body, "query": query, "headers": headers})
