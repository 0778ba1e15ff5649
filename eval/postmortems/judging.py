"""Has a postmortem written for an account, and holds its checks against those that the account should fail."""

import re
from dataclasses import dataclass
from pathlib import Path

from inquest.domain.postmortem import Postmortem
from inquest.service.context import open_context
from inquest.settings.config import Config
from inquest.settings.environment import Environment
from postmortems.incidents import Incident, Kind
from tests.support.postmortems import write_postmortem

_CAUSE = {"same_cause", "evidence_supports", "no_contradiction"}
_FIX = {"fix_worked", "no_contradiction"}
SHOULD_FAIL: dict[Kind, set[str]] = {
    "true-account": set(),
    "wrong-start": {"times_match"},
    "wrong-cause": _CAUSE,
    "late-fix": _FIX,
    "relapse": _FIX,
    "all-day-error": _CAUSE,
}


@dataclass(frozen=True)
class Case:
    incident: Incident
    kind: Kind
    account: str

    def write(self, folder: Path) -> Postmortem:
        project = self.incident.build(folder, relapses=self.kind == "relapse")
        with open_context(Config(environment=Environment(home=folder / "home", database_url=None))) as context:
            written: Postmortem = write_postmortem(context, self.account, project)
        return written

    def faults(self, written: Postmortem) -> list[str]:
        faults = []
        for check in written.checks:
            if check.passed == (check.name in SHOULD_FAIL[self.kind]):
                faults.append(f"{check.name} {'passed' if check.passed else 'did not pass'}: {check.reason}")
            elif not check.passed and not (check.evidence and all(_is_quoted(e, written) for e in check.evidence)):
                faults.append(f"{check.name} failed with no evidence quoted: {check.reason}")
        return faults


def cases_of(incidents: dict[str, Incident]) -> dict[str, Case]:
    """A relapse is the first true account, told of logs in which the failures come back."""
    return {
        f"{name}-{kind}-{number}": Case(incident, kind, account)
        for name, incident in incidents.items()
        for kind in SHOULD_FAIL
        for number, account in enumerate(incident.accounts.get(kind) or incident.accounts["true-account"][:1], 1)
    }


def _is_quoted(evidence: str, written: Postmortem) -> bool:
    return bool(re.search(rf"\*\*{evidence}\*\* .*To see it again: `.+\n\n`+text\n.", written.markdown))
