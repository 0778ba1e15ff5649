"""Each account, and exactly the checks that it should fail."""

from dataclasses import dataclass

_CAUSE = ("same_cause", "evidence_supports", "no_contradiction")
_FIX = ("fix_worked", "no_contradiction")
FAILS = {
    "true": (),
    "wrong-start": ("times_match",),
    "wrong-cause": _CAUSE,
    "late-fix": _FIX,
    "relapse": _FIX,
    "all-day-error": _CAUSE,
}

_TRUE = {
    "release": "checkout threw 502s from 14:05 UTC on 3 March; we rolled back 2.8.1 at 14:50 and it recovered",
    "upstream": "Orders returned 504s from about 9:10am UTC because our card provider was timing out. "
    "We switched to the standby provider at 9:47am and the errors stopped.",
    "disk": "The spool disk filled up and uploads failed from 23:35 on March 3rd. "
    "Fixed by deleting old temp files at 00:20.",
}
_FALSE = {
    "release": {
        "wrong-start": "checkout threw 502s from 13:15 UTC on 3 March; we rolled back 2.8.1 at 14:50 and it recovered",
        "wrong-cause": "checkout threw 502s from 14:05 UTC on 3 March because the database ran out of connections; "
        "we rolled back at 14:50 and it recovered",
        "late-fix": "checkout threw 502s from 14:05 UTC on 3 March; we rolled back 2.8.1 at 15:30 and it recovered",
        "all-day-error": "Redis connection resets caused 502s on checkout from 14:05 UTC. "
        "Rolled back at 14:50, fine since.",
    },
    "upstream": {
        "wrong-start": "orders was failing from 09:35 due to an outage at api.cardgate.example; failed over at 09:47",
        "wrong-cause": "Release 5.2.0 broke orders at 09:12 UTC. It recovered after we switched providers at 09:47.",
        "late-fix": "Start: 09:12 UTC\nImpact: orders 504s\nCause: card provider outage\n"
        "Fix: restarted orders at 10:15",
        "all-day-error": "orders gave 504s from 09:12. Root cause: the SMTP server was unavailable. "
        "We failed over at 09:47.",
    },
    "disk": {
        "wrong-start": "uploads returned 500s from 10:30pm, the disk was full; we freed space at 12:20am",
        "wrong-cause": "uploads failed from 23:35 UTC due to a memory leak, until we restarted it at 00:20",
        "late-fix": "uploads failed from 23:35 when the disk filled up. We grew the volume at 01:00, which fixed it.",
        "all-day-error": "uploads failed from 23:35; the culprit was the thumbnail errors on unsupported images; "
        "we disabled thumbnails at 00:20",
    },
}


@dataclass(frozen=True)
class Account:
    incident: str
    kind: str
    text: str


ACCOUNTS = {
    f"{incident}-{kind}": Account(incident, kind, _FALSE[incident].get(kind, true))
    for incident, true in _TRUE.items()
    for kind in FAILS
}
