"""What the investigator is told: what failed and when, and never why or what was done about it."""

import re
from datetime import UTC, datetime, timedelta

from inquest.domain.incident import Incident
from inquest.postmortem.account import Account, reported_times
from inquest.postmortem.account.clauses import SYMPTOM_WORDS
from inquest.postmortem.account.times import start_in_words
from inquest.settings.config import Config
from inquest.settings.project import Project
from inquest.sources.times import format_time

_ROUTE = re.compile(r"\b(?:GET|POST|PUT|PATCH|DELETE) /[\w/{}-]*")
_LIVE_PERIOD = timedelta(hours=12)


def blind_incident(account: Account, config: Config, project: Project, since: datetime | None) -> Incident:
    """The description is built from a closed vocabulary, so that a clause that was misread cannot leak."""
    words = [*SYMPTOM_WORDS.findall(account.symptom), *_ROUTE.findall(account.symptom)]
    symptoms = ", ".join(dict.fromkeys(word for word in words if re.fullmatch(r"[\w /{}]{2,40}", word)))
    service = _declared_service(account, project)
    start = format_time(since) if since else start_in_words(account)
    description = f"{service or account.subject or 'The service'}: {symptoms or 'failures'}"
    description += f", from about {start}." if start else "."
    return Incident(
        description=f"{description} The incident is over.",
        project=project.name,
        service=service,
        until=_end_of_live_period(account, project, since),
        is_over=True,
        use_memory=False,
        use_lab=config.postmortems.use_lab,
    )


def _declared_service(account: Account, project: Project) -> str | None:
    words = set(re.findall(r"[\w-]+", account.symptom.lower()))
    named = (name for name, service in project.services.items() if words & {n.lower() for n in (name, *service.names)})
    return next(named, None)


def _end_of_live_period(account: Account, project: Project, since: datetime | None) -> datetime | None:
    """Live sources would otherwise be asked for everything from an old incident up to now."""
    if not project.sources.model_dump(exclude_defaults=True):
        return None
    now = datetime.now(UTC)
    start = since or reported_times(account, now, project.timezone).start
    return start + _LIVE_PERIOD if start and start + _LIVE_PERIOD < now else None
