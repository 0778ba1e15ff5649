"""Decides which of the search's trials show a fault, by running them where the code was healthy."""

import re

from inquest.domain.errors import SourceError
from inquest.lab.replay.code import Code
from inquest.lab.replay.contrast import MAX_VALUE_CHECKS, Contrast, silence
from inquest.lab.replay.finding import Check, Finding
from inquest.lab.replay.probe import settings
from inquest.lab.replay.probe.clues import Lead, is_number
from inquest.lab.replay.probe.pages import is_figure_of_a_page
from inquest.lab.replay.probe.script import Trial
from inquest.lab.replay.prober import Prober
from inquest.lab.replay.topics import is_described, shared_words
from inquest.lab.replay.witnesses import Witnesses

MAX_FINDINGS = 3
_OUTSIDE = re.compile(r"Timeout|Connect|Memory|OSError|Operational|gaierror|Permission|FileNotFound|Unavailable|SSL")
_OUTCOMES = {
    "slow": "does_no_needless_work",
    "exhausted": "returns_its_connection",
    "retries": "waits_between_attempts",
    "duplicate": "is_idempotent",
}


class Judge:
    def __init__(self, prober: Prober, code: Code, witnesses: Witnesses, description: str) -> None:
        self._prober, self._code, self._witnesses, self._description = prober, code, witnesses, description
        self.notes: list[str] = []
        self.compared: list[Trial] = []
        """Those that some earlier revision was able to run."""
        self._unnamed: list[tuple[Finding, Contrast, Lead, str]] = []

    def against(self, revision: str, trials: list[Trial], leads: list[Lead]) -> list[Finding]:
        """The best first."""
        try:
            runs = self._prober.observe([*trials, *trials], revision)
        except SourceError as error:
            self.notes.append(f"Revision {revision[:7]} could not be run: {error}")
            return []
        found = []
        for trial, healthy, again in zip(trials, runs, runs[len(trials) :], strict=False):
            lead = leads[trial.lead]
            contrasts = map(Contrast, trial.scripts, trial.seen, healthy, again)
            comparable = [contrast for contrast in contrasts if not _is_absent(contrast, lead)]
            self.compared += [trial] * bool(comparable)
            for contrast in comparable:
                if finding := self._finding(contrast, lead, revision, trial.is_hit):
                    found.append((finding, contrast, lead))
                elif changed := _changed_numbers(contrast, lead)[:1]:
                    unnamed = Finding(lead, contrast.script, changed, changed[0].contrast)
                    self._unnamed.append((unnamed, contrast, lead, revision))
        found.sort(
            key=lambda each: (each[0].is_refusal, not each[1].deployed.shows(each[2]), each[0].script.is_invented)
        )
        faults = []
        for finding, contrast, lead in found[:MAX_FINDINGS]:
            if test := self._witnesses.demanding(finding, contrast, lead, revision):
                self.notes.append(f"{finding.script.subject} changed as {test.id} demands, so that is intended")
            else:
                faults.append(finding)
        return faults

    def unexplained_changes(self) -> list[str]:
        """Numbers that changed with no test demanding it. The description does not name them, so nobody is blamed."""
        distinct = {each[0].checks[0].subject: each for each in reversed(self._unnamed)}
        return [
            f"{finding.summary} as it was at {revision[:7]}; if that is the fault, name it in the description."
            for finding, contrast, lead, revision in list(distinct.values())[:MAX_FINDINGS]
            if not self._witnesses.demanding(finding, contrast, lead, revision)
        ]

    def _finding(self, contrast: Contrast, lead: Lead, revision: str, is_hit: bool) -> Finding | None:
        script, status = contrast.script, contrast.healthy.status or 200
        if not contrast.is_healthy or not contrast.deployed.ran or contrast.healthy.shows(lead):
            return None
        if script.subject == settings.SUBJECT:
            ignored = _ignored_settings(contrast, lead)[:1]
            return Finding(lead, script, ignored, ignored[0].contrast, "take_effect", revision) if ignored else None
        breaches = self._of_the_failure(contrast, lead, revision) if is_hit else self._of_the_symptom(contrast, lead)
        is_crash = is_hit and (lead.kind == "exception" or contrast.deployed.crashed)
        if not breaches and not is_crash:
            return None
        outcome = "is_refused_cleanly" if status >= 400 else "succeeds" if is_crash else "gives_the_right_result"
        outcome = next((_OUTCOMES[check.topic] for check in breaches[:1] if check.topic in _OUTCOMES), outcome)
        outcome += "_without_a_leak" * (outcome == "succeeds" and "exhausted" in lead.topics)
        asserted = {check.assertion for check in breaches}
        changed = self._witnesses.since(revision)
        confirmations = contrast.confirmations(changed.retracted, changed.speak_of(script.subject))
        others = [check for check in confirmations if check.assertion not in asserted]
        checks = [*breaches, *others[: max(1, MAX_VALUE_CHECKS - len(breaches))]]
        fault = f"it fails with {lead.title}" if is_crash else breaches[0].contrast
        error = lead.error_type if is_hit and lead.kind == "exception" else None
        return Finding(
            lead,
            script,
            checks,
            fault,
            outcome,
            revision,
            error,
            is_refusal=status >= 400 and "exhausted" not in lead.topics,
        )

    def _of_the_failure(self, contrast: Contrast, lead: Lead, revision: str) -> list[Check]:
        """What differs where the logged failure was reproduced."""
        differences = [check for check in contrast.differences() if not is_figure_of_a_page(check.subject)]
        values = [check for check in differences if check.subject][:MAX_VALUE_CHECKS]
        if contrast.deployed.crashed:
            values = []
        elif lead.kind == "message" and not values and not self._code.writer_of(lead.phrases, revision):
            self.notes.append(f"Only the log statement is new, not the behaviour: {lead.title}")
            return []
        return [*values, *silence(lead, contrast.script, contrast.deployed)]

    def _of_the_symptom(self, contrast: Contrast, lead: Lead) -> list[Check]:
        """Two revisions differ in many ways. A difference is a fault only if it is the symptom that was reported."""
        return [check for check in contrast.differences() if self._explains(check, lead, contrast)][:MAX_VALUE_CHECKS]

    def _explains(self, check: Check, lead: Lead, contrast: Contrast) -> bool:
        if check.topic != "wrong":
            return check.topic in lead.topics
        if "duplicate" in lead.topics and "responses" in check.subject:
            return True
        if "wrong" not in lead.topics or (contrast.healthy.status or 200) >= 400:
            return False
        complaint = f"{self._description} {lead.title if lead.kind == 'message' else ''}"
        values = [each.values[check.subject] for each in (contrast.healthy, contrast.deployed)]
        is_quoted = any(len(str(value)) > 2 and str(value) in complaint for value in values)
        if is_figure_of_a_page(check.subject):
            # A page shows much beside its subject, such as a version, so its address does not speak for its figures.
            return is_quoted or bool(shared_words(check.subject.partition("[")[2], complaint))
        is_figure = (
            all(re.fullmatch(r"[\d.,:TZ +-]+", str(value)) for value in values) and "status_code" not in check.subject
        )
        # The name of a route or a function speaks for its figures, and for a result that has no named parts.
        is_whole = bool(re.fullmatch(r"result\w*|response\.text", check.subject))
        named = f"{check.subject} {contrast.script.subject * (is_figure or is_whole)}"
        is_placed = (is_figure or is_whole) and any(is_described(place, complaint) for place in lead.places)
        return is_quoted or is_placed or bool(shared_words(named, complaint))


def latent(hits: list[Trial], leads: list[Lead]) -> list[Finding]:
    """A crash on the logged input is a bug even if no revision is free of it, unless its cause lies outside."""
    found = []
    for hit in hits:
        lead, script, seen = leads[hit.lead], hit.scripts[0], hit.seen[0]
        is_own = not seen.hosts and not _OUTSIDE.search(lead.error_type) and not script.is_invented
        if lead.kind == "exception" and lead.is_central and seen.crashed and is_own:
            answered = "assert response.status_code < 500 and response.status_code not in (401, 403, 404, 405)"
            checks = [Check(answered)] if "response" in script.watched else []
            fault = f"it fails with {lead.title}"
            found.append(Finding(lead, script, checks, fault, "does_not_crash", expected_error=lead.error_type))
    return found


def _changed_numbers(contrast: Contrast, lead: Lead) -> list[Check]:
    if lead.kind != "silent" or "wrong" not in lead.topics or contrast.healthy.status != contrast.deployed.status:
        return []
    values = contrast.healthy.values
    return [check for check in contrast.differences() if check.topic == "wrong" and is_number(values[check.subject])]


def _is_absent(contrast: Contrast, lead: Lead) -> bool:
    """The earlier revision lacks a fixture, a module or the route, and that is no healthy result."""
    earlier = contrast.healthy
    is_reached = bool({place.function for place in lead.places} & set(earlier.reached))
    is_unrouted = earlier.status in (404, 405) and earlier.status != contrast.deployed.status and not is_reached
    is_unknown = any(each.types[0] in ("ImportError", "ModuleNotFoundError") for each in earlier.failures)
    return not earlier.ran or is_unrouted or is_unknown


def _ignored_settings(contrast: Contrast, lead: Lead) -> list[Check]:
    """Variables that have lost their effect, if the logged failure shows a value that has taken their place."""
    before, after = contrast.healthy.values, contrast.deployed.values
    logged = f"{lead.title} {lead.error_message} {[each.values for each in lead.occurrences]}"
    fallbacks = [
        value for name, value in after.items() if name.startswith("settings_under") and value not in before.values()
    ]
    parts = {
        part for value in fallbacks for part in re.findall(r"[\w.-]+", str(value)) if part not in str(before.values())
    }
    is_shown = any(re.search(rf"(?<![\w.]){re.escape(part)}(?!\w)", logged) for part in parts if len(part) > 2)
    lost = [name for name, value in after.items() if value is True and before.get(name) is False]
    return [Check(f"assert not {name}", name.split('"')[1] + " has no effect any more") for name in lost if is_shown]
