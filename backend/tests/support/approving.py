"""Approves an offer and carries it out, in this thread."""

from inquest.service import decisions, investigations
from inquest.service.execution import Execution
from inquest.service.ownership import new_owner
from tests.support.investigating import ENGINEER

HARMLESS_CATALOGUE = {
    "execute": True,
    "recheck_seconds": 0,
    "commands": {
        "undo": {"title": "Roll back", "causes": ["change"], "run": ["echo", "{namespace}/{deployment}"]},
        "restart": {"title": "Restart", "causes": ["service", "resource"], "run": ["echo", "{service}"]},
    },
}


def approve(context, started):
    owner, digest = new_owner(), investigations.report(context, started).offer.digest
    decisions.decide(context, ENGINEER, started, approved=True, digest=digest, owner=owner)
    Execution(context, started, owner).run()
    return investigations.get(context, started)
