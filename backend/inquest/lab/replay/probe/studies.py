"""Runs the project's own tests, to learn how they reach the code that failed."""

import ast
import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .apps import bare_harnesses
from .clues import Lead, Request, is_credential, is_same_endpoint, is_sign_in, succeeded, words_of
from .donors import Donor, donors_in
from .examples import Examples
from .literals import Code, joined
from .project import header_names, modules
from .runner import Runner
from .script import Exchange, Observation, Script
from .source import with_imports_first
from .steps import Harness

STUDIED_PER_QUESTION = 4
MAX_HARNESSES = 2


@dataclass
class Study:
    donor: Donor
    seen: Observation

    @property
    def has_passed(self) -> bool:
        return self.seen.ran and not any(failure.escaped for failure in self.seen.failures)


class Studies:
    def __init__(self, runner: Runner, folder: str) -> None:
        self._runner, self._folder = runner, folder
        self._donors = [donor for module in modules() if module.is_test for donor in donors_in(module)]
        self._done: dict[str, Study] = {}
        self._bare: list[Harness] = []
        self._untried_bare = bare_harnesses(folder)
        self.examples = Examples(headers=header_names())
        self._is_described = False
        self.problems: list[str] = []

    def about(self, wanted: set[str], is_useful: Any, enough: int = 2) -> list[Study]:
        """Useful studies. Tests are run in order of their closeness to the words, until enough are."""
        ranked = sorted(self._donors, key=lambda donor: -donor.closeness(wanted))
        for donor in ranked[:STUDIED_PER_QUESTION]:
            if sum(map(bool, map(is_useful, self._done.values()))) >= enough:
                break
            if donor.id not in self._done and donor.closeness(wanted) > 0:
                self._study(donor)
        return [study for study in self._done.values() if study.has_passed and is_useful(study)]

    def sending(self, request: Request, enough: int = 2) -> list[Study]:
        """Studies of tests that send a request like this one."""
        fixed = [part for part in request.endpoint.split("/")[1:] if part != "*"]
        wanted = words_of(" ".join([request.method, *fixed, *map(str, request.values.values())][: len(fixed) + 4]))
        return self.about(wanted, lambda study: any(_exchanges_like(study, request)), enough)

    def reaching(self, lead: Lead) -> list[Study]:
        """Studies of tests that run a function of the traceback, the deepest first."""
        functions = [place.function for place in lead.places if place.function != "<module>"]
        files = [place.path.rpartition("/")[2] for place in lead.places]
        wanted = words_of(" ".join([*functions, *files, *(place.code for place in lead.places[-1:])]))
        logged = [
            value for each in lead.occurrences[:1] for value in [*each.values, *each.values.values(), *each.payloads]
        ]

        def depth(study: Study) -> int:
            return max((index + 1 for index, name in enumerate(functions) if name in study.seen.reached), default=0)

        wanted |= words_of(str(logged))
        closest = sorted(self._donors, key=lambda donor: -donor.closeness(wanted))[:1]
        self.about(wanted, lambda study: study.donor in closest, enough=1)
        self.about(wanted, lambda study: depth(study) == len(functions))
        return sorted(self.about(wanted, depth), key=lambda study: (-depth(study), -study.donor.closeness(wanted)))

    def harnesses(self, request: Request, others: list[Request]) -> Iterator[Harness]:
        """Ways to send the request: as a test of its endpoint does, as any test does, or to the bare app."""
        studies = self.sending(request) or self._sending_by_route(request, others)
        for other in {each.endpoint: each for each in others}.values():
            if not self.examples.like(other):
                self.sending(other, enough=1)
        found = [
            _harness(s.donor, e, s.seen.exchanges) for s in studies for e in list(_exchanges_like(s, request))[-1:]
        ]
        found.sort(key=lambda each: (each.example is None or (each.example.status or 0) >= 300, len(each.setup)))
        if not found:
            any_test = self.about(
                {"client", "post", "get"}, lambda study: any(map(_is_let_in, study.seen.exchanges)), 1
            )
            sent = [(s, e) for s in [*any_test, *self._done.values()] for e in s.seen.exchanges if e.client]
            sent.sort(key=lambda each: not _is_let_in(each[1]))
            found = [_harness(study.donor, exchange, study.seen.exchanges) for study, exchange in sent[:1]]
        if found and not all(self.examples.like(each) for each in [request, *others]):
            self.learn_routes(found[0])
        yield from [each for index, each in enumerate(found) if each not in found[:index]][:MAX_HARNESSES]
        yield from self.bare()

    def _sending_by_route(self, request: Request, others: list[Request]) -> list[Study]:
        """Only the app's routes can tell that `/users/ann` and `/users/bob` are one endpoint."""
        sent = [(study, each) for study in self._done.values() for each in study.seen.exchanges if each.client]
        if sent:
            self.learn_routes(_harness(sent[0][0].donor, sent[0][1], []))
        routes = [each for each in self.examples.requests if each.route]
        for each in [request, *others, *self.examples.requests, *(exchange.request for _, exchange in sent)]:
            fitting = sorted((r for r in routes if is_same_endpoint(r, each)), key=lambda r: r.endpoint.count("*"))
            each.route = fitting[0].route if fitting else each.route
        return self.sending(request)

    def learn_routes(self, harness: Harness) -> None:
        """Add to the examples what the app says of its own routes."""
        if not self._is_described:
            self._describe(harness)

    def bare(self) -> Iterator[Harness]:
        yield from list(self._bare)
        for harness in self._untried_bare:
            if self._describe(harness):
                self._bare.append(harness)
                yield harness

    def _study(self, donor: Donor) -> None:
        study = self._done[donor.id] = Study(donor, self._runner.one(donor.study(), is_study=True))
        donor.stage.factories = [] if donor.stage.decorators else study.seen.factories
        if not study.seen.ran:
            self.problems.append(f"{donor.id} could not be set up ({study.seen.problem})")
        self._learn(study.seen.exchanges)

    def _describe(self, harness: Harness) -> bool:
        support = with_imports_first(harness.stage.support, [f"from {__package__} import routes as _routes"])
        stage = dataclasses.replace(harness.stage, support=support)
        seen = self._runner.one(Script(stage, harness.setup, [f"_routes.describe({harness.client})"], [], ""))
        if not seen.ran:
            self.problems.append(f"{harness.origin} could not be set up ({seen.problem})")
        self._learn(seen.exchanges)
        harness.flavour = harness.flavour or next((each.flavour for each in seen.exchanges), "")
        self._is_described |= bool(seen.exchanges)
        return seen.ran and bool(harness.flavour)

    def _learn(self, exchanges: list[Exchange]) -> None:
        for request in (exchange.request for exchange in exchanges):
            credentials = {name: value for name, value in request.headers.items() if is_credential(name)}
            if credentials and credentials not in self.examples.credentials and request.status not in (401, 403):
                self.examples.credentials.append(credentials)
            if request.method and request not in self.examples.requests:
                self.examples.requests.append(request)


def _exchanges_like(study: Study, request: Request) -> Iterator[Exchange]:
    """Up to the first that succeeds: later ones test what a repeat does."""
    for exchange in study.seen.exchanges:
        if exchange.client and is_same_endpoint(exchange.request, request):
            yield exchange
            if (exchange.request.status or 0) < 300:
                return


def _is_let_in(exchange: Exchange) -> bool:
    return bool(exchange.client) and succeeded(exchange.request.status) and not is_sign_in(exchange.request.path)


def _harness(donor: Donor, exchange: Exchange, all_exchanges: list[Exchange]) -> Harness:
    step = exchange.step or 0
    sending = {each.step for each in all_exchanges}
    setup = [s.source for i, s in enumerate(donor.statements[:step]) if s.subject is None or i in sending]
    creating = sending - {each.step for each in all_exchanges if is_sign_in(each.request.path)}
    only_creates = all((s.subject and i not in sending) or i in creating for i, s in enumerate(donor.statements[:step]))
    headers = _headers(donor.statements[step].source, exchange)
    return Harness(
        donor.stage,
        exchange.client,
        exchange.flavour,
        setup,
        headers,
        exchange.names,
        exchange.request,
        donor.id,
        only_creates,
    )


def _headers(statement: str, exchange: Exchange) -> dict[Any, Any] | Code:
    """The request's credentials, written as the test has them."""
    credentials = {name: value for name, value in exchange.request.headers.items() if is_credential(name)}
    if not credentials:
        return {}
    for node in ast.walk(ast.parse(statement.removesuffix(":") + ": pass" * statement.endswith(":"))):
        if isinstance(node, ast.keyword) and node.arg == "headers" and not isinstance(node.value, ast.Dict):
            return Code(ast.get_source_segment(statement, node.value) or ast.unparse(node.value))
    for name, value in credentials.items():
        for expression, known in sorted(exchange.names.items(), key=lambda entry: -len(str(entry[1]))):
            if known == value and expression.lower().endswith(f'["{name.lower()}"]'):
                return Code(expression[: -len(name) - 4])
            if isinstance(known, str) and len(known) > 3 and value.endswith(known):
                prefix = value.removesuffix(known)
                credentials[name] = joined([prefix, Code(expression)]) if prefix else Code(expression)
                break
    return credentials
