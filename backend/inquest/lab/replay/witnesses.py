"""Asks the project's changed tests: a new expectation declares an intent, and a dropped one is a lead."""

import contextlib
import re
from functools import cache, partial

from inquest.domain.errors import SourceError
from inquest.lab.replay.changed_tests import ChangedTests, as_it_stands
from inquest.lab.replay.code import Code
from inquest.lab.replay.contrast import Contrast
from inquest.lab.replay.finding import Finding
from inquest.lab.replay.probe.clues import Lead
from inquest.lab.replay.probe.donors import Donor
from inquest.lab.replay.probe.script import Observation, Trial
from inquest.lab.replay.prober import Prober
from inquest.lab.replay.topics import shared_words, topics_of

MAX_TESTS = 6
_NOT_KEYS = {"response", "json", "get_json", "first", "len", "str", "status_code", "figures_on"}


class Witnesses:
    def __init__(self, prober: Prober, code: Code) -> None:
        self._prober = prober
        self.since = cache(partial(ChangedTests, code))
        self._runs: dict[tuple[str, str, str | None], Observation] = {}

    def dropped(self, revision: str, leads: list[Lead], description: str) -> list[Finding]:
        """Tests that were removed or weakened, that fail today, and that run the code which the symptom points to."""
        tests, found = self.since(revision).weakened()[:MAX_TESTS], []
        for test, seen in zip(tests, self._runs_of(tests, None), strict=True):
            lead = next((lead for lead in leads if _runs_into(seen, lead)), None)
            is_named = len(shared_words(test.name, description)) >= 2 and bool(topics_of(description))
            if _fails_its_check(seen) and (lead or is_named):
                fault = f"it was removed from {test.file} or weakened, and fails as it stood"
                found.append(Finding(lead, as_it_stands(test), [], fault, healthy=revision))
        return found

    def demanding(self, finding: Finding, contrast: Contrast, lead: Lead, revision: str) -> Donor | None:
        """A test that came with the change and demands the very behaviour in question. Nobody intends a crash."""
        if lead.kind == "exception" or (contrast.deployed.status or 0) >= 500:
            return None
        keys = {key for check in finding.checks for key in re.findall(r"[A-Za-z_]\w\w+", check.subject)} - _NOT_KEYS
        keys |= {str(contrast.deployed.status)} - {str(contrast.healthy.status)}
        raised = [failure.types[0] for failure in contrast.deployed.failures if failure.escaped]
        tests = [
            test
            for test in self.since(revision).added()
            if any(key in test.assertions for key in keys)
            or shared_words(" ".join(keys), f"{test.name} {test.assertions}")
            or lead.is_said_by(test.text)
            or any(name in test.text for name in raised)
        ][:MAX_TESTS]
        now = zip(tests, self._runs_of(tests, None), strict=True)
        alike = [test for test, seen in now if not seen.crashed and _behaves_alike(test, seen, contrast, lead)]
        then = zip(alike, self._runs_of(alike, revision), strict=True)
        return next((test for test, seen in then if seen.crashed), None)

    def _runs_of(self, tests: list[Donor], revision: str | None) -> list[Observation]:
        new = [test for test in tests if (test.id, test.text, revision) not in self._runs]
        with contextlib.suppress(SourceError):
            runs = self._prober.observe([Trial([as_it_stands(test)]) for test in new], revision)
            self._runs |= {(test.id, test.text, revision): seen for test, (seen,) in zip(new, runs, strict=True)}
        return [self._runs.get((test.id, test.text, revision), Observation()) for test in tests]


def _runs_into(seen: Observation, lead: Lead) -> bool:
    functions = {place.function for place in lead.places[-1:]}
    is_sent = any(exchange.request.endpoint == lead.title.partition(" became")[0] for exchange in seen.exchanges)
    return lead.kind != "silent" and (seen.shows(lead) or bool(functions & set(seen.reached)) or is_sent)


def _fails_its_check(seen: Observation) -> bool:
    """A test that went with its feature fails for want of a name or a route."""
    failure = next((each for each in seen.failures if each.escaped), None)
    is_gone = any(exchange.request.status in (404, 405) for exchange in seen.exchanges[-1:])
    return failure is not None and failure.types[0] in ("AssertionError", "Failed") and not is_gone


def _behaves_alike(test: Donor, seen: Observation, contrast: Contrast, lead: Lead) -> bool:
    if contrast.deployed.crashed:
        # The test catches what is raised, so only its input can say that it means the same refusal.
        return any(value in lead.title.split() for value in re.findall(r"""["']([^"'\s]+)["']""", test.text))
    if contrast.deployed.shows(lead) and lead.kind == "message":
        return seen.shows(lead)
    if lead.kind == "status":
        return any(each.request.status == contrast.deployed.status for each in seen.exchanges[-1:]) and _shares_code(
            seen, contrast
        )
    return _shares_code(seen, contrast)


def _shares_code(seen: Observation, contrast: Contrast) -> bool:
    return bool({name for name in seen.reached if name[0] != "<"} & set(contrast.deployed.reached))
