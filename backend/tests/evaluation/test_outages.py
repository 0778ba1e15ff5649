"""The generated incidents that each need another ability of the analyst, run in this process."""

import pytest

from harness.grading import grade
from harness.running import Investigation
from outages import in_logs, in_metrics  # noqa: F401  (they register their incidents)
from outages.scene import INCIDENTS
from tests.support.investigating import investigate


@pytest.mark.parametrize(
    "name",
    """
    after-an-earlier-blip cron-job disk-in-metrics dns false-alarm full-disk healthy-but-busy leaking-process
    local-clock lock-waits one-bad-host oversized-messages queue-lag silent-slowdown
    """.split(),
)
def test_the_report_is_the_expected_one(tmp_path, name):
    case = INCIDENTS[name].stage(tmp_path / name)
    sources = {}
    for flag, file in zip(case.args[::2], case.args[1::2], strict=True):
        sources.setdefault(flag.removeprefix("--"), []).append(case.folder / file)

    report = investigate(case.description, **sources)

    assert grade(case, Investigation(report, seconds=0)).failures == []
