"""From leads to one test that is red at the deployed revision and green at a healthy one."""

import posixpath
import re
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
from inquest.lab.replay.probe.clues import Lead, is_id_key
from inquest.lab.replay.probe.job import Job
from inquest.lab.replay.probe.script import Script, Trial
from inquest.lab.replay.prober import Prober
from inquest.lab.replay.revisions import Earlier
from inquest.lab.replay.samples import with_samples_named
from inquest.lab.replay.topics import is_described, silent_topics_of
from inquest.lab.replay.witnesses import Witnesses
from inquest.lab.replay.writing import stem_for, write_test

MAX_CONFIRMATIONS = 5
MAX_NOTES = 8


class Finder:
    def __init__(
        self, laboratory: Laboratory, code: Code, description: str, earlier: Earlier, say: Callable[[str], None]
    ) -> None:
        self._lab, self._code, self._earlier, self._say = laboratory, code, earlier, say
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
        tried = list(dict.fromkeys([*self._tried, *self._judge.notes]))[:MAX_NOTES]
        doubts = [*self._judge.unexplained_changes(), *self._unexamined()]
        return Replay(tried=tried, doubts=doubts, is_cut_short=self._prober.was_cut_short)

    def _unexamined(self) -> list[str]:
        """A wrong result logs no complaint, so only running the changed code that it may come from can clear that."""
        if "wrong" not in silent_topics_of(self._description) or not self._earlier.near:
            return []
        compared = {name for trial in self._judge.compared for seen in trial.seen for name in seen.reached}
        return [
            f"{place.function} in {place.path} changed lately, and no replay ran it."
            for place, _ in self._code.functions_changed_since(self._earlier.near[-1])
            if place.function not in compared and is_described(place, self._description)
        ]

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
        manifests, near = self._code.manifests(), self._earlier.near
        has_changed = bool(manifests and near) and self._code.settings_changed_since(near[-1])
        answer = self._prober.ask(Job(self._prober.folder, leads, manifests, has_changed, is_thorough))
        for index, lead in enumerate(leads[: answer.searched]):
            trials = [trial for trial in answer.trials if trial.lead == index]
            if lead.kind == "silent":
                compared = f"Compared {lead.title} with an earlier revision"
                self._tried.append(compared if trials else f"Found no way to run {lead.title}")
            elif not any(trial.is_hit for trial in trials):
                self._tried.append(f"Replayed, without the failure: {lead.title}")
        self._tried += answer.notes
        return answer.trials, max(1, answer.searched)

    def _judged(self, trials: list[Trial], leads: list[Lead], weaker: list[Finding]) -> Iterator[Finding]:
        hits = [trial for trial in trials if trial.is_hit]
        for revision, chosen in self._rounds(trials, leads):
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

    def _rounds(self, trials: list[Trial], leads: list[Lead]) -> Iterator[tuple[str, list[Trial]]]:
        """Each revision to compare with, and the trials that are worth running there."""
        earlier = self._earlier
        yield from ((revision, trials) for revision in earlier.near)
        for revision in earlier.between:
            yield revision, [trial for trial in trials if trial not in self._judge.compared]
        # A crash may be old and only now triggered. Any other behaviour that the last release shared is no news.
        old = [trial for trial in trials if trial.is_hit and _may_be_old(leads[trial.lead], earlier)]
        yield from ((revision, old) for revision in earlier.far)

    def _dropped_tests(self, leads: list[Lead]) -> list[Finding]:
        found = (self._witnesses.dropped(revision, leads, self._description) for revision in self._earlier.near)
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
                return Replay(
                    reproduction=reproduction,
                    run=red,
                    healthy_revision=finding.healthy,
                    pattern=lead.pattern if lead else None,
                    inputs=_inputs_of(script, lead) if lead else [],
                )
        self._tried.append(f"Seen once, but not as a test of its own ({red.reason or 'it passed'}): {finding.summary}")
        return None


def _inputs_of(script: Script, lead: Lead) -> list[str]:
    source = "\n".join([*script.setup, *script.action])
    named = [(key, str(value)) for each in lead.occurrences for key, value in each.values.items()]
    paths = [each.request.path for each in lead.occurrences if each.request]
    ranked = [text for _, text in sorted(named, key=lambda pair: not is_id_key(pair[0]))]
    held = [text for text in [*ranked, *paths] if re.search(rf"""[("' ]{re.escape(text)}[)"',]""", source)]
    return [text for text in dict.fromkeys(held) if len(text) > 2 and text not in ("None", "True", "False")]


def _may_be_old(lead: Lead, earlier: Earlier) -> bool:
    return lead.is_central and (lead.kind == "exception" or not (earlier.has_release or lead.is_familiar))
