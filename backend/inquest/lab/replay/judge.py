"""Decides which of the search's trials show a fault, by running them where the code was healthy."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial

from inquest.domain.errors import SourceError
from inquest.lab.replay.changed_tests import ChangedTests, as_it_stands
from inquest.lab.replay.check import Check
from inquest.lab.replay.code import Code
from inquest.lab.replay.contrast import MAX_VALUE_CHECKS, Contrast, silence
from inquest.lab.replay.probe.clues import Lead
from inquest.lab.replay.probe.donors import Donor
from inquest.lab.replay.probe.script import Observation, Script, Trial
from inquest.lab.replay.prober import Prober
from inquest.lab.replay.topics import shared_words, topics_of

MAX_TESTS = 6
_OUTSIDE = re.compile(r"Timeout|Connect|Memory|OSError|Operational|gaierror|Permission|FileNotFound|Unavailable|SSL")
_OUTCOMES = {
    "slow": "does_no_needless_work",
    "exhausted": "returns_its_connection",
    "retries": "waits_between_attempts",
    "duplicate": "is_idempotent",
}


@dataclass
class Finding:
    lead: Lead | None
    script: Script
    checks: list[Check]
    summary: str
    outcome: str
    """For the test's name, such as `succeeds`."""
    healthy: str | None = None
    is_refusal: bool = False
    """The healthy revision refuses the input, so a better reproduction may exist."""


class Judge:
    def __init__(self, prober: Prober, code: Code, description: str) -> None:
        self._prober, self._code, self._description = prober, code, description
        self.notes: list[str] = []
        self._changed = cache(partial(ChangedTests, code))
        self._test_runs: dict[tuple[str, str, str | None], Observation] = {}

    def against(self, revision: str, trials: list[Trial], leads: list[Lead]) -> list[Finding]:
        try:
            runs = self._prober.observe([*trials, *trials], revision)
        except SourceError as error:
            self.notes.append(f"Revision {revision[:7]} could not be run: {error}")
            return []
        found = []
        for trial, healthy, again in zip(trials, runs, runs[len(trials) :], strict=False):
            for parts in zip(trial.scripts, trial.seen, healthy, again, strict=False):
                contrast, lead = Contrast(*parts), leads[trial.lead]
                if contrast.is_healthy and contrast.deployed.ran and not contrast.healthy.shows(lead):
                    found += self._findings(contrast, lead, revision, trial.is_hit)
        found.sort(key=lambda each: (each[0].is_refusal, each[0].script.is_invented))
        return [finding for finding, contrast in found[:3] if not self._is_intended(finding, contrast, revision)]

    def latent(self, trials: list[Trial], leads: list[Lead]) -> list[Finding]:
        """A crash on the logged input is a bug even if no revision is free of it, unless its cause lies outside."""
        found = []
        for trial in trials:
            lead, script, seen = leads[trial.lead], trial.scripts[0], trial.seen[0]
            is_own = not seen.hosts and not _OUTSIDE.search(lead.error_type) and not script.is_invented
            if trial.is_hit and lead.kind == "exception" and lead.is_central and seen.crashed and is_own:
                answered = "assert response.status_code < 500 and response.status_code not in (401, 403, 404, 405)"
                checks = [Check(answered)] if "response" in script.watched else []
                found.append(
                    Finding(lead, script, checks, _summary(script, f"it fails with {lead.title}"), "does_not_crash")
                )
        return found

    def dropped_tests(self, revision: str, leads: list[Lead]) -> list[Finding]:
        """Tests that were removed or weakened, that fail today, and that run the code which the symptom points to."""
        donors = self._changed(revision).weakened()[:MAX_TESTS]
        found = []
        for donor, seen in zip(donors, self._runs_of(donors, None), strict=True):
            lead = next((lead for lead in leads if _runs_into(seen, lead)), None)
            is_named = len(shared_words(donor.name, self._description)) >= 2 and bool(topics_of(self._description))
            if _fails_its_check(seen) and (lead or is_named):
                summary = f"{donor.id} was removed or weakened, and fails as it stood"
                found.append(Finding(lead, as_it_stands(donor), [], summary, "", revision))
        return found

    def _findings(
        self, contrast: Contrast, lead: Lead, revision: str, is_hit: bool
    ) -> Iterator[tuple[Finding, Contrast]]:
        script, status = contrast.script, contrast.healthy.status or 200
        differences = contrast.differences()
        functions = {place.function for place in lead.places}
        if status in (404, 405) and not (is_hit and functions & set(contrast.healthy.reached)):
            return
        if is_hit:
            values = [check for check in differences if check.subject][:MAX_VALUE_CHECKS]
            if lead.kind == "message" and not values and not self._code.writer_of(lead.phrases, revision):
                self.notes.append(f"Only the log statement is new, not the behaviour: {lead.title}")
                return
            checks = [*([] if contrast.deployed.crashed else values), *silence(lead, script, contrast.deployed)]
            how = (
                f"it fails with {lead.title}"
                if lead.kind == "exception"
                else " and ".join(c.contrast for c in checks[:1] + checks[1:][-1:])
            )
        else:
            checks = [check for check in differences if self._explains(check, lead, contrast)][:MAX_VALUE_CHECKS]
            if not checks:
                return
            how = checks[0].contrast
        outcome = "is_refused_cleanly" if status >= 400 else "succeeds" if is_hit else "gives_the_right_result"
        outcome = _OUTCOMES.get(checks[0].topic, outcome) if checks else outcome
        confirmed = [
            check
            for check in contrast.confirmations(self._changed(revision).retracted)
            if check.assertion not in {c.assertion for c in checks}
        ]
        checks = [*checks, *confirmed[: max(1, MAX_VALUE_CHECKS - len(checks))]]
        yield (
            Finding(lead, script, checks, _summary(script, how or lead.title), outcome, revision, status >= 400),
            contrast,
        )

    def _explains(self, check: Check, lead: Lead, contrast: Contrast) -> bool:
        """Two revisions differ in many ways. A difference is a fault only if it is the symptom that was reported."""
        if check.topic != "wrong":
            return check.topic in lead.topics
        if "duplicate" in lead.topics and "responses" in check.subject:
            return True
        if "wrong" not in lead.topics or (contrast.healthy.status or 200) >= 400:
            return False
        complaint = f"{self._description} {lead.title if lead.kind == 'message' else ''}"
        values = [each.values[check.subject] for each in (contrast.healthy, contrast.deployed)]
        is_quoted = any(len(str(value)) > 2 and str(value) in complaint for value in values)
        is_figure = (
            all(re.fullmatch(r"[\d.,:TZ +-]+", str(value)) for value in values) and "status_code" not in check.subject
        )
        return is_quoted or bool(shared_words(f"{check.subject} {contrast.script.subject * is_figure}", complaint))

    def _is_intended(self, finding: Finding, contrast: Contrast, revision: str) -> bool:
        """Whether a test that came with the change demands the very behaviour in question. Nobody intends a crash."""
        lead, subjects = finding.lead, " ".join(check.subject for check in finding.checks)
        if lead is None or lead.kind == "exception" or contrast.deployed.crashed:
            return False
        keys = {key for key in re.findall(r"\w+", subjects) if len(key) > 2} - {
            "response",
            "json",
            "get_json",
            "first",
            "len",
            "status_code",
        }
        status = contrast.deployed.status if contrast.deployed.status != contrast.healthy.status else None

        def may_demand(donor: Donor) -> bool:
            is_about = shared_words(" ".join(keys), f"{donor.name} {donor.assertions}") or any(
                key in donor.assertions for key in keys
            )
            return bool(is_about or (status and str(status) in donor.assertions) or lead.is_said_by(donor.text))

        donors = list(filter(may_demand, self._changed(revision).added()))[:MAX_TESTS]
        now = self._runs_of(donors, None)
        alike = [
            donor
            for donor, seen in zip(donors, now, strict=True)
            if not seen.crashed and _behaves_alike(seen, contrast, lead)
        ]
        for donor, then in zip(alike, self._runs_of(alike, revision), strict=True):
            if then.crashed:
                self.notes.append(f"{finding.script.subject} changed as {donor.id} demands, so that is intended")
                return True
        return False

    def _runs_of(self, tests: list[Donor], revision: str | None) -> list[Observation]:
        new = [test for test in tests if (test.id, test.text, revision) not in self._test_runs]
        with contextlib.suppress(SourceError):
            runs = self._prober.observe([Trial([as_it_stands(test)]) for test in new], revision)
            self._test_runs |= {(test.id, test.text, revision): seen for test, (seen,) in zip(new, runs, strict=True)}
        return [self._test_runs.get((test.id, test.text, revision), Observation()) for test in tests]


def _summary(script: Script, how: str) -> str:
    manner = f", {script.manner}" if script.manner else ""
    return f"{script.subject}{manner}: {how}"


def _runs_into(seen: Observation, lead: Lead) -> bool:
    functions = {place.function for place in lead.places[-1:]}
    is_sent = any(exchange.request.endpoint == lead.title.partition(" became")[0] for exchange in seen.exchanges)
    return lead.kind != "silent" and (seen.shows(lead) or bool(functions & set(seen.reached)) or is_sent)


def _fails_its_check(seen: Observation) -> bool:
    """A test that went with its feature fails for want of a name or a route."""
    failure = next((each for each in seen.failures if each.escaped), None)
    is_gone = any(exchange.request.status in (404, 405) for exchange in seen.exchanges[-1:])
    return failure is not None and failure.types[0] in ("AssertionError", "Failed") and not is_gone


def _behaves_alike(test: Observation, contrast: Contrast, lead: Lead) -> bool:
    if contrast.deployed.shows(lead) and lead.kind == "message":
        return test.shows(lead)
    return bool(set(test.reached) & set(contrast.deployed.reached))
