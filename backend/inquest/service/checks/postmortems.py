"""Whether postmortems can be written in the team's template, and published."""

from collections.abc import Iterator

from inquest.actions.publishing import destination_of
from inquest.domain.errors import InquestError
from inquest.domain.postmortem import Draft
from inquest.service.doctor import Finding
from inquest.settings.config import Config


def check(config: Config) -> Iterator[Finding]:
    from inquest.postmortem.rendering import render_template

    settings = config.postmortems
    place = settings.outline.url if settings.outline else settings.folder or config.environment.home / "postmortems"
    try:
        if settings.template:
            render_template(Draft(title="", account="", level="Low", checks=[]), settings.template)
        highest = destination_of(config).highest_number()
    except InquestError as error:
        yield Finding(name="Postmortems", status="failed", detail=str(error))
    else:
        yield Finding(
            name="Postmortems", status="ok", detail=f"The next is {settings.prefix}-{highest + 1:03}, in {place}"
        )
