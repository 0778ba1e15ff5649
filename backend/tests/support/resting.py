"""Waiting for an investigation of the application in this process."""

from inquest.domain.investigation import ACTIVE
from inquest.service import investigations
from tests.support.waiting import wait_until


def at_rest(api, path):
    """What `GET path` answers once the investigation is neither queued nor running."""
    investigation_id = path.rpartition("/")[2]
    wait_until(lambda: investigations.get(api.context, investigation_id).status not in ACTIVE, path, 300)
    return api.get(path).json()
