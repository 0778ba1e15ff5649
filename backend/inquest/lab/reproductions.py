"""Places a reproduction in the project: as it was given for experiments, and as a test for the patch."""

import re
from pathlib import PurePosixPath

from inquest.domain.lab import Reproduction
from inquest.lab.bench import Bench
from inquest.lab.layout import Layout
from inquest.lab.regression_test import forms_as_test
from inquest.lab.trial import Check, Trial, check_at, holds_tests

_SAYS_NOTHING = re.compile(r"(?i)(?:^|[\W_])(?:repro(?:duce|duction|ducer)?|script|tests?|spec|bug|main)(?=$|[\W_])")


class Reproductions:
    def __init__(self, bench: Bench, test_command: str) -> None:
        self._bench = bench
        self._test_command = test_command
        self._trials: dict[tuple[Check, str | None], Trial] = {}

    def trial(self, reproduction: Reproduction, deployed: str, commit: str | None = None) -> Trial:
        """The reproduction in the first place where it runs, since a script's relative imports assume one."""
        layout, source = self._bench.layout(deployed), _source(reproduction)
        trials = [self._at(path, source, layout, reproduction.expected_error) for path in _places(reproduction, layout)]
        return next((trial for trial in trials if trial.run(commit or deployed).outcome != "untestable"), trials[0])

    def as_tests(self, reproduction: Reproduction, deployed: str, base: str) -> list[Trial]:
        """The forms that the regression test may take, the most wanted first."""
        given = self.trial(reproduction, deployed, base)
        if given.check.is_test:
            return [given]
        layout, file = self._bench.layout(base), PurePosixPath(reproduction.filename)
        files = self._bench.trees.entries(base)
        frames = [frame for frame in (given.error.frames if given.error else ()) if frame.path in files]
        where = re.sub(r"\W", "", frames[-1].function or PurePosixPath(frames[-1].path).stem) if frames else ""
        imported = next((word for word in re.findall(r"\w+", given.check.source) if word in layout.packages), "")
        name = _topic(file) or f"{where.strip('_') or imported}_regression".lstrip("_").lower()
        path = layout.test_path(name, file.suffix)
        sources = (
            forms_as_test(given.check.source, name, layout.uses_pytest)
            if file.suffix == ".py"
            else [given.check.source]
        )
        tests = [self._at(path, source, layout, reproduction.expected_error) for source in sources]
        for test in tests:
            test.model = given.error
        return tests if file.suffix == ".py" else [*tests, given]

    def _at(self, path: str, source: str, layout: Layout, expected_error: str | None) -> Trial:
        check = check_at(path, source, layout, self._test_command)
        return self._trials.setdefault((check, expected_error), Trial(self._bench, check, expected_error))


def _source(reproduction: Reproduction) -> str:
    return reproduction.source.removeprefix("\ufeff").replace("\r\n", "\n")


def _topic(file: PurePosixPath) -> str:
    return re.sub(r"[^a-z0-9]+", "_", _SAYS_NOTHING.sub("", file.stem).lower()).strip("_")


def _places(reproduction: Reproduction, layout: Layout) -> list[str]:
    file = PurePosixPath(reproduction.filename)
    among_tests = layout.test_path(_topic(file) or "regression", file.suffix)
    at_root = layout.in_repository(f"inquest_{file.name}" if layout.has(file.name) else file.name)
    if file.suffix != ".py":
        return [at_root, among_tests]
    if not holds_tests(_source(reproduction)):
        return [at_root]
    is_placed = reproduction.origin != "user" and not file.is_absolute() and ".." not in file.parts
    is_placed = is_placed and (len(file.parts) > 1 or str(file) == layout.test_path(file.stem))
    return [str(file) if is_placed and not layout.has(layout.from_root(str(file))) else among_tests]
