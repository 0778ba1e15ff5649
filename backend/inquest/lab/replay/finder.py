"""From leads to one test that is red at the deployed revision and green at a healthy one."""

import posixpath
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from inquest.domain.errors import SourceError
from inquest.domain.lab import Reproduction
from inquest.domain.replay import Replay
from inquest.lab.laboratory import Laboratory
from inquest.lab.replay.code import Code
from inquest.lab.replay.finding import Finding
from inquest.lab.replay.judge import Judge, latent
from inquest.lab.replay.probe.clues import Lead
from inquest.lab.replay.probe.job import Job
from inquest.lab.replay.probe.script import Trial
from inquest.lab.replay.prober import Prober
from inquest.lab.replay.samples import with_samples_named
from inquest.lab.replay.witnesses import Witnesses
from inquest.lab.replay.writing import stem_for, write_test

MAX_CONFIRMATIONS = 5
MAX_NOTES = 8
_STEPS_BACK = (10, 40, 160)


class Finder:
    def __init__(
        self, laboratory: Laboratory, code: Code, description: str, healthy: list[str], say: Callable[[str], None]
    ) -> None:
        """`healthy` holds the revisions from just before the trouble, the likeliest first."""
        self._lab, self._code, self._healthy, self._say = laboratory, code, healthy, say
        self._prober = Prober(laboratory)
        self._description = description
        self._witnesses = Witnesses(self._prober, code)
        self._judge = Judge(self._prober, code, self._witnesses, description)
        self._tried: list[str] = []

    def find(self, leads: list[Lead]) -> Replay:
        try:
            for _, finding in zip(range(MAX_CONFIRMATIONS), self._findings(leads), strict=False):
                if replay := self._confirmed(finding):
                    return replay
        except SourceError as error:
            self._tried.append(str(error))
        return Replay(tried=list(dict.fromkeys([*self._tried, *self._judge.notes]))[:MAX_NOTES])

    def _findings(self, leads: list[Lead]) -> Iterator[Finding]:
        """The strongest kinds first. Each costs sandbox runs, so each is looked for only when the last has failed."""
        weaker: list[Finding] = []
        # A dropped test is the project's own word on what is right, and costs nothing when there is none.
        is_crash = any(lead.kind == "exception" and lead.is_central for lead in leads)
        yield from [] if is_crash else self._dropped_tests(leads)
        remaining = leads
        while remaining:
            trials, searched = self._search(remaining, is_thorough=False)
            yield from self._judged(trials, remaining, weaker)
            last = remaining[searched - 1]
            if last.is_central and any(trial.is_hit for trial in trials):
                further, _ = self._search([last], is_thorough=True)
                known = [trial.scripts for trial in trials]
                yield from self._judged([trial for trial in further if trial.scripts not in known], [last], weaker)
            remaining = remaining[searched:]
        yield from sorted(weaker, key=lambda finding: finding.healthy is None)
        yield from self._dropped_tests(leads) if is_crash else []

    def _search(self, leads: list[Lead], is_thorough: bool) -> tuple[list[Trial], int]:
        self._say(f"Replaying what the logs show: {leads[0].title}")
        manifests = self._code.manifests()
        has_changed = bool(manifests and self._healthy) and self._code.settings_changed_since(self._healthy[:2][-1])
        answer = self._prober.ask(Job(self._prober.folder, leads, manifests, has_changed, is_thorough))
        for index, lead in enumerate(leads[: answer.searched]):
            if lead.kind == "silent":
                self._tried.append(
                    f"Compared {len(lead.occurrences)} logged inputs of {lead.title} with an earlier revision"
                )
            elif not any(trial.is_hit and trial.lead == index for trial in answer.trials):
                self._tried.append(f"Replayed, without the failure: {lead.title}")
        self._tried += answer.notes
        return answer.trials, max(1, answer.searched)

    def _judged(self, trials: list[Trial], leads: list[Lead], weaker: list[Finding]) -> Iterator[Finding]:
        hits = [trial for trial in trials if trial.is_hit]
        # A crash may be old and only now triggered. But the further back, the more differences are intended.
        crashes = [trial for trial in hits if leads[trial.lead].is_central and leads[trial.lead].kind == "exception"]
        rounds = [(revision, trials) for revision in self._healthy[:1]]
        rounds += [(revision, hits or trials) for revision in self._healthy[1:2]]
        for revision, chosen in [*rounds, *((revision, crashes) for revision in self._older(bool(crashes)))]:
            if chosen:
                self._say(f"Comparing with revision {revision[:7]}")
                found = self._judge.against(revision, chosen, leads)
                weaker += [finding for finding in found if finding.is_refusal]
                yield from (finding for finding in found if not finding.is_refusal)
                if found:
                    return
        self._tried += [
            f"Reproduced, but not free of it at any earlier revision tried: {leads[t.lead].title}" for t in hits
        ]
        weaker += latent(hits, leads)

    def _older(self, is_wanted: bool) -> list[str]:
        if not is_wanted:
            return []
        start = self._healthy[-1] if self._healthy else self._code.revision
        history = self._code.repository.text(
            "rev-list", "--first-parent", f"-{_STEPS_BACK[-1] + 1}", start, "--"
        ).split()
        steps = [1, 3] * (not self._healthy) + [min(step, len(history) * 3 // 4) for step in _STEPS_BACK]
        return list(dict.fromkeys([*self._healthy[2:], *(history[step] for step in steps if 0 < step < len(history))]))

    def _dropped_tests(self, leads: list[Lead]) -> list[Finding]:
        found = (self._witnesses.dropped(revision, leads, self._description) for revision in self._healthy[:2])
        return next(filter(None, found), [])

    def _confirmed(self, finding: Finding) -> Replay | None:
        """The finished file is run as any reproduction is: what the search saw in a fork is not yet proof."""
        script, lead = finding.script, finding.lead
        name = stem_for(script, finding.outcome) if finding.outcome else script.subject.removeprefix("test_")
        source = write_test(script, finding.checks, name, f"Regression test. {finding.summary}.")
        source = with_samples_named(source, self._code.holds)
        file = posixpath.basename(self._lab.test_path(name))
        path = self._prober.in_repository(posixpath.join(script.stage.folder, file))
        reproduction = Reproduction(origin="replay", filename=path, source=source, description=f"{finding.summary}.")
        # The test's output names the logged error unless the app swallows it without a trace.
        for error in dict.fromkeys([finding.expected_error, None]):
            reproduction = reproduction.model_copy(update={"expected_error": error})
            with ThreadPoolExecutor() as pool:
                revisions = [None, finding.healthy] if finding.healthy else [None]
                red, *green = pool.map(partial(self._lab.reproduce, reproduction), revisions)
            if red.outcome == "failed" and all(run.outcome == "passed" for run in green):
                pattern = lead.pattern if lead else None
                return Replay(reproduction=reproduction, run=red, healthy_revision=finding.healthy, pattern=pattern)
        self._tried.append(f"Seen once, but not as a test of its own ({red.reason or 'it passed'}): {finding.summary}")
        return None
