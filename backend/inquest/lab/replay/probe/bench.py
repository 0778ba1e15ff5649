"""Tries scripts for one lead, and keeps those worth running at another revision."""

import dataclasses
import itertools

from .clues import Lead
from .deployment import as_deployed
from .job import Job
from .runner import Runner
from .script import Observation, Script, Trial

MAX_HITS_PER_BATCH = 2
MAX_HITS_WHEN_THOROUGH = 6
"""The first guesses that fail may be inputs that no revision ever took."""
GUESSES_RUN_ALONE = 2


class Bench:
    def __init__(self, runner: Runner, lead: Lead, index: int, job: Job) -> None:
        self.runner, self.lead = runner, lead
        self.trials: list[Trial] = []
        self.notes: list[str] = []
        self.is_promising = False
        """Something was found that another revision is likely to confirm."""
        self.may_guess = lead.is_central or index == 0
        """Guessing inputs takes many runs, which a lesser lead does not earn."""
        self._index, self._manifests = index, job.manifests
        self._have_settings_changed = job.checks_settings
        self._most_hits = MAX_HITS_WHEN_THOROUGH if job.is_thorough else MAX_HITS_PER_BATCH

    def offer(self, script: Script, seen: Observation) -> None:
        if self._is_hit(script, seen) and not any(trial.scripts == [script] for trial in self.trials):
            self.trials.append(Trial([script], self._index, [seen], is_hit=True))
            self.is_promising = True

    def try_all(self, scripts: list[Script]) -> None:
        for batch in _batches(scripts):
            results = zip(batch, self.runner.together(batch), strict=True)
            hits = [(script, seen) for script, seen in results if self._is_hit(script, seen)]
            for script, seen in hits[: self._most_hits]:
                # It may owe its failure to an action before it in the batch.
                self.offer(script, seen if script is batch[0] else self.runner.one(script))

    def try_guesses(self, scripts: list[Script]) -> None:
        """In a batch, each action meets the rows of those before it, so the likeliest also get a run of their own."""
        known = len(self.trials)
        for batch in [scripts, *([script] for script in scripts[1 : 1 + GUESSES_RUN_ALONE])]:
            if len(self.trials) == known:
                self.try_all(batch)

    def try_deployed(self, script: Script) -> None:
        """Production's settings may be what it takes to fail, or what it takes to be healthy."""
        for variant in as_deployed(script, self._manifests):
            self.try_all([variant])

    def add_deployed_hits(self) -> None:
        """A default may fail at every revision, so that only production's settings tell them apart."""
        hits = [each for each in self.trials if each.is_hit and "settings of" not in each.scripts[0].manner]
        for trial in hits[: self._most_hits // 2]:
            self.try_deployed(trial.scripts[0])

    def compare(self, scripts: list[Script], is_promising: bool = False, is_deployed_too: bool = False) -> None:
        """Keep scripts that show no logged failure, so that their results can be set against a healthy revision's."""
        for batch in _batches([dataclasses.replace(each, is_metered="slow" in self.lead.topics) for each in scripts]):
            forms = [batch]
            if is_deployed_too and self._have_settings_changed:
                forms += map(list, zip(*(as_deployed(script, self._manifests[:1]) for script in batch), strict=True))
            known: list[list[object]] = []
            for form in forms:
                seen = self.runner.together(form)
                gist: list[object] = [each.status for each in seen]
                is_news = form is batch or gist not in known or len(known) == 1
                if any(each.ran for each in seen) and is_news:
                    self.trials.append(Trial(form, self._index, seen))
                    known.append(gist)
        self.is_promising |= is_promising

    def note_refusal(self, subject: str, origin: str, seen: Observation) -> None:
        failure = next((each for each in seen.failures if each.escaped), None)
        outcome = (
            f"raised {failure.types[0]}" if failure else f"was answered {seen.status}" if seen.status else seen.problem
        )
        self.notes.append(f"{subject}, through {origin}, {outcome or 'ran without the error'}")

    def _is_hit(self, script: Script, seen: Observation) -> bool:
        """A guessed input can break the same function in another place."""
        is_exact = script.is_invented and self.lead.places and "exhausted" not in self.lead.topics
        return seen.shows(self.lead) and (not is_exact or seen.fails_at(self.lead.places[-1].code))


def _batches(scripts: list[Script]) -> list[list[Script]]:
    """Neighbours that can share a process."""
    unique = [script for index, script in enumerate(scripts) if script not in scripts[:index]]
    groups = itertools.groupby(unique, lambda script: (dataclasses.replace(script.stage, support=[]), script.setup))
    return [list(batch) for _, batch in groups]
