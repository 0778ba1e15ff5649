"""Writes a postmortem in this process, on a real store."""

from datetime import timedelta

from inquest.service import postmortems
from inquest.service.execution import Execution
from inquest.service.ownership import new_owner
from tests.support.investigating import ENGINEER, ONSET

ACCOUNT = "uploads failed from 14:00 UTC because the disk was full; we freed space at 14:20 and it recovered"
FULL_DISK = "ERROR [uploads] cannot write /var/spool/part.tmp: No space left on device"


def write_postmortem(context, account, project):
    owner = new_owner()
    started = postmortems.start(context, ENGINEER, account, project, owner=owner)
    Execution(context, started, owner).run()
    postmortems.complete(context, started)
    return postmortems.get(context, started)


def recovered_log(path, trouble=FULL_DISK):
    """The incident of ACCOUNT, with an hour of quiet either side."""
    lines = []
    for tick in range(-120, 160):
        stamp = (ONSET + timedelta(seconds=30 * tick)).strftime("%Y-%m-%dT%H:%M:%SZ")
        lines.append(f"{stamp} {trouble if 0 <= tick <= 40 else 'INFO [uploads] file stored'}\n")
    path.write_text("".join(lines))
    return path
