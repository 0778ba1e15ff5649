"""Runs the probe in the laboratory's sandbox."""

import dataclasses
import json
import posixpath
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from inquest.domain.errors import SourceError
from inquest.lab.laboratory import Laboratory
from inquest.lab.replay import probe
from inquest.lab.replay.probe.job import ANSWER_MARK, Answer, Job
from inquest.lab.replay.probe.script import Observation, Trial

PACKAGE = "inquest_replay"
MAX_SECONDS = 200


class Prober:
    def __init__(self, laboratory: Laboratory) -> None:
        self._lab = laboratory
        self.was_cut_short = False
        self.folder = posixpath.relpath(posixpath.dirname(laboratory.test_path("regression")) or ".", laboratory.root)

    def in_repository(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self._lab.root, path))

    def ask(self, job: Job, revision: str | None = None) -> Answer:
        """Raises SourceError when the project's tests cannot even start at that revision."""
        files = {f"{PACKAGE}/{name}": text for name, text in _probe_files().items()}
        files[f"{PACKAGE}/job.json"] = json.dumps(dataclasses.asdict(job), default=str)
        # Naming a file among the tests makes pytest load their conftest once, before the forks.
        anchor = posixpath.join(self.folder, "test_inquest_anchor.py")
        files[anchor] = ""
        argv = self._lab.pytest_command(
            "-q", "-s", "-p", f"{PACKAGE}.plugin", "-p", "no:cacheprovider", "--assert=plain", anchor
        )
        placed = {self.in_repository(path): text for path, text in files.items()}
        result = self._lab.run(argv, revision, placed, MAX_SECONDS)
        output = result.output
        self.was_cut_short |= result.contained == "time"
        try:
            answer = _answers().validate_json(output.partition(ANSWER_MARK)[2].partition("\n")[0])
        except ValidationError as error:
            last = next((line for line in reversed(output.splitlines()) if "Error" in line), output.strip()[-200:])
            raise SourceError(f"The project's tests could not start ({last.strip()[:200]}).") from error
        self.was_cut_short |= answer.is_cut_short
        return answer

    def observe(self, trials: list[Trial], revision: str | None) -> list[list[Observation]]:
        bare = [Trial(trial.scripts) for trial in trials]
        return [trial.seen for trial in self.ask(Job(self.folder, repeat=bare), revision).trials] if trials else []


@cache
def _answers() -> TypeAdapter[Answer]:
    return TypeAdapter(Answer)


@cache
def _probe_files() -> dict[str, str]:
    folder = Path(probe.__file__).parent
    paths = [*folder.glob("*.py"), *folder.glob("templates/*.txt")]
    return {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in paths}
