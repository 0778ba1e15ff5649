"""Waiting for an investigation of the application in this process."""

from tests.support.waiting import wait_until


def at_rest(api, path):
    """What `GET path` answers once the investigation is neither queued nor running."""

    def rested():
        api.get(f"{path}/events")
        investigation = api.get(path).json()
        return investigation["status"] not in ("queued", "running") and investigation

    return wait_until(rested, path)
