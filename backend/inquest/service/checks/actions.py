"""Whether what a person approves could be carried out, and whether alerts would be let in. Nothing is written."""

from collections.abc import Iterator

from inquest.actions.command import environment_for
from inquest.domain.errors import InquestError
from inquest.service.doctor import Finding
from inquest.settings.config import Config
from inquest.settings.project import Project
from inquest.settings.section import secret_from
from inquest.sources.github import base_branch


def check(config: Config) -> Iterator[Finding]:
    for source, sender in config.alerts.senders.items():
        try:
            secret_from(sender.secret_env)
            yield Finding(name=f"Alerts from {source}", status="ok", detail=f"Checked against {sender.secret_env}.")
        except InquestError as error:
            yield Finding(name=f"Alerts from {source}", status="failed", detail=str(error))
    if config.environment.alert_secret:
        yield Finding(name="Alerts", status="ok", detail="Checked against INQUEST_ALERT_SECRET.")
    elif not config.alerts.senders:
        yield Finding(name="Alerts", status="off", detail="All are refused.", remedy="Set INQUEST_ALERT_SECRET.")


def check_project(config: Config, project: Project) -> Iterator[Finding]:
    for name, examine in {"GitHub": _github, "Remediation": _remediation}.items():
        try:
            yield examine(project)
        except InquestError as error:
            yield Finding(name=name, status="failed", detail=str(error))


def _github(project: Project) -> Finding:
    if project.github is None:
        detail = "An approved patch becomes a local branch."
        return Finding(name="GitHub", status="off", detail=detail, remedy="See docs/pull-requests.md.")
    branch, tip = base_branch(project.github)
    return Finding(name="GitHub", status="ok", detail=f"{project.github.repository} has {branch} at {tip[:8]}.")


def _remediation(project: Project) -> Finding:
    commands = project.remediation.commands
    if not project.remediation.execute:
        return Finding(
            name="Remediation", status="off", detail="Commands are only shown.", remedy="See docs/alerts.md."
        )
    for command in commands.values():
        environment_for(project, command.run[0])
    return Finding(name="Remediation", status="ok", detail=f"These can run once approved: {', '.join(commands)}.")
