"""From an account and its blind investigation to a draft. A step that fails is listed, and the draft still comes."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

from inquest.analysis.course import History
from inquest.domain.errors import InquestError
from inquest.domain.incident import Gap, Incident
from inquest.domain.masking import mask_json
from inquest.domain.postmortem import Answer, Draft, Statement, level_of
from inquest.domain.report import Report, Usage
from inquest.llm import open_model
from inquest.postmortem.account import Account, ReportedTimes, read_account, reported_times
from inquest.postmortem.account.by_model import read_again
from inquest.postmortem.checks import run_checks
from inquest.postmortem.dossier import Dossier
from inquest.postmortem.finding import independent_finding
from inquest.postmortem.observed import Observed
from inquest.postmortem.open_points import open_points
from inquest.postmortem.sections import Sections
from inquest.postmortem.story import Story
from inquest.postmortem.wording import at, in_all
from inquest.settings.config import Config
from inquest.settings.project import Project
from inquest.tools.logs import has_logs, log_index
from inquest.tools.workspace import Workspace

logger = logging.getLogger(__name__)

_MAX_QUESTIONS = 5
_ABOUT_PEOPLE = re.compile(r"(?i)\b(?:alert|pag(?:e|er|ed)\b|notic|detect|customers|users|revenue|who\b)")
"""No source records these, and a look-up would answer something else."""
_SAME_DAY = timedelta(hours=6)


@dataclass
class Writer:
    config: Config
    project: Project
    incident: Incident
    report: Report
    on_model_use: Callable[[str, Usage], None] = lambda model, usage: None
    failed_steps: list[Gap] = field(default_factory=list)

    def draft(self, text: str, since: datetime | None = None, until: datetime | None = None) -> Draft:
        """`since` and `until` stand for the reported start and end."""
        report = self.report
        # The investigation stopped at the last failure; the checks need what came after it.
        window = report.window.model_copy(update={"until": self.incident.until})
        with Workspace(self.config, self.project, self.incident, window, report.revision) as workspace:
            account, dossier = self._read(text), Dossier(workspace, report)
            observed = self._observe(workspace, account, since, dossier)
            times = self._times(account, at(observed.course.start) + _SAME_DAY if observed else self._end_of_data())
            times = replace(times, start=since or times.start, recovery=until or times.recovery)
            tolerance = self.config.postmortems.tolerance_minutes * 60
            if observed:
                # Cited first, so that the evidence is numbered from the start of the story.
                observed.first_of(observed.course.spells[0])
                observed.last_of(observed.course.spells[-1])
            finding = independent_finding(workspace, report, observed, dossier)
            draft = self._assemble(Story(account, times, report, observed, finding, dossier, tolerance))
        return Draft.model_validate(mask_json(draft.model_dump(mode="json")))

    @contextmanager
    def _step(self, what: str) -> Iterator[None]:
        try:
            yield
        except InquestError as error:
            self.failed_steps.append(Gap(what=what, why=str(error)))
        except Exception as error:
            logger.exception("A postmortem's step failed")
            self.failed_steps.append(Gap(what=what, why=f"Unexpected {type(error).__name__}: {error}"))

    def _read(self, text: str) -> Account:
        """A model sees the account only now, when the blind investigation is over."""
        account = read_account(text)
        if model := open_model(self.config):
            with self._step("The account was read without the model"), model:
                account = read_again(account, model)
            self.on_model_use(model.name, model.usage)
        return account

    def _end_of_data(self) -> datetime:
        return max((part.end for part in self.report.coverage if part.end), default=datetime.now(UTC))

    def _times(self, account: Account, reference: datetime) -> ReportedTimes:
        if self.report.coverage:
            # The data say which day it was; "yesterday" is counted from a today that they do not know.
            account = replace(account, text=re.sub("(?i)yesterday", "", account.text))
        return reported_times(account, reference, self.project.timezone)

    def _observe(
        self, workspace: Workspace, account: Account, since: datetime | None, dossier: Dossier
    ) -> Observed | None:
        with self._step("The logs could not be measured"):
            if has_logs(workspace) and len(index := log_index(workspace)):
                history, near = History(index), since or self._times(account, self._end_of_data()).start
                course = history.course(near.timestamp() if near else None, self.incident.description)
                return Observed(history, course, dossier) if course else None
        return None

    def _assemble(self, story: Story) -> Draft:
        results = run_checks(story)
        checks = {check.name: check for check in results}
        sections, course = Sections(story, checks), story.observed.course if story.observed else None
        draft = Draft(
            title=sections.title(),
            account=story.account.text,
            level=level_of(results),
            checks=results,
            service=sections.service,
            started=at(course.start) if course and course.is_start_seen else None,
            recovered=at(course.end) if course and course.is_end_seen else None,
            duration=in_all(course.spells) if course and course.is_start_seen and course.is_end_seen else None,
            summary=sections.summary(),
            impact=sections.impact(),
            timeline=sections.timeline(),
            cause=sections.cause(),
            resolution=sections.resolution(),
            answers=[self._answer(question, sections) for question in story.account.questions[:_MAX_QUESTIONS]],
            assumptions=self.report.assumptions,
        )
        draft.unknowns, draft.action_items = open_points(story, checks, draft.answers)
        draft.failed_steps = [*self.failed_steps, *self.report.gaps]
        draft.evidence, draft.receipts = story.dossier.evidence, story.dossier.receipts
        return draft

    def _answer(self, question: str, sections: Sections) -> Answer:
        from inquest.agent.follow_up import answer_follow_up

        answer = Answer(question=question, statements=sections.answer(question))
        with self._step(f"The question “{question}” could not be looked into"):
            if not answer.statements and not _ABOUT_PEOPLE.search(question):
                found = answer_follow_up(self.config, self.project, self.incident, self.report, question, [])
                self.on_model_use(found.reasoner, found.usage)
                answer.statements = [
                    Statement(
                        text=sentence.text, evidence=sections.story.dossier.adopt(sentence.evidence, found.evidence)
                    )
                    for sentence in found.sentences
                    if sentence.evidence
                ]
        return answer
