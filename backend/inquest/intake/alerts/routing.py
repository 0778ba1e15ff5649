"""Which project an alert is about, if any."""

from fnmatch import fnmatchcase

from inquest.domain.alerts import Alert
from inquest.settings.alerts import LabelPatterns
from inquest.settings.config import Config
from inquest.settings.project import Project


def is_ignored(config: Config, alert: Alert) -> bool:
    return any(_matches(alert, config.alerts.ignore))


def project_for(config: Config, alert: Alert) -> Project | None:
    """Of the projects that take it: the one with most labels to match, then one that it names, then the first."""

    def fit(project: Project) -> tuple[int, bool, bool]:
        names = [alias for name, service in project.services.items() for alias in (name, *service.names)]
        is_named = alert.labels.get("project") == project.name
        return len(project.alerts.match), is_named, alert.service in (project.name, *names)

    projects = config.projects.values() or [config.project()]
    return max((project for project in projects if all(_matches(alert, project.alerts.match))), key=fit, default=None)


def _matches(alert: Alert, wanted: LabelPatterns) -> list[bool]:
    labels = {"alertname": alert.name, "source": alert.source, **alert.labels}
    if alert.service:
        labels["service"] = alert.service
    return [
        name in labels and any(fnmatchcase(labels[name], pattern) for pattern in patterns)
        for name, patterns in wanted.items()
    ]
