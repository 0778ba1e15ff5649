"""For each lead, tries the ways to reproduce it, the most faithful first."""

from collections.abc import Iterator

from .bench import Bench
from .calls import calls, handlers_of, name_arguments
from .clues import Lead
from .grafts import grafts, unchanged
from .job import Answer, Job
from .request_search import RequestSearch
from .rows import with_other_rows
from .runner import Runner
from .script import Script
from .settings import settings_scripts
from .studies import Studies, Study

MAX_DONORS = 2


class Search:
    def __init__(self, runner: Runner, job: Job) -> None:
        self._runner, self._job = runner, job
        self._studies = Studies(runner, job.folder)

    def run(self) -> Answer:
        answer = Answer()
        for index, lead in enumerate(self._job.leads):
            bench = Bench(self._runner, lead, index, self._job)
            try:
                self._search(bench)
            except Exception as error:  # noqa: BLE001  The project's code can be of any shape; other leads go on.
                bench.notes.append(f"The search for {lead.title} broke off ({type(error).__name__}: {error})")
            answer.trials += bench.trials
            answer.notes += bench.notes
            answer.searched += 1
            # The likeliest silent lead is judged on its own; the others share one run at the healthy revision.
            is_among_silent = [each.kind for each in self._job.leads[index : index + 2]] == ["silent"] * 2
            is_among_silent &= not lead.is_likeliest
            if bench.trials and not is_among_silent:
                break
        answer.notes += self._studies.problems + ["The search reached its limit of runs"] * self._runner.is_spent
        answer.is_cut_short = self._runner.has_timed_out
        return answer

    def _search(self, bench: Bench) -> None:
        lead, job = bench.lead, self._job
        for _ in self._ways(bench):
            if bench.is_promising and not job.is_thorough:
                break
        if lead.is_central and job.checks_settings and (job.is_thorough or not bench.is_promising):
            for script in settings_scripts(job.manifests, job.folder):
                bench.compare([script])
        if lead.kind != "exception" or job.is_thorough:
            bench.add_deployed_hits()

    def _ways(self, bench: Bench) -> Iterator[None]:
        lead = bench.lead
        requests = [each.request for each in lead.occurrences if each.request]
        if lead.kind in ("message", "silent") and not requests:
            lead.places += [place for place in handlers_of(lead.occurrences[0]) if place not in lead.places]
        name_arguments(lead)
        if requests:
            yield from RequestSearch(bench, self._studies).run()
            yield
        is_about_input = lead.kind in ("exception", "message", "status") and not {"slow", "exhausted"} & set(
            lead.topics
        )
        if not requests or (is_about_input and bench.may_guess):
            studies = self._studies.reaching(lead) if lead.places else []
            studies = studies or (self._studies.sending(requests[0]) if requests else [])
            yield from self._without_requests(bench, studies[:MAX_DONORS], bool(requests))

    def _without_requests(self, bench: Bench, studies: list[Study], has_requests: bool) -> Iterator[None]:
        lead = bench.lead
        subject = next((each.function for each in reversed(lead.places) if each.function[:1] != "<"), lead.title)
        occurrences = lead.occurrences[:1] if has_requests else lead.occurrences
        ways: list[list[tuple[list[Script], list[Script]]]] = [
            [grafts(study.donor, lead, occurrence, _entry(study, lead) or subject) for occurrence in occurrences]
            for study in studies
        ]
        if lead.kind == "exception" or not has_requests:
            ways += map(list, zip(*(calls(lead, each, self._job.folder) for each in occurrences), strict=True))
        logged = [[script for scripts, _ in way for script in scripts] for way in ways]
        if lead.kind in ("exception", "message", "status"):
            for scripts in logged:
                bench.try_all([each for each in scripts if not each.is_invented])
                yield
            controls = [unchanged(study.donor, subject) for study in studies]
            direct = [scripts[0] for scripts in logged[len(studies) :] if scripts]
            for script in [] if has_requests else [*controls[:1], *direct][:3]:
                bench.try_deployed(script)
                yield
            for way in ways:
                bench.try_guesses(way[0][1])
                yield
            for scripts in logged:
                bench.try_all([each for each in scripts if each.is_invented])
                yield
            for script in [*controls[:1], *direct[:1]] if lead.kind == "exception" else []:
                for other in with_other_rows(script, lead):
                    bench.try_all([other])
                    yield
            if "retries" in lead.topics:
                bench.compare(controls)
        if not has_requests:
            for scripts in logged[:3]:
                bench.compare(scripts)


def _entry(study: Study, lead: Lead) -> str | None:
    """The function of the traceback that the test calls itself."""
    return next((place.function for place in lead.places if f"{place.function}(" in study.donor.text), None)
